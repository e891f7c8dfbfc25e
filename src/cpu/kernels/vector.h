/* The shared arithmetic, on the widest vector of floats that this build has. */
#ifndef HALO_CPU_KERNELS_VECTOR_H
#define HALO_CPU_KERNELS_VECTOR_H

#include "cpu/kernels/isa.h"

typedef floats real;
typedef ints real_bits;

INLINE real real_of(float value)
{
    return value - (real){};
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

#define real_fma floats_fma
#define real_min floats_min
#define real_max floats_max
#define real_from_bits(bits) ((real)(bits))
#define count_leading_zeros __builtin_clz

#include "core/arithmetic.h"

#endif
