/* Stages a rectangle of a plane in shared memory, with its border filled in. */
#ifndef HALO_GPU_KERNELS_TILE_H
#define HALO_GPU_KERNELS_TILE_H

#include "gpu/kernels/read.h"
#include "gpu/kernels/write.h"

/* A tile holds floats, or the plane's own bytes, in chunks of 16 bytes. */
struct tile {
    SHARED float4 *chunks;
    int type;
    int x, y;          /* of its first sample in the plane; x is a whole number of chunks */
    int columns, rows; /* in chunks; row_step must not be zero */
    int pair_pitch;    /* from a row to the next but one, which may be an odd number of chunks */
    int reach;         /* samples further than this past a side of the plane are left unset */
};

INLINE int chunk_samples(int type)
{
    return 16 / sample_size(type);
}

/* The block's outputs and the aprons that their windows need. */
INLINE struct tile tile_around(const struct block *b, int type, int width, int height, int radius_x,
                               int radius_y)
{
    int chunk = chunk_samples(type), apron = (radius_x + chunk - 1) / chunk;
    int columns = width / chunk + 2 * apron;
    struct tile tile = { b->shared,       type,    b->x - apron * chunk,
                         b->y - radius_y, columns, height + 2 * radius_y,
                         2 * columns,     radius_x };
    return tile;
}

INLINE SHARED float4 *tile_row(struct tile tile, int row)
{
    if (tile.pair_pitch % 2)
        return tile.chunks + (row * tile.pair_pitch >> 1);
    return tile.chunks + row * (tile.pair_pitch >> 1);
}

/* While it stages a tile, a thread keeps to one column of chunks and takes every so many rows. That
 * step is a constant distance in shared memory. */
INLINE int row_step(const struct block *b, struct tile tile)
{
    return b->threads / (uint32_t)tile.columns & ~(tile.pair_pitch & 1);
}

/* The loads for each thread to have in flight, so that these rows take the fewest batches. */
INLINE int batch_for(const struct block *b, struct tile tile, int rows)
{
    int loads = (rows - 1) / row_step(b, tile) + 1, batches = (loads - 1) / MAX_BATCH + 1;
    return (loads - 1) / batches + 1;
}

/* Whether the tile lies inside the plane and has its type, as most do. */
INLINE bool is_plain_copy(struct tile tile, struct operand of)
{
    return of.cell == (tile.type == SAMPLE_F32 ? CELL_FLOAT : CELL_8) && tile.x >= 0 &&
           tile.y >= 0 && tile.x + tile.columns * chunk_samples(tile.type) <= of.width &&
           tile.y + tile.rows <= of.height;
}

/* The tile's size is a constant, so only a thread's last chunk needs a test. */
INLINE void copy_tile(const struct block *b, struct tile tile, struct image image)
{
    int column = THREAD % tile.columns, top = THREAD / tile.columns, step = row_step(b, tile);
    int count = (tile.rows - 1) / step + 1;
    bool takes_last = top + (count - 1) * step < tile.rows;
    if (top >= step)
        return;
    GLOBAL const uint8_t *from = address_of(image, tile.x + column * chunk_samples(tile.type),
                                            tile.y + top, sample_size(tile.type));
    SHARED float4 *to = tile_row(tile, top) + column;
    float4 chunks[MAX_BATCH];
    UNROLL
    for (int n = 0; n < count; n++, from += step * image.of.pitch)
        if (n < count - 1 || takes_last)
            chunks[n] = *(GLOBAL const float4 *)from;
    UNROLL
    for (int n = 0; n < count; n++)
        if (n < count - 1 || takes_last)
            to[n * (step * tile.pair_pitch / 2)] = chunks[n];
}

/* The chunks that lie between the plane's sides, `count` at a time. */
INLINE void stage_chunks(const struct block *b, struct tile tile, struct image image, int count)
{
    int column = THREAD % tile.columns, first_row = THREAD / tile.columns, step = row_step(b, tile);
    int chunk = chunk_samples(tile.type), x = tile.x + column * chunk;
    if (!image.of.cell || first_row >= step || x < 0 || x + chunk > image.of.width)
        return;
    NO_UNROLL
    for (int top = first_row; top < tile.rows; top += count * step) {
        float4 chunks[MAX_BATCH];
        int rows[MAX_BATCH];
        uint32_t blanks = find_places(rows, count, tile.y + top, step, tile.y + tile.rows - 1,
                                      image.of.height, b->a->border);
        if (tile.type == SAMPLE_F32) {
            read_inner_quads(chunks, count, image, x, rows);
            fill_blanks(chunks, count, blanks, 0);
        } else {
            read_batch_as(CELL_FLOAT, chunks, count, image, (uint32_t)x / 4, rows);
            fill_blanks(chunks, count, blanks, as_float(image.of.samples.zero * 0x01010101u));
        }
        SHARED float4 *to = tile_row(tile, top) + column;
        UNROLL
        for (int n = 0; n < count; n++)
            if (n * step < tile.rows - top)
                to[n * (step * tile.pair_pitch / 2)] = chunks[n];
    }
}

/* The samples left and right of the chunks, shared out among all threads. Most tiles have none. */
INLINE void stage_sides(const struct block *b, struct tile tile, struct image image)
{
    int chunk = chunk_samples(tile.type), width = image.of.width;
    int left = max(tile.x, -tile.reach), left_count = max(-left, 0);
    int right = max(tile.x, image.of.cell ? width & -chunk : 0);
    int end = min(tile.x + tile.columns * chunk, width + tile.reach);
    uint32_t count = left_count + max(end - right, 0);
    NO_UNROLL
    for (uint32_t i = THREAD; i < count * tile.rows; i += b->threads) {
        int row = i / count, place = i % count;
        int x = place < left_count ? left + place : right + place - left_count;
        float value;
        read_columns(&value, 1, 1, image, x, tile.y + row, tile.y + row, b->a->border);
        if (tile.type == SAMPLE_F32)
            ((SHARED float *)tile_row(tile, row))[x - tile.x] = value;
        else
            ((SHARED uint8_t *)tile_row(tile, row))[x - tile.x] =
                round_to_code(value, image.of.samples);
    }
}

/* For a tile of any size. All threads call this, and a barrier must follow. */
INLINE void stage_tile(const struct block *b, struct tile tile, struct image image, int batch)
{
    stage_chunks(b, tile, image, batch);
    stage_sides(b, tile, image);
}

/* For a tile whose width is a constant, and which usually has the constant count of rows that is
 * given. All threads call this, and the tile holds the pass's first input when it returns. */
INLINE void load_tile(const struct block *b, struct tile tile, int rows)
{
    struct image image = image_of(b, b->a->in[0]);
    if (tile.type == SAMPLE_U8) { /* as the host has made sure */
        image.of.samples.type = SAMPLE_U8;
        image.of.cell = CELL_8;
        image.of.step = 1;
    }
    struct tile usual = tile;
    usual.rows = rows;
    if (rows <= MAX_BATCH * row_step(b, tile) && tile.rows == rows &&
        is_plain_copy(usual, image.of))
        copy_tile(b, usual, image);
    else
        stage_tile(b, tile, image, batch_for(b, tile, rows));
    BARRIER();
}

#endif
