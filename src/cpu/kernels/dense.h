#ifndef HALO_CPU_KERNELS_DENSE_H
#define HALO_CPU_KERNELS_DENSE_H

#include "cpu/kernels/rows.h"

#define dense_chunk FOR_THIS_ISA(dense_chunk)

/* The direct sums, from rows of floats. */
chunk_filter dense_chunk;

#endif
