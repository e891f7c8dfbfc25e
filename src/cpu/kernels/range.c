/* Range-weighted means. */
#include "cpu/kernels/kernels.h"
#include "cpu/kernels/rows.h"
#include "cpu/kernels/vector.h"

/* How many vectors a patch can reach on each side. */
#define MAX_REACH ((MAX_PATCH_RADIUS + LANES - 1) / LANES)

/* One vector of each row of a block. */
struct sums {
    real differences[BLOCK_ROWS], weights[BLOCK_ROWS];
};

struct column {
    real differences[BLOCK_ROWS]; /* of the neighbour from the centre */
    real distances[BLOCK_ROWS];   /* down one column of the patch */
};

/* Both point at the first row of the block, so patches reach before them. */
struct neighbour {
    const float *const *centre, *const *rows;
    ptrdiff_t x;
    real closeness;
};

INLINE struct neighbour neighbour_at(const struct pass *pass, const float *const *rows, int index)
{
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

INLINE struct column compare_column(struct neighbour n, ptrdiff_t x, int radius)
{
    struct column column;
    UNROLL
    for (int j = -radius; j < BLOCK_ROWS + radius; j++) {
        real difference = real_load(n.rows[j] + x + n.x) - real_load(n.centre[j] + x);
        UNROLL
        for (int i = 0; i < BLOCK_ROWS; i++) {
            if (j == i)
                column.differences[i] = difference;
            if (j == i - radius)
                column.distances[i] = difference * difference;
            else if (j > i - radius && j <= i + radius)
                column.distances[i] = real_fma(difference, difference, column.distances[i]);
        }
    }
    return column;
}

/* `columns` are successive vectors, with as many on each side as the patch reaches. */
INLINE void add_neighbour(struct sums *sums, const struct column *columns, int radius,
                          real sharpness, real closeness)
{
    int reach = (radius + LANES - 1) / LANES;
    UNROLL
    for (int i = 0; i < BLOCK_ROWS; i++) {
        real distance = real_of(0);
        UNROLL
        for (int k = -radius; k <= radius; k++) {
            int first = reach * LANES + k;
            real part =
                floats_from(columns[first / LANES].distances[i],
                            columns[(first + LANES - 1) / LANES].distances[i], first % LANES);
            distance = k == -radius ? part : distance + part;
        }
        real weight = range_weight(distance, sharpness, closeness);
        sums->differences[i] =
            real_fma(weight, columns[reach].differences[i], sums->differences[i]);
        sums->weights[i] += weight;
    }
}

/* Adjacent patches share their columns, so each neighbour goes across the whole chunk. */
INLINE void sweep_neighbour(struct sums *restrict sums, struct neighbour n, struct chunk chunk,
                            int radius, real sharpness)
{
    int reach = (radius + LANES - 1) / LANES;
    struct column columns[2 * MAX_REACH + 1];
    UNROLL
    for (int c = 0; c < 2 * reach; c++)
        columns[c] = compare_column(n, chunk.x0 + (c - reach) * LANES, radius);
    for (ptrdiff_t x = chunk.x0; x < chunk.x1; x += LANES) {
        columns[2 * reach] = compare_column(n, x + reach * LANES, radius);
        add_neighbour(sums++, columns, radius, sharpness, n.closeness);
        UNROLL
        for (int c = 0; c < 2 * reach; c++)
            columns[c] = columns[c + 1];
    }
}

INLINE void mean_of_chunk(const struct pass *pass, struct chunk chunk, int radius)
{
    struct sums sums[CHUNK / LANES] = { 0 };
    for (int index = 0; index < pass->weight_count; index += NEIGHBOUR_FIELDS)
        sweep_neighbour(sums, neighbour_at(pass, chunk.rows, index), chunk, radius,
                        real_of(pass->gain));

    const float *const *centre = neighbour_at(pass, chunk.rows, 0).centre;
    for (int i = 0; i < BLOCK_ROWS; i++)
        for (int x = chunk.x0, v = 0; x < chunk.x1; x += LANES, v++)
            real_store(
                chunk.out[i] + v * LANES,
                range_mean(real_load(centre[i] + x), sums[v].differences[i], sums[v].weights[i]));
}

static void range_chunk(const struct strip *strip, struct chunk chunk)
{
    UNROLL
    for (int radius = 0; radius <= MAX_PATCH_RADIUS; radius++)
        if (strip->pass->patch_radius == radius)
            mean_of_chunk(strip->pass, chunk, radius);
}

void FOR_THIS_ISA(range)(struct strip *strip)
{
    filter_chunks(strip, unpack_row, range_chunk);
}
