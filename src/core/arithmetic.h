/* The order of floating-point operations, written once so that all back ends give the same bits.
 * Changing anything here changes users' checksums.
 *
 * The includer defines `real` and the real_* functions: a vector on the CPU, a float on a GPU. */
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

#endif
