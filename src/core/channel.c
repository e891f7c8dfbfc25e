#include "core/channel.h"

#include <string.h>

#include <libavutil/common.h>
#include <libavutil/mem.h>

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

struct channel channel_weigh_frames(struct channel x, const double *weights, int count, int first,
                                    double gain)
{
    if (count == 1 && first == 0)
        return channel_scale(x, gain * weights[0], 0);
    float rounded[MAX_FRAMES];
    for (int i = 0; i < count; i++)
        rounded[i] = weights[i];
    struct pass pass = {
        .primitive = PRIMITIVE_TEMPORAL,
        .first_frame = first,
        .last_frame = first + count - 1,
        .weights = rounded,
        .weight_count = count,
        .gain = gain,
    };
    return channel_apply(x, pass);
}

struct channel channel_other_frame(struct channel x, int offset, int ahead)
{
    struct pass pass = {
        .primitive = PRIMITIVE_TEMPORAL,
        .first_frame = offset,
        .last_frame = offset,
        .weights = (float[]){ 1 },
        .weight_count = 1,
        .gain = 1,
        .delay = x.plan->failed ? 0 : x.plan->planes[x.plane].delay + ahead,
    };
    return channel_apply(x, pass);
}

float *channel_alloc_weights(struct channel x, size_t count)
{
    float *weights = x.plan->failed ? nullptr : av_calloc(count, sizeof *weights);
    x.plan->failed = !weights;
    return weights;
}

struct channel channel_resample(struct channel x, struct resampler resampler, double gain)
{
    int taps = resampler.taps, pitch = FFALIGN(resampler.size, 16), count = (1 + taps) * pitch;
    float *table = channel_alloc_weights(x, count + taps);
    if (!table)
        return x;
    float *weights = table + count;
    for (int i = 0; i < pitch; i++) {
        memset(weights, 0, taps * sizeof *weights);
        table[i] = resampler.weigh(weights, FFMIN(i, resampler.size - 1), resampler.opaque);
        for (int k = 0; k < taps; k++)
            table[(1 + k) * pitch + i] = weights[k];
    }
    *(resampler.vertical ? &x.height : &x.width) = resampler.size;
    struct pass pass = {
        .primitive = PRIMITIVE_RESAMPLE,
        .sweep = { .vertical = resampler.vertical, .taps = taps, .pitch = pitch },
        .weights = table,
        .weight_count = count,
        .gain = gain,
    };
    x = channel_apply(x, pass);
    av_free(table);
    return x;
}

int channel_radius_x(struct channel x, int luma_radius)
{
    return AV_CEIL_RSHIFT(luma_radius, x.shift_x);
}

int channel_radius_y(struct channel x, int luma_radius)
{
    return AV_CEIL_RSHIFT(luma_radius, x.shift_y);
}

struct channel channel_rank(struct channel x, enum rank rank, int luma_radius)
{
    struct pass pass = {
        .primitive = PRIMITIVE_RANK,
        .rank = rank,
        .radius_x = channel_radius_x(x, luma_radius),
        .radius_y = channel_radius_y(x, luma_radius),
        .gain = 1,
    };
    if (rank != RANK_MEDIAN && luma_radius > 1) {
        /* The least of a square is the least of its columns' least. */
        struct pass columns = pass;
        columns.radius_x = pass.radius_y = 0;
        x = channel_apply(x, columns);
    }
    return luma_radius ? channel_apply(x, pass) : x;
}
