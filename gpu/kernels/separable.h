/* Separable correlation, columns and rows in one launch. The column sums stay in shared memory.
 *
 * A stamped kernel stages its input there too, exactly one line of quads wide, so each thread sums
 * one 4x4 block in place and the tile's output is narrower by its aprons. The general kernel has
 * no room for that, and reads its columns from the plane. */
#ifndef HALO_GPU_KERNELS_SEPARABLE_H
#define HALO_GPU_KERNELS_SEPARABLE_H

#include "gpu/kernels/tile.h"
#include "gpu/kernels/write.h"

#include "core/arithmetic.h"

struct separable {
    const struct block *b;
    struct tile tile;
    int stamped, symmetric;
    int radius_x, radius_y;
};

/* The column's weights come first. The row's are padded to fill their apron. */
INLINE float separable_weight(const struct separable *s, int horizontal, int offset)
{
    int i = offset + (horizontal ? 2 * s->radius_y + 1 + apron_of(s->radius_x) : s->radius_y);
    return s->stamped ? s->b->a->weights[i] : s->b->table[i];
}

INLINE float add_pair(const struct separable *s, int horizontal, int k, float sum, float before,
                      float after)
{
    return add_tap_pair(sum, before, after, separable_weight(s, horizontal, -k),
                        separable_weight(s, horizontal, k), s->symmetric);
}

INLINE void read_column_quad(const struct separable *s, float *values, int column, int row)
{
    const struct arguments *a = s->b->a;
    if (s->stamped)
        spread_quad(values, tile_row(s->tile, s->radius_y + row)[column]);
    else
        spread_quad(values, read_quad(image_of(s->b, a->in[0]), s->tile.x + 4 * column,
                                      s->b->y + row, a->border));
}

/* Each step outwards reads one row above and one below, and shifts them through registers. */
INLINE void sum_columns(const struct separable *s, float *sums, int column, int top)
{
    enum {
        COUNT = 4 * THREAD_ROWS
    };
    float above[COUNT], below[COUNT];
    UNROLL
    for (int row = 0; row < THREAD_ROWS; row++)
        read_column_quad(s, above + 4 * row, column, top + row);
    UNROLL
    for (int i = 0; i < COUNT; i++) {
        below[i] = above[i];
        sums[i] = separable_weight(s, 0, 0) * above[i];
    }
    UNROLL
    for (int k = 1; k <= s->radius_y; k++) {
        UNROLL
        for (int i = 4; i < COUNT; i++) {
            above[COUNT + 3 - i] = above[COUNT - 1 - i];
            below[i - 4] = below[i];
        }
        read_column_quad(s, above, column, top - k);
        read_column_quad(s, below + COUNT - 4, column, top + THREAD_ROWS - 1 + k);
        UNROLL
        for (int i = 0; i < COUNT; i++)
            sums[i] = add_pair(s, 0, k, sums[i], above[i], below[i]);
    }
}

/* `sums` holds the quad at `centre` on entry. */
INLINE void sum_row(const struct separable *s, float *sums, SHARED const float4 *centre)
{
    float left[8], right[8];
    UNROLL
    for (int i = 0; i < 4; i++) {
        left[i] = right[4 + i] = sums[i];
        sums[i] *= separable_weight(s, 1, 0);
    }
    UNROLL
    for (int q = 1; 4 * q <= apron_of(s->radius_x); q++) {
        spread_quad(left + 4, quad_of(left));
        spread_quad(right, quad_of(right + 4));
        spread_quad(left, centre[-q]);
        spread_quad(right + 4, centre[q]);
        UNROLL
        for (int step = 1; step <= 4; step++) {
            int k = 4 * (q - 1) + step;
            UNROLL
            for (int i = 0; i < 4; i++)
                if (!s->stamped || k <= s->radius_x)
                    sums[i] = add_pair(s, 1, k, sums[i], left[4 + i - step], right[i + step]);
        }
    }
}

INLINE void keep_column_sums(const struct separable *s, const float *sums, int column, int top)
{
    UNROLL
    for (int row = 0; row < THREAD_ROWS; row++)
        tile_row(s->tile, top + row)[column] = quad_of(sums + 4 * row);
}

INLINE void finish_block(const struct separable *s, float *sums, int column, int top)
{
    UNROLL
    for (int row = 0; row < THREAD_ROWS; row++)
        sum_row(s, sums + 4 * row, tile_row(s->tile, top + row) + column);
    write_sums(s->b, s->tile.x + 4 * column, s->b->y + top, sums, 4, THREAD_ROWS);
}

INLINE void stamped_separable_tile(const struct block *b, int radius, int symmetric)
{
    int apron = apron_of(radius), height = b->threads / LINE_QUADS * THREAD_ROWS;
    struct tile tile = tile_around(b, SAMPLE_F32, LINE_WIDTH - 2 * apron, height, radius, radius);
    struct separable s = { b, tile, 1, symmetric, radius, radius };
    load_tile(b, tile, tile.rows);

    int column = THREAD % LINE_QUADS, top = THREAD / LINE_QUADS * THREAD_ROWS;
    float sums[4 * THREAD_ROWS];
    sum_columns(&s, sums, column, top);
    BARRIER();
    keep_column_sums(&s, sums, column, top);
    BARRIER();
    if (column >= apron / 4 && column < LINE_QUADS - apron / 4)
        finish_block(&s, sums, column, top);
}

INLINE void general_separable_tile(const struct block *b, int symmetric)
{
    const struct arguments *a = b->a;
    struct tile tile = tile_around(b, SAMPLE_F32, a->tile_width, a->tile_height, a->radius_x, 0);
    int apron = apron_of(a->radius_x), inner = a->tile_width / 4, columns = tile.columns;
    struct separable s = { b, tile, 0, symmetric, a->radius_x, a->radius_y };

    float sums[4 * THREAD_ROWS];
    for (int i = THREAD; i < tile.rows / THREAD_ROWS * columns; i += b->threads) {
        sum_columns(&s, sums, i % columns, i / columns * THREAD_ROWS);
        keep_column_sums(&s, sums, i % columns, i / columns * THREAD_ROWS);
    }
    BARRIER();
    for (int i = THREAD; i < tile.rows / THREAD_ROWS * inner; i += b->threads) {
        int column = apron / 4 + i % inner, top = i / inner * THREAD_ROWS;
        UNROLL
        for (int row = 0; row < THREAD_ROWS; row++)
            spread_quad(sums + 4 * row, tile_row(tile, top + row)[column]);
        finish_block(&s, sums, column, top);
    }
}

INLINE void separable_tile(const struct block *b, int radius, int symmetric)
{
    if (radius)
        stamped_separable_tile(b, radius, symmetric);
    else
        general_separable_tile(b, symmetric);
}

INLINE void symmetric_tile(const struct block *b, int radius)
{
    separable_tile(b, radius, 1);
}

INLINE void asymmetric_tile(const struct block *b, int radius)
{
    separable_tile(b, radius, 0);
}

#endif
