#include "cpu/kernels/kernels.h"
#include "cpu/kernels/rows.h"

static void resample_down(const struct strip *strip, int y, float *out)
{
    const struct pass *pass = strip->pass;
    struct resampling r = pass->resampling;
    const float *weights = pass->weights + y % r.up * r.taps;
    int x0 = strip->area.x0, x1 = strip->area.x1;

    memset(out + x0, 0, (x1 - x0) * sizeof *out);
    for (int k = 0; k < r.taps; k++) {
        int source =
            border_index(resampling_start(r, y) + k, strip->inputs[0].height, pass->border);
        if (source < 0)
            continue;
        const float *row = read_row(strip, &strip->inputs[0], source, 1);
        real weight = real_of(weights[k]);
        for (int x = x0; x < x1; x += LANES)
            real_store(out + x, real_fma(weight, real_load(row + x), real_load(out + x)));
    }
}

static void resample_across(const struct strip *strip, int y, float *out)
{
    const struct pass *pass = strip->pass;
    struct resampling r = pass->resampling;
    int x0 = strip->area.x0, x1 = strip->area.x1;
    float *row = ring_row(&strip->spare, 1) - r.origin;
    unpack_bordered_row(row, &strip->inputs[0], y, resampling_start(r, x0),
                        resampling_start(r, x1 - 1) + r.taps, pass->border);

    for (int x = x0; x < x1; x++) {
        const float *weights = pass->weights + x % r.up * r.taps;
        const float *samples = row + resampling_start(r, x);
        float sum = 0;
        for (int k = 0; k < r.taps; k++)
            sum = fmaf(weights[k], samples[k], sum);
        out[x] = sum;
    }
}

void FOR_THIS_ISA(resample)(struct strip *strip)
{
    real gain = real_of(strip->pass->gain);
    for (int y = strip->area.y0; y < strip->area.y1; y++) {
        float *out = begin_row(strip, &strip->outputs[0], y, 0);
        if (strip->pass->resampling.vertical)
            resample_down(strip, y, out);
        else
            resample_across(strip, y, out);
        for (int x = strip->area.x0, end = strip->area.x1; x < end; x += LANES)
            real_store(out + x, real_fma(real_load(out + x), gain, real_of(0)));
        finish_row(strip, &strip->outputs[0], y, out);
    }
}
