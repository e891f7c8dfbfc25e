/* Weighted sums of whole rows, from one frame or from several, and of samples along a row. */
#include "cpu/kernels/kernels.h"
#include "cpu/kernels/rows.h"
#include "cpu/kernels/vector.h"

enum {
    ROWS_AT_ONCE = 4
};

/* Rows are added a few at a time, so the sums make fewer trips through the cache. */
struct row_sum {
    const struct strip *strip;
    float *sums;
    const float *rows[ROWS_AT_ONCE];
    float weights[ROWS_AT_ONCE];
    int count;
    bool begun;
};

INLINE void add_rows(const struct row_sum *sum, int count, bool last)
{
    const struct pass *pass = sum->strip->pass;
    struct row_sum s = *sum;
    real gain = real_of(pass->gain), bias = real_of(pass->bias);
    for (int x = s.strip->area.x0, end = s.strip->area.x1; x < end; x += LANES) {
        real total = s.begun ? real_load(s.sums + x) : real_of(0);
        UNROLL
        for (int k = 0; k < count; k++)
            total = real_fma(real_of(s.weights[k]), real_load(s.rows[k] + x), total);
        real_store(s.sums + x, last ? real_fma(total, gain, bias) : total);
    }
}

static void flush_rows(struct row_sum *sum, bool last)
{
    UNROLL
    for (int count = 0; count <= ROWS_AT_ONCE; count++)
        if (sum->count == count)
            add_rows(sum, count, last);
    sum->count = 0;
    sum->begun = true;
}

static void add_row(struct row_sum *sum, const struct view *view, int y, float weight)
{
    if (sum->count == ROWS_AT_ONCE)
        flush_rows(sum, false);
    sum->rows[sum->count] = read_row(sum->strip, view, y, 1 + sum->count);
    sum->weights[sum->count++] = weight;
}

static void resample_down(const struct strip *strip, int y, float *out)
{
    const struct pass *pass = strip->pass;
    struct row_sum sum = { .strip = strip, .sums = out };
    for (int k = 0; k < pass->sweep.taps; k++) {
        int source = border_index((int)pass->weights[y] + k, strip->inputs[0].height, pass->border);
        if (source >= 0)
            add_row(&sum, &strip->inputs[0], source,
                    pass->weights[(1 + k) * pass->sweep.pitch + y]);
    }
    flush_rows(&sum, true);
}

static void resample_across(const struct strip *strip, int y, float *out)
{
    const struct pass *pass = strip->pass;
    const float *starts = pass->weights;
    int x0 = strip->area.x0, x1 = strip->area.x1, taps = pass->sweep.taps;
    float *row = ring_row(&strip->spare, 1) - (int)starts[0];
    unpack_bordered_row(row, &strip->inputs[0], y, starts[x0], starts[x1 - 1] + taps, pass->border);

    for (int x = x0; x < x1; x += LANES) {
        real_bits first = __builtin_convertvector(real_load(starts + x), real_bits);
        const float *weights = starts + x;
        real sum = real_of(0);
        for (int k = 0; k < taps; k++)
            sum =
                real_fma(real_load(weights += pass->sweep.pitch), real_gather(row + k, first), sum);
        real_store(out + x, real_fma(sum, real_of(pass->gain), real_of(pass->bias)));
    }
}

void FOR_THIS_ISA(resample)(struct strip *strip)
{
    for (int y = strip->area.y0; y < strip->area.y1; y++) {
        float *out = begin_row(strip, &strip->outputs[0], y, 0);
        (strip->pass->sweep.vertical ? resample_down : resample_across)(strip, y, out);
        finish_row(strip, &strip->outputs[0], y, out);
    }
}

void FOR_THIS_ISA(temporal)(struct strip *strip)
{
    for (int y = strip->area.y0; y < strip->area.y1; y++) {
        struct row_sum sum = { .strip = strip, .sums = begin_row(strip, &strip->outputs[0], y, 0) };
        for (int i = 0; i < strip->pass->weight_count; i++) {
            struct view frame = view_of_frame(&strip->inputs[0], i);
            add_row(&sum, &frame, y, strip->pass->weights[i]);
        }
        flush_rows(&sum, true);
        finish_row(strip, &strip->outputs[0], y, sum.sums);
    }
}
