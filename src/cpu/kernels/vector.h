/* The widest vector of floats that this build's instruction set has. */
#ifndef HALO_CPU_KERNELS_VECTOR_H
#define HALO_CPU_KERNELS_VECTOR_H

#include <math.h>
#include <stdint.h>
#include <string.h>

#include "cpu/kernels/isa.h"

typedef float lane;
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

#if LANES == 16
#define real_min _mm512_min_ps
#define real_max _mm512_max_ps
#define real_gather(from, indices) _mm512_i32gather_ps((__m512i)(indices), from, sizeof(float))
#elif LANES == 8
#define real_min _mm256_min_ps
#define real_max _mm256_max_ps
#define real_gather(from, indices) _mm256_i32gather_ps(from, (__m256i)(indices), sizeof(float))
#else
#define real_min(a, b) real_if_less(a, b, a, b)
#define real_max(a, b) real_if_less(b, a, a, b)
#define real_gather(from, i)                                                                       \
    ((real){ (from)[(i)[0]], (from)[(i)[1]], (from)[(i)[2]], (from)[(i)[3]] })
#endif

#define real_from_bits(bits) ((real)(bits))
#define count_leading_zeros __builtin_clz

#include "core/arithmetic.h"

#endif
