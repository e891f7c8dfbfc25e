/* Weighted sums of whole rows, from one frame or from several, and of samples along a row. */
#include "cpu/kernels/kernels.h"
#include "cpu/kernels/quads.h"

/* A processor fetches ahead in only so many rows at once. */
static constexpr int ROWS_AT_ONCE = 8;

/* Enough independent sums to hide the latency of an fma. */
static constexpr int OUTPUTS_AT_ONCE = 8;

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
        real sums[RUN_VECTORS] = {}, run[RUN_VECTORS];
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
        add_batch(strip, sum, nullptr);
    sum->rows[sum->count] = row;
    sum->weights[sum->count++] = weight;
}

static void resample_down(const struct strip *strip, int y)
{
    const struct pass *pass = strip->pass;
    struct row_sum sum = {};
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
    const float *starts = strip->pass->weights;
    struct sweep sweep = strip->pass->sweep;
    int x0 = strip->area.x0, x1 = strip->area.x1;
    const quad *columns = weave_block(strip, y, starts[x0], starts[x1 - 1] + sweep.taps);
    quad *results = woven_results(strip);

    for (int x = x0; x < x1; x += OUTPUTS_AT_ONCE) {
        const quad *inputs[OUTPUTS_AT_ONCE];
        quad sums[OUTPUTS_AT_ONCE] = {};
        UNROLL
        for (int i = 0; i < OUTPUTS_AT_ONCE; i++)
            inputs[i] = columns + (int)starts[x + i];
        const float *weights = starts + x;
        for (int k = 0; k < sweep.taps; k++) {
            weights += sweep.pitch;
            UNROLL
            for (int i = 0; i < OUTPUTS_AT_ONCE; i++)
                sums[i] = quad_fma(weights[i] - (quad){}, inputs[i][k], sums[i]);
        }
        UNROLL
        for (int i = 0; i < OUTPUTS_AT_ONCE; i++)
            results[x + i] = sums[i];
    }
    unweave_block(strip, y);
}

void FOR_THIS_ISA(resample)(struct strip *strip)
{
    bool vertical = strip->pass->sweep.vertical;
    for (int y = strip->area.y0; y < strip->area.y1; y += vertical ? 1 : BLOCK_ROWS)
        (vertical ? resample_down : resample_across)(strip, y);
}

void FOR_THIS_ISA(temporal)(struct strip *strip)
{
    for (int y = strip->area.y0; y < strip->area.y1; y++) {
        struct row_sum sum = {};
        for (int i = 0; i < strip->pass->weight_count; i++) {
            struct view frame = view_of_frame(strip->inputs, i);
            add_row(strip, &sum, view_row(&frame, y), strip->pass->weights[i]);
        }
        add_batch(strip, &sum, view_row(strip->outputs, y));
    }
}
