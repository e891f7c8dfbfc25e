#include <math.h>

#include <libavutil/common.h>

#include "core/linear.h"
#include "filters/filters.h"

struct disc {
    const AVClass *class;
    double radius;
};

enum {
    MAX_RADIUS = MAX_DENSE_SIZE / 2
};

static struct channel lower(struct channel x, const void *options)
{
    double radius = ((const struct disc *)options)->radius;
    double taps[MAX_DENSE_SIZE * MAX_DENSE_SIZE];
    int reach = ceil(radius - 0.5), size = 2 * reach + 1, count = 0;
    for (int j = -reach; j <= reach; j++)
        for (int i = -reach; i <= reach; i++)
            taps[count++] = av_clipd(radius + 0.5 - sqrt(i * i + j * j), 0, 1);
    return channel_dense(x, (struct taps){ taps, size, size }, taps_default_scale(taps, count), 0);
}

static const AVOption options[] = {
    NUMBER_OPTION(struct disc, radius, "in pixels", 5, 0, MAX_RADIUS),
    {},
};

const struct filter_type disc_filter = {
    .name = "disc",
    .summary = "blur like a lens out of focus",
    .planes = "yuv",
    .options = options,
    .size = sizeof(struct disc),
    .lower = lower,
};
