/* Ranks, in lanes as narrow as the plane's own samples. The includer defines `real` and its `lane`,
 * a signed `key` of that width, and real_min and real_max. */
#ifndef HALO_CPU_KERNELS_RANK_H
#define HALO_CPU_KERNELS_RANK_H

#include <libavutil/macros.h>

#include "cpu/kernels/kernels.h"
#include "cpu/kernels/rows.h"

typedef key keys __attribute__((vector_size(sizeof(real))));

#ifdef FLOAT_LANES
#define is_below(a, b) ((a) < (b))

/* Processors differ on which of 0 and -0 is the less. */
INLINE real settle(real result, [[maybe_unused]] struct samples samples,
                   [[maybe_unused]] bool clamps)
{
    return result + 0;
}
#else
/* As their namesakes for floats, but on samples as they are stored. */
#define key_bits(samples) (32 - __builtin_clz((samples).max))
#define value_of_key(key, samples) ((real)(key) << (samples).shift)

INLINE real real_load(const lane *from)
{
    real value;
    memcpy(&value, from, sizeof value);
    return value;
}

INLINE void real_store(lane *to, real value)
{
    memcpy(to, &value, sizeof value);
}

/* Not every instruction set compares unsigned lanes. */
INLINE keys is_below(real a, real b)
{
    lane sign = 1u << (8 * sizeof(lane) - 1);
    return (keys)(a ^ sign) < (keys)(b ^ sign);
}

/* Words may have stray bits, above the highest code or below the lowest bit. */
INLINE real settle(real result, struct samples samples, bool clamps)
{
    if (sizeof(lane) == 1)
        return result;
    real top = (real){} + (lane)(clamps ? samples.max << samples.shift : -1);
    return (real)real_min(result, top) & top;
}
#endif

#include "cpu/kernels/extremes.h"
#include "cpu/kernels/median.h"

struct rank_block {
    const lane *const *rows; /* of the window */
    lane *const *out;
    int row_count;
    bool begins;   /* it is the first of its band */
    bool is_final; /* `out` is the output itself */
};

typedef void block_ranker(const struct strip *strip, struct rank_block block);

/* Whether no more than half of each window is below its trial. A count may not fit in a lane, so
 * it is kept as whole rows of the window and a remainder. */
INLINE void try_medians(keys passes[BLOCK_ROWS], const real trials[BLOCK_ROWS],
                        const struct pass *pass, const lane *const *rows, int x)
{
    int radius_x = pass->radius_x, radius_y = pass->radius_y;
    key width = 2 * radius_x + 1;
    keys whole_rows[BLOCK_ROWS] = {}, rest[BLOCK_ROWS];
    UNROLL
    for (int i = 0; i < BLOCK_ROWS; i++)
        rest[i] = (keys){} + (key)radius_x;
    for (int j = 0; j <= 2 * radius_y; j++) {
        for (int k = x - radius_x; k <= x + radius_x; k++) {
            UNROLL
            for (int i = 0; i < BLOCK_ROWS; i++)
                rest[i] -= is_below(real_load(rows[i + j] + k), trials[i]);
        }
        UNROLL
        for (int i = 0; i < BLOCK_ROWS; i++) {
            keys carry = rest[i] >= width;
            whole_rows[i] -= carry;
            rest[i] -= carry & width;
        }
    }
    UNROLL
    for (int i = 0; i < BLOCK_ROWS; i++)
        passes[i] = whole_rows[i] <= (key)radius_y;
}

/* Each round fixes one more bit of the highest key that passes. */
INLINE void bisect_block(real results[BLOCK_ROWS], const struct strip *strip,
                         const lane *const *rows, int x)
{
    struct samples samples = strip->inputs[0].samples;
    keys found[BLOCK_ROWS] = {};
    for (int place = key_bits(samples) - 1; place >= 0; place--) {
        key bit = 1u << place;
        real trials[BLOCK_ROWS];
        keys passes[BLOCK_ROWS];
        UNROLL
        for (int i = 0; i < BLOCK_ROWS; i++)
            trials[i] = value_of_key(found[i] | bit, samples);
        try_medians(passes, trials, strip->pass, rows, x);
        UNROLL
        for (int i = 0; i < BLOCK_ROWS; i++)
            found[i] |= passes[i] & bit;
    }
    UNROLL
    for (int i = 0; i < BLOCK_ROWS; i++)
        results[i] = value_of_key(found[i], samples);
}

INLINE void rank_rows(const struct strip *strip, struct rank_block block, enum rank rank,
                      int merged_size)
{
    const lane *const *restrict rows = block.rows;
    lane *const *restrict out = block.out;
    const uint8_t *coming = view_row(strip->inputs, strip->window_end);
    ptrdiff_t stride = strip->inputs->stride, ahead = bytes_ahead(strip->outputs);
    struct samples samples = strip->inputs->samples;
    /* A large median may be found by bisection, which cannot pass the highest code. */
    bool clamps = block.is_final || merged_size > MAX_NETWORK_SIZE;

    lane *lines[BLOCK_ROWS];
    for (int i = 0; i < BLOCK_ROWS; i++)
        lines[i] = (lane *)ring_row(&strip->spare, BLOCK_ROWS + i);
    int radius = strip->pass->radius_x;
    int known = rank == RANK_MEDIAN ? 0 : gather_extremes(lines, strip, rows, rank == RANK_MAX);

    /* The last vector overlaps the one before, since `out` may have no padding. */
    int count = sizeof(real) / sizeof(lane), end = strip->area.x1;
    int last = FFMAX(end - count, strip->area.x0);
    for (int next = strip->area.x0; next < end; next += count) {
        int x = FFMIN(next, last);
        real results[BLOCK_ROWS];
        UNROLL
        for (int i = 0; i < BLOCK_ROWS; i++) {
            fetch_soon(coming + i * stride + x * sizeof(lane), sizeof(real));
            fetch_soon((const uint8_t *)(out[i] + x) + ahead, sizeof(real));
            if (rank != RANK_MEDIAN)
                results[i] =
                    extremes_along(lines[i] + x - radius, known, 2 * radius + 1, rank == RANK_MAX);
        }
        if (merged_size)
            median_block(results, rows, x, merged_size);
        else if (rank == RANK_MEDIAN)
            bisect_block(results, strip, rows, x);
        UNROLL
        for (int i = 0; i < BLOCK_ROWS; i++)
            real_store(out[i] + x, settle(results[i], samples, clamps));
    }
}

static void compare_ranks(const struct strip *strip, struct rank_block block)
{
    const struct pass *pass = strip->pass;
    int size = pass->radius_x == pass->radius_y ? 2 * pass->radius_x + 1 : 0;
    if (pass->rank == RANK_MIN)
        rank_rows(strip, block, RANK_MIN, 0);
    else if (pass->rank == RANK_MAX)
        rank_rows(strip, block, RANK_MAX, 0);
    else if (size == 3)
        rank_rows(strip, block, RANK_MEDIAN, 3);
    else if (size == 5)
        rank_rows(strip, block, RANK_MEDIAN, 5);
    else if (size == 7 && FAST_ISA)
        rank_rows(strip, block, RANK_MEDIAN, 7);
    else if (size == 9 && FAST_ISA)
        rank_rows(strip, block, RANK_MEDIAN, 9);
    else
        rank_rows(strip, block, RANK_MEDIAN, 0);
}

static void load_lanes(float *values, const struct view *view, int y, int x0, int x1,
                       enum border border)
{
    gather_samples((lane *)values + x0, view, view_bordered_row(view, y, border), x0, x1, border);
}

INLINE void rank_strip(struct strip *strip, block_ranker *rank_block)
{
    /* Results that the output cannot take as they are go out as any copy does. */
    struct strip copy = *strip;
    copy.copies_bytes = strip->copies_bytes && strip->inputs->step == 1;
    const struct view *output = strip->outputs;
    bool direct = !memcmp(&strip->inputs->samples, &output->samples, sizeof output->samples) &&
                  output->step == 1 && strip->area.x1 - strip->area.x0 >= (int)sizeof(real);
    struct view *results = &copy.inputs[0];
    results->data = (uint8_t *)strip->spare.origin;
    results->stride = strip->spare.stride * sizeof(float);
    results->rows = BLOCK_ROWS;
    results->step = 1;

    for (int y = strip->area.y0; y < strip->area.y1; y += BLOCK_ROWS) {
        const float *window[MAX_WINDOW_ROWS];
        const lane *rows[2 * MAX_RANK_RADIUS + BLOCK_ROWS];
        lane *out[BLOCK_ROWS];
        int count = rows_in_block(strip, y);
        struct rank_block block = { rows, out, count, window_is_empty(strip), direct };
        slide_window(strip, y, window, load_lanes);
        for (int j = 0; j < 2 * strip->pass->radius_y + BLOCK_ROWS; j++)
            rows[j] = (const lane *)window[j];
        for (int i = 0; i < BLOCK_ROWS; i++)
            out[i] = (lane *)view_row(direct && i < count ? output : results, y + i);
        rank_block(strip, block);
        for (int i = 0; i < count && !direct; i++)
            copy_row(&copy, y + i);
    }
}

#endif
