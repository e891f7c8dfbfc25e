#include <libavutil/macros.h>

#include "cpu/kernels/kernels.h"
#include "cpu/kernels/rows.h"
#include "cpu/kernels/vector.h"

/* Enough independent sums to hide the latency of an fma. */
#define ROW_VECTORS 8

/* Sums a block of rows down its columns. Each step outwards loads one row above and one below,
 * and shifts them through registers that all the block's outputs read. */
INLINE void sum_columns(const struct strip *strip, const float *const *centre_rows, int radius,
                        bool symmetric)
{
    const struct pass *pass = strip->pass;
    const float *centre = pass->weights + radius;
    float *out = ring_row(&strip->spare, BLOCK_ROWS);
    ptrdiff_t stride = strip->spare.stride, end = strip->area.x1 + pass->radius_x;

    for (ptrdiff_t x = strip->area.x0 - FFALIGN(pass->radius_x, LANES); x < end; x += LANES) {
        real above[BLOCK_ROWS], below[BLOCK_ROWS], sums[BLOCK_ROWS];
        UNROLL
        for (int i = 0; i < BLOCK_ROWS; i++) {
            above[i] = below[i] = real_load(centre_rows[i] + x);
            sums[i] = real_of(centre[0]) * above[i];
        }
#pragma GCC unroll 4
        for (ptrdiff_t k = 1; k <= radius; k++) {
            UNROLL
            for (int i = 1; i < BLOCK_ROWS; i++) {
                above[BLOCK_ROWS - i] = above[BLOCK_ROWS - i - 1];
                below[i - 1] = below[i];
            }
            above[0] = real_load(centre_rows[-k] + x);
            below[BLOCK_ROWS - 1] = real_load(centre_rows[BLOCK_ROWS - 1 + k] + x);
            UNROLL
            for (int i = 0; i < BLOCK_ROWS; i++)
                sums[i] = add_tap_pair(sums[i], above[i], below[i], real_of(centre[-k]),
                                       real_of(centre[k]), symmetric);
        }
        UNROLL
        for (int i = 0; i < BLOCK_ROWS; i++)
            real_store(out + i * stride + x, sums[i]);
    }
}

INLINE void sum_row(const struct strip *strip, const float *row, float *out, int radius,
                    bool symmetric)
{
    const struct pass *pass = strip->pass;
    const float *centre = pass->weights + 2 * pass->radius_y + 1 + radius;
    real gain = real_of(pass->gain), bias = real_of(pass->bias);

    for (ptrdiff_t x = strip->area.x0, end = strip->area.x1; x < end; x += ROW_VECTORS * LANES) {
        real sums[ROW_VECTORS];
        UNROLL
        for (int v = 0; v < ROW_VECTORS; v++)
            sums[v] = real_of(centre[0]) * real_load(row + x + v * LANES);
        for (ptrdiff_t k = 1; k <= radius; k++) {
            UNROLL
            for (int v = 0; v < ROW_VECTORS; v++)
                sums[v] = add_tap_pair(sums[v], real_load(row + x + v * LANES - k),
                                       real_load(row + x + v * LANES + k), real_of(centre[-k]),
                                       real_of(centre[k]), symmetric);
        }
        UNROLL
        for (int v = 0; v < ROW_VECTORS; v++)
            real_store(out + x + v * LANES, real_fma(sums[v], gain, bias));
    }
}

INLINE void sum_block(const struct strip *strip, const float *const *rows, float *const *out,
                      bool symmetric)
{
    const struct pass *pass = strip->pass;
    sum_columns(strip, rows + pass->radius_y, pass->radius_y, symmetric);
    for (int i = 0; i < BLOCK_ROWS; i++)
        sum_row(strip, ring_row(&strip->spare, BLOCK_ROWS + i), out[i], pass->radius_x, symmetric);
}

static void separable_rows(struct strip *strip, const float *const *rows, float *const *out)
{
    if (strip->pass->symmetric)
        sum_block(strip, rows, out, true);
    else
        sum_block(strip, rows, out, false);
}

void FOR_THIS_ISA(separable)(struct strip *strip)
{
    filter_blocks(strip, separable_rows);
}
