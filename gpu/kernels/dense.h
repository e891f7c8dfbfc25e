/* Dense 2-D correlation beyond 7x7. Arithmetic sets the pace, and unrolled code would overflow the
 * instruction cache, so a thread loops over the kernel's rows. It takes two runs of outputs, one
 * under the other: each weight then feeds 32 FMAs. */
#ifndef HALO_GPU_KERNELS_DENSE_H
#define HALO_GPU_KERNELS_DENSE_H

#include "gpu/kernels/tile.h"

enum {
    MAX_ROW_TAPS = 32,
    DENSE_ROW = RUN_WIDTH + MAX_ROW_TAPS,
    DENSE_SUMS = 2 * RUN_WIDTH,
};

/* Weights that a thread takes at once, and the samples under them. */
struct taps {
    int count;
    int skip;     /* samples before the first that counts, since reads are aligned */
    int by_value; /* the weights are among the arguments */
};

INLINE void read_samples(float *samples, SHARED const float4 *quads, struct taps taps)
{
    UNROLL
    for (int q = 0; 4 * q < taps.skip + RUN_WIDTH + taps.count - 1; q++)
        spread_quad(samples + 4 * q, quads[q]);
}

INLINE void add_taps(float *sums, const struct block *b, struct taps taps, int first_weight,
                     const float *upper, const float *lower)
{
    float weights[MAX_ROW_TAPS];
    UNROLL
    for (int k = 0; k < taps.count; k++) {
        if (taps.by_value)
            weights[k] = b->a->weights[first_weight + k];
        else if (k % 4 == 0)
            spread_quad(weights + k, *(GLOBAL const float4 *)(b->table + first_weight + k));
    }
    /* A sample at a time, which stays in the operand cache while its FMAs go by. */
    UNROLL
    for (int row = 0; row < 2; row++) {
        UNROLL
        for (int x = 0; x < RUN_WIDTH + taps.count - 1; x++) {
            float sample = (row ? lower : upper)[taps.skip + x];
            UNROLL
            for (int i = 0; i < RUN_WIDTH; i++)
                if (x >= i && x - i < taps.count)
                    sums[row * RUN_WIDTH + i] =
                        fmaf(weights[x - i], sample, sums[row * RUN_WIDTH + i]);
        }
    }
}

INLINE struct taps whole_row(int radius, int by_value)
{
    struct taps taps = { 2 * radius + 1, apron_of(radius) - radius, by_value };
    return taps;
}

/* Each row of samples is read once, and serves the lower run and then the upper. */
INLINE void sum_rows_in_pairs(float *sums, const struct block *b, struct tile runs, int radius)
{
    struct taps taps = whole_row(radius, INLINE_WEIGHTS == MANY_WEIGHTS);
    int row_weights = wide_row_weights(radius, radius);
    float even[DENSE_ROW], odd[DENSE_ROW];
    read_samples(even, runs.chunks, taps);
    NO_UNROLL
    for (int j = 0;; runs.chunks += runs.pair_pitch) {
        read_samples(odd, tile_row(runs, 1), taps);
        add_taps(sums, b, taps, j * row_weights, even, odd);
        if (++j == b->a->weight_rows)
            return;
        read_samples(even, tile_row(runs, 2), taps);
        add_taps(sums, b, taps, j * row_weights, odd, even);
        if (++j == b->a->weight_rows)
            return;
    }
}

/* Two long rows at a time would not fit the instruction cache, so samples are read twice. */
INLINE void sum_rows_singly(float *sums, const struct block *b, struct tile runs, int radius)
{
    struct taps chunk = { CHUNK_TAPS, 0, 0 }, taps = radius ? whole_row(radius, 0) : chunk;
    int row_weights = wide_row_weights(radius, b->a->radius_x);
    NO_UNROLL
    for (int j = 0; j < b->a->weight_rows; j++) {
        NO_UNROLL
        for (int k = 0; k < (radius ? 1 : row_weights); k += CHUNK_TAPS) {
            float upper[DENSE_ROW], lower[DENSE_ROW];
            read_samples(upper, tile_row(runs, j) + k / 4, taps);
            read_samples(lower, tile_row(runs, j + 1) + k / 4, taps);
            add_taps(sums, b, taps, j * row_weights + k, upper, lower);
        }
    }
}

/* Stores of runs would each fill half a memory sector. So the sums go back through the tile, and
 * a thread writes a column of quads. All threads call this. */
INLINE void write_through_tile(const struct block *b, struct tile tile, struct tile runs,
                               float *sums, int width)
{
    BARRIER();
    UNROLL
    for (int q = 0; q < DENSE_SUMS / 4; q++)
        tile_row(runs, 4 * q / RUN_WIDTH)[q % (RUN_WIDTH / 4)] = quad_of(sums + 4 * q);
    BARRIER();

    int rows = DENSE_SUMS / 4, column = THREAD % (width / 4), top = THREAD / (width / 4) * rows;
    if (top >= b->a->tile_height)
        return;
    tile.chunks = tile_row(tile, top) + column;
    UNROLL
    for (int j = 0; j < rows; j++)
        spread_quad(sums + 4 * j, *tile_row(tile, j));
    write_sums(b, b->x + 4 * column, b->y + top, sums, 4, rows);
}

INLINE void wide_dense_tile(const struct block *b, int radius, int medium)
{
    const struct arguments *a = b->a;
    int width = radius ? WIDE_TILE_WIDTH : a->tile_width;
    struct tile tile = tile_around(b, SAMPLE_F32, width, a->tile_height,
                                   radius ? radius : a->radius_x, a->radius_y);
    tile.columns = wide_tile_columns(radius, a->radius_x, width);
    tile.pair_pitch = 2 * tile.columns + 1;
    if (radius) {
        load_tile(b, tile, b->threads / 2 + 2 * radius);
    } else {
        tile.reach = apron_of(a->radius_x) + CHUNK_TAPS; /* zero weights would not hide a NaN */
        stage_tile(b, tile, image_of(b, a->in[0]), 8);
        BARRIER();
    }

    /* Eight threads in a row take different pairs of rows, so they meet in no bank. Where the tile
     * is too low for all threads, the rest repeat its last pair, and the loops stay uniform. */
    int across = width / RUN_WIDTH, pair = THREAD / 8 / across * 8 + THREAD % 8;
    struct tile runs = tile;
    runs.chunks +=
        min(pair, a->tile_height / 2 - 1) * tile.pair_pitch + THREAD / 8 % across * (RUN_WIDTH / 4);

    float sums[DENSE_SUMS] = { 0 };
    if (medium)
        sum_rows_in_pairs(sums, b, runs, radius);
    else
        sum_rows_singly(sums, b, runs, radius);
    write_through_tile(b, tile, runs, sums, width);
}

/* Its weights are few enough for CUDA to pass by value. */
INLINE void medium_dense_tile(const struct block *b, int radius)
{
    wide_dense_tile(b, radius, 1);
}

INLINE void large_dense_tile(const struct block *b, int radius)
{
    wide_dense_tile(b, radius, 0);
}

#endif
