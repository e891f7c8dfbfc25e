#include "cpu/kernels/rows.h"
#include "cpu/kernels/runs.h"

INLINE void load_row(float *values, const struct view *view, int y, int x0, int x1,
                     enum border border, enum lane_order order)
{
    struct span span = span_of(view, x0, x1, border);
    const uint8_t *row = view_bordered_row(view, y, border);
    for (int x = x0 & -LANES; x < x1; x += RUN) {
        real run[RUN_VECTORS];
        load_run(run, &span, row, x, order);
        write_floats(values + x, run);
    }
}

void unpack_row(float *values, const struct view *view, int y, int x0, int x1, enum border border)
{
    load_row(values, view, y, x0, x1, border, IN_LINE);
}

void deal_row(float *values, const struct view *view, int y, int x0, int x1, enum border border)
{
    load_row(values, view, y, x0, x1, border, DEALT);
}

void pack_row(const struct view *view, int y, const float *values, int x0, int x1)
{
    struct span span = span_of(view, x0, x1, BORDER_ZERO);
    uint8_t *row = view_row(view, y);
    for (int x = x0; x < x1; x += RUN) {
        real run[RUN_VECTORS];
        read_floats(run, values + x - x0);
        store_run(&span, row, x, run, IN_LINE);
    }
}

void copy_row(const struct strip *strip, int y)
{
    struct span in = span_of_strip(strip, strip->inputs),
                out = span_of_strip(strip, strip->outputs);
    uint8_t *from = view_row(in.view, y), *to = view_row(out.view, y);
    if (strip->copies_bytes) {
        copy_samples(out.view, to, from, out.x0, out.x1);
        return;
    }
    for (int x = in.x0; x < in.x1; x += RUN) {
        real run[RUN_VECTORS];
        load_run(run, &in, from, x, IN_LINE);
        store_run(&out, to, x, run, IN_LINE);
    }
}

void slide_window(struct strip *strip, int y, const float **rows, row_loader *load)
{
    const struct pass *pass = strip->pass;
    int top = y - pass->radius_y, end = y + rows_in_block(strip, y) + pass->radius_y;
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

void filter_block(const struct strip *strip, struct chunk block, chunk_filter *filter)
{
    const struct view *output = strip->outputs;
    alignas(real) float results[BLOCK_ROWS][CHUNK];
    float *out[BLOCK_ROWS];
    int y = block.y, count = rows_in_block(strip, y);
    for (int x = block.x0; x < block.x1; x += CHUNK) {
        struct chunk chunk = { block.rows, out, x, FFMIN(x + CHUNK, block.x1), y, block.begins };
        for (int i = 0; i < BLOCK_ROWS; i++)
            out[i] =
                output->own_floats && i < count ? (float *)view_row(output, y + i) + x : results[i];
        filter(strip, chunk);
        for (int i = 0; i < count && !output->own_floats; i++)
            pack_row(output, y + i, results[i], chunk.x0, chunk.x1);
    }
}

void filter_chunks(struct strip *strip, row_loader *load, chunk_filter *filter)
{
    const float *rows[MAX_WINDOW_ROWS];
    struct rect area = strip->area;
    for (int y = area.y0; y < area.y1; y += BLOCK_ROWS) {
        struct chunk block = { rows, nullptr, area.x0, area.x1, y, window_is_empty(strip) };
        slide_window(strip, y, rows, load);
        filter_block(strip, block, filter);
    }
}
