/* Passes along one axis. */
#ifndef HALO_GPU_KERNELS_SWEEP_H
#define HALO_GPU_KERNELS_SWEEP_H

#include "gpu/kernels/pointwise.h"

enum {
    RUN_BATCH = 8
};

INLINE void read_places_as(int type, float *values, int count, struct image image,
                           const int *places, int across, int vertical)
{
    image.of.samples.type = type;
    UNROLL
    for (int n = 0; n < count; n++) {
        int at = max(places[n], 0);
        float value = read_sample(image, vertical ? across : at, vertical ? at : across);
        values[n] = places[n] < 0 ? 0 : value;
    }
}

/* A batch of samples from any position `along` the sweep's axis, in row or column `across`. */
INLINE void read_run(float *values, int count, const struct arguments *a, struct image image,
                     int along, int across)
{
    int places[RUN_BATCH], vertical = a->sweep.vertical;
    int size = vertical ? image.of.height : image.of.width;
    UNROLL
    for (int n = 0; n < count; n++)
        places[n] = along + n;
    if (along < 0 || along + count > size) {
        UNROLL
        for (int n = 0; n < count; n++)
            places[n] = border_index(places[n], size, a->border);
    }
    if (image.of.samples.type == SAMPLE_U8)
        read_places_as(SAMPLE_U8, values, count, image, places, across, vertical);
    else if (image.of.samples.type == SAMPLE_U16)
        read_places_as(SAMPLE_U16, values, count, image, places, across, vertical);
    else
        read_places_as(SAMPLE_F32, values, count, image, places, across, vertical);
}

/* An output's weights for a batch of taps from `first` on. Past the last tap, the last repeats. */
INLINE void read_weights(float *weights, int count, const struct block *b, int output, int first)
{
    struct sweep s = b->a->sweep;
    UNROLL
    for (int n = 0; n < count; n++)
        weights[n] = b->table[min(1 + first + n, s.taps) * s.pitch + output];
}

/* A thread takes a quad. */
INLINE void resample_down_tile(const struct block *b, int batch)
{
    const struct arguments *a = b->a;
    int x = quad_x(b), y = quad_y(b);
    if (x >= a->x1 || y >= a->y1)
        return;
    float sums[4] = { 0, 0, 0, 0 }, values[4], weights[RUN_BATCH];
    for (int k = 0, start = b->table[y]; k < a->sweep.taps; k += batch) {
        float4 quads[RUN_BATCH];
        read_weights(weights, batch, b, y, k);
        read_quads(quads, batch, image_of(b, a->in[0]), x, start + k, 1, start + a->sweep.taps - 1,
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
    write_sums(b, x, y, sums, 1, 1);
}

/* A thread takes one output. */
INLINE void resample_across_tile(const struct block *b, int batch)
{
    const struct arguments *a = b->a;
    int x = b->x + THREAD % LINE_QUADS, y = quad_y(b);
    if (x >= a->x1 || y >= a->y1)
        return;
    float sum = 0, values[RUN_BATCH], weights[RUN_BATCH];
    for (int k = 0, start = b->table[x]; k < a->sweep.taps; k += batch) {
        read_weights(weights, batch, b, x, k);
        read_run(values, batch, a, image_of(b, a->in[0]), start + k, y);
        UNROLL
        for (int n = 0; n < batch; n++)
            if (k + n < a->sweep.taps)
                sum = fmaf(weights[n], values[n], sum);
    }
    write_sample(image_of(b, a->out[0]), x, y, fmaf(sum, a->gain, a->bias));
}

INLINE float add_samples(float sum, const struct arguments *a, struct image image, int along,
                         int count, int across)
{
    float values[RUN_BATCH];
    for (int k = 0; k < count; k += RUN_BATCH) {
        read_run(values, RUN_BATCH, a, image, along + k, across);
        UNROLL
        for (int n = 0; n < RUN_BATCH; n++)
            if (k + n < count)
                sum += values[n];
    }
    return sum;
}

/* A thread takes a group. It starts from the totals of whole groups and the samples left over, in
 * that order, and then adds the difference of what enters and what leaves. */
INLINE void slide_tile(const struct block *b, int unused)
{
    const struct arguments *a = b->a;
    struct sweep s = a->sweep;
    struct image in = image_of(b, a->in[0]), out = image_of(b, a->out[0]);
    int start = (s.vertical ? b->y : b->x) + THREAD / LINE_QUADS * SLIDE_GROUP;
    int across = (s.vertical ? b->x : b->y) + THREAD % LINE_QUADS;
    int end = min(start + SLIDE_GROUP, s.vertical ? a->y1 : a->x1), groups = s.taps / SLIDE_GROUP;
    if (start >= end || across >= (s.vertical ? a->x1 : a->y1))
        return;

    float sum = add_samples(0, a, image_of(b, a->in[1]), start / SLIDE_GROUP, groups, across);
    sum = add_samples(sum, a, in, start + s.first + groups * SLIDE_GROUP, s.taps % SLIDE_GROUP,
                      across);
    for (int at = start; at < end; at += RUN_BATCH) {
        float totals[RUN_BATCH], others[RUN_BATCH];
        read_run(totals, RUN_BATCH, a, in, at + s.first + s.taps - 1, across);
        read_run(others, RUN_BATCH, a, in, at + s.first - 1, across);
        UNROLL
        for (int n = 0; n < RUN_BATCH; n++) {
            if (at + n > start)
                sum += totals[n] - others[n];
            totals[n] = sum;
        }
        NO_UNROLL
        for (int i = 0; i < 4; i++) {
            if (b->table[i] == 0)
                continue;
            read_run(others, RUN_BATCH, a, in, at + fringe_offset(s, i), across);
            UNROLL
            for (int n = 0; n < RUN_BATCH; n++)
                totals[n] = fmaf(b->table[i], others[n], totals[n]);
        }
        UNROLL
        for (int n = 0; n < RUN_BATCH; n++)
            if (at + n < end)
                write_sample(out, s.vertical ? across : at + n, s.vertical ? at + n : across,
                             fmaf(a->gain, totals[n], 0.0f));
    }
}

#endif
