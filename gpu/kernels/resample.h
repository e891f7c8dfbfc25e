/* Resamples one axis, by a table of weights. */
#ifndef HALO_GPU_KERNELS_RESAMPLE_H
#define HALO_GPU_KERNELS_RESAMPLE_H

#include "gpu/kernels/pointwise.h"

enum {
    MAX_DOWN_BATCH = 8,
    MAX_ACROSS_BATCH = 36,
};

INLINE float tap_weight(const struct block *b, int output, int tap)
{
    return b->table[(1 + tap) * b->a->sweep.pitch + output];
}

/* A thread takes a quad. */
INLINE void resample_down_tile(const struct block *b, int batch)
{
    const struct arguments *a = b->a;
    int x = quad_x(b), y = quad_y(b);
    if (x >= a->x1 || y >= a->y1)
        return;
    float sums[4] = { 0, 0, 0, 0 }, values[4], weights[MAX_DOWN_BATCH];
    for (int k = 0, start = b->table[y]; k < a->sweep.taps; k += batch) {
        float4 quads[MAX_DOWN_BATCH];
        UNROLL
        for (int n = 0; n < batch; n++)
            weights[n] = tap_weight(b, y, min(k + n, a->sweep.taps - 1));
        read_quads(quads, batch, image_of(b, a->in[0]), x, start + k, start + a->sweep.taps - 1,
                   a->border);
        UNROLL
        for (int n = 0; n < batch; n++) {
            spread_quad(values, quads[n]);
            UNROLL
            for (int i = 0; i < 4; i++)
                if (k + n < a->sweep.taps)
                    sums[i] = fmaf(weights[n], values[i], sums[i]);
        }
    }
    write_sums(b, x, y, sums, 4, 1);
}

/* The inputs are floats inside the plane. Those of the next thread may lie far away, so a thread
 * reads whole quads, and passes over what they hold beyond its taps. */
INLINE float sum_inner_taps(const struct block *b, struct image image, int x, int y, int start,
                            int batch)
{
    int taps = b->a->sweep.taps;
    float sum = 0, values[MAX_ACROSS_BATCH];
    NO_UNROLL
    for (int k = -(start & 3); k < taps; k += batch) {
        UNROLL
        for (int n = 0; n < batch; n += 4)
            spread_quad(values + n, read_cells(image, min(start + k + n, (start + taps - 1) & -4),
                                               y, CELL_FLOAT));
        UNROLL
        for (int n = 0; n < batch; n++) {
            float weight = tap_weight(b, x, min(max(k + n, 0), taps - 1));
            if (k + n >= 0 && k + n < taps)
                sum = fmaf(weight, values[n], sum);
        }
    }
    return sum;
}

INLINE float sum_any_taps(const struct block *b, struct image image, int x, int y, int start)
{
    int taps = b->a->sweep.taps;
    float sum = 0, values[MAX_ROW_BATCH], weights[MAX_ROW_BATCH];
    NO_UNROLL
    for (int k = 0; k < taps; k += MAX_ROW_BATCH) {
        UNROLL
        for (int n = 0; n < MAX_ROW_BATCH; n++)
            weights[n] = tap_weight(b, x, min(k + n, taps - 1));
        read_columns(values, MAX_ROW_BATCH, 1, image, start + k, y, y, b->a->border);
        UNROLL
        for (int n = 0; n < MAX_ROW_BATCH; n++)
            if (k + n < taps)
                sum = fmaf(weights[n], values[n], sum);
    }
    return sum;
}

/* A thread takes one output, and so many taps at a time. */
INLINE void resample_across_tile(const struct block *b, int taps)
{
    const struct arguments *a = b->a;
    int x = b->x + THREAD % LINE_QUADS, y = quad_y(b);
    if (x >= a->x1 || y >= a->y1)
        return;
    struct image image = image_of(b, a->in[0]);
    int start = b->table[x];
    bool inner =
        image.of.cell == CELL_FLOAT && start >= 0 && start + a->sweep.taps <= image.of.width;
    float sum = inner ? sum_inner_taps(b, image, x, y, start, taps + 3)
                      : sum_any_taps(b, image, x, y, start);
    write_sums(b, x, y, &sum, 1, 1);
}

#endif
