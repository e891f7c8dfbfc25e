#include "cpu/kernels/kernels.h"
#include "cpu/kernels/rows.h"
#include "cpu/kernels/vector.h"

/* With BLOCK_ROWS rows of sums, this many vectors fill the register file. */
#define VECTORS (LANES == 16 ? 4 : 3)

/* Adds one input row to output rows `first` to `last` of the block. `weights` is the kernel row
 * for output row `first`; each later output row meets the input one kernel row higher. */
INLINE void add_row(real sums[BLOCK_ROWS][VECTORS], const float *row, const float *weights,
                    ptrdiff_t width, int first, int last)
{
    for (ptrdiff_t k = 0; k < width; k++) {
        real samples[VECTORS];
        UNROLL
        for (int v = 0; v < VECTORS; v++)
            samples[v] = real_load(row + k + v * LANES);
        UNROLL
        for (int i = first; i <= last; i++) {
            real weight = real_of(weights[k - (i - first) * width]);
            UNROLL
            for (int v = 0; v < VECTORS; v++)
                sums[i][v] = real_fma(weight, samples[v], sums[i][v]);
        }
    }
}

INLINE void correlate(const struct strip *strip, struct chunk chunk, int width)
{
    const float *const *rows = chunk.rows;
    int height = 2 * strip->pass->radius_y + 1;
    const float *weights = strip->pass->weights, *last_row = weights + (height - 1) * width;
    for (int x = chunk.x0; x < chunk.x1; x += VECTORS * LANES) {
        real sums[BLOCK_ROWS][VECTORS] = { 0 };
        int left = x - width / 2;
        add_row(sums, rows[0] + left, weights, width, 0, 0);
        add_row(sums, rows[1] + left, weights + width, width, 0, 1);
        add_row(sums, rows[2] + left, weights + 2 * width, width, 0, 2);
        for (int j = 3; j < height; j++)
            add_row(sums, rows[j] + left, weights + j * width, width, 0, 3);
        add_row(sums, rows[height] + left, last_row, width, 1, 3);
        add_row(sums, rows[height + 1] + left, last_row, width, 2, 3);
        add_row(sums, rows[height + 2] + left, last_row, width, 3, 3);

        real gain = real_of(strip->pass->gain), bias = real_of(strip->pass->bias);
        UNROLL
        for (int i = 0; i < BLOCK_ROWS; i++) {
            UNROLL
            for (int v = 0; v < VECTORS; v++)
                real_store(chunk.out[i] + x - chunk.x0 + v * LANES,
                           real_fma(sums[i][v], gain, bias));
        }
    }
}

static void dense_chunk(const struct strip *strip, struct chunk chunk)
{
    int width = 2 * strip->pass->radius_x + 1;
    if (width == 3)
        correlate(strip, chunk, 3);
    else if (width == 5)
        correlate(strip, chunk, 5);
    else
        correlate(strip, chunk, width);
}

void FOR_THIS_ISA(dense)(struct strip *strip)
{
    filter_chunks(strip, unpack_row, dense_chunk);
}
