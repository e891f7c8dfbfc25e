#include "cpu/kernels/kernels.h"
#include "cpu/kernels/rows.h"
#include "cpu/kernels/runs.h"

/* Red, green and blue as adjacent bytes, in pixels of three or four. Green is in the middle. */
struct pixels {
    uint8_t *row; /* from the first of those bytes */
    int step;     /* 0 for any other layout */
    bool red_first;
};

INLINE struct pixels pixels_of(const struct view views[3], int y)
{
    if (views->samples.type != SAMPLE_U8 || views->step < 3)
        return (struct pixels){};
    bool red_first = views[0].data < views[2].data;
    return (struct pixels){ view_row(&views[red_first ? 0 : 2], y), views->step, red_first };
}

/* A vector of bytes from pixel x on, cut short at the end of the row's last colour. */
INLINE size_t bytes_within(struct pixels pixels, int x, int end)
{
    return FFMIN((size_t)(end - 1 - x) * pixels.step + 3, sizeof(bytes));
}

INLINE bytes load_pixels(struct pixels pixels, int x, int end)
{
    bytes all, staged;
    const void *from = pixels.row + x * pixels.step;
    if (bytes_within(pixels, x, end) < sizeof all)
        from = memcpy(memset(&staged, 0, sizeof staged), from, bytes_within(pixels, x, end));
    memcpy(&all, from, sizeof all);
    return pixels.step == 3 ? bytes_spread_triples(all) : all;
}

/* It spoils the next few pixels, and keeps the fourth byte of each. */
INLINE void store_pixels(struct pixels pixels, int x, int end, const real rgb[3])
{
    ints codes[4] = {};
    UNROLL
    for (int c = 0; c < 3; c++)
        codes[c] =
            round_within(pixels.red_first ? rgb[c] : rgb[2 - c], real_of(0), real_of(UINT8_MAX));
    if (pixels.step == 4)
        codes[3] = byte_of_lanes(load_pixels(pixels, x, end), 3);
    bytes all = bytes_from_ints(codes, 0, true);
    if (pixels.step == 3)
        all = bytes_squeeze_triples(all);
    if (bytes_within(pixels, x, end) < sizeof all)
        memcpy(pixels.row + x * pixels.step, &(bytes[]){ all }, bytes_within(pixels, x, end));
    else
        memcpy(pixels.row + x * pixels.step, &all, sizeof all);
}

INLINE void transform_row(const struct strip *strip, int y, struct pixels from, struct pixels to)
{
    const float *in[3];
    float *out[3];
    real k[9];
    UNROLL
    for (int i = 0; i < 9; i++)
        k[i] = real_of(strip->pass->weights[i]);
    UNROLL
    for (int c = 0; c < 3; c++) {
        in[c] = from.step ? nullptr : read_row(strip, &strip->inputs[c], y, c);
        out[c] = begin_row(strip, &strip->outputs[c], y, c);
    }

    ptrdiff_t ahead = bytes_ahead(strip->inputs);
    for (int x = strip->area.x0, end = strip->area.x1; x < end; x += LANES) {
        real given[3], results[3];
        if (from.step)
            fetch_soon(from.row + ahead + x * from.step, 1);
        bytes pixels = from.step ? load_pixels(from, x, end) : (bytes){};
        UNROLL
        for (int c = 0; c < 3; c++) {
            ints codes = byte_of_lanes(pixels, from.red_first ? c : 2 - c);
            given[c] = from.step ? __builtin_convertvector(codes, real) : real_load(in[c] + x);
        }
        UNROLL
        for (int c = 0; c < 3; c++) {
            results[c] = dot3(given[0], given[1], given[2], k[3 * c], k[3 * c + 1], k[3 * c + 2]);
            if (!to.step)
                real_store(out[c] + x, results[c]);
        }
        if (to.step)
            store_pixels(to, x, end, results);
    }
    for (int c = 0; c < 3 && !to.step; c++)
        finish_row(strip, &strip->outputs[c], y, out[c]);
}

void FOR_THIS_ISA(matrix)(struct strip *strip)
{
    for (int y = strip->area.y0; y < strip->area.y1; y++) {
        struct pixels from = pixels_of(strip->inputs, y), to = pixels_of(strip->outputs, y);
        struct pixels planes = {};
        if (from.step)
            transform_row(strip, y, from, planes);
        else if (to.step)
            transform_row(strip, y, planes, to);
        else
            transform_row(strip, y, planes, planes);
    }
}
