#include <libavutil/common.h>

#include "filters/filters.h"

/* One axis of the blocks, which are fixed to the frame in luma pixels. A subsampled sample belongs
 * to the block that its first pixel is in. */
struct blocks {
    int size, shift;
    int samples, longest;
};

static int first_sample(const struct blocks *blocks, int block)
{
    return FFMIN(AV_CEIL_RSHIFT(block * blocks->size, blocks->shift), blocks->samples);
}

static int block_of(const struct blocks *blocks, int sample)
{
    return (sample << blocks->shift) / blocks->size;
}

/* A whole block weighs ones, so that its sum is exact; a shorter one makes up the difference. */
static int weigh_block(float *weights, int block, const void *opaque)
{
    const struct blocks *blocks = opaque;
    int first = first_sample(blocks, block), count = first_sample(blocks, block + 1) - first;
    for (int k = 0; k < count; k++)
        weights[k] = (float)blocks->longest / count;
    return first;
}

static int pick_block(float *weights, int sample, const void *blocks)
{
    weights[0] = 1;
    return block_of(blocks, sample);
}

static struct channel average(struct channel x, const struct blocks *blocks, bool vertical,
                              double gain)
{
    int count = block_of(blocks, blocks->samples - 1) + 1;
    return channel_resample(
        x, (struct resampler){ vertical, count, blocks->longest, weigh_block, blocks }, gain);
}

static struct channel spread(struct channel x, const struct blocks *blocks, bool vertical)
{
    return channel_resample(
        x, (struct resampler){ vertical, blocks->samples, 1, pick_block, blocks }, 1);
}

struct pixelate {
    const AVClass *class;
    int size;
};

static struct channel lower(struct channel x, const void *options)
{
    int size = ((const struct pixelate *)options)->size;
    struct blocks across = { size, x.shift_x, x.width, channel_radius_x(x, size) };
    struct blocks down = { size, x.shift_y, x.height, channel_radius_y(x, size) };
    x = average(x, &down, true, 1);
    x = average(x, &across, false, 1.0 / (across.longest * down.longest));
    return spread(spread(x, &across, false), &down, true);
}

static const AVOption options[] = {
    WHOLE_OPTION(struct pixelate, size, "of each block, in pixels", 16, 1, 1024),
    {},
};

const struct filter_type pixelate_filter = {
    .name = "pixelate",
    .summary = "replace blocks by their means",
    .planes = "yuva",
    .options = options,
    .size = sizeof(struct pixelate),
    .lower = lower,
};
