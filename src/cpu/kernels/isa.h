/* Which instruction set this build of the kernels is for. */
#ifndef HALO_CPU_KERNELS_ISA_H
#define HALO_CPU_KERNELS_ISA_H

#include "core/sampling.h"

#if defined(__AVX512F__)
#include <immintrin.h>
#define LANES 16
#define FOR_THIS_ISA(name) name##_avx512
#elif defined(__AVX2__)
#include <immintrin.h>
#define LANES 8
#define FOR_THIS_ISA(name) name##_avx2
#else
#define LANES 4
#define FOR_THIS_ISA(name) name##_baseline
#endif

#define UNROLL _Pragma("GCC unroll 32")

#endif
