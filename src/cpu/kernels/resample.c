/* Weighted sums of whole rows, from one frame or from several, and of samples along a row. */
#include "cpu/kernels/kernels.h"
#include "cpu/kernels/rows.h"
#include "cpu/kernels/runs.h"

/* A processor fetches ahead in only so many rows at once. */
#define ROWS_AT_ONCE 8

/* Between batches of rows, the sums wait in the first spare row. */
struct row_sum {
    const uint8_t *rows[ROWS_AT_ONCE];
    float weights[ROWS_AT_ONCE];
    int count;
    bool begun;
};

/* With a row of the output, it finishes the sums. */
static void add_batch(const struct strip *strip, struct row_sum *restrict sum, uint8_t *out_row)
{
    struct span in = span_of_strip(strip, strip->inputs),
                out = span_of_strip(strip, strip->outputs);
    real gain = real_of(strip->pass->gain), bias = real_of(strip->pass->bias);
    float *waiting = strip->spare.origin;
    for (int x = in.x0; x < in.x1; x += RUN) {
        real sums[RUN_VECTORS] = { 0 }, run[RUN_VECTORS];
        if (sum->begun)
            read_floats(sums, waiting + x);
        for (int k = 0; k < sum->count; k++) {
            load_run(run, &in, sum->rows[k], x, IN_LINE);
            UNROLL
            for (int v = 0; v < RUN_VECTORS; v++)
                sums[v] = real_fma(real_of(sum->weights[k]), run[v], sums[v]);
        }
        if (!out_row) {
            write_floats(waiting + x, sums);
            continue;
        }
        UNROLL
        for (int v = 0; v < RUN_VECTORS; v++)
            sums[v] = real_fma(sums[v], gain, bias);
        store_run(&out, out_row, x, sums, IN_LINE);
    }
    sum->count = 0;
    sum->begun = true;
}

static void add_row(const struct strip *strip, struct row_sum *sum, const uint8_t *row,
                    float weight)
{
    if (sum->count == ROWS_AT_ONCE)
        add_batch(strip, sum, NULL);
    sum->rows[sum->count] = row;
    sum->weights[sum->count++] = weight;
}

static void resample_down(const struct strip *strip, int y)
{
    const struct pass *pass = strip->pass;
    struct row_sum sum = { 0 };
    for (int k = 0; k < pass->sweep.taps; k++) {
        const uint8_t *row =
            view_bordered_row(strip->inputs, (int)pass->weights[y] + k, pass->border);
        if (row)
            add_row(strip, &sum, row, pass->weights[(1 + k) * pass->sweep.pitch + y]);
    }
    add_batch(strip, &sum, view_row(strip->outputs, y));
}

static void resample_across(const struct strip *strip, int y)
{
    const struct pass *pass = strip->pass;
    const float *starts = pass->weights;
    int x0 = strip->area.x0, x1 = strip->area.x1, taps = pass->sweep.taps;
    float *out = begin_row(strip, strip->outputs, y, 0);
    float *row = ring_row(&strip->spare, 1) - (int)starts[0];
    unpack_row(row, &strip->inputs[0], y, starts[x0], starts[x1 - 1] + taps, pass->border);

    for (int x = x0; x < x1; x += LANES) {
        real_bits first = __builtin_convertvector(real_load(starts + x), real_bits);
        const float *weights = starts + x;
        real sum = real_of(0);
        for (int k = 0; k < taps; k++)
            sum = real_fma(real_load(weights += pass->sweep.pitch), floats_gather(row + k, first),
                           sum);
        real_store(out + x, real_fma(sum, real_of(pass->gain), real_of(pass->bias)));
    }
    finish_row(strip, strip->outputs, y, out);
}

void FOR_THIS_ISA(resample)(struct strip *strip)
{
    for (int y = strip->area.y0; y < strip->area.y1; y++)
        (strip->pass->sweep.vertical ? resample_down : resample_across)(strip, y);
}

void FOR_THIS_ISA(temporal)(struct strip *strip)
{
    for (int y = strip->area.y0; y < strip->area.y1; y++) {
        struct row_sum sum = { 0 };
        for (int i = 0; i < strip->pass->weight_count; i++) {
            struct view frame = view_of_frame(strip->inputs, i);
            add_row(strip, &sum, view_row(&frame, y), strip->pass->weights[i]);
        }
        add_batch(strip, &sum, view_row(strip->outputs, y));
    }
}
