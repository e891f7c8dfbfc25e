/* Running sums. Each group of outputs starts from the totals of whole groups and the samples left
 * over, in that order, and then adds the difference of what enters and what leaves. */
#include "cpu/kernels/kernels.h"
#include "cpu/kernels/quads.h"

#define FOR_EACH_VECTOR(strip)                                                                     \
    for (int x = (strip)->area.x0, end = (strip)->area.x1; x < end; x += LANES)

static void add_weighted(float *to, const float *sums, float weight, const float *values, int count)
{
    for (int i = 0; i < count; i += LANES)
        real_store(to + i, real_fma(real_of(weight), real_load(values + i), real_load(sums + i)));
}

static void add_row(const struct strip *strip, float *to, const float *sums, float weight,
                    const float *row)
{
    int x0 = strip->area.x0;
    add_weighted(to + x0, sums + x0, weight, row + x0, strip->area.x1 - x0);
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
static void slide_down(struct strip *strip, int y)
{
    const struct pass *pass = strip->pass;
    float *sums = strip->window.origin, *out = begin_row(strip, strip->outputs, y, 0);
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
    real gain = real_of(pass->gain);
    FOR_EACH_VECTOR (strip)
        real_store(out + x, real_fma(gain, real_load(total + x), real_of(0)));
    finish_row(strip, strip->outputs, y, out);
}

static void slide_across(const struct strip *strip, int y)
{
    const struct pass *pass = strip->pass;
    struct sweep s = pass->sweep;
    int x0 = strip->area.x0, x1 = strip->area.x1, start = x0 - x0 % SLIDE_GROUP;
    int groups = s.taps / SLIDE_GROUP;
    const quad *columns =
        weave_block(strip, y, start + fringe_offset(s, 0), x1 + fringe_offset(s, 3));
    quad *sums = woven_results(strip);
    const float *totals[BLOCK_ROWS];
    for (int i = 0; i < BLOCK_ROWS; i++)
        totals[i] = (const float *)view_row(&strip->inputs[1], FFMIN(y + i, strip->area.y1 - 1));

    for (int x = start; x < x1; x += SLIDE_GROUP) {
        const quad *run = columns + x + s.first;
        quad sum = {};
        for (int j = x / SLIDE_GROUP; j < x / SLIDE_GROUP + groups; j++)
            sum += (quad){ totals[0][j], totals[1][j], totals[2][j], totals[3][j] };
        for (int k = groups * SLIDE_GROUP; k < s.taps; k++)
            sum += run[k];
        sums[x] = sum;
        UNROLL
        for (int i = 1; i < SLIDE_GROUP; i++)
            sums[x + i] = sum += run[i + s.taps - 1] - run[i - 1];
    }
    for (int i = 0; i < 4; i++)
        if (pass->weights[i] != 0)
            add_weighted((float *)(sums + x0), (float *)(sums + x0), pass->weights[i],
                         (const float *)(columns + x0 + fringe_offset(s, i)),
                         BLOCK_ROWS * (x1 - x0));
    unweave_block(strip, y);
}

void FOR_THIS_ISA(slide)(struct strip *strip)
{
    if (strip->pass->sweep.vertical)
        for (int y = strip->area.y0; y < strip->area.y1; y++)
            slide_down(strip, y);
    else
        for (int y = strip->area.y0; y < strip->area.y1; y += BLOCK_ROWS)
            slide_across(strip, y);
}
