#include <math.h>

#include <libavutil/mem.h>

#include "core/error.h"
#include "core/linear.h"
#include "filters/filters.h"
#include "filters/grid.h"

struct kernel {
    const AVClass *class;
    char *taps, *file;
    int frames;
    double scale, bias;
    struct grid grid;
};

static int prepare(void *options, struct halo_error *error)
{
    struct kernel *o = options;
    if (!o->taps == !o->file)
        return FAILURE(error, HALO_INVALID,
                       "give either taps or a file, as in 'kernel=0 -1 0;-1 5 -1;0 -1 0' or "
                       "kernel=file=sharpen.txt");
    struct grid *grid = &o->grid;
    int status = o->taps ? grid_parse(grid, o->taps, error) : grid_read_file(grid, o->file, error);
    if (status < 0)
        return status;
    if (grid->height % o->frames)
        return FAILURE(error, HALO_INVALID, "%d rows do not split evenly into %d frames",
                       grid->height, o->frames);
    if (grid->width > MAX_DENSE_SIZE || grid->height / o->frames > MAX_DENSE_SIZE)
        return FAILURE(error, HALO_INVALID, "%dx%d taps are more than the limit of %dx%d",
                       grid->width, grid->height / o->frames, MAX_DENSE_SIZE, MAX_DENSE_SIZE);
    if (isnan(o->scale))
        o->scale = taps_default_scale(grid->values, grid->width * grid->height);
    return HALO_OK;
}

static void release(void *options)
{
    av_free(((struct kernel *)options)->grid.values);
}

static struct channel lower(struct channel x, const void *options)
{
    const struct kernel *o = options;
    struct taps taps = { o->grid.values, o->grid.width, o->grid.height };
    return channel_dense_in_time(x, taps, o->frames, o->scale,
                                 x.component == COMPONENT_Y ? o->bias * x.level : 0);
}

static const AVOption options[] = {
    TEXT_OPTION(struct kernel, taps, "numbers, with ; between rows", nullptr),
    TEXT_OPTION(struct kernel, file, "a text file of them instead", nullptr),
    WHOLE_OPTION(struct kernel, frames, "split the rows into this many frames, oldest first", 1, 1,
                 MAX_BOX_FRAMES),
    NUMBER_OPTION(struct kernel, scale, "multiplies the sum; unless given, 1/sum of the taps", NAN,
                  -1e6, 1e6),
    NUMBER_OPTION(struct kernel, bias, "added to luma, in 8-bit levels", 0, -255, 255),
    {},
};

const struct filter_type kernel_filter = {
    .name = "kernel",
    .summary = "correlate with your own taps, up to 63x63",
    .planes = "yuv",
    .options = options,
    .size = sizeof(struct kernel),
    .prepare = prepare,
    .release = release,
    .lower = lower,
};
