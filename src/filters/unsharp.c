#include "filters/filters.h"

struct unsharp {
    const AVClass *class;
    double amount, sigma, threshold;
};

static struct channel lower(struct channel x, const void *options)
{
    const struct unsharp *o = options;
    return channel_combine(FORMULA_SHARPEN, x, gaussian_blur(x, o->sigma, o->sigma), o->amount,
                           o->threshold * x.level);
}

static const AVOption options[] = {
    NUMBER_OPTION(struct unsharp, amount, "how much detail to add", 1, -1, 20),
    NUMBER_OPTION(struct unsharp, sigma, "the size of that detail, in pixels", 1, 0, MAX_SIGMA),
    NUMBER_OPTION(struct unsharp, threshold, "leave fainter detail, in 8-bit levels", 0, 0, 255),
    {},
};

const struct filter_type unsharp_filter = {
    .name = "unsharp",
    .summary = "sharpen with an unsharp mask",
    .planes = "y",
    .options = options,
    .size = sizeof(struct unsharp),
    .lower = lower,
};
