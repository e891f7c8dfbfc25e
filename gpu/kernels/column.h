/* Tiles in which each thread takes COLUMN_ROWS outputs, one under another. */
#ifndef HALO_GPU_KERNELS_COLUMN_H
#define HALO_GPU_KERNELS_COLUMN_H

#include "gpu/kernels/tile.h"

/* A staged frame, seen from the thread's first output. */
struct column {
    SHARED const float *top;
    int pitch;
};

INLINE float column_at(struct column column, int x, int y)
{
    return column.top[y * column.pitch + x];
}

/* All threads call this. `index` says which of the block's tiles to fill. */
INLINE struct column load_column(const struct block *b, int frame, int index)
{
    const struct arguments *a = b->a;
    int apron = apron_of(a->radius_x), columns = (LINE_QUADS + 2 * apron) / 4;
    int rows = THREADS / LINE_QUADS * COLUMN_ROWS + 2 * a->radius_y;
    struct tile tile = {
        b->shared + index * columns * rows, b->x - apron, b->y - a->radius_y, columns, rows, columns
    };
    load_tile(tile, frame_of(b, frame), a->border, 3);

    int x = apron + THREAD % LINE_QUADS, y = a->radius_y + THREAD / LINE_QUADS * COLUMN_ROWS;
    struct column column = { (SHARED const float *)tile.quads + y * 4 * columns + x, 4 * columns };
    return column;
}

INLINE void write_column(const struct block *b, const float *values)
{
    struct image image = image_of(b, b->a->out[0]);
    int x = b->x + THREAD % LINE_QUADS, y = b->y + THREAD / LINE_QUADS * COLUMN_ROWS;
    UNROLL
    for (int i = 0; i < COLUMN_ROWS; i++)
        if (x < b->a->x1 && y + i < b->a->y1)
            write_sample(image, x, y + i, values[i]);
}

#endif
