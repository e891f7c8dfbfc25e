#include "cpu/kernels/columns.h"
#include "cpu/kernels/kernels.h"

/* Up to this radius, a symmetric pass has loops of its own. */
static constexpr int MAX_STAMPED_RADIUS = FAST_ISA ? 15 : 0;

/* Not a loop, which Clang would turn into a call to memmove. */
INLINE void shift_in(real *oldest, ptrdiff_t step, real newest)
{
    oldest[0] = oldest[step];
    oldest[step] = oldest[2 * step];
    oldest[2 * step] = oldest[3 * step];
    oldest[3 * step] = newest;
}

/* Sums around four neighbouring lines, which are rows or columns. Each step outwards loads one line
 * before and one after, and shifts them through registers that all four sums read. */
INLINE void sum_outwards(real sums[4], const float *const *lines, ptrdiff_t at,
                         const float *weights, int radius, bool symmetric)
{
    real before[4], after[4];
    lines += radius;
    weights += radius;
    UNROLL
    for (int i = 0; i < 4; i++) {
        before[i] = after[i] = real_load(lines[i] + at);
        sums[i] = real_of(weights[0]) * before[i];
    }
    UNROLL_BY_16
    for (ptrdiff_t k = 1; k <= radius; k++) {
        shift_in(&before[3], -1, real_load(lines[-k] + at));
        shift_in(&after[0], 1, real_load(lines[3 + k] + at));
        UNROLL
        for (int i = 0; i < 4; i++)
            sums[i] = add_tap_pair(sums[i], before[i], after[i], real_of(weights[-k]),
                                   real_of(weights[k]), symmetric);
    }
}

INLINE void sum_down(const struct strip *strip, const float *const *rows, int radius,
                     bool symmetric)
{
    struct columns columns = columns_of(strip);
    const float *weights = strip->pass->weights;
    for (ptrdiff_t x = columns.x0, at = 0; x < columns.x1; at += LANES) {
        NO_UNROLL
        for (int line = 0; line < RUN_VECTORS; line++, x += LANES) {
            real sums[BLOCK_ROWS];
            sum_outwards(sums, rows, x, weights, radius, symmetric);
            UNROLL
            for (int i = 0; i < BLOCK_ROWS; i++)
                real_store(columns_at(&columns, i, line) + at, sums[i]);
        }
    }
}

INLINE void sum_across(const struct strip *strip, int y, int radius, bool symmetric)
{
    const struct pass *pass = strip->pass;
    const float *weights = pass->weights + 2 * pass->radius_y + 1, *lines[MAX_WINDOW_ROWS];
    real gain = real_of(pass->gain), bias = real_of(pass->bias);
    struct columns columns = columns_of(strip);
    struct span out = span_of_strip(strip, strip->outputs);
    for (int k = 0; k < 2 * radius + RUN_VECTORS; k++)
        lines[k] = columns_at(&columns, 0, first_tap(radius) + k);

    for (int i = 0; i < rows_in_block(strip, y); i++) {
        uint8_t *row = view_row(out.view, y + i);
        for (ptrdiff_t x = out.x0, at = i * columns.row_pitch; x < out.x1; x += RUN, at += LANES) {
            real sums[RUN_VECTORS];
            sum_outwards(sums, lines, at, weights, radius, symmetric);
            UNROLL
            for (int v = 0; v < RUN_VECTORS; v++)
                sums[v] = real_fma(sums[v], gain, bias);
            store_run(&out, row, x, sums, DEALT);
        }
    }
}

INLINE void sum_along(const struct strip *strip, const float *const *rows, int y, bool down,
                      int radius, bool symmetric)
{
    if (down)
        sum_down(strip, rows, radius, symmetric);
    else
        sum_across(strip, y, radius, symmetric);
}

INLINE void sum_axis(const struct strip *strip, const float *const *rows, int y, bool down)
{
    int radius = down ? strip->pass->radius_y : strip->pass->radius_x;
    if (!strip->pass->symmetric && radius == 1) {
        sum_along(strip, rows, y, down, 1, false);
    } else if (!strip->pass->symmetric) {
        sum_along(strip, rows, y, down, radius, false);
    } else if (radius > MAX_STAMPED_RADIUS) {
        sum_along(strip, rows, y, down, radius, true);
    } else {
        UNROLL
        for (int stamped = 0; stamped <= MAX_STAMPED_RADIUS; stamped++)
            if (radius == stamped)
                sum_along(strip, rows, y, down, stamped, true);
    }
}

void FOR_THIS_ISA(separable)(struct strip *strip)
{
    for (int y = strip->area.y0; y < strip->area.y1; y += BLOCK_ROWS) {
        const float *rows[MAX_WINDOW_ROWS];
        slide_window(strip, y, rows, deal_row);
        sum_axis(strip, rows, y, true);
        sum_axis(strip, rows, y, false);
    }
}
