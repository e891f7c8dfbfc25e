#include "core/linear.h"
#include "filters/filters.h"

struct box {
    const AVClass *class;
    int size, height;
};

static struct channel lower(struct channel x, const void *options)
{
    const struct box *o = options;
    int height = o->height ? o->height : o->size;
    double ones[MAX_SEPARABLE_TAPS];
    for (int i = 0; i < MAX_SEPARABLE_TAPS; i++)
        ones[i] = 1;
    return channel_separable(x, ones, o->size, ones, height, 1.0 / (o->size * height), 0);
}

static const AVOption options[] = {
    WHOLE_OPTION(struct box, size, "width, in pixels", 3, 1, MAX_SEPARABLE_TAPS),
    WHOLE_OPTION(struct box, height, "height; 0 means the same", 0, 0, MAX_SEPARABLE_TAPS),
    { 0 },
};

const struct filter_type box_filter = {
    .name = "box",
    .summary = "mean over a rectangle",
    .planes = "yuv",
    .options = options,
    .size = sizeof(struct box),
    .lower = lower,
};
