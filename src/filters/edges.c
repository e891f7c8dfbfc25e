/* Edge detectors. Each gives the magnitude as a grey picture. */
#include "core/linear.h"
#include "filters/filters.h"

struct edges {
    const AVClass *class;
    double scale;
};

static bool is_chroma(struct channel x)
{
    return x.component == COMPONENT_U || x.component == COMPONENT_V;
}

static struct channel gradient(struct channel x, const struct edges *o, double side, double centre)
{
    if (is_chroma(x))
        return channel_constant(x, 0);
    double smooth[] = { side, centre, side }, slope[] = { -1, 0, 1 };
    struct channel across = channel_separable(x, slope, 3, smooth, 3, 1, 0);
    struct channel down = channel_separable(x, smooth, 3, slope, 3, 1, 0);
    return channel_combine(FORMULA_MAGNITUDE, across, down, o->scale, 0);
}

static struct channel lower_sobel(struct channel x, const void *options)
{
    return gradient(x, options, 1, 2);
}

static struct channel lower_scharr(struct channel x, const void *options)
{
    return gradient(x, options, 3, 10);
}

static struct channel lower_prewitt(struct channel x, const void *options)
{
    return gradient(x, options, 1, 1);
}

static struct channel lower_laplacian(struct channel x, const void *options)
{
    static const double taps[] = { 0, 1, 0, 1, -4, 1, 0, 1, 0 };
    struct channel zero = channel_constant(x, 0);
    if (is_chroma(x))
        return zero;
    return channel_combine(FORMULA_MAGNITUDE, channel_dense(x, (struct taps){ taps, 3, 3 }, 1, 0),
                           zero, ((const struct edges *)options)->scale, 0);
}

static const AVOption options[] = {
    NUMBER_OPTION(struct edges, scale, "multiplies the magnitude", 1, 0, 1000),
    {},
};

#define EDGE_FILTER(filter_name, text, function)                                                   \
    { .name = (filter_name),                                                                       \
      .summary = (text),                                                                           \
      .planes = "yuv",                                                                             \
      .options = options,                                                                          \
      .size = sizeof(struct edges),                                                                \
      .lower = (function) }

const struct filter_type sobel_filter = EDGE_FILTER("sobel", "edges, by taps 1 2 1", lower_sobel);
const struct filter_type scharr_filter =
    EDGE_FILTER("scharr", "edges, by taps 3 10 3", lower_scharr);
const struct filter_type prewitt_filter =
    EDGE_FILTER("prewitt", "edges, by taps 1 1 1", lower_prewitt);
const struct filter_type laplacian_filter =
    EDGE_FILTER("laplacian", "edges, by the second derivative", lower_laplacian);
