#include "cpu/method.h"

#include <math.h>

#include <libavutil/macros.h>

#define EXACT_LIMIT 0x1p24

/* Below this reach, summing every tap is faster. */
#define MIN_BOX_RADII 6

/* The least power of two that makes whole numbers of the weights, or infinity if none is small. */
static double whole_scale(const float *weights, int count)
{
    double scale = 1;
    for (int i = 0; i < count; i++)
        while (scale < INFINITY && weights[i] * scale != rint(weights[i] * scale))
            scale = scale < INT16_MAX ? 2 * scale : INFINITY;
    return scale;
}

/* How many times its greatest sample a sum can reach, in units of its own last bit. */
static double growth(const float *weights, int count)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += fabsf(weights[i]);
    return sum * whole_scale(weights, count);
}

/* Stray bits above the highest code count, since nothing clears them. */
static double greatest_sample(struct samples samples)
{
    if (samples.type == SAMPLE_F32)
        return INFINITY;
    int stored = samples.type == SAMPLE_U8 ? UINT8_MAX : UINT16_MAX;
    return FFMAX((stored >> samples.shift) - samples.zero, samples.zero);
}

static bool find_steps(struct steps *steps, const float *weights, int radius)
{
    steps->first = weights[0];
    for (int k = 0; k <= 2 * radius; k++) {
        float drop = weights[k] - (k < 2 * radius ? weights[k + 1] : 0);
        if (drop == 0)
            continue;
        if (steps->count == MAX_STEPS)
            return false;
        steps->taps[steps->count] = k;
        steps->drops[steps->count++] = drop;
    }
    return true;
}

static bool runs_as_box(struct method *method, const struct pass *pass, struct samples samples)
{
    const float *column = pass->weights, *row = column + 2 * pass->radius_y + 1;
    /* On the way to the next sum, a running one may reach a few times as far as any does. */
    double reach = 4 * greatest_sample(samples) * growth(column, 2 * pass->radius_y + 1) *
                   growth(row, 2 * pass->radius_x + 1);
    return reach <= EXACT_LIMIT && pass->radius_x + pass->radius_y >= MIN_BOX_RADII &&
           find_steps(&method->down, column, pass->radius_y) &&
           find_steps(&method->across, row, pass->radius_x);
}

struct method method_for(const struct plan *plan, const struct pass *pass)
{
    struct method method = { .kernel = pass->primitive };
    if (pass->primitive == PRIMITIVE_SEPARABLE &&
        runs_as_box(&method, pass, plan->planes[pass->inputs[0]].samples))
        method.kernel = KERNEL_BOX;
    return method;
}
