/* Dense passes by way of estimates, a tile at a time: see estimate.h. The first half of the
 * window's rows holds the tile's samples, and the second its sums. */
#include "cpu/kernels/dense.h"
#include "cpu/kernels/fourier.h"
#include "cpu/kernels/kernels.h"

enum {
    BATCH = 32, /* lone sums that run side by side, which hides the latency of fma */
    BATCH_VECTORS = BATCH / LANES,
};

struct tile {
    const struct strip *strip;
    struct rect area;
    int half;   /* columns in each half, in whole runs */
    int length; /* of its transform */
    struct complex_rows samples, sums;
    const float *corner; /* the first sample that its first result reads */
};

/* Results to sum directly, as offsets of their first samples from the tile's corner. */
struct doubts {
    int count;
    int offsets[BATCH + BLOCK_ROWS * 2 * HALF_TILE];
};

static struct tile tile_at(const struct strip *strip, int x)
{
    int radius_x = strip->pass->radius_x, apron = FFALIGN(radius_x, LANES);
    struct tile tile = { .strip = strip, .area = strip->area };
    tile.area.x0 = x;
    tile.area.x1 = FFMIN(x + 2 * HALF_TILE, strip->area.x1);
    tile.half = FFALIGN(tile.area.x1 - x, 2 * RUN) / 2;
    tile.length = estimate_length(strip->pass, tile.area.y1 - tile.area.y0);
    tile.samples = (struct complex_rows){ strip->window.origin, strip->window.stride, tile.half };
    tile.sums = rows_from(tile.samples, strip->method->estimate.length);
    tile.sums.to_im += 2 * apron;
    tile.corner = tile.samples.re + apron - radius_x;
    return tile;
}

/* Every sample of a transform bears on its error, so those that no result reads repeat ones that
 * some do. The range may leave out a NaN, which puts all that it touches in doubt. */
static struct sample_range load_tile(const struct tile *tile)
{
    const struct pass *pass = tile->strip->pass;
    struct rect area = tile->area;
    int apron = FFALIGN(pass->radius_x, LANES), columns = 2 * (tile->half + apron);
    int left = area.x0 - apron, first = apron - pass->radius_x;
    int end = area.x1 + pass->radius_x - left;
    real lows[2] = { real_of(INFINITY), real_of(INFINITY) }, highs[2] = { -lows[0], -lows[0] };
    for (int i = 0; i < tile->length; i++) {
        float *row = rows_from(tile->samples, i).re;
        int y = FFMIN(area.y0 - pass->radius_y + i, area.y1 + pass->radius_y - 1);
        unpack_row(row - left, tile->strip->inputs, y, left + first, left + end, pass->border);
        for (int x = 0; x < first; x++)
            row[x] = row[first];
        for (int x = end; x < columns; x += LANES)
            real_store(row + x, real_of(row[end - 1]));
        for (int x = 0; x < columns; x += 2 * LANES) {
            UNROLL
            for (int v = 0; v < 2; v++) {
                lows[v] = real_min(real_load(row + x + v * LANES), lows[v]);
                highs[v] = real_max(real_load(row + x + v * LANES), highs[v]);
            }
        }
    }
    double low = INFINITY, high = -INFINITY;
    for (int i = 0; i < 2 * LANES; i++) {
        low = FFMIN(low, lows[i / LANES][i % LANES]);
        high = FFMAX(high, highs[i / LANES][i % LANES]);
    }
    float centre = (low + high) / 2;
    return (struct sample_range){ centre, FFMAX(high - centre, centre - low) };
}

/* Each lane is a sum of its own, in the direct order. */
INLINE void add_taps(real sums[BATCH_VECTORS], const float *samples, const int *offsets,
                     const float *weights, int count)
{
    UNROLL
    for (int v = 0; v < BATCH_VECTORS; v++) {
        real taps[4];
        floats_gather_fours(taps, samples, offsets + v * LANES);
        UNROLL
        for (int k = 0; k < count; k++)
            sums[v] = real_fma(real_of(weights[k]), taps[k], sums[v]);
    }
}

/* Takes the last batch, or all that there are. */
static void settle_doubts(const struct tile *tile, struct doubts *doubts)
{
    const struct pass *pass = tile->strip->pass;
    int count = FFMIN(doubts->count, BATCH), width = 2 * pass->radius_x + 1;
    int stride = tile->samples.stride, *offsets = doubts->offsets + (doubts->count -= count);
    for (int i = count; i < BATCH; i++)
        offsets[i] = offsets[0];

    real sums[BATCH_VECTORS] = {};
    for (int y = 0; y <= 2 * pass->radius_y; y++) {
        const float *samples = tile->corner + y * stride, *weights = pass->weights + y * width;
        int k = 0;
        for (; k + 4 < width; k += 4)
            add_taps(sums, samples + k, offsets, weights + k, 4);
        if (width - k == 3)
            add_taps(sums, samples + k, offsets, weights + k, 3);
        else
            add_taps(sums, samples + k, offsets, weights + k, 1);
    }

    const struct view *output = tile->strip->outputs;
    struct span span = span_of_strip(tile->strip, output);
    real results[RUN_VECTORS], codes[RUN_VECTORS];
    int size = sample_size(output->samples.type);
    for (int i = 0; i < count; i++) {
        if (i % RUN == 0) {
            UNROLL
            for (int v = 0; v < RUN_VECTORS; v++)
                results[v] = real_fma(sums[(i / LANES + v) % BATCH_VECTORS], real_of(pass->gain),
                                      real_of(pass->bias));
            encode_run(codes, results, &span, output->samples.type, IN_LINE);
        }
        int x = tile->area.x0 + offsets[i] % stride, y = tile->area.y0 + offsets[i] / stride;
        scatter_samples(output, view_row(output, y), x, x + 1, (uint8_t *)codes + i % RUN * size);
    }
}

/* Writes row y's estimates, and notes those that are not within `sure` of a code. */
static void write_estimates(const struct tile *tile, int y, float offset, float sure,
                            struct doubts *doubts)
{
    struct span out = span_of(tile->strip->outputs, tile->area.x0, tile->area.x1, BORDER_ZERO);
    struct complex_rows sums = rows_from(tile->sums, y - tile->area.y0);
    real gain = real_of(tile->strip->pass->gain), unit = real_of(1.0f / tile->length);
    uint8_t *row = view_row(out.view, y);
    int half = tile->half, *next = doubts->offsets + doubts->count;
    int row_offset = (y - tile->area.y0) * sums.stride;
    for (int x = 0; x < out.x1 - out.x0; x += RUN) {
        real run[RUN_VECTORS];
        read_floats(run, sums.re + (x < half ? x : x - half + sums.to_im));
        uint64_t doubtful = 0;
        UNROLL
        for (int v = 0; v < RUN_VECTORS; v++) {
            real value = real_fma(run[v] * unit, gain, real_of(offset));
            run[v] = value = real_max(real_of(out.low), real_min(real_of(out.high), value));
            real code = (value + ROUNDING_OFFSET) - ROUNDING_OFFSET;
            doubtful |= (uint64_t)lanes_not_less(real_abs(value - code), real_of(sure))
                        << v * LANES;
        }
        store_run(&out, row, out.x0 + x, run, IN_LINE);
        if (out.x1 - out.x0 - x < RUN)
            doubtful &= ((uint64_t)1 << (out.x1 - out.x0 - x)) - 1;
        for (; doubtful; doubtful &= doubtful - 1)
            *next++ = row_offset + x + __builtin_ctzll(doubtful);
    }
    doubts->count = next - doubts->offsets;
}

static void sum_block_directly(const struct tile *tile, int y)
{
    const struct strip *strip = tile->strip;
    const float *rows[MAX_DENSE_SIZE + BLOCK_ROWS];
    for (int j = 0; j < 2 * strip->pass->radius_y + BLOCK_ROWS; j++)
        rows[j] = tile->corner + strip->pass->radius_x - tile->area.x0 +
                  FFMIN(y - tile->area.y0 + j, tile->length - 1) * tile->samples.stride;
    filter_block(strip, (struct chunk){ rows, nullptr, tile->area.x0, tile->area.x1, y, false },
                 dense_chunk);
}

/* Returns whether the estimates were of use in most of the tile. */
static bool estimate_tile(const struct tile *tile, float centre, double bound)
{
    const struct strip *strip = tile->strip;
    struct rect area = tile->area;
    correlate_by_transform(&strip->method->estimate, strip->pass, tile->sums, tile->samples, centre,
                           tile->length, tile->half);
    float offset = estimate_offset(strip->pass, centre);
    struct doubts doubts;
    doubts.count = 0;
    int direct_rows = 0;
    for (int y = area.y0; y < area.y1; y += BLOCK_ROWS) {
        int earlier = doubts.count;
        for (int i = 0; i < rows_in_block(strip, y); i++)
            write_estimates(tile, y + i, offset, 0.5 - bound, &doubts);
        if ((doubts.count - earlier) * lone_sum_cost(&strip->method->estimate) >
            BLOCK_ROWS * (area.x1 - area.x0)) {
            doubts.count = earlier;
            direct_rows += BLOCK_ROWS;
            sum_block_directly(tile, y);
        }
        while (doubts.count >= BATCH)
            settle_doubts(tile, &doubts);
    }
    if (doubts.count)
        settle_doubts(tile, &doubts);
    return 2 * direct_rows < area.y1 - area.y0;
}

void FOR_THIS_ISA(estimated_dense)(struct strip *strip)
{
    const struct estimate *estimate = &strip->method->estimate;
    int rows = strip->area.y1 - strip->area.y0;
    /* A picture that is all ties wastes only one transform a strip. */
    bool promising = true;
    for (int x = strip->area.x0; x < strip->area.x1; x += 2 * HALF_TILE) {
        struct tile tile = tile_at(strip, x);
        struct sample_range range = load_tile(&tile);
        double bound = estimate_bound(estimate, strip->pass, rows, range);
        double cost = estimate_cost(estimate, strip->pass, tile.area.x1 - x, rows, bound);
        if (promising && cost < strip->pass->weight_count)
            promising = estimate_tile(&tile, range.centre, bound);
        else
            for (int y = tile.area.y0; y < tile.area.y1; y += BLOCK_ROWS)
                sum_block_directly(&tile, y);
    }
}
