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
