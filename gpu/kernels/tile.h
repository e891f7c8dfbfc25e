/* Stages a rectangle of a plane in shared memory, as floats, with its border filled in. */
#ifndef HALO_GPU_KERNELS_TILE_H
#define HALO_GPU_KERNELS_TILE_H

#include "gpu/kernels/samples.h"

struct tile {
    SHARED float4 *quads;
    int x, y;          /* of its first sample in the plane; x is a multiple of four */
    int columns, rows; /* in quads */
    int pitch;
};

/* Coordinates are clamped instead of tested, so a batch of loads has no branch between them and
 * all are in flight at once. */
INLINE void load_clamped(struct tile tile, struct image image, int type, int batch)
{
    uint32_t count = tile.columns * tile.rows, columns = tile.columns;
    int last_x = (image.of.width - 4) & ~3, last_y = image.of.height - 1;
    NO_UNROLL
    for (uint32_t first = 0; first < count; first += batch * THREADS) {
        float4 quads[8];
        UNROLL
        for (int n = 0; n < batch; n++) {
            uint32_t i = min(first + n * THREADS + THREAD, count - 1);
            int x = tile.x + i % columns * 4, y = tile.y + i / columns;
            quads[n] = read_whole_quad(image, min(max(x, 0), last_x), min(max(y, 0), last_y), type);
        }
        UNROLL
        for (int n = 0; n < batch; n++) {
            uint32_t i = first + n * THREADS + THREAD;
            if (i < count)
                tile.quads[i + i / columns * (tile.pitch - columns)] = quads[n];
        }
    }
}

/* Each thread redoes those of its own quads that the clamping got wrong. */
INLINE void mend_edges(struct tile tile, struct image image, int border)
{
    uint32_t count = tile.columns * tile.rows, columns = tile.columns;
    NO_UNROLL
    for (uint32_t i = THREAD; i < count; i += THREADS) {
        int x = tile.x + i % columns * 4, y = tile.y + i / columns;
        if (!quad_is_whole(image, x) || y < 0 || y >= image.of.height)
            tile.quads[i + i / columns * (tile.pitch - columns)] = read_quad(image, x, y, border);
    }
}

/* All threads call this, and the tile is ready when it returns. Each has `batch` loads, at most
 * eight, in flight at a time. */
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

/* For a tile whose size is a constant: all of it in one batch. */
INLINE int batch_for(struct tile tile)
{
    return min((tile.columns * tile.rows + THREADS - 1) / THREADS, 8);
}

#endif
