/* Ranks of 8-bit samples in byte lanes: four times as many at once, and the same result. */
#include <stdint.h>
#include <string.h>

#include <libavutil/common.h>

#include "cpu/kernels/isa.h"

typedef uint8_t lane;
typedef lane real __attribute__((vector_size(4 * LANES)));

INLINE real real_load(const lane *from)
{
    real value;
    memcpy(&value, from, sizeof value);
    return value;
}

#if LANES == 16
#define real_min(a, b) ((real)_mm512_min_epu8((__m512i)(a), (__m512i)(b)))
#define real_max(a, b) ((real)_mm512_max_epu8((__m512i)(a), (__m512i)(b)))
#elif LANES == 8
#define real_min(a, b) ((real)_mm256_min_epu8((__m256i)(a), (__m256i)(b)))
#define real_max(a, b) ((real)_mm256_max_epu8((__m256i)(a), (__m256i)(b)))
#else
#define real_min(a, b) ((b) ^ (((a) ^ (b)) & (real)((a) < (b))))
#define real_max(a, b) ((a) ^ (((a) ^ (b)) & (real)((a) < (b))))
#endif

#include "cpu/kernels/kernels.h"
#include "cpu/kernels/rank_block.h"
#include "cpu/kernels/rows.h"

static lane byte_past_edge(const struct view *view, const lane *row, int x, enum border border)
{
    x = border_index(x, view->width, border);
    return x < 0 ? view->samples.zero : row[x];
}

static void load_bytes(float *row, const struct view *view, int y, int x0, int x1,
                       enum border border)
{
    lane *bytes = (lane *)row;
    y = border_index(y, view->height, border);
    if (y < 0) {
        memset(bytes + x0, view->samples.zero, x1 - x0);
        return;
    }
    const lane *source = view_row(view, y);
    int inside_x0 = FFMAX(x0, 0), inside_x1 = FFMIN(x1, view->width);
    memcpy(bytes + inside_x0, source + inside_x0, inside_x1 - inside_x0);
    for (int x = x0; x < inside_x0; x++)
        bytes[x] = byte_past_edge(view, source, x, border);
    for (int x = inside_x1; x < x1; x++)
        bytes[x] = byte_past_edge(view, source, x, border);
}

void FOR_THIS_ISA(rank_bytes)(struct strip *strip)
{
    /* The results are rows of the input's own type, which go out as any copy does. */
    struct strip results = *strip;
    results.inputs[0].data = (lane *)ring_row(&strip->spare, 1);
    results.inputs[0].stride = strip->spare.stride * sizeof(float);
    results.inputs[0].rows = BLOCK_ROWS;

    for (int y = strip->area.y0; y < strip->area.y1; y += BLOCK_ROWS) {
        const float *window[MAX_WINDOW_ROWS];
        const lane *rows[2 * MAX_RANK_RADIUS + BLOCK_ROWS];
        lane *out[BLOCK_ROWS];
        slide_window_by(strip, y, window, load_bytes);
        for (int j = 0; j < 2 * strip->pass->radius_y + BLOCK_ROWS; j++)
            rows[j] = (const lane *)window[j];
        for (int i = 0; i < BLOCK_ROWS; i++)
            out[i] = view_row(&results.inputs[0], y + i);

        for (int x = strip->area.x0; x < strip->area.x1; x += sizeof(real)) {
            real block[BLOCK_ROWS];
            rank_block(block, strip->pass, rows, x);
            for (int i = 0; i < BLOCK_ROWS; i++)
                memcpy(out[i] + x, &block[i], sizeof(real));
        }
        for (int i = 0; i < BLOCK_ROWS && y + i < strip->area.y1; i++)
            copy_row(&results, y + i);
    }
}
