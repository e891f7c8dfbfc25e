#include "cpu/kernels/kernels.h"
#include "cpu/kernels/rows.h"
#include "cpu/kernels/vector.h"

INLINE void combine_row(const struct strip *strip, int y, int formula, int inputs)
{
    const float *k = strip->pass->weights;
    real k0 = real_of(k[0]), k1 = real_of(k[1]), k2 = real_of(k[2]);
    const float *a = inputs > 0 ? read_row(strip, &strip->inputs[0], y, 0) : NULL;
    const float *b = inputs > 1 ? read_row(strip, &strip->inputs[1], y, 1) : NULL;
    float *out = begin_row(strip, &strip->outputs[0], y, 0);

    for (int x = strip->area.x0, end = strip->area.x1; x < end; x += LANES)
        real_store(out + x, apply_formula(formula, inputs > 0 ? real_load(a + x) : real_of(0),
                                          inputs > 1 ? real_load(b + x) : real_of(0), k0, k1, k2));
    finish_row(strip, &strip->outputs[0], y, out);
}

void FOR_THIS_ISA(combine)(struct strip *strip)
{
    const struct pass *pass = strip->pass;
    bool copies = strip->copies_bytes && pass->formula == FORMULA_LINEAR &&
                  pass->input_count == 1 && pass->weights[0] == 1 && pass->weights[2] == 0;
    for (int y = strip->area.y0; y < strip->area.y1; y++) {
        if (copies)
            copy_row(strip, y);
        else if (pass->formula == FORMULA_LINEAR)
            combine_row(strip, y, FORMULA_LINEAR, pass->input_count);
        else
            combine_row(strip, y, pass->formula, 2);
    }
}
