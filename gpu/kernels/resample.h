#ifndef HALO_GPU_KERNELS_RESAMPLE_H
#define HALO_GPU_KERNELS_RESAMPLE_H

#include "gpu/kernels/pointwise.h"

INLINE void resample_tile(const struct block *b, int unused)
{
    const struct arguments *a = b->a;
    struct resampling r = a->resampling;
    struct image in = image_of(b, a->in[0]);
    int x = quad_x(b), y = quad_y(b);
    if (x >= a->x1 || y >= a->y1)
        return;

    float sums[4] = { 0, 0, 0, 0 };
    if (r.vertical) {
        GLOBAL const float *weights = b->table + y % r.up * r.taps;
        for (int k = 0; k < r.taps; k++) {
            float row[4];
            spread_quad(row, read_quad(in, x, resampling_start(r, y) + k, a->border));
            UNROLL
            for (int i = 0; i < 4; i++)
                sums[i] = fmaf(weights[k], row[i], sums[i]);
        }
    } else {
        for (int k = 0; k < r.taps; k++) {
            UNROLL
            for (int i = 0; i < 4; i++) {
                int column = border_index(resampling_start(r, x + i) + k, in.of.width, a->border);
                float sample = column < 0 ? 0 : read_sample(in, column, y);
                sums[i] = fmaf(b->table[(x + i) % r.up * r.taps + k], sample, sums[i]);
            }
        }
    }
    write_sums(b, x, y, sums, 1, 1);
}

#endif
