/* Separable passes whose sums are exact in any order, and whose taps seldom change along an axis,
 * so that the size costs nothing. A sum down a column is the one above it, corrected where the taps
 * change. A sum across is made of the totals of all columns up to each such change.
 *
 * Lanes are integers that may wrap around: whatever lies before a window cancels exactly. */
#include "cpu/kernels/columns.h"
#include "cpu/kernels/kernels.h"

/* The runs begin left of the first tap, and fall where the plane's own do, so few are staged. */
INLINE struct columns box_columns(const struct strip *strip)
{
    struct columns columns = columns_of(strip);
    columns.x0 = strip->area.x0 - FFALIGN(strip->pass->radius_x + 1, RUN);
    return columns;
}

INLINE struct span span_of_windows(const struct strip *strip)
{
    int radius = strip->pass->radius_x;
    struct span span = span_of(strip->inputs, strip->area.x0 - radius, strip->area.x1 + radius,
                               strip->pass->border);
    span.integers = true;
    return span;
}

INLINE const uint8_t *row_of_tap(const struct strip *strip, int y, int tap)
{
    return view_bordered_row(strip->inputs, y - strip->pass->radius_y + tap, strip->pass->border);
}

INLINE void add_run(real sums[RUN_VECTORS], const struct span *in, const uint8_t *row, int x,
                    uint32_t weight)
{
    real run[RUN_VECTORS];
    load_run(run, in, row, x, DEALT);
    UNROLL
    for (int v = 0; v < RUN_VECTORS; v++)
        sums[v] = (real)((unsigneds)sums[v] + weight * (unsigneds)run[v]);
}

/* The kept row holds the next output row's sums down its columns, less what the steps will add. */
static void begin_sums(const struct strip *strip)
{
    struct columns columns = box_columns(strip);
    struct span in = span_of_windows(strip);
    const struct steps *steps = &strip->method->down;
    float *carried = kept_rows(strip);
    memset(carried, 0, FFALIGN(columns.x1 - columns.x0, RUN) * sizeof *carried);
    for (int k = 0, s = 0, weight = steps->first; k < 2 * strip->pass->radius_y; k++) {
        if (s < steps->count && steps->taps[s] == k)
            weight -= steps->drops[s++];
        const uint8_t *row = row_of_tap(strip, strip->area.y0, k);
        for (int x = columns.x0; x < columns.x1; x += RUN) {
            real sums[RUN_VECTORS];
            read_floats(sums, carried + x - columns.x0);
            add_run(sums, &in, row, x, weight);
            write_floats(carried + x - columns.x0, sums);
        }
    }
}

/* Each lane plus all those before it. */
INLINE unsigneds accumulate_lanes(unsigneds v)
{
    UNROLL
    for (int level = 0; level < 4; level++)
        if (1 << level < LANES)
            v += (unsigneds)floats_from((real){}, (real)v, LANES - (1 << level));
    return v;
}

INLINE void total_columns(const struct strip *strip, int y, bool plain)
{
    struct columns columns = box_columns(strip);
    struct span in = span_of_windows(strip);
    struct steps steps = strip->method->down;
    const uint8_t *leaving = row_of_tap(strip, y, 0), *entering[MAX_STEPS];
    int step_count = plain ? 1 : MAX_STEPS;
    for (int s = 0; s < step_count; s++)
        entering[s] = row_of_tap(strip, y, steps.taps[s]);

    float *carried = kept_rows(strip);
    unsigneds before = {};
    for (ptrdiff_t x = columns.x0, at = 0; x < columns.x1; x += RUN, at += LANES, carried += RUN) {
        real sums[RUN_VECTORS];
        read_floats(sums, carried);
        UNROLL
        for (int s = 0; s < step_count; s++)
            add_run(sums, &in, entering[s], x, plain ? 1 : steps.drops[s]);

        /* Each lane has four columns. */
        unsigneds totals[RUN_VECTORS] = { (unsigneds)sums[0] };
        UNROLL
        for (int v = 1; v < RUN_VECTORS; v++)
            totals[v] = totals[v - 1] + (unsigneds)sums[v];
        unsigneds lanes = accumulate_lanes(totals[RUN_VECTORS - 1]);
        unsigneds lowest = before + (lanes - totals[RUN_VECTORS - 1]);
        before += lanes[LANES - 1];
        UNROLL
        for (int v = 0; v < RUN_VECTORS; v++)
            real_store(columns_at(&columns, 0, v) + at, (real)(lowest + totals[v]));

        add_run(sums, &in, leaving, x, plain ? -1 : -steps.first);
        write_floats(carried, sums);
    }
}

INLINE void sum_across(const struct strip *strip, int y, bool plain)
{
    const struct pass *pass = strip->pass;
    struct columns columns = box_columns(strip);
    struct steps steps = strip->method->across;
    struct span out = span_of_strip(strip, strip->outputs);
    real gain = real_of(pass->gain / strip->method->scale), bias = real_of(pass->bias);
    int first = out.x0 - pass->radius_x - columns.x0, step_count = plain ? 1 : MAX_STEPS;
    const float *before[RUN_VECTORS], *at_steps[RUN_VECTORS][MAX_STEPS];
    for (int v = 0; v < RUN_VECTORS; v++) {
        before[v] = columns_at(&columns, 0, first + v - 1);
        for (int s = 0; s < step_count; s++)
            at_steps[v][s] = columns_at(&columns, 0, first + v + steps.taps[s]);
    }

    uint8_t *row = view_row(out.view, y);
    for (ptrdiff_t x = out.x0, at = 0; x < out.x1; x += RUN, at += LANES) {
        real results[RUN_VECTORS];
        UNROLL
        for (int v = 0; v < RUN_VECTORS; v++) {
            unsigneds sum =
                (uint32_t)(plain ? -1 : -steps.first) * (unsigneds)real_load(before[v] + at);
            UNROLL
            for (int s = 0; s < step_count; s++)
                sum += (uint32_t)(plain ? 1 : steps.drops[s]) *
                       (unsigneds)real_load(at_steps[v][s] + at);
            results[v] = real_fma(__builtin_convertvector((ints)sum, real), gain, bias);
        }
        store_run(&out, row, x, results, DEALT);
    }
}

void FOR_THIS_ISA(box)(struct strip *strip)
{
    if (window_is_empty(strip))
        begin_sums(strip);
    strip->window_end = strip->area.y1;
    for (int y = strip->area.y0; y < strip->area.y1; y++) {
        if (steps_are_plain(&strip->method->down))
            total_columns(strip, y, true);
        else
            total_columns(strip, y, false);
        if (steps_are_plain(&strip->method->across))
            sum_across(strip, y, true);
        else
            sum_across(strip, y, false);
    }
}
