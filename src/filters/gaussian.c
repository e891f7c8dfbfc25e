#include <math.h>

#include "core/linear.h"
#include "filters/filters.h"

static int gaussian_taps(double *taps, double sigma)
{
    int radius = ceil(3 * sigma);
    double sum = taps[radius] = 1;
    for (int i = 1; i <= radius; i++) {
        taps[radius - i] = taps[radius + i] = exp(-0.5 * (i / sigma) * (i / sigma));
        sum += 2 * taps[radius + i];
    }
    for (int i = 0; i <= 2 * radius; i++)
        taps[i] /= sum;
    return 2 * radius + 1;
}

struct channel gaussian_blur(struct channel x, double sigma_x, double sigma_y)
{
    double row[MAX_SEPARABLE_TAPS], column[MAX_SEPARABLE_TAPS];
    int row_count = gaussian_taps(row, sigma_x), column_count = gaussian_taps(column, sigma_y);
    return channel_separable(x, row, row_count, column, column_count, 1, 0);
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
    { 0 },
};

const struct filter_type gaussian_filter = {
    .name = "gaussian",
    .summary = "Gaussian blur",
    .planes = "yuv",
    .options = options,
    .size = sizeof(struct gaussian),
    .lower = lower,
};
