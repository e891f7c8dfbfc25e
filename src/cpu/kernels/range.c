/* Range-weighted means. */
#include <libavutil/macros.h>

#include "cpu/kernels/kernels.h"
#include "cpu/kernels/rows.h"
#include "cpu/kernels/vector.h"

/* A chunk of columns takes all its neighbours before the next does, so its sums stay in L1. */
enum {
    CHUNK = 256,
    MARGIN = 16,
};

struct sums {
    real differences, weights;
};

struct chunk {
    int x0, x1;
    _Alignas(real) float columns[BLOCK_ROWS][CHUNK + MARGIN];
    struct sums sums[CHUNK / LANES][BLOCK_ROWS];
};

/* Both point at the first row of the block, so patches reach before them. */
struct neighbour {
    const float *const *centre, *const *rows;
    int x;
    real closeness;
};

INLINE struct neighbour neighbour_at(const struct strip *strip, const float *const *rows, int index)
{
    const struct pass *pass = strip->pass;
    const float *fields = pass->weights + index;
    int frame_rows = 2 * pass->radius_y + BLOCK_ROWS;
    rows += pass->radius_y;
    return (struct neighbour){
        .centre = rows - pass->first_frame * frame_rows,
        .rows = rows + (int)fields[NEIGHBOUR_FRAME] * frame_rows + (int)fields[NEIGHBOUR_Y],
        .x = fields[NEIGHBOUR_X],
        .closeness = real_of(fields[NEIGHBOUR_CLOSENESS]),
    };
}

INLINE real difference_at(struct neighbour n, int row, ptrdiff_t x)
{
    return real_load(n.rows[row] + x + n.x) - real_load(n.centre[row] + x);
}

INLINE void sum_patch_columns(struct chunk *chunk, struct neighbour n, int radius)
{
    for (ptrdiff_t x = chunk->x0 - radius, end = chunk->x1 + radius, i = 0; x < end;
         x += LANES, i += LANES) {
        real sums[BLOCK_ROWS] = { 0 };
        UNROLL
        for (int j = -radius; j < BLOCK_ROWS + radius; j++) {
            real difference = difference_at(n, j, x);
            UNROLL
            for (int row = 0; row < BLOCK_ROWS; row++)
                if (j >= row - radius && j <= row + radius)
                    sums[row] = real_fma(difference, difference, sums[row]);
        }
        UNROLL
        for (int row = 0; row < BLOCK_ROWS; row++)
            real_store(chunk->columns[row] + i, sums[row]);
    }
}

INLINE void add_neighbour(struct chunk *chunk, struct neighbour n, int radius, real sharpness)
{
    if (radius)
        sum_patch_columns(chunk, n, radius);
    for (ptrdiff_t x = chunk->x0, end = chunk->x1, i = 0; x < end; x += LANES, i += LANES) {
        struct sums *sums = chunk->sums[(size_t)i / LANES];
        UNROLL
        for (int row = 0; row < BLOCK_ROWS; row++) {
            real difference = difference_at(n, row, x);
            real distance = radius ? real_load(chunk->columns[row] + i) : difference * difference;
            UNROLL
            for (int k = 1; k <= 2 * radius; k++)
                distance += real_load(chunk->columns[row] + i + k);
            real weight = range_weight(distance, sharpness, n.closeness);
            sums[row].differences = real_fma(weight, difference, sums[row].differences);
            sums[row].weights += weight;
        }
    }
}

INLINE void range_chunks(const struct strip *strip, const float *const *rows, float *const *out,
                         int radius)
{
    const struct pass *pass = strip->pass;
    const float *const *centre = neighbour_at(strip, rows, 0).centre;
    struct chunk chunk;
    for (chunk.x0 = strip->area.x0; chunk.x0 < strip->area.x1; chunk.x0 += CHUNK) {
        chunk.x1 = FFMIN(chunk.x0 + CHUNK, strip->area.x1);
        memset(chunk.sums, 0, sizeof chunk.sums);
        for (int index = 0; index < pass->weight_count; index += NEIGHBOUR_FIELDS)
            add_neighbour(&chunk, neighbour_at(strip, rows, index), radius, real_of(pass->gain));
        for (int row = 0; row < BLOCK_ROWS; row++)
            for (int x = chunk.x0, i = 0; x < chunk.x1; x += LANES, i++)
                real_store(out[row] + x,
                           range_mean(real_load(centre[row] + x), chunk.sums[i][row].differences,
                                      chunk.sums[i][row].weights));
    }
}

static void range_rows(struct strip *strip, const float *const *rows, float *const *out)
{
    UNROLL
    for (int radius = 0; radius <= MAX_PATCH_RADIUS; radius++)
        if (strip->pass->patch_radius == radius)
            range_chunks(strip, rows, out, radius);
}

void FOR_THIS_ISA(range)(struct strip *strip)
{
    filter_blocks(strip, range_rows);
}
