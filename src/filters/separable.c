#include "core/error.h"
#include "filters/axis.h"
#include "filters/filters.h"

struct separable {
    const AVClass *class;
    char *row, *column, *time;
    struct axis across, down, frames;
};

static int prepare(void *options, struct halo_error *error)
{
    struct separable *o = options;
    if (!o->row && !o->column && !o->time)
        return FAILURE(error, HALO_INVALID, "give its taps, as in 'separable=1 4 6 4 1'");
    int status = axis_parse(&o->across, "row", o->row, error);
    if (status == HALO_OK)
        status = axis_parse(&o->down, "column", o->column ? o->column : o->row, error);
    if (status == HALO_OK)
        status = axis_parse(&o->frames, "time", o->time, error);
    return status;
}

static struct channel lower(struct channel x, const void *options)
{
    const struct separable *o = options;
    x = channel_separable(x, o->across.taps, o->across.count, o->down.taps, o->down.count,
                          o->across.scale * o->down.scale, 0);
    if (!o->time)
        return x;
    return channel_weigh_frames(x, o->frames.taps, o->frames.count, -(o->frames.count / 2),
                                o->frames.scale);
}

static const AVOption options[] = {
    TEXT_OPTION(struct separable, row, "horizontal taps", nullptr),
    TEXT_OPTION(struct separable, column, "vertical taps, if they differ", nullptr),
    TEXT_OPTION(struct separable, time, "taps over frames, oldest first", nullptr),
    {},
};

const struct filter_type separable_filter = {
    .name = "separable",
    .summary = "correlate with your own taps along each axis, up to 255",
    .planes = "yuv",
    .options = options,
    .size = sizeof(struct separable),
    .prepare = prepare,
    .lower = lower,
};
