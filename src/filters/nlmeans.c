#include "core/error.h"
#include "core/range.h"
#include "filters/filters.h"

struct nlmeans {
    const AVClass *class;
    double strength;
    int patch, search;
};

static int prepare(void *options, struct halo_error *error)
{
    const struct nlmeans *o = options;
    return o->patch % 2 && o->search % 2
               ? HALO_OK
               : FAILURE(error, HALO_INVALID, "patch and search must be odd");
}

static struct channel lower(struct channel x, const void *options)
{
    const struct nlmeans *o = options;
    double variance = o->strength * o->strength;
    /* Two noisy copies of one patch differ by twice the variance, give or take. */
    struct neighbourhood search = {
        .radius_x = channel_radius_x(x, o->search / 2),
        .radius_y = channel_radius_y(x, o->search / 2),
        .patch_radius = FFMAX(channel_radius_x(x, o->patch / 2), channel_radius_y(x, o->patch / 2)),
        .noise = 2.25 * variance,
        .tolerance = 0.6 * variance,
    };
    /* Uneven weights leave a faint grain in flat areas, which a light second pass removes. */
    struct neighbourhood grain = {
        .radius_x = o->search > 1,
        .radius_y = o->search > 1,
        .patch_radius = 1,
        .tolerance = 0.06 * variance,
    };
    return channel_range_mean(channel_range_mean(x, search), grain);
}

static const AVOption options[] = {
    NUMBER_OPTION(struct nlmeans, strength, "the noise's deviation, in 8-bit levels", 10, 0, 100),
    WHOLE_OPTION(struct nlmeans, patch, "size of the patches compared; odd", 7, 1,
                 2 * MAX_PATCH_RADIUS + 1),
    WHOLE_OPTION(struct nlmeans, search, "size of the square searched; odd", 15, 1,
                 2 * (MAX_RANGE_RADIUS - MAX_PATCH_RADIUS) + 1),
    {},
};

const struct filter_type nlmeans_filter = {
    .name = "nlmeans",
    .summary = "non-local means: thorough denoising of each frame alone",
    .planes = "yuv",
    .options = options,
    .size = sizeof(struct nlmeans),
    .prepare = prepare,
    .lower = lower,
};
