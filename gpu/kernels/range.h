/* Range-weighted means. The current frame stays in one tile, and past ones pass through another. */
#ifndef HALO_GPU_KERNELS_RANGE_H
#define HALO_GPU_KERNELS_RANGE_H

#include "gpu/kernels/column.h"

struct range_sums {
    float differences[COLUMN_ROWS], weights[COLUMN_ROWS];
};

INLINE void add_neighbour(struct range_sums *sums, struct column centre, struct column other,
                          int radius, float sharpness, float closeness)
{
    float distances[COLUMN_ROWS], differences[COLUMN_ROWS];
    UNROLL
    for (int x = -radius; x <= radius; x++) {
        float columns[COLUMN_ROWS] = { 0 };
        UNROLL
        for (int y = -radius; y < COLUMN_ROWS + radius; y++) {
            float difference = column_at(other, x, y) - column_at(centre, x, y);
            UNROLL
            for (int i = 0; i < COLUMN_ROWS; i++) {
                if (y >= i - radius && y <= i + radius)
                    columns[i] = fmaf(difference, difference, columns[i]);
                if (x == 0 && y == i)
                    differences[i] = difference;
            }
        }
        UNROLL
        for (int i = 0; i < COLUMN_ROWS; i++)
            distances[i] = x == -radius ? columns[i] : distances[i] + columns[i];
    }
    UNROLL
    for (int i = 0; i < COLUMN_ROWS; i++) {
        float weight = range_weight(distances[i], sharpness, closeness);
        sums->differences[i] = fmaf(weight, differences[i], sums->differences[i]);
        sums->weights[i] += weight;
    }
}

/* Adds the neighbours from `next` on that lie in this frame, and returns the one after them. */
INLINE int add_frame(struct range_sums *sums, const struct block *b, struct column centre,
                     struct column other, int frame, int next, int radius)
{
    NO_UNROLL
    for (; next < b->a->weight_count; next += NEIGHBOUR_FIELDS) {
        float fields[NEIGHBOUR_FIELDS];
        spread_quad(fields, *(GLOBAL const float4 *)(b->table + next));
        if (fields[NEIGHBOUR_FRAME] != frame)
            break;
        struct column moved = other;
        moved.top += (int)fmaf(fields[NEIGHBOUR_Y], (float)other.pitch, fields[NEIGHBOUR_X]);
        add_neighbour(sums, centre, moved, radius, b->a->gain, fields[NEIGHBOUR_CLOSENESS]);
    }
    return next;
}

INLINE void range_tile(const struct block *b, int radius)
{
    int now = b->a->frames - 1, next = 0;
    struct column centre = load_column(b, now, 0);
    struct range_sums sums = { { 0 }, { 0 } };
    NO_UNROLL
    for (int frame = 0; frame < now; frame++) {
        next = add_frame(&sums, b, centre, load_column(b, frame, 1), frame, next, radius);
        BARRIER();
    }
    add_frame(&sums, b, centre, centre, now, next, radius);

    UNROLL
    for (int i = 0; i < COLUMN_ROWS; i++)
        sums.differences[i] =
            range_mean(column_at(centre, 0, i), sums.differences[i], sums.weights[i]);
    write_column(b, sums.differences);
}

#endif
