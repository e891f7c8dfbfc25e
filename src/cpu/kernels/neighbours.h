/* Weighs the neighbours of a range-weighted mean, for a block of rows. */
#ifndef HALO_CPU_KERNELS_NEIGHBOURS_H
#define HALO_CPU_KERNELS_NEIGHBOURS_H

#include "cpu/kernels/vector.h"
#include "cpu/strip.h"

/* How many vectors a patch can reach on each side. */
#define REACH(radius) (((radius) + LANES - 1) / LANES)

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
    ptrdiff_t x, y;
    real closeness, sharpness;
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
        .y = fields[NEIGHBOUR_Y],
        .sharpness = real_of(pass->gain),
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
INLINE real patch_distance(const struct column *columns, int row, int radius)
{
    real distance = real_of(0);
    UNROLL
    for (int k = -radius; k <= radius; k++) {
        int first = REACH(radius) * LANES + k;
        real part = floats_from(columns[first / LANES].distances[row],
                                columns[(first + LANES - 1) / LANES].distances[row], first % LANES);
        distance = k == -radius ? part : distance + part;
    }
    return distance;
}

/* Weighs a neighbour from column x0 to x1, since adjacent patches share their columns. The weights
 * are added to `sums`, or without those, written to the rows of `weights`. */
INLINE void sweep_neighbour(struct sums *restrict sums, float *const *weights, struct neighbour n,
                            int x0, int x1, int radius)
{
    int reach = REACH(radius);
    struct column columns[2 * REACH(MAX_PATCH_RADIUS) + 1];
    UNROLL
    for (int c = 0; c < 2 * reach; c++)
        columns[c] = compare_column(n, x0 + (c - reach) * LANES, radius);
    for (ptrdiff_t x = x0, v = 0; x < x1; x += LANES, v++) {
        columns[2 * reach] = compare_column(n, x + reach * LANES, radius);
        UNROLL
        for (int i = 0; i < BLOCK_ROWS; i++) {
            real weight =
                range_weight(patch_distance(columns, i, radius), n.sharpness, n.closeness);
            if (weights) {
                real_store(weights[i] + x, weight);
                continue;
            }
            sums[v].differences[i] =
                real_fma(weight, columns[reach].differences[i], sums[v].differences[i]);
            sums[v].weights[i] += weight;
        }
        UNROLL
        for (int i = 0; i < 2 * reach * BLOCK_ROWS; i++) {
            /* Whole columns would be copied through memory by Clang. */
            struct column *column = &columns[i / BLOCK_ROWS];
            column->differences[i % BLOCK_ROWS] = column[1].differences[i % BLOCK_ROWS];
            column->distances[i % BLOCK_ROWS] = column[1].distances[i % BLOCK_ROWS];
        }
    }
}

#endif
