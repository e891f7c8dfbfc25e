#include "cpu/kernels/kernels.h"
#include "cpu/kernels/rows.h"
#include "cpu/kernels/vector.h"

static bool is_rgb24(const struct view *view)
{
    return view->samples.type == SAMPLE_U8 && view->step == 3;
}

void FOR_THIS_ISA(matrix)(struct strip *strip)
{
    bool unpacks = is_rgb24(strip->inputs), packs = is_rgb24(strip->outputs);
    real k[9];
    for (int i = 0; i < 9; i++)
        k[i] = real_of(strip->pass->weights[i]);

    for (int y = strip->area.y0; y < strip->area.y1; y++) {
        const float *in[3];
        float *out[3];
        if (unpacks)
            convert_rgb24_row(strip, strip->inputs, y, false);
        for (int i = 0; i < 3; i++) {
            in[i] = unpacks ? ring_row(&strip->spare, i) : read_row(strip, &strip->inputs[i], y, i);
            out[i] = begin_row(strip, &strip->outputs[i], y, i);
        }
        for (int x = strip->area.x0, end = strip->area.x1; x < end; x += LANES) {
            real a = real_load(in[0] + x), b = real_load(in[1] + x), c = real_load(in[2] + x);
            for (int i = 0; i < 3; i++)
                real_store(out[i] + x, dot3(a, b, c, k[3 * i], k[3 * i + 1], k[3 * i + 2]));
        }
        if (packs)
            convert_rgb24_row(strip, strip->outputs, y, true);
        for (int i = 0; i < 3 && !packs; i++)
            finish_row(strip, &strip->outputs[i], y, out[i]);
    }
}
