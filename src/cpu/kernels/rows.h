/* Rows of floats, indexed by the plane's own x, for kernels that read a sample more than once. */
#ifndef HALO_CPU_KERNELS_ROWS_H
#define HALO_CPU_KERNELS_ROWS_H

#include <limits.h>

#include <libavutil/macros.h>

#include "core/linear.h"
#include "cpu/kernels/samples.h"

#define unpack_row FOR_THIS_ISA(unpack_row)
#define deal_row FOR_THIS_ISA(deal_row)
#define pack_row FOR_THIS_ISA(pack_row)
#define copy_row FOR_THIS_ISA(copy_row)
#define slide_window FOR_THIS_ISA(slide_window)
#define filter_block FOR_THIS_ISA(filter_block)
#define filter_chunks FOR_THIS_ISA(filter_chunks)

/* Puts columns x0 to x1 of row y in `values`. Any of these may lie outside the plane. */
typedef void row_loader(float *values, const struct view *view, int y, int x0, int x1,
                        enum border border);

/* These write whole runs from a multiple of LANES, so they spoil floats on either side. The second
 * leaves each run dealt. */
row_loader unpack_row, deal_row;

/* `values` begins with column x0. */
void pack_row(const struct view *view, int y, const float *values, int x0, int x1);

/* Row y across the strip, from the first input to the output. */
void copy_row(const struct strip *strip, int y);

constexpr int MAX_WINDOW_ROWS = MAX_SEPARABLE_TAPS + BLOCK_ROWS;

/* Readies the window for BLOCK_ROWS output rows from y, and points `rows` at its
 * 2 * radius_y + BLOCK_ROWS rows, for each frame in turn. Those that only rows past the strip need
 * hold stale values. */
void slide_window(struct strip *strip, int y, const float **rows, row_loader *load);

/* Few enough columns that a block's results, and its part of the window, stay in L1. */
constexpr int CHUNK = 384;

/* Columns x0 to x1 of a block. */
struct chunk {
    const float *const *rows; /* of the window */
    float *const *out;        /* from x0 on */
    int x0, x1, y;
    bool begins; /* this block is the first of its band */
};

typedef void chunk_filter(const struct strip *strip, struct chunk chunk);

/* Has `filter` compute a block of any width a chunk at a time, and writes it to the output. */
void filter_block(const struct strip *strip, struct chunk block, chunk_filter *filter);

/* Has `filter` compute the strip's output from a window that `load` fills. */
void filter_chunks(struct strip *strip, row_loader *load, chunk_filter *filter);

INLINE int rows_in_block(const struct strip *strip, int y)
{
    return FFMIN(strip->area.y1 - y, BLOCK_ROWS);
}

INLINE float *ring_row(const struct row_ring *ring, int index)
{
    return ring->origin + index * ring->stride;
}

/* The first of the rows that a kernel carries from block to block, at the window's stride. */
INLINE float *kept_rows(const struct strip *strip)
{
    return ring_row(&strip->window, strip->window.rows - strip->method->kept_rows);
}

/* Whether the band's first block is still to come. */
INLINE bool window_is_empty(const struct strip *strip)
{
    return strip->window_end == INT_MIN;
}

/* Row y of an input across the strip: in place, or unpacked into spare row `spare`. */
INLINE const float *read_row(const struct strip *strip, const struct view *view, int y, int spare)
{
    if (view->own_floats && y >= 0 && y < view->height)
        return (const float *)view_row(view, y);
    float *row = ring_row(&strip->spare, spare);
    unpack_row(row, view, y, strip->area.x0, strip->area.x1, strip->pass->border);
    return row;
}

/* Where to compute row y of an output; pass it to finish_row afterwards. */
INLINE float *begin_row(const struct strip *strip, const struct view *view, int y, int spare)
{
    return view->own_floats ? (float *)view_row(view, y) : ring_row(&strip->spare, spare);
}

INLINE void finish_row(const struct strip *strip, const struct view *view, int y, const float *row)
{
    if (!view->own_floats)
        pack_row(view, y, row + strip->area.x0, strip->area.x0, strip->area.x1);
}

#endif
