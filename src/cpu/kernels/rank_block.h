/* Ranks that take only min and max, for lanes of floats and of bytes alike. The includer defines
 * `real`, its `lane`, and real_load, real_min and real_max. */
#ifndef HALO_CPU_KERNELS_RANK_BLOCK_H
#define HALO_CPU_KERNELS_RANK_BLOCK_H

#include "core/selection.h"
#include "cpu/strip.h"

INLINE bool rank_has_network(const struct pass *pass)
{
    return pass->rank != RANK_MEDIAN ||
           (pass->radius_x == pass->radius_y && pass->radius_x <= MAX_NETWORK_SIZE / 2);
}

INLINE void median_block(real *results, const lane *const *rows, int x, int size)
{
    real sorted[(BLOCK_ROWS + MAX_NETWORK_SIZE - 1) * MAX_NETWORK_SIZE];
    UNROLL
    for (int j = 0; j < BLOCK_ROWS + size - 1; j++) {
        UNROLL
        for (int k = 0; k < size; k++)
            sorted[j * size + k] = real_load(rows[j] + x + k - size / 2);
        sort_line(sorted + j * size, size, 1);
    }
    UNROLL
    for (int i = 0; i < BLOCK_ROWS; i++)
        results[i] = median_of_sorted_rows(sorted + i * size, size);
}

INLINE void extreme_block(real *results, const struct pass *pass, const lane *const *rows, int x,
                          bool greatest)
{
    UNROLL
    for (int i = 0; i < BLOCK_ROWS; i++)
        results[i] = real_load(rows[i] + x);
    for (int j = 0; j <= 2 * pass->radius_y; j++) {
        for (int k = x - pass->radius_x; k <= x + pass->radius_x; k++) {
            UNROLL
            for (int i = 0; i < BLOCK_ROWS; i++) {
                real sample = real_load(rows[i + j] + k);
                results[i] = greatest ? real_max(results[i], sample) : real_min(results[i], sample);
            }
        }
    }
}

/* One vector of each row of a block. */
INLINE void rank_block(real *results, const struct pass *pass, const lane *const *rows, int x)
{
    if (pass->rank == RANK_MIN)
        extreme_block(results, pass, rows, x, false);
    else if (pass->rank == RANK_MAX)
        extreme_block(results, pass, rows, x, true);
    else if (pass->radius_x == 1)
        median_block(results, rows, x, 3);
    else
        median_block(results, rows, x, 5);
}

#endif
