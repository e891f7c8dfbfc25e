/* Stages a rectangle of a plane in shared memory, as floats, with its border filled in. */
#ifndef HALO_GPU_KERNELS_TILE_H
#define HALO_GPU_KERNELS_TILE_H

#include "gpu/kernels/samples.h"

enum {
    MAX_BATCH = 10
};

struct tile {
    SHARED float4 *quads;
    int x, y;          /* of its first sample in the plane; x is a multiple of four */
    int columns, rows; /* in quads; no more columns than THREADS */
    int pitch;
};

/* A thread keeps to one column of the tile, and takes every so many rows of it. */
struct share {
    int column, first_row, row_step;
};

INLINE struct share share_of(struct tile tile)
{
    uint32_t thread = THREAD, columns = tile.columns;
    struct share share = { (int)(thread % columns), (int)(thread / columns),
                           (int)(THREADS / columns) };
    if (share.first_row >= share.row_step)
        share.first_row = tile.rows;
    return share;
}

/* Coordinates are clamped instead of tested, so a batch of loads has no branch between them and
 * all are in flight at once. */
INLINE void load_clamped(struct tile tile, struct image image, int type, int batch)
{
    struct share share = share_of(tile);
    int x = min(max(tile.x + 4 * share.column, 0), (image.of.width - 4) & ~3);
    int last_y = min(tile.y + tile.rows, image.of.height) - 1;
    NO_UNROLL
    for (int first = 0; first < tile.rows; first += batch * share.row_step) {
        float4 quads[MAX_BATCH];
        UNROLL
        for (int n = 0; n < batch; n++) {
            int y = tile.y + first + share.first_row + n * share.row_step;
            quads[n] = read_whole_quad(image, x, max(min(y, last_y), 0), type);
        }
        UNROLL
        for (int n = 0; n < batch; n++) {
            int row = first + share.first_row + n * share.row_step;
            if (row < tile.rows)
                tile.quads[row * tile.pitch + share.column] = quads[n];
        }
    }
}

/* Each thread redoes those of its own quads that the clamping got wrong. */
INLINE void mend_edges(struct tile tile, struct image image, int border)
{
    struct share share = share_of(tile);
    int x = tile.x + 4 * share.column;
    NO_UNROLL
    for (int row = share.first_row; row < tile.rows; row += share.row_step) {
        int y = tile.y + row;
        if (!quad_is_whole(image, x) || y < 0 || y >= image.of.height)
            tile.quads[row * tile.pitch + share.column] = read_quad(image, x, y, border);
    }
}

/* All threads call this, and the tile is ready when it returns. */
INLINE void load_tile(struct tile tile, struct image image, int border, int batch)
{
    if (image.of.has_quads) {
        if (image.of.samples.type == SAMPLE_U8)
            load_clamped(tile, image, SAMPLE_U8, batch);
        else if (image.of.samples.type == SAMPLE_U16)
            load_clamped(tile, image, SAMPLE_U16, batch);
        else
            load_clamped(tile, image, SAMPLE_F32, batch);
    }
    if (!image.of.has_quads || tile.x < 0 || tile.x + 4 * tile.columns > image.of.width ||
        tile.y < 0 || tile.y + tile.rows > image.of.height)
        mend_edges(tile, image, border);
    BARRIER();
}

/* The loads that each thread has in flight, so that a tile of this constant size takes one batch.
 */
INLINE int batch_for(int columns, int rows)
{
    return min((rows - 1) / (THREADS / columns) + 1, (int)MAX_BATCH);
}

#endif
