/* The order of floating-point operations, written once so that all back ends give the same bits.
 * Changing anything here changes users' checksums.
 *
 * The includer defines `real`, `real_bits` and their functions: a vector on the CPU, a float on a
 * GPU. */
#ifndef HALO_CORE_ARITHMETIC_H
#define HALO_CORE_ARITHMETIC_H

#include "core/sampling.h"

/* A separable pass sums from the centre outwards, a pair of taps at a time. Adding equal taps'
 * samples first halves the multiplications, and makes a flipped input give the flipped output. */
INLINE real add_tap_pair(real sum, real before, real after, real weight_before, real weight_after,
                         int symmetric)
{
    if (symmetric)
        return real_fma(weight_after, before + after, sum);
    return real_fma(weight_after, after, real_fma(weight_before, before, sum));
}

INLINE real dot3(real a, real b, real c, real k0, real k1, real k2)
{
    return real_fma(k2, c, real_fma(k1, b, real_fma(k0, a, real_of(0))));
}

INLINE real apply_formula(int formula, real a, real b, real k0, real k1, real k2)
{
    if (formula == FORMULA_LINEAR)
        return real_fma(k1, b, real_fma(k0, a, k2));
    if (formula == FORMULA_SHARPEN)
        return real_if_less(real_abs(a - b), k1, a, real_fma(k0, a - b, a));
    return k0 * real_sqrt(real_fma(a, a, b * b));
}

/* Exact at both ends, so that a region changes nothing outside and lets nothing through inside. */
INLINE real blend(real outside, real inside, real share)
{
    real mixed =
        real_if_less(real_of(0), share, real_fma(share, inside - outside, outside), outside);
    return real_if_less(share, real_of(1), mixed, inside);
}

/* (closeness - sharpness * distance) to the 16th, which is near an exponential and needs no table.
 * The term that is added on the way is too small to count, and keeps the result from being a
 * denormal. */
INLINE real range_weight(real distance, real sharpness, real closeness)
{
    real weight = real_fma(distance, -sharpness, closeness);
    weight = real_min(real_max(weight, real_of(0)), real_of(1));
    weight *= weight;
    weight *= weight;
    weight = real_fma(weight, weight, real_of(0x1p-24f));
    return weight * weight;
}

/* The sums are of differences from the centre, so a flat picture comes back exactly. */
INLINE real range_mean(real centre, real weighted_differences, real weights)
{
    return centre + weighted_differences / (weights + real_of(1));
}

/* A large median is found a bit at a time, as a key that rises with the value: the code of an
 * integer sample, or a float's bits put in order. */
INLINE int key_bits(struct samples samples)
{
    return samples.type == SAMPLE_F32 ? 32 : 32 - count_leading_zeros(samples.max);
}

INLINE real value_of_key(real_bits key, struct samples samples)
{
    if (samples.type != SAMPLE_F32)
        return real_from_bits(key | ROUNDING_OFFSET_BITS) - real_of(ROUNDING_OFFSET + samples.zero);
    return real_from_bits(key ^ (~(key >> 31) | (-2147483647 - 1)));
}

#endif
