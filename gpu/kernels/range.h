/* Range-weighted means. A thread takes a block of outputs, whose patches share their columns. */
#ifndef HALO_GPU_KERNELS_RANGE_H
#define HALO_GPU_KERNELS_RANGE_H

#include "gpu/kernels/scalar.h"
#include "gpu/kernels/write.h"

#include "core/arithmetic.h"

enum {
    RANGE_OUTPUTS = RANGE_COLUMNS * RANGE_ROWS
};

struct range_sums {
    float differences[RANGE_OUTPUTS], weights[RANGE_OUTPUTS];
};

/* The sum of squared differences down column `x` of the patches, for each row of outputs. */
INLINE void sum_patch_column(float *columns, SHARED const float *centre, SHARED const float *other,
                             int x, int radius)
{
    UNROLL
    for (int y = -radius; y < RANGE_ROWS + radius; y++) {
        float difference = sample_at(other, x, y) - sample_at(centre, x, y);
        UNROLL
        for (int j = 0; j < RANGE_ROWS; j++)
            if (y >= j - radius && y <= j + radius)
                columns[j] = fmaf(difference, difference, y == j - radius ? 0 : columns[j]);
    }
}

INLINE void add_neighbour(struct range_sums *sums, const struct block *b,
                          SHARED const float *centre, int index, int radius)
{
    struct neighbour neighbour = ((GLOBAL const struct neighbour *)b->table)[index];
    SHARED const float *other =
        (SHARED const float *)((SHARED const uint8_t *)centre + neighbour.offset);
    float distances[RANGE_OUTPUTS];
    UNROLL
    for (int x = -radius; x < RANGE_COLUMNS + radius; x++) {
        float columns[RANGE_ROWS];
        sum_patch_column(columns, centre, other, x, radius);
        UNROLL
        for (int i = 0; i < RANGE_OUTPUTS; i++) {
            int first = i % RANGE_COLUMNS - radius;
            float column = columns[i / RANGE_COLUMNS];
            if (x >= first && x <= first + 2 * radius)
                distances[i] = x == first ? column : distances[i] + column;
        }
    }
    UNROLL
    for (int i = 0; i < RANGE_OUTPUTS; i++) {
        int x = i % RANGE_COLUMNS, y = i / RANGE_COLUMNS;
        float difference = sample_at(other, x, y) - sample_at(centre, x, y);
        float weight = range_weight(distances[i], b->a->gain, neighbour.closeness);
        sums->differences[i] = fmaf(weight, difference, sums->differences[i]);
        sums->weights[i] += weight;
    }
}

INLINE void range_tile(const struct block *b, int radius)
{
    const struct arguments *a = b->a;
    SHARED const float *origin = load_frames(b, a->frames);
    int x = THREAD % LINE_QUADS * RANGE_COLUMNS, height = min(a->tile_height, a->y1 - b->y);
    NO_UNROLL
    for (int y = THREAD / LINE_QUADS * RANGE_ROWS; y < height;
         y += b->threads / LINE_QUADS * RANGE_ROWS) {
        SHARED const float *centre = origin + y * SCALAR_TILE_PITCH + x;
        struct range_sums sums = { { 0 }, { 0 } };
        /* With no patch a neighbour is little work, and the loop's own would show. */
        int next = 0;
        NO_UNROLL
        for (; !radius && next + 4 <= a->weight_count; next += 4) {
            UNROLL
            for (int n = 0; n < 4; n++)
                add_neighbour(&sums, b, centre, next + n, radius);
        }
        NO_UNROLL
        for (; next < a->weight_count; next++)
            add_neighbour(&sums, b, centre, next, radius);

        float means[RANGE_OUTPUTS];
        UNROLL
        for (int i = 0; i < RANGE_OUTPUTS; i++)
            means[i] = range_mean(sample_at(centre, i % RANGE_COLUMNS, i / RANGE_COLUMNS),
                                  sums.differences[i], sums.weights[i]);
        write_block(b, a->out[0], b->x + x, b->y + y, means, RANGE_COLUMNS, RANGE_ROWS);
    }
}

#endif
