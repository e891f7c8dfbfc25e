/* The widest vector of floats that this build's instruction set has. */
#ifndef HALO_CPU_KERNELS_VECTOR_H
#define HALO_CPU_KERNELS_VECTOR_H

#include <math.h>
#include <stdint.h>
#include <string.h>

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

#define UNROLL _Pragma("GCC unroll 16")

typedef float real __attribute__((vector_size(4 * LANES)));
typedef int32_t real_bits __attribute__((vector_size(4 * LANES)));

INLINE real real_of(float value)
{
    return value - (real){ 0 };
}

INLINE real real_load(const float *from)
{
    real value;
    memcpy(&value, from, sizeof value);
    return value;
}

INLINE void real_store(float *to, real value)
{
    memcpy(to, &value, sizeof value);
}

INLINE real real_fma(real a, real b, real c)
{
#if LANES == 16
    return _mm512_fmadd_ps(a, b, c);
#elif LANES == 8
    return _mm256_fmadd_ps(a, b, c);
#else
    return (real){ fmaf(a[0], b[0], c[0]), fmaf(a[1], b[1], c[1]), fmaf(a[2], b[2], c[2]),
                   fmaf(a[3], b[3], c[3]) };
#endif
}

INLINE real real_sqrt(real a)
{
    for (int i = 0; i < LANES; i++)
        a[i] = sqrtf(a[i]);
    return a;
}

INLINE real real_abs(real a)
{
    return (real)((real_bits)a & INT32_MAX);
}

INLINE real real_if_less(real a, real b, real then, real otherwise)
{
    real_bits less = a < b;
    return (real)((less & (real_bits)then) | (~less & (real_bits)otherwise));
}

#include "core/arithmetic.h"

#endif
