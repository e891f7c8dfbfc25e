/* Orders values without branches, so that every lane of a vector or a warp does the same work.
 * A median is one of the samples, so any method gives the same bits.
 *
 * The includer defines `real`, real_min and real_max. */
#ifndef HALO_CORE_SELECTION_H
#define HALO_CORE_SELECTION_H

#include "core/sampling.h"

/* A GPU finds wider medians by bisection. */
#define MAX_NETWORK_SIZE 5

INLINE void order_pair(real *values, int low, int high)
{
    real least = real_min(values[low], values[high]);
    values[high] = real_max(values[low], values[high]);
    values[low] = least;
}

/* Merges two sorted lists of up to 64 values that lie end to end. This is Batcher's network, less
 * the comparisons with the infinities that would pad each list to 64. */
INLINE void merge_lists(real *values, int first_count, int second_count)
{
    UNROLL
    for (int stage = 6; stage >= 0; stage--) {
        int gap = 1 << stage;
        UNROLL
        for (int i = 0; i < first_count + second_count; i++)
            if (i + gap < first_count + second_count &&
                (stage == 6 || (i + 64 - first_count) & gap))
                order_pair(values, i, i + gap);
    }
}

#endif
