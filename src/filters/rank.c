/* Filters that pick one sample of a square. */
#include "core/error.h"
#include "filters/filters.h"

struct square {
    const AVClass *class;
    int size;
};

static int prepare(void *options, struct halo_error *error)
{
    int size = ((struct square *)options)->size;
    return size % 2 ? HALO_OK
                    : FAILURE(error, HALO_INVALID, "size must be odd, such as %d or %d", size - 1,
                              size + 1);
}

static struct channel lower_median(struct channel x, const void *options)
{
    return channel_rank(x, RANK_MEDIAN, ((const struct square *)options)->size / 2);
}

static struct channel lower_erode(struct channel x, const void *options)
{
    return channel_rank(x, RANK_MIN, ((const struct square *)options)->size / 2);
}

static struct channel lower_dilate(struct channel x, const void *options)
{
    return channel_rank(x, RANK_MAX, ((const struct square *)options)->size / 2);
}

static const AVOption options[] = {
    WHOLE_OPTION(struct square, size, "of the square; odd", 3, 1, 2 * MAX_RANK_RADIUS + 1),
    {},
};

#define RANK_FILTER(filter_name, text, function)                                                   \
    { .name = (filter_name),                                                                       \
      .summary = (text),                                                                           \
      .planes = "yuv",                                                                             \
      .options = options,                                                                          \
      .size = sizeof(struct square),                                                               \
      .prepare = prepare,                                                                          \
      .lower = (function) }

const struct filter_type median_filter =
    RANK_FILTER("median", "middle value of a square: removes specks", lower_median);
const struct filter_type erode_filter =
    RANK_FILTER("erode", "lowest value of a square", lower_erode);
const struct filter_type dilate_filter =
    RANK_FILTER("dilate", "highest value of a square", lower_dilate);
