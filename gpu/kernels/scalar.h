/* Tiles that are read a sample at a time, at any offset. Their pitch is a constant, so a whole
 * window lies at constant offsets from one address. */
#ifndef HALO_GPU_KERNELS_SCALAR_H
#define HALO_GPU_KERNELS_SCALAR_H

#include "gpu/kernels/tile.h"

INLINE float sample_at(SHARED const float *origin, int x, int y)
{
    return origin[y * SCALAR_TILE_PITCH + x];
}

/* Stages each frame of the window, one under another, and returns the place of the block's first
 * output in the last. All threads call this. */
INLINE SHARED const float *load_frames(const struct block *b, int frames)
{
    const struct arguments *a = b->a;
    struct tile tile =
        tile_around(b, SAMPLE_F32, SCALAR_TILE_WIDTH, a->tile_height, a->radius_x, a->radius_y);
    tile.pair_pitch = SCALAR_TILE_PITCH / 2;
    NO_UNROLL
    for (int frame = 0; frame < frames; frame++) {
        tile.chunks = b->shared + frame * tile.rows * (SCALAR_TILE_PITCH / 4);
        stage_tile(b, tile, frame_of(b, a->in[0], frame), 10);
    }
    BARRIER();
    return (SHARED const float *)tile_row(tile, a->radius_y) + b->x - tile.x;
}

#endif
