/* What lies between the two halves of a separable pass: a block's sums down its columns.
 *
 * The window's runs are dealt, and each of their four vectors goes to a line of its own. A step
 * along a row is then a step from one line to the next, as a step down a column is, and the four
 * vectors of a run share their loads as the four rows of a block do. */
#ifndef HALO_CPU_KERNELS_COLUMNS_H
#define HALO_CPU_KERNELS_COLUMNS_H

#include "cpu/kernels/rows.h"
#include "cpu/kernels/runs.h"

struct columns {
    float *origin;
    ptrdiff_t row_pitch, line_pitch;
    int x0, x1; /* of the window's runs */
};

/* They lie in the spare rows. */
INLINE struct columns columns_of(const struct strip *strip)
{
    return (struct columns){
        .origin = strip->spare.origin,
        .row_pitch = strip->spare.stride,
        .line_pitch = strip->spare.stride / RUN_VECTORS & -LANES,
        .x0 = (strip->area.x0 - strip->pass->radius_x) & -LANES,
        .x1 = strip->area.x1 + strip->pass->radius_x,
    };
}

/* Where columns x0 + offset, and every fourth after it, lie in a row of the block. */
INLINE float *columns_at(const struct columns *columns, int row, size_t offset)
{
    return columns->origin + row * columns->row_pitch + offset % RUN_VECTORS * columns->line_pitch +
           offset / RUN_VECTORS;
}

/* The offset of the leftmost column that the strip's first output reads. */
INLINE int first_tap(int radius)
{
    return -radius & (LANES - 1);
}

#endif
