/* Separable passes whose sums are exact in any order, and whose taps seldom change along an axis.
 * Each sum is the one before it, corrected where the taps change, so the size costs nothing. */
#include "cpu/kernels/columns.h"
#include "cpu/kernels/kernels.h"

/* The kept row holds the next output row's sums down its columns, less what the steps will add. */
static void begin_sums(const struct strip *strip, const float *const *rows)
{
    struct columns columns = columns_of(strip);
    for (int x = columns.x0; x < columns.x0 + FFALIGN(columns.x1 - columns.x0, RUN); x += LANES) {
        real sum = real_of(0);
        for (int k = 0; k < 2 * strip->pass->radius_y; k++)
            sum = real_fma(real_of(strip->pass->weights[k + 1]), real_load(rows[k] + x), sum);
        real_store(kept_rows(strip) + x, sum);
    }
}

INLINE void run_down(const struct strip *strip, const float *const *rows, int row_count,
                     int step_count)
{
    struct columns columns = columns_of(strip);
    struct steps steps = strip->method->down;
    float *carried = kept_rows(strip);
    for (ptrdiff_t x = columns.x0, at = 0; x < columns.x1; at += LANES) {
        for (int line = 0; line < RUN_VECTORS; line++, x += LANES) {
            real sum = real_load(carried + x);
            for (int i = 0; i < row_count; i++) {
                UNROLL
                for (int s = 0; s < step_count; s++)
                    sum = real_fma(real_of(steps.drops[s]), real_load(rows[i + steps.taps[s]] + x),
                                   sum);
                real_store(columns_at(&columns, i, line) + at, sum);
                sum = real_fma(real_of(-steps.first), real_load(rows[i] + x), sum);
            }
            real_store(carried + x, sum);
        }
    }
}

/* Each lane plus all those before it. */
INLINE real accumulate_lanes(real v)
{
    real zero = real_of(0);
    v += floats_from(zero, v, LANES - 1);
    v += floats_from(zero, v, LANES - 2);
#if LANES > 4
    v += floats_from(zero, v, LANES - 4);
#endif
#if LANES > 8
    v += floats_from(zero, v, LANES - 8);
#endif
    return v;
}

INLINE void run_across(const struct strip *strip, int y, int step_count)
{
    const struct pass *pass = strip->pass;
    struct columns columns = columns_of(strip);
    struct steps steps = strip->method->across;
    struct span out = span_of_strip(strip, strip->outputs);
    real gain = real_of(pass->gain), bias = real_of(pass->bias);
    const float *weights = pass->weights + 2 * pass->radius_y + 1;
    int first = first_tap(pass->radius_x);
    const float *leaving[RUN_VECTORS], *entering[RUN_VECTORS][MAX_STEPS];
    for (int v = 0; v < RUN_VECTORS; v++) {
        leaving[v] = columns_at(&columns, 0, first + v);
        for (int s = 0; s < step_count; s++)
            entering[v][s] = columns_at(&columns, 0, first + v + 1 + steps.taps[s]);
    }
    float starts[BLOCK_ROWS] = { 0 };
    for (int k = 0; k <= 2 * pass->radius_x; k++)
        for (int i = 0; i < BLOCK_ROWS; i++)
            starts[i] += weights[k] * *columns_at(&columns, i, first + k);

    for (int i = 0; i < rows_in_block(strip, y); i++) {
        real carried = real_of(starts[i]);
        uint8_t *row = view_row(out.view, y + i);
        for (ptrdiff_t x = out.x0, at = i * columns.row_pitch; x < out.x1; x += RUN, at += LANES) {
            /* Each lane has four outputs. These rise from the first to each of the next four. */
            real rises[RUN_VECTORS], sums[RUN_VECTORS];
            UNROLL
            for (int v = 0; v < RUN_VECTORS; v++) {
                rises[v] = real_of(-steps.first) * real_load(leaving[v] + at);
                UNROLL
                for (int s = 0; s < step_count; s++)
                    rises[v] =
                        real_fma(real_of(steps.drops[s]), real_load(entering[v][s] + at), rises[v]);
                if (v)
                    rises[v] += rises[v - 1];
            }
            real totals = accumulate_lanes(rises[RUN_VECTORS - 1]);
            real lowest = carried + floats_from(real_of(0), totals, LANES - 1);
            carried += real_of(totals[LANES - 1]);
            UNROLL
            for (int v = 0; v < RUN_VECTORS; v++)
                sums[v] = real_fma(v ? lowest + rises[v - 1] : lowest, gain, bias);
            store_run(&out, row, x, sums, DEALT);
        }
    }
}

INLINE void run_block(const struct strip *strip, const float *const *rows, int y, int step_count)
{
    int count = rows_in_block(strip, y);
    if (count == BLOCK_ROWS)
        run_down(strip, rows, BLOCK_ROWS, step_count);
    else
        run_down(strip, rows, count, step_count);
    run_across(strip, y, step_count);
}

void FOR_THIS_ISA(box)(struct strip *strip)
{
    for (int y = strip->area.y0; y < strip->area.y1; y += BLOCK_ROWS) {
        const float *rows[MAX_WINDOW_ROWS];
        bool begins = window_is_empty(strip);
        slide_window(strip, y, rows, deal_row);
        if (begins)
            begin_sums(strip, rows);
        if (strip->method->down.count == 1 && strip->method->across.count == 1)
            run_block(strip, rows, y, 1);
        else
            run_block(strip, rows, y, MAX_STEPS);
    }
}
