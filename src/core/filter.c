/* Sets one filter's options from text. AVOption stores them, but its own parser logs its errors
 * and follows the locale, and a library may do neither. */
#include "core/filter.h"

#include <math.h>
#include <string.h>

#include <libavutil/avstring.h>
#include <libavutil/mem.h>

#include "core/error.h"
#include "core/number.h"

#define REGION_OPTION(field, type, high, help)                                                     \
    { #field, help, offsetof(struct filter, region.field), type, {}, 0, high, 0, nullptr }

static const AVOption common_options[] = {
    { "border",
      "what lies past the edges",
      offsetof(struct filter, border),
      AV_OPT_TYPE_INT,
      { .i64 = BORDER_MIRROR },
      BORDER_MIRROR,
      BORDER_WRAP,
      0,
      "border" },
    { "mirror", .type = AV_OPT_TYPE_CONST, { .i64 = BORDER_MIRROR }, .unit = "border" },
    { "clamp", .type = AV_OPT_TYPE_CONST, { .i64 = BORDER_CLAMP }, .unit = "border" },
    { "zero", .type = AV_OPT_TYPE_CONST, { .i64 = BORDER_ZERO }, .unit = "border" },
    { "wrap", .type = AV_OPT_TYPE_CONST, { .i64 = BORDER_WRAP }, .unit = "border" },
    TEXT_OPTION(struct filter, planes, "which planes to filter, as letters of yuva", nullptr),
    NUMBER_OPTION(struct filter, from, "seconds from the first frame to start at", NAN, 0,
                  INFINITY),
    NUMBER_OPTION(struct filter, to, "and to stop at", NAN, 0, INFINITY),
    REGION_OPTION(rect, AV_OPT_TYPE_STRING, 0, "only within WxH+X+Y; several are split by ;"),
    REGION_OPTION(ellipse, AV_OPT_TYPE_STRING, 0,
                  "only within the ellipses that fit such rectangles"),
    REGION_OPTION(polygon, AV_OPT_TYPE_STRING, 0, "only within X Y;X Y;X Y..."),
    REGION_OPTION(mask, AV_OPT_TYPE_STRING, 0, "only where this image is light, or opaque"),
    REGION_OPTION(invert, AV_OPT_TYPE_BOOL, 1, "everywhere but in the region"),
    REGION_OPTION(feather, AV_OPT_TYPE_INT, 1024, "pixels beyond the region to fade out over"),
    {},
};

const AVClass filter_class = {
    .class_name = "filter",
    .item_name = av_default_item_name,
    .option = common_options,
    .version = LIBAVUTIL_VERSION_INT,
};

int filter_type_find(const struct filter_type **type, const char *name, struct halo_error *error)
{
    char names[400] = "";
    for (int i = 0; filter_types[i]; i++) {
        *type = filter_types[i];
        if (!strcmp(name, (*type)->name))
            return HALO_OK;
        av_strlcatf(names, sizeof names, "%s%s", i ? ", " : "", (*type)->name);
    }
    return FAILURE(error, HALO_INVALID, "unknown filter '%.60s'; the filters are %s", name, names);
}

int filter_init(struct filter *filter, const struct filter_type *type, struct halo_error *error)
{
    *filter =
        (struct filter){ .class = &filter_class, .type = type, .options_class = filter_class };
    filter->options_class.option = type->options;
    filter->options = av_mallocz(FFMAX(type->size, sizeof(AVClass *)));
    if (!filter->options)
        return OUT_OF_MEMORY(error);
    *(const AVClass **)filter->options = &filter->options_class;
    av_opt_set_defaults(filter);
    av_opt_set_defaults(filter->options);
    return HALO_OK;
}

/* Appends the names of an object's options, or with a unit, of the words that one accepts. */
static void list_names(char *text, size_t size, const void *object, const char *unit)
{
    for (const AVOption *option = nullptr; (option = av_opt_next(object, option));) {
        bool word = option->type == AV_OPT_TYPE_CONST;
        if (unit ? word && !strcmp(option->unit, unit) : !word)
            av_strlcatf(text, size, "%s%s", *text ? ", " : "", option->name);
    }
}

static int parse_value(double *number, void *object, const AVOption *option, const char *value,
                       struct halo_error *error)
{
    if (option->unit) {
        const AVOption *word = av_opt_find(object, value, option->unit, 0, 0);
        char words[128] = "";
        list_names(words, sizeof words, object, option->unit);
        if (!word)
            return FAILURE(error, HALO_INVALID, "%s must be one of %s, not '%.60s'", option->name,
                           words, value);
        *number = word->default_val.i64;
        return HALO_OK;
    }
    if (option->type == AV_OPT_TYPE_BOOL && av_match_name(value, "true,yes,on,false,no,off")) {
        *number = av_match_name(value, "true,yes,on");
        return HALO_OK;
    }
    bool whole = option->type != AV_OPT_TYPE_DOUBLE;
    const char *end = number_read(value, number);
    if (!end || *end || *number < option->min || *number > option->max ||
        (whole && *number != rint(*number)))
        return FAILURE(error, HALO_INVALID, "%s must be a %snumber from %g to %g, not '%.60s'",
                       option->name, whole ? "whole " : "", option->min, option->max, value);
    return HALO_OK;
}

int filter_set(struct filter *filter, const char *key, const char *value, struct halo_error *error)
{
    void *object = filter->options;
    const AVOption *option =
        key ? av_opt_find(object, key, nullptr, 0, 0) : av_opt_next(object, nullptr);
    if (!option && key) {
        object = filter;
        option = av_opt_find(object, key, nullptr, 0, 0);
    }
    if (!option) {
        char names[256] = "";
        list_names(names, sizeof names, filter->options, nullptr);
        list_names(names, sizeof names, filter, nullptr);
        return FAILURE(error, HALO_INVALID, "no option '%.60s'; its options are %s",
                       key ? key : value, names);
    }
    if (option->type == AV_OPT_TYPE_STRING)
        return av_opt_set(object, option->name, value, 0) < 0 ? OUT_OF_MEMORY(error) : HALO_OK;

    double number;
    int status = parse_value(&number, object, option, value, error);
    if (status == HALO_OK)
        av_opt_set_double(object, option->name, number, 0);
    return status;
}

bool filter_has_switch(struct filter *filter, const char *word)
{
    const AVOption *option = av_opt_find(filter->options, word, nullptr, 0, 0);
    option = option ? option : av_opt_find(filter, word, nullptr, 0, 0);
    return option && option->type == AV_OPT_TYPE_BOOL;
}

int filter_prepare(struct filter *filter, struct halo_error *error)
{
    static const char letters[] = "yuva";
    const char *planes = filter->planes ? filter->planes : filter->type->planes;
    if (!*planes || planes[strspn(planes, letters)])
        return FAILURE(error, HALO_INVALID, "planes must be letters of yuva, not '%.60s'", planes);
    for (int i = 0; i < COMPONENT_COUNT; i++)
        filter->plane_set |= strchr(planes, letters[i]) ? 1u << i : 0;
    if (filter->to <= fmax(filter->from, 0))
        return FAILURE(error, HALO_INVALID, "to must be later than from");
    int status = region_parse(&filter->region, error);
    if (status == HALO_OK && filter->type->prepare)
        status = filter->type->prepare(filter->options, error);
    return status;
}

void filter_release(struct filter *filter)
{
    if (filter->options) {
        if (filter->type->release)
            filter->type->release(filter->options);
        av_opt_free(filter->options);
    }
    av_freep(&filter->options);
    region_free(&filter->region);
    av_opt_free(filter);
}
