#include "core/range.h"
#include "filters/filters.h"

struct denoise {
    const AVClass *class;
    double strength;
};

/* Time comes first, since it costs no detail where nothing moves. Each later stage meets less
 * noise, so it can reach further and be stricter. `noise` and `tolerance` are in variances here,
 * and were fitted for PSNR on real footage. */
static const struct neighbourhood stages[] = {
    { .past_frames = 3, .patch_radius = 2, .noise = 1.3, .tolerance = 0.8 },
    { .radius_x = 1, .radius_y = 1, .patch_radius = 1, .noise = 0.7, .tolerance = 2.2 },
    { .radius_x = 3,
      .radius_y = 3,
      .spacing = 3,
      .patch_radius = 1,
      .noise = 0.1,
      .tolerance = 0.2 },
};

static struct channel lower(struct channel x, const void *options)
{
    double strength = ((const struct denoise *)options)->strength;
    for (size_t i = 0; i < FF_ARRAY_ELEMS(stages); i++) {
        struct neighbourhood stage = stages[i];
        stage.noise *= strength * strength;
        stage.tolerance *= strength * strength;
        x = channel_range_mean(x, stage);
    }
    return x;
}

static const AVOption options[] = {
    NUMBER_OPTION(struct denoise, strength, "the noise's deviation, in 8-bit levels", 10, 0, 100),
    {},
};

const struct filter_type denoise_filter = {
    .name = "denoise",
    .summary = "fast denoising in space and time, with no delay",
    .planes = "yuv",
    .options = options,
    .size = sizeof(struct denoise),
    .lower = lower,
};
