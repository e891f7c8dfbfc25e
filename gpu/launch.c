#include "gpu/launch.h"

#include <string.h>

#include <libavutil/common.h>

#define KERNEL_INFO(name, body, size) { #name, #body, size },
const struct kernel_info kernel_catalogue[KERNEL_COUNT] = { KERNEL_CATALOGUE(KERNEL_INFO) };

enum {
    QUAD_BYTES = 4 * sizeof(float)
};

/* The first kernel from `first` to `last` that is large enough, or else the last. */
static int smallest_kernel(int first, int last, int radius)
{
    while (first < last && kernel_catalogue[first].size < radius)
        first++;
    return first;
}

/* Copies the pass's dense weights to rows `pitch` apart, from `corner` on. */
static void lay_out_rows(float *corner, int pitch, const struct pass *pass)
{
    int width = 2 * pass->radius_x + 1;
    for (int y = 0; y <= 2 * pass->radius_y; y++)
        memcpy(corner + y * pitch, pass->weights + y * width, width * sizeof *corner);
}

static void plan_small_dense(struct launch *launch, const struct pass *pass, int radius)
{
    struct arguments *a = &launch->arguments;
    int size = 2 * radius + 1;
    launch->kernel = smallest_kernel(KERNEL_dense_3x3, KERNEL_dense_9x9, radius);
    a->tile_height *= THREAD_ROWS;
    launch->shared_bytes = (LINE_QUADS + 2) * (a->tile_height + 2 * radius) * QUAD_BYTES;
    lay_out_rows(a->weights + (radius - pass->radius_y) * size + radius - pass->radius_x, size,
                 pass);
}

static void plan_wide_dense(struct launch *launch, const struct pass *pass,
                            struct gpu_limits limits, float *table)
{
    struct arguments *a = &launch->arguments;
    launch->kernel = smallest_kernel(KERNEL_dense_7_wide, KERNEL_dense_any, pass->radius_x);
    int stamped = kernel_catalogue[launch->kernel].size;
    int apron = apron_of(stamped ? stamped : pass->radius_x);
    lay_out_rows(table + (stamped ? stamped : apron) - pass->radius_x,
                 wide_row_weights(stamped, pass->radius_x), pass);

    a->tile_width = WIDE_TILE_WIDTH;
    a->tile_height = limits.threads / 4;
    for (;;) {
        int columns = wide_tile_columns(stamped, pass->radius_x, a->tile_width);
        launch->shared_bytes = (columns | 1) * (a->tile_height + 2 * pass->radius_y) * QUAD_BYTES;
        if (launch->shared_bytes <= limits.shared_bytes)
            return;
        if (stamped || 2 * a->tile_height >= a->tile_width)
            a->tile_height /= 2;
        else
            a->tile_width /= 2;
    }
}

static void plan_dense(struct launch *launch, const struct pass *pass, struct gpu_limits limits,
                       float *table)
{
    int radius = FFMAX(pass->radius_x, pass->radius_y);
    if (radius <= kernel_catalogue[KERNEL_dense_9x9].size)
        plan_small_dense(launch, pass, radius);
    else
        plan_wide_dense(launch, pass, limits, table);
}

static void plan_separable(struct launch *launch, const struct pass *pass, struct gpu_limits limits,
                           float *table)
{
    struct arguments *a = &launch->arguments;
    int radius = FFMAX(pass->radius_x, pass->radius_y);
    launch->kernel = pass->symmetric
                         ? smallest_kernel(KERNEL_symmetric_3, KERNEL_symmetric_any, radius)
                         : smallest_kernel(KERNEL_asymmetric_3, KERNEL_asymmetric_any, radius);
    int stamped = kernel_catalogue[launch->kernel].size;
    int radius_y = stamped ? stamped : pass->radius_y;
    int apron = apron_of(stamped ? stamped : pass->radius_x);

    float *weights = stamped ? a->weights : table;
    int column_taps = 2 * pass->radius_y + 1, row_taps = 2 * pass->radius_x + 1;
    memcpy(weights + radius_y - pass->radius_y, pass->weights, column_taps * sizeof *weights);
    memcpy(weights + 2 * radius_y + 1 + apron - pass->radius_x, pass->weights + column_taps,
           row_taps * sizeof *weights);

    if (stamped) {
        a->tile_width = LINE_WIDTH - 2 * apron;
        a->tile_height *= THREAD_ROWS;
        launch->shared_bytes = LINE_QUADS * (a->tile_height + 2 * stamped) * QUAD_BYTES;
    } else {
        /* Columns in the aprons are summed twice over, so the tile is wide and low. */
        a->tile_width = 4 * LINE_WIDTH - 2 * apron;
        a->tile_height = FFMAX(limits.threads / LINE_WIDTH, 1) * THREAD_ROWS;
        launch->shared_bytes = LINE_WIDTH * a->tile_height * QUAD_BYTES;
    }
}

static void plan_resample(struct launch *launch, const struct pass *pass)
{
    int first = pass->sweep.vertical ? KERNEL_resample_down_4 : KERNEL_resample_across_4;
    launch->kernel = smallest_kernel(first, first + 1, pass->sweep.taps);
    launch->arguments.sweep = pass->sweep;
    launch->arguments.tile_width = pass->sweep.vertical ? LINE_WIDTH : LINE_QUADS;
}

/* A thread takes one group, and a line of threads lies across the direction of the slide. */
static void plan_slide(struct launch *launch, const struct pass *pass)
{
    struct arguments *a = &launch->arguments;
    int along = a->tile_height * SLIDE_GROUP;
    launch->kernel = KERNEL_slide;
    a->sweep = pass->sweep;
    *(pass->sweep.vertical ? &a->y0 : &a->x0) &= -SLIDE_GROUP;
    a->tile_width = pass->sweep.vertical ? LINE_QUADS : along;
    a->tile_height = pass->sweep.vertical ? along : LINE_QUADS;
}

static void plan_columns(struct launch *launch, const struct pass *pass)
{
    struct arguments *a = &launch->arguments;
    a->tile_width = LINE_QUADS;
    a->tile_height *= COLUMN_ROWS;
    int columns = (LINE_QUADS + 2 * apron_of(pass->radius_x)) / 4, tiles = a->frames > 1 ? 2 : 1;
    launch->shared_bytes = tiles * columns * (a->tile_height + 2 * pass->radius_y) * QUAD_BYTES;
}

static void plan_rank(struct launch *launch, const struct pass *pass)
{
    launch->arguments.rank = pass->rank;
    if (pass->rank != RANK_MEDIAN)
        launch->kernel = KERNEL_extreme;
    else if (pass->radius_x == pass->radius_y)
        launch->kernel = smallest_kernel(KERNEL_median_3x3, KERNEL_median_any, pass->radius_x);
    else
        launch->kernel = KERNEL_median_any;
    plan_columns(launch, pass);
}

static bool is_interleaved_bytes(const struct operand *operand)
{
    return operand->samples.type == SAMPLE_U8 && operand->step > 2;
}

int launch_table_size(const struct pass *pass)
{
    int padded_rows = (2 * pass->radius_y + 1) * 2 * CHUNK_TAPS;
    return FFALIGN(pass->weight_count + padded_rows, 4);
}

void launch_plan(struct launch *launch, const struct pass *pass, struct gpu_limits limits,
                 float *table)
{
    struct arguments *a = &launch->arguments;
    a->x0 = pass->area.x0;
    a->y0 = pass->area.y0;
    a->x1 = pass->area.x1;
    a->y1 = pass->area.y1;
    a->radius_x = pass->radius_x;
    a->radius_y = pass->radius_y;
    a->border = pass->border;
    a->input_count = pass->input_count;
    a->gain = pass->gain;
    a->bias = pass->bias;
    a->tile_width = LINE_WIDTH;
    a->tile_height = limits.threads / LINE_QUADS;

    a->weight_count = pass->weight_count;
    a->frames = pass->last_frame - pass->first_frame + 1;

    /* Dense and separable kernels each want their weights in a layout of their own. */
    if (pass->weight_count && pass->primitive != PRIMITIVE_DENSE &&
        pass->primitive != PRIMITIVE_SEPARABLE) {
        memcpy(table, pass->weights, pass->weight_count * sizeof *table);
        memcpy(a->weights, pass->weights,
               FFMIN(pass->weight_count, INLINE_WEIGHTS) * sizeof *table);
    }
    switch (pass->primitive) {
    case PRIMITIVE_COMBINE:
        launch->kernel = KERNEL_combine;
        a->formula = pass->formula;
        break;
    case PRIMITIVE_MATRIX:
        launch->kernel = KERNEL_matrix;
        launch->shared_bytes = limits.threads * QUAD_BYTES;
        a->stage_input = is_interleaved_bytes(&a->in[0]);
        a->stage_output = is_interleaved_bytes(&a->out[0]);
        break;
    case PRIMITIVE_DENSE:
        plan_dense(launch, pass, limits, table);
        break;
    case PRIMITIVE_SEPARABLE:
        plan_separable(launch, pass, limits, table);
        break;
    case PRIMITIVE_RESAMPLE:
        plan_resample(launch, pass);
        break;
    case PRIMITIVE_SLIDE:
        plan_slide(launch, pass);
        break;
    case PRIMITIVE_TEMPORAL:
        launch->kernel = KERNEL_temporal;
        break;
    case PRIMITIVE_RANK:
        plan_rank(launch, pass);
        break;
    case PRIMITIVE_RANGE:
        launch->kernel = KERNEL_range_patch_1 + pass->patch_radius;
        plan_columns(launch, pass);
        break;
    case PRIMITIVE_BLEND:
        launch->kernel = KERNEL_blend;
        break;
    case PRIMITIVE_COUNT:
        break;
    }
    launch->blocks_x = (a->x1 - a->x0 + a->tile_width - 1) / a->tile_width;
    launch->blocks_y = (a->y1 - a->y0 + a->tile_height - 1) / a->tile_height;
}
