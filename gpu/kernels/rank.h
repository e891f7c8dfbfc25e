#ifndef HALO_GPU_KERNELS_RANK_H
#define HALO_GPU_KERNELS_RANK_H

#include "gpu/kernels/column.h"

#include "core/selection.h"

/* Processors differ on which of 0 and -0 is the less, and adding 0 makes both 0. */
INLINE void write_ranks(const struct block *b, float *results)
{
    UNROLL
    for (int i = 0; i < COLUMN_ROWS; i++)
        results[i] += 0.0f;
    write_column(b, results);
}

INLINE void extreme_tile(const struct block *b, int unused)
{
    const struct arguments *a = b->a;
    struct column column = load_column(b, 0, 0);
    float results[COLUMN_ROWS];
    UNROLL
    for (int i = 0; i < COLUMN_ROWS; i++)
        results[i] = column_at(column, 0, i);
    for (int y = -a->radius_y; y <= a->radius_y; y++) {
        for (int x = -a->radius_x; x <= a->radius_x; x++) {
            UNROLL
            for (int i = 0; i < COLUMN_ROWS; i++) {
                float sample = column_at(column, x, y + i);
                results[i] =
                    a->rank == RANK_MAX ? fmaxf(results[i], sample) : fminf(results[i], sample);
            }
        }
    }
    write_ranks(b, results);
}

INLINE void median_by_network(float *results, struct column column, int size)
{
    float sorted[(COLUMN_ROWS + MAX_NETWORK_SIZE - 1) * MAX_NETWORK_SIZE];
    UNROLL
    for (int j = 0; j < COLUMN_ROWS + size - 1; j++) {
        UNROLL
        for (int k = 0; k < size; k++)
            sorted[j * size + k] = column_at(column, k - size / 2, j - size / 2);
        sort_line(sorted + j * size, size, 1);
    }
    UNROLL
    for (int i = 0; i < COLUMN_ROWS; i++)
        results[i] = median_of_sorted_rows(sorted + i * size, size);
}

/* Each round fixes one more bit of the highest key that no more than half the window is below. */
INLINE void median_by_bisection(float *results, struct column column, const struct arguments *a)
{
    struct samples samples = a->in[0].samples;
    int keys[COLUMN_ROWS] = { 0 }, half_count = (2 * a->radius_x + 1) * (2 * a->radius_y + 1) / 2;
    for (int bit = key_bits(samples) - 1; bit >= 0; bit--) {
        int below[COLUMN_ROWS] = { 0 };
        UNROLL
        for (int i = 0; i < COLUMN_ROWS; i++)
            results[i] = value_of_key(keys[i] | (int)(1u << bit), samples);
        for (int y = -a->radius_y; y <= a->radius_y; y++) {
            for (int x = -a->radius_x; x <= a->radius_x; x++) {
                UNROLL
                for (int i = 0; i < COLUMN_ROWS; i++)
                    below[i] += column_at(column, x, y + i) < results[i];
            }
        }
        UNROLL
        for (int i = 0; i < COLUMN_ROWS; i++)
            keys[i] |= below[i] <= half_count ? (int)(1u << bit) : 0;
    }
    UNROLL
    for (int i = 0; i < COLUMN_ROWS; i++)
        results[i] = value_of_key(keys[i], samples);
}

INLINE void median_tile(const struct block *b, int radius)
{
    struct column column = load_column(b, 0, 0);
    float results[COLUMN_ROWS];
    if (radius)
        median_by_network(results, column, 2 * radius + 1);
    else
        median_by_bisection(results, column, b->a);
    write_ranks(b, results);
}

#endif
