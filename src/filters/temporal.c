#include "core/error.h"
#include "filters/axis.h"
#include "filters/filters.h"

struct channel mean_of_frames(struct channel x, int count, int first)
{
    double ones[MAX_BOX_FRAMES];
    for (int i = 0; i < MAX_BOX_FRAMES; i++)
        ones[i] = 1;
    return channel_weigh_frames(x, ones, count, first, 1.0 / count);
}

struct temporal {
    const AVClass *class;
    int frames;
    char *weights;
    int causal;
    struct axis axis;
};

enum {
    DEFAULT_FRAMES = 3
};

static int prepare(void *options, struct halo_error *error)
{
    struct temporal *o = options;
    int status = axis_parse(&o->axis, "weights", o->weights, error);
    if (status == HALO_OK && o->weights && o->frames != DEFAULT_FRAMES &&
        o->frames != o->axis.count)
        return FAILURE(error, HALO_INVALID,
                       "%d weights do not fit %d frames; give only the weights", o->axis.count,
                       o->frames);
    return status;
}

static struct channel lower(struct channel x, const void *options)
{
    const struct temporal *o = options;
    int count = o->weights ? o->axis.count : o->frames,
        first = o->causal ? 1 - count : -(count / 2);
    return o->weights ? channel_weigh_frames(x, o->axis.taps, count, first, o->axis.scale)
                      : mean_of_frames(x, count, first);
}

static const AVOption options[] = {
    WHOLE_OPTION(struct temporal, frames, "how many to average", DEFAULT_FRAMES, 1, MAX_BOX_FRAMES),
    TEXT_OPTION(struct temporal, weights, "one for each frame instead, oldest first", nullptr),
    SWITCH_OPTION(struct temporal, causal, "end at this frame, which adds no delay"),
    {},
};

const struct filter_type temporal_filter = {
    .name = "temporal",
    .summary = "mean over frames",
    .planes = "yuv",
    .options = options,
    .size = sizeof(struct temporal),
    .prepare = prepare,
    .lower = lower,
};
