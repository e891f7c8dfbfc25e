/* Running sums. Each group of outputs starts from the totals of whole groups and the samples left
 * over, in that order, and then adds the difference of what enters and what leaves. */
#include "cpu/kernels/kernels.h"
#include "cpu/kernels/rows.h"
#include "cpu/kernels/vector.h"

#define FOR_EACH_VECTOR(strip)                                                                     \
    for (int x = (strip)->area.x0, end = (strip)->area.x1; x < end; x += LANES)

static void add_row(const struct strip *strip, float *to, const float *sums, float weight,
                    const float *row)
{
    FOR_EACH_VECTOR (strip)
        real_store(to + x, real_fma(real_of(weight), real_load(row + x), real_load(sums + x)));
}

static void apply_gain(const struct strip *strip, float *to, const float *sums)
{
    real gain = real_of(strip->pass->gain);
    FOR_EACH_VECTOR (strip)
        real_store(to + x, real_fma(gain, real_load(sums + x), real_of(0)));
}

static void move_sums_to(const struct strip *strip, float *sums, int y)
{
    struct sweep s = strip->pass->sweep;
    if (y % SLIDE_GROUP) {
        const float *enters = read_row(strip, &strip->inputs[0], y + s.first + s.taps - 1, 1);
        const float *leaves = read_row(strip, &strip->inputs[0], y + s.first - 1, 2);
        FOR_EACH_VECTOR (strip)
            real_store(sums + x,
                       real_load(sums + x) + (real_load(enters + x) - real_load(leaves + x)));
        return;
    }
    FOR_EACH_VECTOR (strip)
        real_store(sums + x, real_of(0));
    for (int j = 0; j < s.taps / SLIDE_GROUP; j++)
        add_row(strip, sums, sums, 1, read_row(strip, &strip->inputs[1], y / SLIDE_GROUP + j, 1));
    for (int k = s.taps / SLIDE_GROUP * SLIDE_GROUP; k < s.taps; k++)
        add_row(strip, sums, sums, 1, read_row(strip, &strip->inputs[0], y + s.first + k, 1));
}

/* The sums stay in the window from one strip to the next. */
static void slide_down(struct strip *strip, int y, float *out)
{
    const struct pass *pass = strip->pass;
    float *sums = strip->window.origin;
    for (int i = strip->window_end == y ? y : y - y % SLIDE_GROUP; i <= y; i++)
        move_sums_to(strip, sums, i);
    strip->window_end = y + 1;

    const float *total = sums;
    for (int i = 0; i < 4; i++) {
        if (pass->weights[i] == 0)
            continue;
        const float *row = read_row(strip, &strip->inputs[0], y + fringe_offset(pass->sweep, i), 1);
        add_row(strip, out, total, pass->weights[i], row);
        total = out;
    }
    apply_gain(strip, out, total);
}

static void slide_across(const struct strip *strip, int y, float *out)
{
    const struct pass *pass = strip->pass;
    struct sweep s = pass->sweep;
    int x0 = strip->area.x0, x1 = strip->area.x1, start = x0 - x0 % SLIDE_GROUP;
    int groups = s.taps / SLIDE_GROUP;
    float *row = ring_row(&strip->spare, 1) - fringe_offset(s, 0),
          *sums = ring_row(&strip->spare, 2);
    const float *totals = (const float *)view_row(&strip->inputs[1], y), *run = row + s.first;
    unpack_row(row, &strip->inputs[0], y, start + fringe_offset(s, 0), x1 + fringe_offset(s, 3),
               pass->border);

    for (int x = start; x < x1; x += SLIDE_GROUP) {
        float sum = 0;
        for (int j = 0; j < groups; j++)
            sum += totals[x / SLIDE_GROUP + j];
        for (int k = groups * SLIDE_GROUP; k < s.taps; k++)
            sum += run[x + k];
        sums[x] = sum;
        UNROLL
        for (int i = 1; i < SLIDE_GROUP; i++)
            sums[x + i] = sum += run[x + i + s.taps - 1] - run[x + i - 1];
    }
    for (int i = 0; i < 4; i++)
        if (pass->weights[i] != 0)
            add_row(strip, sums, sums, pass->weights[i], row + fringe_offset(s, i));
    apply_gain(strip, out, sums);
}

void FOR_THIS_ISA(slide)(struct strip *strip)
{
    for (int y = strip->area.y0; y < strip->area.y1; y++) {
        float *out = begin_row(strip, &strip->outputs[0], y, 0);
        if (strip->pass->sweep.vertical)
            slide_down(strip, y, out);
        else
            slide_across(strip, y, out);
        finish_row(strip, &strip->outputs[0], y, out);
    }
}
