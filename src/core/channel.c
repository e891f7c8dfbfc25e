#include "core/channel.h"

struct channel channel_apply(struct channel x, struct pass pass)
{
    pass.inputs[0] = x.plane;
    pass.input_count = pass.input_count ? pass.input_count : 1;
    pass.border = x.border;
    x.plane = plan_add_pass(x.plan, pass, x.width, x.height);
    return x;
}

static struct channel combine(enum formula formula, struct channel a, struct channel b, int inputs,
                              float constants[3])
{
    struct pass pass = {
        .primitive = PRIMITIVE_COMBINE,
        .formula = formula,
        .input_count = inputs,
        .inputs = { a.plane, b.plane },
        .weights = constants,
        .weight_count = 3,
    };
    a.plane = plan_add_pass(a.plan, pass, a.width, a.height);
    return a;
}

struct channel channel_combine(enum formula formula, struct channel a, struct channel b, double k0,
                               double k1)
{
    return combine(formula, a, b, 2, (float[]){ k0, k1, 0 });
}

struct channel channel_scale(struct channel x, double gain, double bias)
{
    if (gain == 1 && bias == 0)
        return x;
    return combine(FORMULA_LINEAR, x, x, 1, (float[]){ gain, 0, bias });
}

struct channel channel_constant(struct channel like, double value)
{
    return combine(FORMULA_LINEAR, like, like, 0, (float[]){ 0, 0, value });
}

struct channel channel_resample(struct channel x, struct resampling resampling, float *weights,
                                double gain, int size)
{
    *(resampling.vertical ? &x.height : &x.width) = size;
    struct pass pass = {
        .primitive = PRIMITIVE_RESAMPLE,
        .resampling = resampling,
        .weights = weights,
        .weight_count = resampling.up * resampling.taps,
        .gain = gain,
    };
    return channel_apply(x, pass);
}
