#include "core/linear.h"
#include "filters/filters.h"

static constexpr int MAX_BOX_SIZE = 1023;

/* One axis of a box, folded for the channel's plane: a run of ones, with up to two lighter taps
 * at each end. */
struct run {
    struct sweep sweep;
    float fringe[4];
    double sum;
};

static struct run fold_run(int size, int shift, bool vertical)
{
    double padded[2 + MAX_BOX_SIZE + 3] = {}, *taps = padded + 2, full = 1 << shift;
    int count = size, first = 0, end;
    for (int i = 0; i < size; i++)
        taps[i] = 1;
    for (int i = 0; i < shift; i++)
        count = taps_fold(taps, count, 1);
    taps[count] = taps[count + 1] = 0;
    while (taps[first] != full)
        first++;
    for (end = first; taps[end] == full;)
        end++;
    return (struct run){
        .sweep = { .vertical = vertical, .taps = end - first, .first = first - count / 2 },
        .fringe = { taps[first - 2] / full, taps[first - 1] / full, taps[end] / full,
                    taps[end + 1] / full },
        .sum = size / full,
    };
}

static int weigh_group(float *weights, int output, const void *sweep)
{
    for (int k = 0; k < SLIDE_GROUP; k++)
        weights[k] = 1;
    return output * SLIDE_GROUP + ((const struct sweep *)sweep)->first;
}

/* A running sum, whose cost does not grow with its length. Divides `gain` by the sum of its taps,
 * and applies that only if it is the `last` pass, so that sums of whole numbers stay exact. */
static struct channel slide(struct channel x, int size, bool vertical, double *gain, bool last)
{
    struct run run = fold_run(size, vertical ? x.shift_y : x.shift_x, vertical);
    int groups = ((vertical ? x.height : x.width) - 1) / SLIDE_GROUP + run.sweep.taps / SLIDE_GROUP;
    struct resampler grouping = { vertical, groups, SLIDE_GROUP, weigh_group, &run.sweep };
    *gain /= run.sum;
    struct pass pass = {
        .primitive = PRIMITIVE_SLIDE,
        .input_count = 2,
        .inputs = { x.plane, channel_resample(x, grouping, 1).plane },
        .sweep = run.sweep,
        .weights = run.fringe,
        .weight_count = 4,
        .gain = last ? *gain : 1,
    };
    return channel_apply(x, pass);
}

/* Long enough that the folded run holds a whole group. */
static bool slides(int size, int shift)
{
    return size >= (SLIDE_GROUP + 2) << shift;
}

static struct channel box_blur(struct channel x, int width, int height)
{
    bool slides_across = slides(width, x.shift_x), slides_down = slides(height, x.shift_y);
    int row_count = slides_across ? 1 : width, column_count = slides_down ? 1 : height;
    double ones[MAX_UNFOLDED_TAPS], gain = 1.0 / (row_count * column_count);
    for (int i = 0; i < MAX_UNFOLDED_TAPS; i++)
        ones[i] = 1;
    x = channel_separable(x, ones, row_count, ones, column_count,
                          slides_across || slides_down ? 1 : gain, 0);
    if (slides_down)
        x = slide(x, height, true, &gain, !slides_across);
    return slides_across ? slide(x, width, false, &gain, true) : x;
}

struct box {
    const AVClass *class;
    int size, height, frames;
};

static struct channel lower(struct channel x, const void *options)
{
    const struct box *o = options;
    x = box_blur(x, o->size, o->height ? o->height : o->size);
    return mean_of_frames(x, o->frames, -(o->frames / 2));
}

static const AVOption options[] = {
    WHOLE_OPTION(struct box, size, "width, in pixels", 3, 1, MAX_BOX_SIZE),
    WHOLE_OPTION(struct box, height, "height; 0 means the same", 0, 0, MAX_BOX_SIZE),
    WHOLE_OPTION(struct box, frames, "length in time", 1, 1, MAX_BOX_FRAMES),
    {},
};

const struct filter_type box_filter = {
    .name = "box",
    .summary = "mean over a rectangle, and over frames",
    .planes = "yuv",
    .options = options,
    .size = sizeof(struct box),
    .lower = lower,
};
