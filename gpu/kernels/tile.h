/* Stages a rectangle of a plane in shared memory, as floats, with its border filled in. */
#ifndef HALO_GPU_KERNELS_TILE_H
#define HALO_GPU_KERNELS_TILE_H

#include "gpu/kernels/samples.h"

struct tile {
    SHARED float4 *quads;
    int x, y;          /* of its first sample in the plane; x is a multiple of four */
    int columns, rows; /* in quads; no more columns than THREADS */
    int pitch;
};

/* All threads call this, and the tile is ready when it returns. A thread keeps to one column of it,
 * and takes every so many rows, `batch` at a time. */
INLINE void load_tile(struct tile tile, struct image image, int border, int batch)
{
    uint32_t thread = THREAD, columns = tile.columns;
    int column = thread % columns, first_row = thread / columns, step = THREADS / columns;
    NO_UNROLL
    for (int top = first_row; first_row < step && top < tile.rows; top += batch * step) {
        float4 quads[MAX_BATCH];
        read_quads(quads, batch, image, tile.x + 4 * column, tile.y + top, step,
                   tile.y + tile.rows - 1, border);
        UNROLL
        for (int n = 0; n < batch; n++)
            if (top + n * step < tile.rows)
                tile.quads[(top + n * step) * tile.pitch + column] = quads[n];
    }
    BARRIER();
}

/* The loads that each thread has in flight, so that a tile of this constant size takes one batch.
 */
INLINE int batch_for(int columns, int rows)
{
    return min((rows - 1) / (THREADS / columns) + 1, (int)MAX_BATCH);
}

#endif
