/* Passes along one axis. */
#ifndef HALO_GPU_KERNELS_SWEEP_H
#define HALO_GPU_KERNELS_SWEEP_H

#include "gpu/kernels/pointwise.h"

/* The sample at any position `along` the sweep's axis, in row or column `across`. */
INLINE float read_along(const struct arguments *a, struct image image, int along, int across)
{
    int vertical = a->sweep.vertical;
    int inside = border_index(along, vertical ? image.of.height : image.of.width, a->border);
    int at = max(inside, 0);
    float sample = read_sample(image, vertical ? across : at, vertical ? at : across);
    return inside < 0 ? 0 : sample;
}

INLINE void resample_tile(const struct block *b, int unused)
{
    const struct arguments *a = b->a;
    struct image in = image_of(b, a->in[0]);
    int x = quad_x(b), y = quad_y(b), vertical = a->sweep.vertical;
    if (x >= a->x1 || y >= a->y1)
        return;

    GLOBAL const float *column = b->table + (vertical ? y : x);
    float sums[4] = { 0, 0, 0, 0 }, values[4];
    for (int k = 0; k < a->sweep.taps; k++) {
        GLOBAL const float *weights = column + (1 + k) * a->sweep.pitch;
        if (vertical)
            spread_quad(values, read_quad(in, x, (int)column[0] + k, a->border));
        UNROLL
        for (int i = 0; i < 4; i++) {
            float value = vertical ? values[i] : read_along(a, in, (int)column[i] + k, y);
            sums[i] = fmaf(weights[vertical ? 0 : i], value, sums[i]);
        }
    }
    write_sums(b, x, y, sums, 1, 1);
}

/* A group starts from the totals of whole groups and the samples left over, in that order, and then
 * adds the difference of what enters and what leaves. */
INLINE void slide_tile(const struct block *b, int unused)
{
    const struct arguments *a = b->a;
    struct sweep s = a->sweep;
    struct image in = image_of(b, a->in[0]), totals = image_of(b, a->in[1]),
                 out = image_of(b, a->out[0]);
    int start = (s.vertical ? b->y : b->x) + THREAD / LINE_QUADS * SLIDE_GROUP;
    int across = (s.vertical ? b->x : b->y) + THREAD % LINE_QUADS;
    int end = min(start + SLIDE_GROUP, s.vertical ? a->y1 : a->x1), groups = s.taps / SLIDE_GROUP;
    if (start >= end || across >= (s.vertical ? a->x1 : a->y1))
        return;

    float sum = 0;
    for (int j = 0; j < groups; j++)
        sum += read_along(a, totals, start / SLIDE_GROUP + j, across);
    for (int k = groups * SLIDE_GROUP; k < s.taps; k++)
        sum += read_along(a, in, start + s.first + k, across);
    for (int at = start; at < end; at++) {
        if (at > start)
            sum += read_along(a, in, at + s.first + s.taps - 1, across) -
                   read_along(a, in, at + s.first - 1, across);
        float total = sum;
        UNROLL
        for (int i = 0; i < 4; i++)
            if (a->weights[i] != 0)
                total =
                    fmaf(a->weights[i], read_along(a, in, at + fringe_offset(s, i), across), total);
        write_sample(out, s.vertical ? across : at, s.vertical ? at : across,
                     fmaf(a->gain, total, 0.0f));
    }
}

#endif
