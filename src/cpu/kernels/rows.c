#include "cpu/kernels/rows.h"
#include "cpu/kernels/vector.h"

#include <libavutil/common.h>
#include <libavutil/intfloat.h>

/* Plain loops, which the compiler vectorises once `type` and `step` are constants. */
INLINE void unpack_run(float *restrict values, const void *restrict row, int count, int type,
                       ptrdiff_t step, struct samples samples)
{
    for (ptrdiff_t i = 0; i < count; i++) {
        if (type == SAMPLE_U8)
            values[i] = ((const uint8_t *)row)[i * step] - samples.zero;
        else if (type == SAMPLE_U16)
            values[i] = (((const uint16_t *)row)[i * step] >> samples.shift) - samples.zero;
        else
            values[i] = ((const float *)row)[i * step];
    }
}

/* Only the low 16 bits are the code. */
INLINE uint32_t code_of(float value, struct samples samples)
{
    float low = -samples.zero, high = samples.max - samples.zero;
    value = value > low ? value : low;
    return av_float2int((value < high ? value : high) + (ROUNDING_OFFSET + samples.zero));
}

INLINE void pack_run(void *restrict row, const float *restrict values, int count, int type,
                     ptrdiff_t step, struct samples samples)
{
    for (ptrdiff_t i = 0; i < count; i++) {
        if (type == SAMPLE_U8)
            ((uint8_t *)row)[i * step] = code_of(values[i], samples);
        else if (type == SAMPLE_U16)
            ((uint16_t *)row)[i * step] = code_of(values[i], samples) << samples.shift;
        else
            ((float *)row)[i * step] = values[i];
    }
}

INLINE void convert_run(void *row, float *values, int count, int type, int step,
                        struct samples samples, bool pack)
{
    if (pack)
        pack_run(row, values, count, type, step, samples);
    else
        unpack_run(values, row, count, type, step, samples);
}

/* `count` samples from x on, or with a `direction` of -1 or 0, backwards or in one place. */
INLINE void convert(const struct view *view, int y, int x, int direction, float *values, int count,
                    bool pack)
{
    struct samples samples = view->samples;
    int type = samples.type, step = view->step * direction;
    uint8_t *row = view_row(view, y) + x * view->step * sample_size(type);

#define CONVERT_AS(known_type, known_step)                                                         \
    if (type == (known_type) && step == (known_step)) {                                            \
        convert_run(row, values, count, known_type, known_step, samples, pack);                    \
        return;                                                                                    \
    }
    CONVERT_AS(SAMPLE_U8, 1)
    CONVERT_AS(SAMPLE_U16, 1)
    CONVERT_AS(SAMPLE_F32, 1)
    CONVERT_AS(SAMPLE_U8, 2)
    CONVERT_AS(SAMPLE_U16, 2)
    CONVERT_AS(SAMPLE_U8, 4)
    CONVERT_AS(SAMPLE_F32, -1)
    convert_run(row, values, count, type, step, samples, pack);
}

void unpack_row(float *values, const struct view *view, int y, int x0, int x1)
{
    convert(view, y, x0, 1, values + x0, x1 - x0, false);
}

void pack_row(const struct view *view, int y, const float *values, int x0, int x1)
{
    convert(view, y, x0, 1, (float *)values + x0, x1 - x0, true);
}

INLINE void convert_pixels(uint8_t *restrict pixels, float *restrict first, float *restrict second,
                           float *restrict third, int count, bool pack)
{
    struct samples samples = { .type = SAMPLE_U8, .max = UINT8_MAX };
    for (ptrdiff_t i = 0; i < count; i++) {
        if (pack) {
            pixels[3 * i] = code_of(first[i], samples);
            pixels[3 * i + 1] = code_of(second[i], samples);
            pixels[3 * i + 2] = code_of(third[i], samples);
        } else {
            first[i] = pixels[3 * i];
            second[i] = pixels[3 * i + 1];
            third[i] = pixels[3 * i + 2];
        }
    }
}

void convert_rgb24_row(const struct strip *strip, const struct view views[3], int y, bool pack)
{
    int x0 = strip->area.x0, count = strip->area.x1 - x0,
        first = views[0].data < views[2].data ? 0 : 2;
    uint8_t *pixels = view_row(&views[first], y) + 3 * x0;
    float *a = ring_row(&strip->spare, first) + x0, *b = ring_row(&strip->spare, 1) + x0;
    float *c = ring_row(&strip->spare, 2 - first) + x0;
    if (pack)
        convert_pixels(pixels, a, b, c, count, true);
    else
        convert_pixels(pixels, a, b, c, count, false);
}

/* A border is made of runs that go forwards, backwards or nowhere through the row. */
static void fill_border(float *values, const struct view *view, int y, int x0, int x1,
                        enum border border)
{
    if (border == BORDER_ZERO) {
        memset(values + x0, 0, (x1 - x0) * sizeof *values);
        return;
    }
    for (int x = x0, count; x < x1; x += count) {
        int source = border_index(x, view->width, border);
        int direction =
            border == BORDER_WRAP ? 1 : border_index(x + 1, view->width, border) - source;
        count = direction > 0 ? view->width - source : direction < 0 ? source + 1 : x1 - x;
        count = FFMIN(count, x1 - x);
        convert(view, y, source, direction, values + x, count, false);
    }
}

void unpack_bordered_row(float *values, const struct view *view, int y, int x0, int x1,
                         enum border border)
{
    y = border_index(y, view->height, border);
    if (y < 0) {
        memset(values + x0, 0, (x1 - x0) * sizeof *values);
        return;
    }
    int inside_x0 = av_clip(0, x0, x1), inside_x1 = av_clip(view->width, x0, x1);
    fill_border(values, view, y, x0, inside_x0, border);
    unpack_row(values, view, y, inside_x0, inside_x1);
    fill_border(values, view, y, inside_x1, x1, border);
}

void copy_row(const struct strip *strip, int y)
{
    const struct view *from = &strip->inputs[0], *to = &strip->outputs[0];
    int x0 = strip->area.x0, x1 = strip->area.x1, size = sample_size(to->samples.type);
    if (strip->copies_bytes)
        memcpy(view_row(to, y) + x0 * size, view_row(from, y) + x0 * size, (x1 - x0) * size);
    else if (to->own_floats)
        unpack_row((float *)view_row(to, y), from, y, x0, x1);
    else
        pack_row(to, y, read_row(strip, from, y, 0), x0, x1);
}

void slide_window_by(struct strip *strip, int y, const float **rows,
                     void (*load)(float *, const struct view *, int y, int x0, int x1, enum border))
{
    const struct pass *pass = strip->pass;
    int top = y - pass->radius_y, end = FFMIN(y + BLOCK_ROWS, strip->area.y1) + pass->radius_y;
    int count = 2 * pass->radius_y + BLOCK_ROWS;

    for (int frame = 0; frame <= pass->last_frame - pass->first_frame; frame++) {
        struct view view = view_of_frame(&strip->inputs[0], frame);
        for (int i = 0, slot = y % count; i < count; i++) {
            float *row = ring_row(&strip->window, frame * count + slot);
            if (top + i >= strip->window_end && top + i < end)
                load(row, &view, top + i, strip->area.x0 - pass->radius_x,
                     strip->area.x1 + pass->radius_x, pass->border);
            *rows++ = row;
            slot = slot + 1 == count ? 0 : slot + 1;
        }
    }
    strip->window_end = end;
}

void filter_blocks(struct strip *strip,
                   void (*filter)(struct strip *, const float *const *rows, float *const *out))
{
    for (int y = strip->area.y0; y < strip->area.y1; y += BLOCK_ROWS) {
        const float *rows[MAX_WINDOW_ROWS];
        float *out[BLOCK_ROWS];
        slide_window_by(strip, y, rows, unpack_bordered_row);
        for (int i = 0; i < BLOCK_ROWS; i++)
            out[i] = begin_row(strip, &strip->outputs[0], y + i, i);
        filter(strip, rows, out);
        for (int i = 0; i < BLOCK_ROWS; i++)
            finish_row(strip, &strip->outputs[0], y + i, out[i]);
    }
}
