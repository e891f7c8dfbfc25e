/* Moves samples as they are stored, between a plane's rows and plain arrays. */
#ifndef HALO_CPU_KERNELS_SAMPLES_H
#define HALO_CPU_KERNELS_SAMPLES_H

#include "cpu/kernels/isa.h"
#include "cpu/strip.h"

#define gather_samples FOR_THIS_ISA(gather_samples)
#define copy_samples FOR_THIS_ISA(copy_samples)
#define scatter_samples FOR_THIS_ISA(scatter_samples)

/* A run is as many samples as one vector holds bytes. */
enum {
    RUN_VECTORS = 4,
    RUN = RUN_VECTORS * LANES,
};

INLINE uint8_t *view_row(const struct view *view, int y)
{
    // NOLINTNEXTLINE(*NullPointerArithm): every view has data
    return view->data + (y < view->rows ? y : y % view->rows) * view->stride;
}

/* As view_row, for any y. nullptr stands for a row of a zero border. */
INLINE uint8_t *view_bordered_row(const struct view *view, int y, enum border border)
{
    y = border_index(y, view->height, border);
    return y < 0 ? nullptr : view_row(view, y);
}

/* How far past a row to fetch, so that the next block is in cache when its turn comes. */
INLINE ptrdiff_t bytes_ahead(const struct view *view)
{
    return view->rows < view->height ? 0 : BLOCK_ROWS * view->stride;
}

/* The bytes need not exist. */
INLINE void fetch_soon(const uint8_t *from, int size)
{
    for (int i = 0; i < size; i += 64)
        __builtin_prefetch(from + i, 0, 2);
}

/* One frame of the input's window in time. */
INLINE struct view view_of_frame(const struct view *view, int frame)
{
    struct view moved = *view;
    moved.data += (history_slot(view->history, frame) - view->history.first_slot) *
                  (ptrdiff_t)view->slot_bytes;
    return moved;
}

/* Samples x0 to x1 of a row from view_bordered_row. They may lie outside the plane. */
void gather_samples(void *to, const struct view *view, const uint8_t *row, int x0, int x1,
                    enum border border);

/* These two may rewrite, unchanged, the other components' samples that lie between. */
void scatter_samples(const struct view *view, uint8_t *row, int x0, int x1, const void *from);
void copy_samples(const struct view *view, uint8_t *row, const uint8_t *from_row, int x0, int x1);

#endif
