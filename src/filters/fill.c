#include <libavutil/avstring.h>
#include <libavutil/parseutils.h>

#include "core/colour.h"
#include "core/error.h"
#include "filters/filters.h"

struct fill {
    const AVClass *class;
    char *color;
    uint8_t rgba[4];
};

/* av_parse_color logs its errors, and a library may not print. */
struct silence {
    const AVClass *class;
    int log_offset;
};

static const AVClass silence_class = {
    .class_name = "fill",
    .item_name = av_default_item_name,
    .version = LIBAVUTIL_VERSION_INT,
    .log_level_offset_offset = offsetof(struct silence, log_offset),
};

static int prepare(void *options, struct halo_error *error)
{
    struct fill *o = options;
    struct silence silence = { &silence_class, AV_LOG_TRACE };
    if (!o->color)
        return OUT_OF_MEMORY(error);
    if (av_stristr(o->color, "random") || av_stristr(o->color, "bikeshed") ||
        av_parse_color(o->rgba, o->color, -1, &silence) < 0)
        return FAILURE(error, HALO_INVALID,
                       "color must be a name such as black, or #RRGGBB, not '%.60s'", o->color);
    return HALO_OK;
}

static struct channel lower(struct channel x, const void *options)
{
    return channel_constant(x, colour_value(x, ((const struct fill *)options)->rgba));
}

static const AVOption options[] = {
    TEXT_OPTION(struct fill, color, "a name, #RRGGBB or #RRGGBBAA", "black"),
    {},
};

const struct filter_type fill_filter = {
    .name = "fill",
    .summary = "paint one colour",
    .planes = "yuva",
    .options = options,
    .size = sizeof(struct fill),
    .prepare = prepare,
    .lower = lower,
};
