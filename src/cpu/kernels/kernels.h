/* The CPU's kernels. Each file in this folder is built once for each instruction set. */
#ifndef HALO_CPU_KERNELS_KERNELS_H
#define HALO_CPU_KERNELS_KERNELS_H

#include "cpu/kernels/isa.h"
#include "cpu/strip.h"

cpu_kernel FOR_THIS_ISA(combine), FOR_THIS_ISA(matrix), FOR_THIS_ISA(dense),
    FOR_THIS_ISA(separable), FOR_THIS_ISA(resample), FOR_THIS_ISA(slide), FOR_THIS_ISA(temporal),
    FOR_THIS_ISA(rank), FOR_THIS_ISA(rank_bytes), FOR_THIS_ISA(rank_words), FOR_THIS_ISA(range),
    FOR_THIS_ISA(blend), FOR_THIS_ISA(box), FOR_THIS_ISA(whole_dense), FOR_THIS_ISA(sparse_dense),
    FOR_THIS_ISA(estimated_dense), FOR_THIS_ISA(mutual_range), FOR_THIS_ISA(counted_median);

#endif
