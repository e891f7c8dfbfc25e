/* Moves rows between planes of any sample type and the floats that kernels compute on. Float rows
 * are indexed by the plane's own x. */
#ifndef HALO_CPU_KERNELS_ROWS_H
#define HALO_CPU_KERNELS_ROWS_H

#include "core/linear.h"
#include "cpu/kernels/isa.h"
#include "cpu/strip.h"

#define unpack_row FOR_THIS_ISA(unpack_row)
#define pack_row FOR_THIS_ISA(pack_row)
#define unpack_bordered_row FOR_THIS_ISA(unpack_bordered_row)
#define convert_rgb24_row FOR_THIS_ISA(convert_rgb24_row)
#define copy_row FOR_THIS_ISA(copy_row)
#define slide_window_by FOR_THIS_ISA(slide_window_by)
#define filter_blocks FOR_THIS_ISA(filter_blocks)

void unpack_row(float *values, const struct view *view, int y, int x0, int x1);
void pack_row(const struct view *view, int y, const float *values, int x0, int x1);

/* Between the first three spare rows and row y of red, green and blue in three-byte pixels. Taking
 * whole pixels lets the compiler use shuffles. */
void convert_rgb24_row(const struct strip *strip, const struct view views[3], int y, bool pack);

/* As unpack_row, but any of the coordinates may lie outside the plane. */
void unpack_bordered_row(float *values, const struct view *view, int y, int x0, int x1,
                         enum border border);

/* Row y across the strip, from the first input to the output. It may use the first spare row. */
void copy_row(const struct strip *strip, int y);

#define MAX_WINDOW_ROWS (MAX_SEPARABLE_TAPS + BLOCK_ROWS)

/* Readies the window for BLOCK_ROWS output rows from y, and points `rows` at its
 * 2 * radius_y + BLOCK_ROWS rows, for each frame in turn. Those that only rows past the strip need
 * hold stale values. */
void slide_window_by(struct strip *strip, int y, const float **rows,
                     void (*load)(float *, const struct view *, int y, int x0, int x1,
                                  enum border));

/* Has `filter` compute each block of the strip's output rows from the window's rows. */
void filter_blocks(struct strip *strip,
                   void (*filter)(struct strip *, const float *const *rows, float *const *out));

/* One frame of the input's window in time. */
INLINE struct view view_of_frame(const struct view *view, int frame)
{
    struct view moved = *view;
    moved.data += (history_slot(view->history, frame) - view->history.first_slot) *
                  (ptrdiff_t)view->slot_bytes;
    return moved;
}

INLINE uint8_t *view_row(const struct view *view, int y)
{
    return view->data + (y < view->rows ? y : y % view->rows) * view->stride;
}

INLINE float *ring_row(const struct row_ring *ring, int index)
{
    return ring->origin + index * ring->stride;
}

/* Row y of an input across the strip: in place, or unpacked into spare row `spare`. */
INLINE const float *read_row(const struct strip *strip, const struct view *view, int y, int spare)
{
    if (view->own_floats)
        return (const float *)view_row(view, y);
    unpack_row(ring_row(&strip->spare, spare), view, y, strip->area.x0, strip->area.x1);
    return ring_row(&strip->spare, spare);
}

/* Where to compute row y of an output; pass it to finish_row afterwards. A row past the strip goes
 * nowhere, so kernels may always compute a whole block. */
INLINE float *begin_row(const struct strip *strip, const struct view *view, int y, int spare)
{
    bool in_place = view->own_floats && y < strip->area.y1;
    return in_place ? (float *)view_row(view, y) : ring_row(&strip->spare, spare);
}

INLINE void finish_row(const struct strip *strip, const struct view *view, int y, const float *row)
{
    if (!view->own_floats && y < strip->area.y1)
        pack_row(view, y, row, strip->area.x0, strip->area.x1);
}

#endif
