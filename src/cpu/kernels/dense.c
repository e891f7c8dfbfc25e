/* Dense passes. Whole-number taps go two at a time: each lane of the window then holds a sample
 * and the next as words, and the sums are integers in the bits of the same vectors. */
#include "cpu/kernels/dense.h"

#include <libavutil/avconfig.h>

#include "cpu/kernels/kernels.h"
#include "cpu/kernels/vector.h"

/* With BLOCK_ROWS rows of sums, this many vectors fill the register file. */
static constexpr int MAX_VECTORS = LANES == 16 ? 4 : 3;

struct shape {
    const float *weights; /* floats, or pairs of words */
    ptrdiff_t width;
    int height;
    int vectors; /* of each output row that are summed at once */
    bool paired;
    bool listed; /* only the taps in the method's list count */
};

INLINE real add_product(real sum, real weight, real samples, bool paired)
{
    if (paired)
        return (real)((ints)sum + ints_dot_pairs((ints)weight, (ints)samples));
    return real_fma(weight, samples, sum);
}

/* Adds the window's row j to output rows `first` to `last` of the block. Each later output row
 * meets it one kernel row higher. */
INLINE void add_row(real sums[BLOCK_ROWS][MAX_VECTORS], const float *const *rows, int x,
                    struct shape shape, int j, int first, int last)
{
    const float *row = rows[j] + x, *line = shape.weights + j * shape.width;
    for (ptrdiff_t k = 0; k < shape.width; k++) {
        real samples[MAX_VECTORS];
        UNROLL
        for (int v = 0; v < shape.vectors; v++)
            samples[v] = real_load(row + (k << shape.paired) + v * LANES);
        UNROLL
        for (int i = first; i <= last; i++) {
            int32_t bits;
            memcpy(&bits, line + k - i * shape.width, sizeof bits);
            UNROLL
            for (int v = 0; v < shape.vectors; v++)
                sums[i][v] =
                    add_product(sums[i][v], (real)((ints){} + bits), samples[v], shape.paired);
        }
    }
}

INLINE void add_rows(real sums[BLOCK_ROWS][MAX_VECTORS], const float *const *rows, int x,
                     struct shape shape)
{
    add_row(sums, rows, x, shape, 0, 0, 0);
    add_row(sums, rows, x, shape, 1, 0, 1);
    add_row(sums, rows, x, shape, 2, 0, 2);
    for (int j = 3; j < shape.height; j++)
        add_row(sums, rows, x, shape, j, 0, 3);
    add_row(sums, rows, x, shape, shape.height, 1, 3);
    add_row(sums, rows, x, shape, shape.height + 1, 2, 3);
    add_row(sums, rows, x, shape, shape.height + 2, 3, 3);
}

INLINE void add_listed_taps(real sums[BLOCK_ROWS][MAX_VECTORS], const float *const *rows, int x,
                            const struct method *method)
{
    for (int t = 0; t < method->listed_count; t++) {
        struct listed_tap tap = method->listed[t];
        UNROLL
        for (int i = 0; i < BLOCK_ROWS; i++) {
            const float *samples = rows[tap.y + i] + x + tap.x;
            UNROLL
            for (int v = 0; v < MAX_VECTORS; v++)
                sums[i][v] =
                    real_fma(real_of(tap.weight), real_load(samples + v * LANES), sums[i][v]);
        }
    }
}

INLINE void correlate(const struct strip *strip, struct chunk chunk, struct shape shape)
{
    const struct pass *pass = strip->pass;
    real gain = real_of(pass->gain), bias = real_of(pass->bias);
    real unit = real_of(shape.paired ? 1 / strip->method->scale : 1);
    for (int x = chunk.x0; x < chunk.x1; x += shape.vectors * LANES) {
        real sums[BLOCK_ROWS][MAX_VECTORS] = {};
        if (shape.listed)
            add_listed_taps(sums, chunk.rows, x - pass->radius_x, strip->method);
        else
            add_rows(sums, chunk.rows, x - pass->radius_x, shape);

        UNROLL
        for (int i = 0; i < BLOCK_ROWS; i++) {
            UNROLL
            for (int v = 0; v < shape.vectors; v++) {
                real sum = sums[i][v];
                if (shape.paired)
                    sum = __builtin_convertvector((ints)sum, real) * unit;
                real_store(chunk.out[i] + x - chunk.x0 + v * LANES, real_fma(sum, gain, bias));
            }
        }
    }
}

void dense_chunk(const struct strip *strip, struct chunk chunk)
{
    const float *weights = strip->pass->weights;
    int width = 2 * strip->pass->radius_x + 1, height = 2 * strip->pass->radius_y + 1;
    /* With fewer sums, all nine weights stay in registers. */
    if (width == 3 && height == 3)
        correlate(strip, chunk, (struct shape){ weights, 3, 3, MAX_VECTORS / 2, .paired = false });
    else
        correlate(strip, chunk,
                  (struct shape){ weights, width, height, MAX_VECTORS, .paired = false });
}

void FOR_THIS_ISA(dense)(struct strip *strip)
{
    filter_chunks(strip, unpack_row, dense_chunk);
}

static void sparse_chunk(const struct strip *strip, struct chunk chunk)
{
    correlate(strip, chunk, (struct shape){ .vectors = MAX_VECTORS, .listed = true });
}

void FOR_THIS_ISA(sparse_dense)(struct strip *strip)
{
    filter_chunks(strip, unpack_row, sparse_chunk);
}

/* Adding the rounding offset leaves a whole number in the low word of a float. */
INLINE ints pair_of(real first, real second)
{
    unsigneds a = (unsigneds)(first + ROUNDING_OFFSET) & UINT16_MAX;
    unsigneds b = (unsigneds)(second + ROUNDING_OFFSET) & UINT16_MAX;
    return (ints)(AV_HAVE_BIGENDIAN ? a << 16 | b : b << 16 | a);
}

static void pair_row(float *values, const struct view *view, int y, int x0, int x1,
                     enum border border)
{
    unpack_row(values, view, y, x0, x1, border);
    int x = x0 & -LANES;
    for (real next = real_load(values + x); x < x1; x += LANES) {
        real these = next;
        next = real_load(values + x + LANES);
        real_store(values + x, (real)pair_of(these, floats_from(these, next, 1)));
    }
}

static void whole_dense_chunk(const struct strip *strip, struct chunk chunk)
{
    struct shape shape = {
        .weights = (const float *)strip->method->taps,
        .width = strip->pass->radius_x + 1,
        .height = 2 * strip->pass->radius_y + 1,
        .vectors = LANES == 16 ? MAX_VECTORS : MAX_VECTORS - 1, /* a product needs a register too */
        .paired = true,
    };
    correlate(strip, chunk, shape);
}

void FOR_THIS_ISA(whole_dense)(struct strip *strip)
{
    filter_chunks(strip, pair_row, whole_dense_chunk);
}
