#include <math.h>

#include "core/linear.h"
#include "filters/filters.h"

/* From here on, in the plane's own samples, a blur is cheaper on a coarser grid. */
static constexpr int COARSE_SIGMA = 6;
static constexpr int MAX_SINGLE_STEP = 15;

/* One axis of a blur. A coarse one takes every `step`th point of a cubic B-spline through the
 * plane, blurs those, and interpolates with the same spline. The grid is fixed to the frame, and
 * goes on past its edges, so every border stays exact. */
struct blur_axis {
    int step;       /* 0 if it is not coarse */
    int first_step; /* a long step is taken in two, so that no sum is long; this divides it */
    int margin;
    double taps[MAX_UNFOLDED_TAPS];
    int count;
};

/* `reach` is how far the taps go, from the middle of the centre one. */
static void make_taps(struct blur_axis *axis, double sigma, double reach)
{
    int radius = ceil(reach - 0.5);
    double *centre = axis->taps + radius, sum = *centre = 1;
    for (int i = 1; i <= radius; i++) {
        centre[-i] = centre[i] = exp(-0.5 * (i / sigma) * (i / sigma)) * fmin(reach + 0.5 - i, 1);
        sum += 2 * centre[i];
    }
    axis->count = 2 * radius + 1;
    for (int i = 0; i < axis->count; i++)
        axis->taps[i] /= sum;
}

static void plan_axis(struct blur_axis *axis, double sigma, int shift)
{
    double pixels = 1 << shift, reach = ceil(3 * sigma) + 0.5;
    if (sigma < COARSE_SIGMA * pixels) {
        axis->step = 0;
        make_taps(axis, sigma, reach);
        return;
    }
    /* Folding adds the variance of a triangle, and each spline that of a third of a step squared.
     * With two steps to a sigma, no picture at all is off by more than 0.85 of a level. */
    int longest = sigma / pixels / 2;
    axis->first_step = longest > MAX_SINGLE_STEP ? (int)sqrt(longest) : 1;
    axis->step = longest - longest % axis->first_step;
    double step = axis->step * pixels, variance = sigma * sigma + (pixels * pixels - 1) / 6;
    if (axis->first_step > 1)
        variance -= axis->first_step * axis->first_step * pixels * pixels / 3;
    make_taps(axis, sqrt(variance / (step * step) - 2.0 / 3), reach / step - 0.25);
    axis->margin = axis->count / 2 + 1;
}

static double cubic_spline(double distance)
{
    double near = fmax(1 - fabs(distance), 0), far = fmax(2 - fabs(distance), 0);
    return (far * far * far - 4 * near * near * near) / 6;
}

/* Output i is centred on input (i - margin) * step + origin. */
struct decimation {
    int step, margin, origin;
};

static int weigh_decimation(float *weights, int output, const void *opaque)
{
    const struct decimation *d = opaque;
    for (int k = 1; k < 4 * d->step; k++)
        weights[k - 1] = cubic_spline((double)k / d->step - 2) / d->step;
    return (output - d->margin - 2) * d->step + d->origin + 1;
}

static int weigh_interpolation(float *weights, int output, const void *opaque)
{
    const struct blur_axis *axis = opaque;
    for (int k = 0; k < 4; k++)
        weights[k] = cubic_spline((double)(output % axis->step) / axis->step + 1 - k);
    return output / axis->step + axis->margin - 1;
}

static struct channel decimate_once(struct channel x, struct decimation d, bool vertical, int size)
{
    return channel_resample(
        x, (struct resampler){ vertical, size, 4 * d.step - 1, weigh_decimation, &d }, 1);
}

static struct channel decimate(struct channel x, const struct blur_axis *axis, bool vertical)
{
    if (!axis->step)
        return x;
    int size = ((vertical ? x.height : x.width) - 1) / axis->step + 2 * axis->margin + 2;
    struct decimation last = { axis->step / axis->first_step, axis->margin, 0 };
    if (axis->first_step > 1) {
        last.origin = (axis->margin + 2) * last.step;
        x = decimate_once(x, (struct decimation){ axis->first_step, last.origin, 0 }, vertical,
                          (size + 3) * last.step);
    }
    *(vertical ? &x.shift_y : &x.shift_x) = 0;
    return decimate_once(x, last, vertical, size);
}

static struct channel interpolate(struct channel x, const struct blur_axis *axis, bool vertical,
                                  int size)
{
    struct resampler resampler = { vertical, size, 4, weigh_interpolation, axis };
    return axis->step ? channel_resample(x, resampler, 1) : x;
}

/* Resampling rows is the slower kind, so it is done while there are few of them. */
struct channel gaussian_blur(struct channel x, double sigma_x, double sigma_y)
{
    struct blur_axis across, down;
    plan_axis(&across, sigma_x, x.shift_x);
    plan_axis(&down, sigma_y, x.shift_y);
    struct channel small = decimate(decimate(x, &down, true), &across, false);
    small = channel_separable(small, across.taps, across.count, down.taps, down.count, 1, 0);
    x.plane = interpolate(interpolate(small, &across, false, x.width), &down, true, x.height).plane;
    return x;
}

struct gaussian {
    const AVClass *class;
    double sigma, sigma_y;
};

static struct channel lower(struct channel x, const void *options)
{
    const struct gaussian *o = options;
    return gaussian_blur(x, o->sigma, isnan(o->sigma_y) ? o->sigma : o->sigma_y);
}

static const AVOption options[] = {
    NUMBER_OPTION(struct gaussian, sigma, "standard deviation, in pixels", 1, 0, MAX_SIGMA),
    NUMBER_OPTION(struct gaussian, sigma_y, "the vertical one, if it differs", NAN, 0, MAX_SIGMA),
    {},
};

const struct filter_type gaussian_filter = {
    .name = "gaussian",
    .summary = "Gaussian blur",
    .planes = "yuv",
    .options = options,
    .size = sizeof(struct gaussian),
    .lower = lower,
};
