#include <math.h>

#include "core/range.h"
#include "filters/filters.h"

struct bilateral {
    const AVClass *class;
    double sigma, range;
};

static struct channel lower(struct channel x, const void *options)
{
    const struct bilateral *o = options;
    struct neighbourhood neighbourhood = {
        .radius_x = channel_radius_x(x, ceil(2 * o->sigma)),
        .radius_y = channel_radius_y(x, ceil(2 * o->sigma)),
        .sigma = o->sigma,
        .tolerance = 2 * o->range * o->range,
    };
    return channel_range_mean(x, neighbourhood);
}

static const AVOption options[] = {
    NUMBER_OPTION(struct bilateral, sigma, "of the blur, in pixels", 2, 0, MAX_RANGE_RADIUS / 2.0),
    NUMBER_OPTION(struct bilateral, range, "steps well above this are kept, in 8-bit levels", 20, 0,
                  1000),
    {},
};

const struct filter_type bilateral_filter = {
    .name = "bilateral",
    .summary = "blur that keeps edges",
    .planes = "yuv",
    .options = options,
    .size = sizeof(struct bilateral),
    .lower = lower,
};
