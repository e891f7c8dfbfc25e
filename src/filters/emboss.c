#include "core/linear.h"
#include "filters/filters.h"

struct emboss {
    const AVClass *class;
    double amount;
};

static struct channel lower(struct channel x, const void *options)
{
    double a = ((const struct emboss *)options)->amount;
    double taps[] = { -2 * a, -a, 0, -a, 1, a, 0, a, 2 * a };
    return channel_dense(x, (struct taps){ taps, 3, 3 }, 1, 0);
}

static const AVOption options[] = {
    NUMBER_OPTION(struct emboss, amount, "depth of the relief", 1, -20, 20),
    {},
};

const struct filter_type emboss_filter = {
    .name = "emboss",
    .summary = "relief, as if lit from the top left",
    .planes = "y",
    .options = options,
    .size = sizeof(struct emboss),
    .lower = lower,
};
