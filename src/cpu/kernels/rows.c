#include "cpu/kernels/rows.h"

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

INLINE void pack_run(void *restrict row, const float *restrict values, int count, int type,
                     ptrdiff_t step, struct samples samples)
{
    float low = -samples.zero, high = samples.max - samples.zero;
    float offset = ROUNDING_OFFSET + samples.zero;
    for (ptrdiff_t i = 0; i < count; i++) {
        float value = values[i] > low ? values[i] : low;
        uint32_t code = av_float2int((value < high ? value : high) + offset);
        if (type == SAMPLE_U8)
            ((uint8_t *)row)[i * step] = code;
        else if (type == SAMPLE_U16)
            ((uint16_t *)row)[i * step] = code << samples.shift;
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

INLINE void convert(const struct view *view, int y, float *values, int x0, int x1, bool pack)
{
    struct samples samples = view->samples;
    int type = samples.type, step = view->step, count = x1 - x0;
    uint8_t *row = view_row(view, y) + x0 * step * sample_size(type);
    values += x0;

    if (type == SAMPLE_U8 && step == 1)
        convert_run(row, values, count, SAMPLE_U8, 1, samples, pack);
    else if (type == SAMPLE_U8 && step == 2)
        convert_run(row, values, count, SAMPLE_U8, 2, samples, pack);
    else if (type == SAMPLE_U16 && step == 1)
        convert_run(row, values, count, SAMPLE_U16, 1, samples, pack);
    else if (type == SAMPLE_U16 && step == 2)
        convert_run(row, values, count, SAMPLE_U16, 2, samples, pack);
    else if (type == SAMPLE_F32 && step == 1)
        convert_run(row, values, count, SAMPLE_F32, 1, samples, pack);
    else
        convert_run(row, values, count, type, step, samples, pack);
}

void unpack_row(float *values, const struct view *view, int y, int x0, int x1)
{
    convert(view, y, values, x0, x1, false);
}

void pack_row(const struct view *view, int y, const float *values, int x0, int x1)
{
    convert(view, y, (float *)values, x0, x1, true);
}

static void fill_border(float *values, const struct view *view, int y, int x0, int x1,
                        enum border border)
{
    const uint8_t *row = view_row(view, y);
    int type = view->samples.type;
    for (int x = x0; x < x1; x++) {
        int source = border_index(x, view->width, border);
        values[x] = 0;
        if (source >= 0)
            unpack_run(values + x, row + source * view->step * sample_size(type), 1, type, 1,
                       view->samples);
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

void slide_window(struct strip *strip, int y, const float **rows)
{
    const struct pass *pass = strip->pass;
    const struct row_ring *window = &strip->window;
    int top = y - pass->radius_y, end = FFMIN(y + BLOCK_ROWS, strip->area.y1) + pass->radius_y;

    for (int i = 0, slot = y % window->rows; i < window->rows; i++) {
        float *row = ring_row(window, slot);
        if (top + i >= strip->window_end && top + i < end)
            unpack_bordered_row(row, &strip->inputs[0], top + i, strip->area.x0 - pass->radius_x,
                                strip->area.x1 + pass->radius_x, pass->border);
        rows[i] = row;
        slot = slot + 1 == window->rows ? 0 : slot + 1;
    }
    strip->window_end = end;
}
