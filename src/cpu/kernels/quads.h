/* For sweeps along rows, whose lanes would each read somewhere else. The rows of a block are woven
 * together instead, so that one small vector holds a column, and a sweep is scalar code on those.
 */
#ifndef HALO_CPU_KERNELS_QUADS_H
#define HALO_CPU_KERNELS_QUADS_H

#include "cpu/kernels/rows.h"
#include "cpu/kernels/runs.h"

/* Columns x0 to x1 of the input's block from row y, indexed by the plane's own x. They fill the
 * second half of the spare rows. */
INLINE const quad *weave_block(const struct strip *strip, int y, int x0, int x1)
{
    int first = x0 & -LANES;
    const float *rows = strip->spare.origin;
    ptrdiff_t stride = strip->spare.stride;
    for (int i = 0; i < BLOCK_ROWS; i++)
        unpack_row(ring_row(&strip->spare, i) - first, strip->inputs,
                   FFMIN(y + i, strip->area.y1 - 1), x0, x1, strip->pass->border);

    quad *quads = (quad *)ring_row(&strip->spare, BLOCK_ROWS);
    for (int x = 0; x < x1 - first; x += LANES) {
        real block[BLOCK_ROWS];
        UNROLL
        for (int i = 0; i < BLOCK_ROWS; i++)
            block[i] = real_load(rows + i * stride + x);
        floats_collect(block);
        write_floats((float *)(quads + x), block);
    }
    return quads - first;
}

/* Room for the results, indexed likewise, in the first half of the spare rows. */
INLINE quad *woven_results(const struct strip *strip)
{
    return (quad *)strip->spare.origin;
}

/* Applies the gain and bias to the results, and writes them as the output's block from row y. */
INLINE void unweave_block(const struct strip *strip, int y)
{
    const quad *quads = woven_results(strip);
    real gain = real_of(strip->pass->gain), bias = real_of(strip->pass->bias);
    int count = rows_in_block(strip, y);
    float *rows[BLOCK_ROWS];
    for (int i = 0; i < BLOCK_ROWS; i++)
        rows[i] = i < count ? begin_row(strip, strip->outputs, y + i, BLOCK_ROWS + i)
                            : ring_row(&strip->spare, BLOCK_ROWS + i);

    for (int x = strip->area.x0, end = strip->area.x1; x < end; x += LANES) {
        real block[BLOCK_ROWS];
        read_floats(block, (const float *)(quads + x));
        floats_deal(block);
        UNROLL
        for (int i = 0; i < BLOCK_ROWS; i++)
            real_store(rows[i] + x, real_fma(block[i], gain, bias));
    }
    for (int i = 0; i < count; i++)
        finish_row(strip, strip->outputs, y + i, rows[i]);
}

#endif
