/* Linear windows of up to 7x7. A thread takes a few rows of a run of outputs, with the whole window
 * unrolled in registers over weights in constant memory.
 *
 * A run is one chunk of the tile. From bytes to bytes there is so little traffic that every
 * instruction counts, so the tile stays bytes. Otherwise it holds floats. */
#ifndef HALO_GPU_KERNELS_SMALL_H
#define HALO_GPU_KERNELS_SMALL_H

#include "gpu/kernels/tile.h"
#include "gpu/kernels/write.h"

#include "core/arithmetic.h"

enum {
    SMALL_APRON = 4,
    SMALL_ROW = BYTE_RUN + 2 * SMALL_APRON, /* the most samples that a thread takes from a row */
    SMALL_SUMS = BYTE_RUN * THREAD_ROWS,
};

/* A thread's share of a tile: THREAD_ROWS runs, one under another. */
struct runs {
    const struct arguments *a;
    struct tile tile;
    int radius;
    int width; /* of a run */
    int x, y;  /* of its first output, among the tile's outputs */
};

/* Quad `q` of row `j` of the thread's window, whose aprons are a quad wide. */
INLINE void read_window_quad(float *samples, const struct runs *r, int j, int q)
{
    SHARED const float4 *apron = tile_row(r->tile, r->y + j) + r->x / r->width;
    if (r->tile.type == SAMPLE_F32) {
        spread_quad(samples, apron[q]);
        return;
    }
    SHARED const uint32_t *run = (SHARED const uint32_t *)(apron + 1);
    uint4 middle = *(SHARED const uint4 *)run;
    uint32_t words[] = { run[-1], middle.x, middle.y, middle.z, middle.w, run[4] };
    UNROLL
    for (int i = 0; i < 4; i++)
        samples[i] = value_of_byte(words[q], i, r->a->in[0].samples);
}

INLINE void sum_dense_runs(float *sums, const struct runs *r)
{
    int size = 2 * r->radius + 1;
    UNROLL
    for (int j = 0; j < THREAD_ROWS + size - 1; j++) {
        float samples[SMALL_ROW];
        UNROLL
        for (int q = 0; q < r->width / 4 + 2; q++)
            read_window_quad(samples + 4 * q, r, j, q);
        UNROLL
        for (int y = max(j - size + 1, 0); y <= min(j, THREAD_ROWS - 1); y++) {
            UNROLL
            for (int k = 0; k < size; k++) {
                UNROLL
                for (int x = 0; x < r->width; x++)
                    sums[y * r->width + x] =
                        fmaf(r->a->weights[(j - y) * size + k],
                             samples[SMALL_APRON - r->radius + x + k], sums[y * r->width + x]);
            }
        }
    }
}

/* Both point at their centres. */
INLINE float sum_outwards(const float *samples, int step, const float *weights, int radius,
                          int symmetric)
{
    float sum = weights[0] * samples[0];
    UNROLL
    for (int k = 1; k <= radius; k++)
        sum = add_tap_pair(sum, samples[-k * step], samples[k * step], weights[-k], weights[k],
                           symmetric);
    return sum;
}

/* Summing the columns of its own aprons costs a thread less than sharing them would. */
INLINE void sum_separable_runs(float *sums, const struct runs *r, int symmetric)
{
    int radius = r->radius;
    const float *column_weights = r->a->weights + radius;
    const float *row_weights = column_weights + radius + 1 + SMALL_APRON;
    float columns[THREAD_ROWS * SMALL_ROW];
    UNROLL
    for (int q = 0; q < r->width / 4 + 2; q++) {
        float samples[4 * (THREAD_ROWS + 2 * SMALL_APRON)];
        UNROLL
        for (int j = 0; j < THREAD_ROWS + 2 * radius; j++)
            read_window_quad(samples + 4 * j, r, j, q);
        UNROLL
        for (int i = 0; i < 4 * THREAD_ROWS; i++)
            columns[i / 4 * SMALL_ROW + 4 * q + i % 4] =
                sum_outwards(samples + 4 * radius + i, 4, column_weights, radius, symmetric);
    }
    UNROLL
    for (int y = 0; y < THREAD_ROWS; y++) {
        UNROLL
        for (int x = 0; x < r->width; x++)
            sums[y * r->width + x] = sum_outwards(columns + y * SMALL_ROW + SMALL_APRON + x, 1,
                                                  row_weights, radius, symmetric);
    }
}

INLINE struct runs place_runs(const struct block *b, int type, int radius)
{
    int width = chunk_samples(type), tile_width = type == SAMPLE_U8 ? BYTE_TILE_WIDTH : LINE_WIDTH;
    int across = tile_width / width, height = b->threads / across * THREAD_ROWS;
    struct tile tile = tile_around(b, type, tile_width, height, radius, radius);
    struct runs runs = {
        b->a, tile, radius, width, THREAD % across * width, THREAD / across * THREAD_ROWS
    };
    return runs;
}

/* `sums` is full of zeros. */
INLINE void sum_runs(float *sums, const struct runs *r, int kind)
{
    if (kind == SMALL_DENSE)
        sum_dense_runs(sums, r);
    else
        sum_separable_runs(sums, r, kind == SMALL_SYMMETRIC);
}

INLINE void byte_tile(const struct block *b, int kind, int radius)
{
    const struct arguments *a = b->a;
    struct runs r = place_runs(b, SAMPLE_U8, radius);
    load_tile(b, r.tile, r.tile.rows);
    float sums[SMALL_SUMS] = { 0 };
    sum_runs(sums, &r, kind);
    scale_sums(sums, SMALL_SUMS, a->gain, a->bias);
    if (!a->stays_in_range) {
        UNROLL
        for (int i = 0; i < SMALL_SUMS; i++)
            sums[i] = clamp_value(sums[i], a->out[0].samples);
    }
    AWAIT_EARLIER_LAUNCH();

    /* The last run of a row may end in its padding. */
    int x = b->x + r.x, y = b->y + r.y;
    GLOBAL uint8_t *at = address_of(image_of(b, a->out[0]), x, y, 1);
    UNROLL
    for (int j = 0; j < THREAD_ROWS; j++, at += a->out[0].pitch) {
        uint32_t words[BYTE_RUN];
        UNROLL
        for (int i = 0; i < BYTE_RUN; i++)
            words[i] = round_to_code(sums[j * BYTE_RUN + i], a->out[0].samples);
        if (x < a->x1 && y + j < a->y1)
            store_row(at, words, BYTE_RUN, SAMPLE_U8);
    }
}

INLINE void add_frame(float *sums, const float *values, float weight)
{
    UNROLL
    for (int i = 0; i < 4 * THREAD_ROWS; i++)
        sums[i] = fmaf(weight, values[i], sums[i]);
}

/* The thread's outputs in an earlier frame of the window. */
INLINE void read_earlier_frame(float *values, const struct block *b, int x, int y, int frame)
{
    struct image image = frame_of(b, b->a->in[1], frame);
    UNROLL
    for (int j = 0; j < THREAD_ROWS; j++)
        spread_quad(values + 4 * j, read_cells(image, x, min(y + j, b->a->y1 - 1), CELL_FLOAT));
}

/* `sums` holds all the earlier frames. */
INLINE void write_with_newest(const struct block *b, int x, int y, float *sums, const float *newest)
{
    const struct arguments *a = b->a;
    add_frame(sums, newest, b->table[a->frames - 1]);
    scale_sums(sums, 4 * THREAD_ROWS, a->frames_gain, a->frames_bias);
    write_block(b, a->out[1], x, y, sums, 4, THREAD_ROWS);
}

/* The temporal pass that follows, from the second input to the second output. That input is the
 * first output's plane, whose rows are padded to whole quads, and `newest` is its last frame. */
INLINE void write_sum_of_frames(const struct block *b, int x, int y, const float *newest)
{
    float sums[4 * THREAD_ROWS] = { 0 }, values[4 * THREAD_ROWS];
    NO_UNROLL
    for (int frame = 0; frame < b->a->frames - 1; frame++) {
        read_earlier_frame(values, b, x, y, frame);
        add_frame(sums, values, b->table[frame]);
    }
    write_with_newest(b, x, y, sums, newest);
}

INLINE void small_tile(const struct block *b, int kind, int radius)
{
    float sums[4 * THREAD_ROWS] = { 0 };
    struct runs r = place_runs(b, SAMPLE_F32, radius);
    load_tile(b, r.tile, r.tile.rows);
    sum_runs(sums, &r, kind);
    int x = b->x + r.x, y = b->y + r.y;
    write_sums(b, x, y, sums, 4, THREAD_ROWS);
    if (b->a->frames > 1 && x < b->a->x1 && y < b->a->y1)
        write_sum_of_frames(b, x, y, sums);
}

INLINE void byte_dense_tile(const struct block *b, int radius)
{
    byte_tile(b, SMALL_DENSE, radius);
}

INLINE void byte_symmetric_tile(const struct block *b, int radius)
{
    byte_tile(b, SMALL_SYMMETRIC, radius);
}

INLINE void small_dense_tile(const struct block *b, int radius)
{
    small_tile(b, SMALL_DENSE, radius);
}

INLINE void small_symmetric_tile(const struct block *b, int radius)
{
    small_tile(b, SMALL_SYMMETRIC, radius);
}

INLINE void small_asymmetric_tile(const struct block *b, int radius)
{
    small_tile(b, SMALL_ASYMMETRIC, radius);
}

#endif
