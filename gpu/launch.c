#include "gpu/launch.h"

#include <math.h>
#include <string.h>

#include <libavutil/common.h>

#define KERNEL_INFO(name, body, size, threads, blocks) { #name, #body, size, threads },
const struct kernel_info kernel_catalogue[KERNEL_COUNT] = { KERNEL_CATALOGUE(KERNEL_INFO) };

enum {
    CHUNK_BYTES = 16,
    MAX_SMALL_RADIUS = 3,
    SCALAR_TILE_HEIGHT = 32,
    MAX_STACK_WINDOW = 8, /* frames; more would crowd blocks out of shared memory */
};

/* What a pass is planned with, and where the results go. */
struct planning {
    struct launch *launch;
    struct arguments *a;
    const struct pass *pass;
    struct gpu_limits limits;
    float *table;
};

int kernel_threads(int kernel, struct gpu_limits limits)
{
    return FFMIN(kernel_catalogue[kernel].threads, limits.threads);
}

/* The tile starts out as a quad for each thread. */
static void choose(struct planning p, int kernel)
{
    p.launch->kernel = kernel;
    p.launch->threads = kernel_threads(kernel, p.limits);
    p.a->tile_width = LINE_WIDTH;
    p.a->tile_height = p.launch->threads / LINE_QUADS;
}

/* Takes the first kernel from `first` to `last` that is large enough, or else the last, and returns
 * its size. */
static int choose_smallest(struct planning p, int first, int last, int size)
{
    while (first < last && kernel_catalogue[first].size < size)
        first++;
    choose(p, first);
    return kernel_catalogue[first].size;
}

static bool suits_byte_kernel(struct planning p, int last_kernel)
{
    return p.a->in[0].space == SPACE_INPUT && p.a->in[0].cell == CELL_8 &&
           p.a->out[0].cell == CELL_8 &&
           FFMAX(p.pass->radius_x, p.pass->radius_y) <= kernel_catalogue[last_kernel].size;
}

/* NAN if any is negative. */
static double sum_of_shares(const float *weights, int count)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += weights[i] < 0 ? NAN : weights[i];
    return sum;
}

/* Whether a linear pass on bytes stays within the range of its input, once it is rounded. */
static bool is_mean(const struct pass *pass)
{
    int column_taps = 2 * pass->radius_y + 1, row_taps = 2 * pass->radius_x + 1;
    double sum = pass->primitive == PRIMITIVE_DENSE
                     ? sum_of_shares(pass->weights, pass->weight_count)
                     : sum_of_shares(pass->weights, column_taps) *
                           sum_of_shares(pass->weights + column_taps, row_taps);
    return pass->bias == 0 && fabs(pass->gain * sum - 1) < 0.25 / UINT8_MAX;
}

static void shape_small_tile(struct planning p, int radius, bool bytes)
{
    p.a->tile_width = bytes ? BYTE_TILE_WIDTH : LINE_WIDTH;
    int runs = bytes ? BYTE_TILE_WIDTH / BYTE_RUN : LINE_QUADS;
    p.a->tile_height = p.launch->threads / runs * THREAD_ROWS;
    p.launch->shared_bytes = (runs + 2) * (p.a->tile_height + 2 * radius) * CHUNK_BYTES;
    p.launch->can_sum_frames = !bytes;
    p.launch->stack_kernel = KERNEL_stack_3x3 + radius - 1;
    p.a->small_kind = p.pass->primitive == PRIMITIVE_DENSE ? SMALL_DENSE
                      : p.pass->symmetric                  ? SMALL_SYMMETRIC
                                                           : SMALL_ASYMMETRIC;
    p.a->stays_in_range =
        bytes && is_mean(p.pass) && p.a->in[0].samples.zero == p.a->out[0].samples.zero;
}

/* Copies the pass's dense weights to rows `pitch` apart, from `corner` on. */
static void lay_out_rows(float *corner, int pitch, const struct pass *pass)
{
    int width = 2 * pass->radius_x + 1;
    for (int y = 0; y <= 2 * pass->radius_y; y++)
        memcpy(corner + y * pitch, pass->weights + y * width, width * sizeof *corner);
}

static void plan_small_dense(struct planning p, int needed)
{
    bool bytes = suits_byte_kernel(p, KERNEL_dense_5x5_bytes);
    int radius = bytes ? choose_smallest(p, KERNEL_dense_3x3_bytes, KERNEL_dense_5x5_bytes, needed)
                       : choose_smallest(p, KERNEL_dense_3x3, KERNEL_dense_7x7, needed);
    int size = 2 * radius + 1;
    shape_small_tile(p, radius, bytes);
    lay_out_rows(p.a->weights + (radius - p.pass->radius_y) * size + radius - p.pass->radius_x,
                 size, p.pass);
}

/* A kernel of even height has a last row of zeros. */
static int rows_that_count(const struct pass *pass)
{
    int width = 2 * pass->radius_x + 1, count = pass->weight_count;
    while (count > 1 && pass->weights[count - 1] == 0)
        count--;
    return (count - 1) / width + 1;
}

static void plan_wide_dense(struct planning p)
{
    struct arguments *a = p.a;
    int radius = p.pass->radius_x, rows = 2 * p.pass->radius_y + 1;
    int stamped = choose_smallest(p, KERNEL_dense_9_wide, KERNEL_dense_15_wide, radius);
    bool medium = stamped >= radius && rows * wide_row_weights(stamped, radius) <= MANY_WEIGHTS;
    if (!medium)
        stamped = choose_smallest(p, KERNEL_dense_7_wide, KERNEL_dense_any, radius);
    lay_out_rows(p.table + (stamped ? stamped : apron_of(radius)) - radius,
                 wide_row_weights(stamped, radius), p.pass);
    if (medium)
        memcpy(a->weights, p.table, rows * wide_row_weights(stamped, radius) * sizeof *p.table);
    a->weight_rows = rows_that_count(p.pass);

    a->tile_width = WIDE_TILE_WIDTH;
    a->tile_height = p.launch->threads / 2;
    for (;;) {
        int columns = wide_tile_columns(stamped, radius, a->tile_width);
        p.launch->shared_bytes = (2 * columns + 1) * (a->tile_height + rows - 1) / 2 * CHUNK_BYTES;
        if (p.launch->shared_bytes <= p.limits.shared_bytes && 2 * columns <= p.launch->threads)
            return;
        if (stamped || 2 * a->tile_height >= a->tile_width)
            a->tile_height /= 2;
        else
            a->tile_width /= 2;
    }
}

static void plan_dense(struct planning p)
{
    int radius = FFMAX(p.pass->radius_x, p.pass->radius_y);
    if (radius <= MAX_SMALL_RADIUS)
        plan_small_dense(p, radius);
    else
        plan_wide_dense(p);
}

static void plan_separable(struct planning p)
{
    struct arguments *a = p.a;
    const struct pass *pass = p.pass;
    bool bytes = pass->symmetric && suits_byte_kernel(p, KERNEL_symmetric_7_bytes);
    int first = bytes             ? KERNEL_symmetric_3_bytes
                : pass->symmetric ? KERNEL_symmetric_3
                                  : KERNEL_asymmetric_3;
    int stamped =
        choose_smallest(p, first, pass->symmetric ? KERNEL_symmetric_any : KERNEL_asymmetric_any,
                        FFMAX(pass->radius_x, pass->radius_y));
    int radius_y = stamped ? stamped : pass->radius_y;
    int apron = apron_of(stamped ? stamped : pass->radius_x);

    float *weights = stamped ? a->weights : p.table;
    int column_taps = 2 * pass->radius_y + 1, row_taps = 2 * pass->radius_x + 1;
    memcpy(weights + radius_y - pass->radius_y, pass->weights, column_taps * sizeof *weights);
    memcpy(weights + 2 * radius_y + 1 + apron - pass->radius_x, pass->weights + column_taps,
           row_taps * sizeof *weights);

    if (stamped > MAX_SMALL_RADIUS) {
        a->tile_width = LINE_WIDTH - 2 * apron;
        a->tile_height *= THREAD_ROWS;
        p.launch->shared_bytes = LINE_QUADS * (a->tile_height + 2 * stamped) * CHUNK_BYTES;
    } else if (stamped) {
        shape_small_tile(p, stamped, bytes);
    } else {
        /* Columns in the aprons are summed twice over, so the tile is wide and low. */
        a->tile_width = 4 * LINE_WIDTH - 2 * apron;
        a->tile_height = FFMAX(p.launch->threads / LINE_WIDTH, 1) * THREAD_ROWS;
        p.launch->shared_bytes = LINE_WIDTH * a->tile_height * CHUNK_BYTES;
    }
}

static void plan_resample(struct planning p)
{
    struct sweep sweep = p.a->sweep = p.pass->sweep;
    int first = sweep.vertical ? KERNEL_resample_down_4 : KERNEL_resample_across_5;
    choose_smallest(p, first, first + 1, sweep.taps);
    p.a->tile_width = sweep.vertical ? LINE_WIDTH : LINE_QUADS;
}

static void plan_slide(struct planning p)
{
    bool vertical = p.pass->sweep.vertical;
    choose(p, vertical ? KERNEL_slide_down : KERNEL_slide_across);
    p.a->sweep = p.pass->sweep;
    *(vertical ? &p.a->y0 : &p.a->x0) &= -SLIDE_GROUP;
    p.a->tile_width = p.a->tile_height = SLIDE_GROUP;
    p.launch->shared_bytes = 3 * SLIDE_GROUP * SLIDE_PITCH * sizeof(float);
}

/* Returns the bytes of one frame's tile. */
static int shape_scalar_tiles(struct planning p, int height)
{
    static_assert(SCALAR_TILE_PITCH >= SCALAR_TILE_WIDTH + 2 * MAX_RANGE_RADIUS, "aprons must fit");
    p.a->tile_width = SCALAR_TILE_WIDTH;
    for (p.a->tile_height = height;; p.a->tile_height /= 2) {
        int bytes = SCALAR_TILE_PITCH * (p.a->tile_height + 2 * p.pass->radius_y) * sizeof(float);
        p.launch->shared_bytes = p.a->frames * bytes;
        if (p.launch->shared_bytes <= p.limits.shared_bytes)
            return bytes;
    }
}

static void plan_rank(struct planning p)
{
    const struct pass *pass = p.pass;
    p.a->rank = pass->rank;
    if (pass->rank != RANK_MEDIAN)
        choose(p, KERNEL_extreme);
    else if (pass->radius_x == pass->radius_y)
        choose_smallest(p, KERNEL_median_3x3, KERNEL_median_any, pass->radius_x);
    else
        choose(p, KERNEL_median_any);
    shape_scalar_tiles(p, SCALAR_TILE_HEIGHT);
}

static void plan_range(struct planning p)
{
    const struct pass *pass = p.pass;
    choose(p, KERNEL_range_patch_1 + pass->patch_radius);
    p.a->weight_count = pass->weight_count / NEIGHBOUR_FIELDS;
    /* Where each output is much work, low tiles share it out better, and staging counts for little.
     */
    bool light = !pass->patch_radius && p.a->weight_count < 25;
    int frame_bytes =
        shape_scalar_tiles(p, light ? SCALAR_TILE_HEIGHT : p.a->tile_height * RANGE_ROWS);
    for (int n = 0; n < p.a->weight_count; n++) {
        const float *fields = pass->weights + n * NEIGHBOUR_FIELDS;
        int place = fields[NEIGHBOUR_Y] * SCALAR_TILE_PITCH + fields[NEIGHBOUR_X];
        int age = p.a->frames - 1 - fields[NEIGHBOUR_FRAME];
        struct neighbour neighbour = { place * (int)sizeof(float) - age * frame_bytes,
                                       fields[NEIGHBOUR_CLOSENESS] };
        memcpy((struct neighbour *)p.table + n, &neighbour, sizeof neighbour);
    }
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
    a->reads_only_input = pass->input_count == 1 && a->in[0].space == SPACE_INPUT;
    a->gain = pass->gain;
    a->bias = pass->bias;
    a->weight_count = pass->weight_count;
    a->frames = pass->last_frame - pass->first_frame + 1;

    /* The other primitives each want their weights in a layout of their own. */
    if (pass->weight_count && pass->primitive != PRIMITIVE_DENSE &&
        pass->primitive != PRIMITIVE_SEPARABLE && pass->primitive != PRIMITIVE_RANGE) {
        memcpy(table, pass->weights, pass->weight_count * sizeof *table);
        memcpy(a->weights, pass->weights, FFMIN(pass->weight_count, FEW_WEIGHTS) * sizeof *table);
    }
    struct planning p = { launch, a, pass, limits, table };
    switch (pass->primitive) {
    case PRIMITIVE_COMBINE:
        choose(p, KERNEL_combine);
        a->formula = pass->formula;
        break;
    case PRIMITIVE_MATRIX:
        choose(p, KERNEL_matrix);
        launch->shared_bytes = launch->threads * CHUNK_BYTES;
        a->stage_input = is_interleaved_bytes(&a->in[0]);
        a->stage_output = is_interleaved_bytes(&a->out[0]);
        break;
    case PRIMITIVE_DENSE:
        plan_dense(p);
        break;
    case PRIMITIVE_SEPARABLE:
        plan_separable(p);
        break;
    case PRIMITIVE_RESAMPLE:
        plan_resample(p);
        break;
    case PRIMITIVE_SLIDE:
        plan_slide(p);
        break;
    case PRIMITIVE_TEMPORAL:
        choose(p, KERNEL_temporal);
        break;
    case PRIMITIVE_RANK:
        plan_rank(p);
        break;
    case PRIMITIVE_RANGE:
        plan_range(p);
        break;
    case PRIMITIVE_BLEND:
        choose(p, KERNEL_blend);
        break;
    case PRIMITIVE_COUNT:
        break;
    }
    launch->blocks_x = (a->x1 - a->x0 + a->tile_width - 1) / a->tile_width;
    launch->blocks_y = (a->y1 - a->y0 + a->tile_height - 1) / a->tile_height;
}

bool launch_can_absorb(const struct launch *spatial, const struct launch *temporal)
{
    const struct arguments *s = &spatial->arguments, *t = &temporal->arguments;
    bool same_area = s->x0 == t->x0 && s->y0 == t->y0 && s->x1 == t->x1 && s->y1 == t->y1;
    /* Scratch memory is used again as soon as the pass that reads it is over. */
    bool overwrites_input =
        s->in[0].space == t->out[0].space && s->in[0].offset == t->out[0].offset;
    return spatial->can_sum_frames && t->frames > 1 && same_area && !overwrites_input;
}

void launch_absorb(struct launch *spatial, const struct launch *temporal)
{
    struct arguments *s = &spatial->arguments;
    const struct arguments *t = &temporal->arguments;
    s->in[1] = t->in[0];
    s->out[1] = t->out[0];
    s->history = t->history;
    s->frames = t->frames;
    s->frames_gain = t->gain;
    s->frames_bias = t->bias;
    s->table_start = t->table_start;
}

/* The tile, and behind it each thread's outputs for all but one frame of the window. */
static int stack_shared_bytes(const struct launch *spatial, int frames)
{
    return spatial->shared_bytes + (frames - 1) * spatial->threads * THREAD_ROWS * CHUNK_BYTES;
}

bool launch_can_stack(const struct launch *spatial, const struct launch *temporal,
                      struct gpu_limits limits)
{
    const struct arguments *s = &spatial->arguments, *t = &temporal->arguments;
    return s->in[0].space == SPACE_INPUT && t->out[0].space == SPACE_OUTPUT &&
           t->frames <= MAX_STACK_WINDOW &&
           stack_shared_bytes(spatial, t->frames) <= limits.shared_bytes;
}

void launch_stack(struct launch *launch, const struct stack *stack)
{
    struct arguments *a = &launch->arguments;
    launch->kernel = launch->stack_kernel;
    launch->shared_bytes = stack_shared_bytes(launch, a->frames);
    a->ticks = stack->ticks;
    a->input_step = stack->input_step;
    a->output_step = stack->output_step;
}
