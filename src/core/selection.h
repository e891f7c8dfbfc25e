/* Finds medians without branches, so that every lane of a vector or a warp does the same work.
 * The result is one of the samples, so any method gives the same bits.
 *
 * The includer defines `real`, real_min and real_max. */
#ifndef HALO_CORE_SELECTION_H
#define HALO_CORE_SELECTION_H

#include "core/sampling.h"

#define MAX_NETWORK_SIZE 5

INLINE void order_pair(real *values, int low, int high)
{
    real least = real_min(values[low], values[high]);
    values[high] = real_max(values[low], values[high]);
    values[low] = least;
}

/* Sorts 3 or 5 values, `step` apart. */
INLINE void sort_line(real *values, int size, int step)
{
    order_pair(values, 0, step);
    if (size == 5) {
        order_pair(values, 3 * step, 4 * step);
        order_pair(values, 2 * step, 4 * step);
        order_pair(values, 2 * step, 3 * step);
        order_pair(values, step, 4 * step);
        order_pair(values, 0, 3 * step);
    }
    order_pair(values, 0, 2 * step);
    if (size == 5)
        order_pair(values, step, 3 * step);
    order_pair(values, step, 2 * step);
}

/* Of any count / 2 + 2 values, neither the least nor the greatest can be the median. So both go,
 * and one more value comes in, until one is left. */
INLINE real median_by_forgetting(real *values, int count)
{
    int last = count / 2 + 1;
    UNROLL
    for (int first = 0; first < count / 2; first++) {
        int pairs = (last - first + 1) / 2;
        UNROLL
        for (int i = 0; i < pairs; i++)
            order_pair(values, first + i, last - i);
        UNROLL
        for (int i = 1; i <= (last - first) / 2; i++) {
            order_pair(values, first, first + i);
            order_pair(values, last - i, last);
        }
        if (last + 1 + first < count)
            values[last] = values[last + 1 + first];
    }
    return values[last - 1];
}

/* `rows` is a square of 3 or 5 rows, each sorted already, since neighbours share that work. Once
 * its columns are sorted too, a place with over half the square on one side cannot be the median.
 */
INLINE real median_of_sorted_rows(const real *rows, int size)
{
    real square[MAX_NETWORK_SIZE * MAX_NETWORK_SIZE], candidates[13];
    int count = 0, most = size * size / 2 + 1;
    UNROLL
    for (int i = 0; i < size * size; i++)
        square[i] = rows[i];
    UNROLL
    for (int x = 0; x < size; x++)
        sort_line(square + x, size, size);
    UNROLL
    for (int i = 0; i < size * size; i++)
        if ((i % size + 1) * (i / size + 1) <= most &&
            (size - i % size) * (size - i / size) <= most)
            candidates[count++] = square[i];
    return median_by_forgetting(candidates, size == 3 ? 3 : 13);
}

#endif
