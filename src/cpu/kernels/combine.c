#include "cpu/kernels/kernels.h"
#include "cpu/kernels/rows.h"
#include "cpu/kernels/runs.h"

INLINE void combine_row(const struct strip *strip, int y, int formula, int inputs)
{
    const float *k = strip->pass->weights;
    real k0 = real_of(k[0]), k1 = real_of(k[1]), k2 = real_of(k[2]);
    struct span first = span_of_strip(strip, &strip->inputs[0]);
    struct span second = span_of_strip(strip, &strip->inputs[1]);
    struct span out = span_of_strip(strip, strip->outputs);
    const uint8_t *first_row = inputs > 0 ? view_row(first.view, y) : nullptr;
    const uint8_t *second_row = inputs > 1 ? view_row(second.view, y) : nullptr;
    uint8_t *out_row = view_row(out.view, y);

    for (int x = out.x0; x < out.x1; x += RUN) {
        real a[RUN_VECTORS] = {}, b[RUN_VECTORS] = {};
        if (inputs > 0)
            load_run(a, &first, first_row, x, IN_LINE);
        if (inputs > 1)
            load_run(b, &second, second_row, x, IN_LINE);
        UNROLL
        for (int v = 0; v < RUN_VECTORS; v++)
            a[v] = apply_formula(formula, a[v], b[v], k0, k1, k2);
        store_run(&out, out_row, x, a, IN_LINE);
    }
}

void FOR_THIS_ISA(combine)(struct strip *strip)
{
    const struct pass *pass = strip->pass;
    bool copies = strip->copies_bytes && pass->formula == FORMULA_LINEAR &&
                  pass->input_count == 1 && pass->weights[0] == 1 && pass->weights[2] == 0;
    for (int y = strip->area.y0; y < strip->area.y1; y++) {
        if (copies)
            copy_row(strip, y);
        else if (!pass->input_count)
            combine_row(strip, y, FORMULA_LINEAR, 0);
        else if (pass->formula == FORMULA_LINEAR)
            combine_row(strip, y, FORMULA_LINEAR, pass->input_count);
        else if (pass->formula == FORMULA_SHARPEN)
            combine_row(strip, y, FORMULA_SHARPEN, 2);
        else
            combine_row(strip, y, FORMULA_MAGNITUDE, 2);
    }
}
