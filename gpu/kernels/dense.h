/* Dense 2-D correlation. Each thread keeps 16 sums in registers, so that one read of shared memory
 * feeds many FMAs. */
#ifndef HALO_GPU_KERNELS_DENSE_H
#define HALO_GPU_KERNELS_DENSE_H

#include "gpu/kernels/tile.h"

/* Up to 9x9, memory sets the pace: a thread takes 4x4 outputs, so a warp's accesses are contiguous,
 * and the whole window is unrolled over weights in constant memory. */
INLINE void small_dense_tile(const struct block *b, int radius)
{
    const struct arguments *a = b->a;
    int size = 2 * radius + 1, lane = THREAD % LINE_QUADS, top = THREAD / LINE_QUADS * THREAD_ROWS;
    struct tile tile = { b->shared,
                         b->x - 4,
                         b->y - radius,
                         LINE_QUADS + 2,
                         THREADS / LINE_QUADS * THREAD_ROWS + 2 * radius,
                         LINE_QUADS + 2 };
    load_tile(tile, image_of(b, a->in[0]), a->border, batch_for(tile.columns, tile.rows));

    float sums[THREAD_ROWS * 4] = { 0 };
    UNROLL
    for (int j = 0; j < THREAD_ROWS + 2 * radius; j++) {
        float row[12];
        UNROLL
        for (int q = 0; q < 3; q++)
            spread_quad(row + 4 * q, tile.quads[(top + j) * tile.pitch + lane + q]);
        UNROLL
        for (int k = 0; k < size; k++) {
            UNROLL
            for (int i = 0; i < THREAD_ROWS * 4; i++) {
                int kernel_row = j - i / 4;
                if (kernel_row >= 0 && kernel_row < size)
                    sums[i] = fmaf(a->weights[kernel_row * size + k], row[4 - radius + i % 4 + k],
                                   sums[i]);
            }
        }
    }
    write_sums(b, b->x + 4 * lane, b->y + top, sums, 1, THREAD_ROWS);
}

/* Adds `taps` weights times the samples that start `skip` floats into `samples`. */
INLINE void add_run(float *sums, SHARED const float4 *samples, int skip,
                    GLOBAL const float4 *weights, int taps)
{
    float row[RUN_WIDTH + 32], w[32];
    UNROLL
    for (int q = 0; 4 * q < skip + RUN_WIDTH + taps - 1; q++)
        spread_quad(row + 4 * q, samples[q]);
    UNROLL
    for (int q = 0; 4 * q < taps; q++)
        spread_quad(w + 4 * q, weights[q]);
    UNROLL
    for (int k = 0; k < taps; k++) {
        UNROLL
        for (int i = 0; i < RUN_WIDTH; i++)
            sums[i] = fmaf(w[k], row[skip + i + k], sums[i]);
    }
}

/* Beyond that, arithmetic sets the pace, and unrolled code would overflow the instruction cache:
 * a thread takes a run of 16 outputs in one row, and loops over the kernel's rows. Neighbouring
 * threads take different rows, an odd number of quads apart, so they meet in no bank. */
INLINE void wide_dense_tile(const struct block *b, int radius)
{
    const struct arguments *a = b->a;
    int apron = apron_of(radius ? radius : a->radius_x);
    int row_weights = wide_row_weights(radius, a->radius_x);
    int width = radius ? WIDE_TILE_WIDTH : a->tile_width;
    int columns = wide_tile_columns(radius, a->radius_x, width);
    struct tile tile = {
        b->shared,  b->x - apron, b->y - a->radius_y, columns, a->tile_height + 2 * a->radius_y,
        columns | 1
    };
    load_tile(tile, image_of(b, a->in[0]), a->border,
              radius ? batch_for(columns, THREADS / 4 + 2 * radius) : 6);

    int runs = width / RUN_WIDTH, x = THREAD / RUN_ROWS % runs * RUN_WIDTH;
    int y = THREAD / RUN_ROWS / runs * RUN_ROWS + THREAD % RUN_ROWS;
    if (y >= a->tile_height)
        return;

    float sums[RUN_WIDTH] = { 0 };
    SHARED const float4 *samples = tile.quads + y * tile.pitch + x / 4;
    GLOBAL const float4 *weights = (GLOBAL const float4 *)b->table;
    NO_UNROLL
    for (int j = 0; j <= 2 * a->radius_y; j++) {
        if (radius) {
            add_run(sums, samples, apron - radius, weights, 2 * radius + 1);
        } else {
            for (int q = 0; 4 * q < row_weights; q += CHUNK_TAPS / 4)
                add_run(sums, samples + q, 0, weights + q, CHUNK_TAPS);
        }
        samples += tile.pitch;
        weights += row_weights / 4;
    }
    write_sums(b, b->x + x, b->y + y, sums, RUN_WIDTH / 4, 1);
}

#endif
