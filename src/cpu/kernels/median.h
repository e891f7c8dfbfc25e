/* Medians of a block of rows by merging networks, which take only min and max. The includer defines
 * `real`, its `lane`, and real_load, real_min and real_max.
 *
 * Each row of the window is sorted once. Rows that several outputs share are merged once, and
 * values that can no longer be the median are dropped on the way. All counts are constants, so the
 * loops vanish, and with them each comparison whose result is dropped. */
#ifndef HALO_CPU_KERNELS_MEDIAN_H
#define HALO_CPU_KERNELS_MEDIAN_H

#include "core/selection.h"
#include "cpu/strip.h"

enum {
    MAX_MERGED_SIZE = 9
};

INLINE void load_sorted(real *values, const lane *from, int count)
{
    UNROLL
    for (int i = 0; i < count; i++)
        values[i] = (real)floats_in_register((floats)real_load(from + i));
    UNROLL
    for (int level = 0; level < 4; level++) {
        int length = 1 << level;
        UNROLL
        for (int i = 0; i < count - length; i += 2 * length)
            merge_lists(values + i, length, FFMIN(length, count - length - i));
    }
}

/* Merges two lists into `to`. */
INLINE void join(real *to, const real *first, int first_count, const real *second, int second_count)
{
    UNROLL
    for (int i = 0; i < first_count + second_count; i++)
        to[i] = i < first_count ? first[i] : second[i - first_count];
    if (first_count)
        merge_lists(to, first_count, second_count);
}

INLINE void median_block(real results[BLOCK_ROWS], const lane *const *rows, int x, int size)
{
    enum {
        MOST = MAX_MERGED_SIZE * MAX_MERGED_SIZE
    };
    x -= size / 2;

    /* Rows 3 to size - 1 are in all four windows. */
    real core[MOST];
    UNROLL
    for (int j = 0; j < size - 3; j += 2) {
        real *pair = core + j * size;
        load_sorted(pair, rows[3 + j] + x, size);
        load_sorted(pair + size, rows[4 + j] + x, size);
        merge_lists(pair, size, size);
        if (j)
            merge_lists(core, j * size, 2 * size);
    }
    /* With n values still to come, only the middle n + 1 of a list can be the median. */
    int count = FFMIN((size - 3) * size, 3 * size + 1);
    const real *middle = core + ((size - 3) * size - count) / 2;

    real edges[2][2][MAX_MERGED_SIZE];
    UNROLL
    for (int i = 0; i < 4; i++)
        load_sorted(edges[i / 2][i % 2], rows[i < 2 ? 1 + i : size + i - 2] + x, size);

    UNROLL
    for (int side = 0; side < 2; side++) {
        real pair[2 * MAX_MERGED_SIZE], shared[MOST], outer[MAX_MERGED_SIZE], all[MOST];
        join(pair, edges[side][0], size, edges[side][1], size);
        join(shared, middle, count, pair, 2 * size);
        const real *kept = shared + (count + size - 1) / 2;

        join(all, kept, size + 1, edges[!side][side], size);
        results[1 + side] = all[size];
        load_sorted(outer, rows[side * (size + 2)] + x, size);
        join(all, kept, size + 1, outer, size);
        results[3 * side] = all[size];
    }
}

#endif
