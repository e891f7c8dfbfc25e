/* The least, the greatest or the median of a window. A thread takes a column of outputs. */
#ifndef HALO_GPU_KERNELS_RANK_H
#define HALO_GPU_KERNELS_RANK_H

#include "gpu/kernels/scalar.h"
#include "gpu/kernels/write.h"

#include "core/arithmetic.h"
#include "core/selection.h"

INLINE void find_extremes(float *results, SHARED const float *top, const struct arguments *a,
                          int greatest)
{
    UNROLL
    for (int i = 0; i < RANK_ROWS; i++)
        results[i] = sample_at(top, 0, i);
    for (int y = -a->radius_y; y <= a->radius_y; y++) {
        NO_UNROLL
        for (int x = -a->radius_x; x <= a->radius_x; x++) {
            UNROLL
            for (int i = 0; i < RANK_ROWS; i++) {
                float sample = sample_at(top, x, y + i);
                results[i] = greatest ? fmaxf(results[i], sample) : fminf(results[i], sample);
            }
        }
    }
}

INLINE void sort_row(float *values, int size)
{
    merge_lists(values, 1, 1);
    merge_lists(values, 2, 1);
    if (size == 5) {
        merge_lists(values + 3, 1, 1);
        merge_lists(values, 3, 2);
    }
}

INLINE void copy_values(float *to, const float *from, int count)
{
    UNROLL
    for (int i = 0; i < count; i++)
        to[i] = from[i];
}

/* The median of a square, from one of its rows and all the rest, each sorted. Every way to take
 * just over half the square from their low ends has a greatest value, and the least of those is it.
 */
INLINE float median_of_parts(const float *rest, const float *row, int size)
{
    int middle = size * size / 2;
    float median = rest[middle];
    UNROLL
    for (int i = 0; i < size; i++)
        median = fminf(median, fmaxf(row[i], rest[middle - 1 - i]));
    return median;
}

/* Two outputs share all but one of their rows, which are merged once for both. The compiler drops
 * the comparisons that lead to no median, and those that the next pair would repeat. */
INLINE void find_medians_by_merging(float *results, SHARED const float *top, int size)
{
    float rows[(RANK_ROWS + MAX_NETWORK_SIZE - 1) * MAX_NETWORK_SIZE];
    UNROLL
    for (int j = 0; j < RANK_ROWS + size - 1; j++) {
        UNROLL
        for (int k = 0; k < size; k++)
            rows[j * size + k] = sample_at(top, k - size / 2, j - size / 2);
        sort_row(rows + j * size, size);
    }
    UNROLL
    for (int i = 0; i < RANK_ROWS; i += 2) {
        float shared[(MAX_NETWORK_SIZE - 1) * MAX_NETWORK_SIZE];
        copy_values(shared, rows + (i + 1) * size, (size - 1) * size);
        merge_lists(shared, size, size);
        if (size == 5) {
            merge_lists(shared + 2 * size, size, size);
            merge_lists(shared, 2 * size, 2 * size);
        }
        results[i] = median_of_parts(shared, rows + i * size, size);
        results[i + 1] = median_of_parts(shared, rows + (i + size) * size, size);
    }
}

/* Each round fixes one more bit of the highest key that no more than half the window is below. */
INLINE void find_medians_by_bisection(float *results, SHARED const float *top,
                                      const struct arguments *a)
{
    struct samples samples = a->in[0].samples;
    int keys[RANK_ROWS] = { 0 }, half_count = (2 * a->radius_x + 1) * (2 * a->radius_y + 1) / 2;
    for (int bit = key_bits(samples) - 1; bit >= 0; bit--) {
        int below[RANK_ROWS] = { 0 };
        UNROLL
        for (int i = 0; i < RANK_ROWS; i++)
            results[i] = value_of_key(keys[i] | (int)(1u << bit), samples);
        for (int y = -a->radius_y; y <= a->radius_y; y++) {
            for (int x = -a->radius_x; x <= a->radius_x; x++) {
                UNROLL
                for (int i = 0; i < RANK_ROWS; i++)
                    below[i] += sample_at(top, x, y + i) < results[i];
            }
        }
        UNROLL
        for (int i = 0; i < RANK_ROWS; i++)
            keys[i] |= below[i] <= half_count ? (int)(1u << bit) : 0;
    }
    UNROLL
    for (int i = 0; i < RANK_ROWS; i++)
        results[i] = value_of_key(keys[i], samples);
}

INLINE void rank_tile(const struct block *b, int median, int radius)
{
    const struct arguments *a = b->a;
    SHARED const float *origin = load_frames(b, 1);
    int height = min(a->tile_height, a->y1 - b->y);
    NO_UNROLL
    for (uint32_t n = THREAD; n / SCALAR_TILE_WIDTH * RANK_ROWS < height; n += b->threads) {
        int x = n % SCALAR_TILE_WIDTH, y = n / SCALAR_TILE_WIDTH * RANK_ROWS;
        SHARED const float *top = origin + y * SCALAR_TILE_PITCH + x;
        float results[RANK_ROWS];
        if (median && radius)
            find_medians_by_merging(results, top, 2 * radius + 1);
        else if (median)
            find_medians_by_bisection(results, top, a);
        else if (a->rank == RANK_MAX)
            find_extremes(results, top, a, 1);
        else
            find_extremes(results, top, a, 0);

        /* Processors differ on which of 0 and -0 is the less, and adding 0 makes both 0. */
        UNROLL
        for (int i = 0; i < RANK_ROWS; i++)
            results[i] += 0.0f;
        write_block(b, a->out[0], b->x + x, b->y + y, results, 1, RANK_ROWS);
    }
}

INLINE void extreme_tile(const struct block *b, int unused)
{
    rank_tile(b, 0, 0);
}

INLINE void median_tile(const struct block *b, int radius)
{
    rank_tile(b, 1, radius);
}

#endif
