#include "cpu/method.h"

#include <math.h>

#include <libavutil/macros.h>
#include <libavutil/mem.h>

#include "cpu/strip.h"

static constexpr double EXACT_LIMIT = 0x1p24;

/* For smaller passes, the plain kernels are faster. */
static constexpr int MIN_BOX_RADII = 6;
static constexpr int MIN_WHOLE_DENSE_RADIUS = 2;
#define MIN_COUNTED_RADII(lanes) ((lanes) < 16 ? 10 : 14)

/* Beside a tap of the direct sum in floats. A listed tap shares no loads between rows. */
static constexpr double WHOLE_TAP_COST = 0.7;
static constexpr int LISTED_TAP_COST = 2;

/* The least power of two that makes whole numbers of the weights, or infinity if none is small. */
static double whole_scale(const float *weights, int count)
{
    double scale = 1;
    for (int i = 0; i < count; i++)
        while (scale < INFINITY && weights[i] * scale != rint(weights[i] * scale))
            scale = scale < INT16_MAX ? 2 * scale : INFINITY;
    return scale;
}

/* How many times its greatest sample a sum can reach, in units of its own last bit. */
static double growth(const float *weights, int count)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += fabsf(weights[i]);
    return sum * whole_scale(weights, count);
}

/* Stray bits above the highest code count, since nothing clears them. */
static double greatest_sample(struct samples samples)
{
    if (samples.type == SAMPLE_F32)
        return INFINITY;
    int stored = samples.type == SAMPLE_U8 ? UINT8_MAX : UINT16_MAX;
    return FFMAX((stored >> samples.shift) - samples.zero, samples.zero);
}

/* Also multiplies `total_scale` by what made the steps whole. */
static bool find_steps(struct steps *steps, const float *weights, int radius, float *total_scale)
{
    double scale = whole_scale(weights, 2 * radius + 1);
    *total_scale *= scale;
    steps->first = weights[0] * scale;
    for (int k = 0; k <= 2 * radius; k++) {
        int drop = (weights[k] - (k < 2 * radius ? weights[k + 1] : 0)) * scale;
        if (drop == 0)
            continue;
        if (steps->count == MAX_STEPS)
            return false;
        steps->taps[steps->count] = k;
        steps->drops[steps->count++] = drop;
    }
    return true;
}

static bool runs_as_box(struct method *method, const struct plan *plan, const struct pass *pass)
{
    const float *column = pass->weights, *row = column + 2 * pass->radius_y + 1;
    double reach = greatest_sample(plan->planes[pass->inputs[0]].samples) *
                   growth(column, 2 * pass->radius_y + 1) * growth(row, 2 * pass->radius_x + 1);
    method->scale = 1;
    if (!(reach <= EXACT_LIMIT) ||
        !find_steps(&method->down, column, pass->radius_y, &method->scale) ||
        !find_steps(&method->across, row, pass->radius_x, &method->scale))
        return false;
    bool faster = (steps_are_plain(&method->down) && steps_are_plain(&method->across)) ||
                  pass->radius_x + pass->radius_y >= MIN_BOX_RADII;
    /* The kernel takes the scale out of the gain, which must lose no bits by that. */
    return faster && isnormal(pass->gain / method->scale);
}

bool method_is_box(const struct plan *plan, const struct pass *pass)
{
    return runs_as_box(&(struct method){}, plan, pass);
}

static bool sums_exactly(const struct pass *pass, struct samples samples)
{
    return greatest_sample(samples) * growth(pass->weights, pass->weight_count) <= EXACT_LIMIT;
}

static bool runs_in_integers(const struct pass *pass, struct samples samples)
{
    double sample = greatest_sample(samples), sum = growth(pass->weights, pass->weight_count);
    return pass->radius_x >= MIN_WHOLE_DENSE_RADIUS && fmax(sample, sum) <= INT16_MAX &&
           sums_exactly(pass, samples);
}

static bool make_whole_taps(struct method *method, const struct pass *pass)
{
    int width = 2 * pass->radius_x + 1;
    method->scale = whole_scale(pass->weights, pass->weight_count);
    method->taps = av_calloc(pass->weight_count / width * (width + 1), sizeof *method->taps);
    for (int i = 0; method->taps && i < pass->weight_count; i++)
        method->taps[i + i / width] = pass->weights[i] * method->scale;
    return method->taps;
}

static bool list_taps(struct method *method, const struct pass *pass)
{
    int width = 2 * pass->radius_x + 1;
    method->listed = av_calloc(pass->weight_count, sizeof *method->listed);
    for (int i = 0; method->listed && i < pass->weight_count; i++)
        if (pass->weights[i] != 0)
            method->listed[method->listed_count++] =
                (struct listed_tap){ i % width, i / width, pass->weights[i] };
    return method->listed;
}

/* In taps of the direct sum. A zero tap counts for something if its sample can be infinite. */
static double cost_of_listed_taps(const struct pass *pass, struct samples samples)
{
    int count = 0;
    for (int i = 0; i < pass->weight_count; i++)
        count += pass->weights[i] != 0;
    return samples.type == SAMPLE_F32 ? INFINITY : count * LISTED_TAP_COST;
}

/* In taps of the direct sum, for a picture whose every tile runs from black to white. */
static double cost_of_estimates(const struct estimate *estimate, const struct plan *plan,
                                const struct pass *pass, int threads)
{
    struct samples codes = plan->planes[pass->outputs[0]].samples;
    if (codes.type == SAMPLE_F32)
        return INFINITY;
    struct sample_range range = { codes.max / 2.0 - codes.zero, codes.max / 2.0 };
    int band_rows = FFMAX((pass->area.y1 - pass->area.y0) / threads, 1);
    int rows = FFMIN(estimate->length - 2 * pass->radius_y, band_rows);
    double cost = estimate_cost(estimate, pass, pass->area.x1 - pass->area.x0, rows,
                                estimate_bound(estimate, pass, rows, range));
    /* An earlier pass's results would take a trip through memory. */
    return cost + (plan->planes[pass->inputs[0]].producer < 0 ? 0 : 3 * estimate->lanes);
}

static bool choose_dense(struct method *method, const struct plan *plan, const struct pass *pass,
                         struct machine machine)
{
    struct samples samples = plan->planes[pass->inputs[0]].samples;
    bool in_integers = runs_in_integers(pass, samples);
    struct estimate estimate = {
        /* Tiles then overlap by under a quarter; longer ones would only leave the cache. */
        .length = FFMIN(estimate_length(pass, 6 * pass->radius_y + 4), MAX_TRANSFORM_LENGTH),
        .lanes = machine.lanes,
        .exact = sums_exactly(pass, samples),
    };
    double direct_cost = pass->weight_count * (in_integers ? WHOLE_TAP_COST : 1);
    double listed_cost = cost_of_listed_taps(pass, samples);
    if (cost_of_estimates(&estimate, plan, pass, machine.threads) <
        fmin(direct_cost, listed_cost)) {
        method->kernel = KERNEL_ESTIMATED_DENSE;
        method->estimate = estimate;
        method->tile_rows = estimate.length - 2 * pass->radius_y;
        return estimate_make_tables(&method->estimate, pass);
    }
    if (listed_cost < direct_cost) {
        method->kernel = KERNEL_SPARSE_DENSE;
        return list_taps(method, pass);
    }
    if (!in_integers)
        return true;
    method->kernel = KERNEL_WHOLE_DENSE;
    return make_whole_taps(method, pass);
}

/* Whether each neighbour has an opposite, as far from the other end of the list. */
static bool has_mutual_weights(const struct pass *pass)
{
    bool mutual = !pass->first_frame && pass->patch_radius == MUTUAL_PATCH_RADIUS &&
                  pass->weight_count == MUTUAL_NEIGHBOURS * NEIGHBOUR_FIELDS &&
                  FFMAX(pass->radius_x, pass->radius_y) - pass->patch_radius <= MAX_MUTUAL_REACH;
    for (int i = 0; mutual && i < pass->weight_count; i += NEIGHBOUR_FIELDS) {
        const float *a = pass->weights + i;
        const float *b = pass->weights + pass->weight_count - NEIGHBOUR_FIELDS - i;
        mutual = a[NEIGHBOUR_X] == -b[NEIGHBOUR_X] && a[NEIGHBOUR_Y] == -b[NEIGHBOUR_Y] &&
                 a[NEIGHBOUR_CLOSENESS] == b[NEIGHBOUR_CLOSENESS];
    }
    return mutual;
}

static bool is_better_counted(const struct plan *plan, const struct pass *pass,
                              struct machine machine)
{
    return pass->rank == RANK_MEDIAN && plan->planes[pass->inputs[0]].samples.type == SAMPLE_U8 &&
           pass->radius_x + pass->radius_y >= MIN_COUNTED_RADII(machine.lanes);
}

bool method_choose(struct method *method, const struct plan *plan, const struct pass *pass,
                   struct machine machine)
{
    *method = (struct method){ .kernel = pass->primitive };
    if (pass->primitive == PRIMITIVE_SEPARABLE && runs_as_box(method, plan, pass)) {
        method->kernel = KERNEL_BOX;
        method->kept_rows = 1;
    }
    if (pass->primitive == PRIMITIVE_RANGE && has_mutual_weights(pass)) {
        method->kernel = KERNEL_MUTUAL_RANGE;
        for (int i = pass->weight_count / 2; i < pass->weight_count; i += NEIGHBOUR_FIELDS)
            method->kept_rows += BLOCK_ROWS + pass->weights[i + NEIGHBOUR_Y];
    }
    if (pass->primitive == PRIMITIVE_RANK && is_better_counted(plan, pass, machine)) {
        method->kernel = KERNEL_COUNTED_MEDIAN;
        method->kept_rows = HISTOGRAM_BYTES / sizeof(float);
    }
    return pass->primitive != PRIMITIVE_DENSE || choose_dense(method, plan, pass, machine);
}

void method_free(struct method *method)
{
    av_freep(&method->taps);
    av_freep(&method->listed);
    estimate_free(&method->estimate);
}
