#include "io/output/palette.h"

#include <stdlib.h>
#include <string.h>

#include <libavutil/mem.h>

enum {
    COLORS = AVPALETTE_COUNT,
    TRANSPARENT = 0x00FFFFFF, /* white, as GIF decoders give it */
    CELL_BITS = 5,
    CELLS = 1 << 3 * CELL_BITS,
    SLOTS = 4 * COLORS,
};

static uint32_t pixel_at(const AVFrame *frame, int x, ptrdiff_t y)
{
    uint32_t pixel = ((const uint32_t *)(frame->data[0] + y * frame->linesize[0]))[x];
    return pixel >> 31 ? pixel | 0xFF000000 : TRANSPARENT;
}

static int channel(uint32_t pixel, int index)
{
    return (int)(pixel >> 8 * index & 0xFF);
}

/* Returns false if there are too many colours. */
static bool map_exactly(AVFrame *to, const AVFrame *from)
{
    uint32_t *palette = (uint32_t *)to->data[1];
    uint16_t slots[SLOTS] = {}; /* a hash table of palette indices, plus one */
    int used = 0;
    for (ptrdiff_t y = 0; y < from->height; y++) {
        for (int x = 0; x < from->width; x++) {
            uint32_t pixel = pixel_at(from, x, y);
            unsigned slot = (pixel * 0x9E3779B1u >> 16) % SLOTS;
            while (slots[slot] && palette[slots[slot] - 1] != pixel)
                slot = (slot + 1) % SLOTS;
            if (!slots[slot]) {
                if (used == COLORS)
                    return false;
                palette[used++] = pixel;
                slots[slot] = used;
            }
            to->data[0][y * to->linesize[0] + x] = slots[slot] - 1;
        }
    }
    return true;
}

/* The pixels of a small cube of colour space, or of a box of such cubes. */
struct tally {
    double count, sum[3], squares[3];
};

struct box {
    int first, end; /* in quantizer.used */
    struct tally tally;
};

struct quantizer {
    struct tally cells[CELLS];
    uint16_t used[CELLS];
    uint8_t nearest[CELLS];
    bool has_nearest[CELLS];
    struct box boxes[COLORS - 1]; /* the last entry is transparent */
    int box_count;
};

static int cell_of(const int color[3])
{
    int cell = 0;
    for (int c = 0; c < 3; c++)
        cell = cell << CELL_BITS | color[c] >> (8 - CELL_BITS);
    return cell;
}

static double spread(const struct tally *tally, int c)
{
    return tally->squares[c] - tally->sum[c] * tally->sum[c] / tally->count;
}

static struct box make_box(const struct quantizer *quantizer, int first, int end)
{
    struct box box = { .first = first, .end = end };
    for (int i = first; i < end; i++) {
        const struct tally *cell = &quantizer->cells[quantizer->used[i]];
        box.tally.count += cell->count;
        for (int c = 0; c < 3; c++) {
            box.tally.sum[c] += cell->sum[c];
            box.tally.squares[c] += cell->squares[c];
        }
    }
    return box;
}

static void count_colors(struct quantizer *quantizer, const AVFrame *frame)
{
    int used = 0;
    for (int y = 0; y < frame->height; y++) {
        for (int x = 0; x < frame->width; x++) {
            uint32_t pixel = pixel_at(frame, x, y);
            int color[3] = { channel(pixel, 0), channel(pixel, 1), channel(pixel, 2) };
            struct tally *cell = &quantizer->cells[cell_of(color)];
            if (pixel == TRANSPARENT)
                continue;
            if (!cell->count++)
                quantizer->used[used++] = cell_of(color);
            for (int c = 0; c < 3; c++) {
                cell->sum[c] += color[c];
                cell->squares[c] += color[c] * color[c];
            }
        }
    }
    quantizer->boxes[quantizer->box_count++] = make_box(quantizer, 0, used);
}

/* Cuts the box with the greatest squared error at its mean. Returns false if none can be cut. */
static bool split_worst_box(struct quantizer *quantizer)
{
    struct box *worst = nullptr;
    int axis = 0;
    for (struct box *box = quantizer->boxes; box < quantizer->boxes + quantizer->box_count; box++) {
        for (int c = 0; c < 3 && box->end - box->first > 1; c++) {
            if (!worst || spread(&box->tally, c) > spread(&worst->tally, axis)) {
                worst = box;
                axis = c;
            }
        }
    }
    if (!worst)
        return false;

    int middle = worst->first;
    for (int i = worst->first; i < worst->end; i++) {
        const struct tally *cell = &quantizer->cells[quantizer->used[i]];
        if (cell->sum[axis] / cell->count < worst->tally.sum[axis] / worst->tally.count) {
            FFSWAP(uint16_t, quantizer->used[i], quantizer->used[middle]);
            middle++;
        }
    }
    middle = av_clip(middle, worst->first + 1, worst->end - 1);
    quantizer->boxes[quantizer->box_count++] = make_box(quantizer, middle, worst->end);
    *worst = make_box(quantizer, worst->first, middle);
    return true;
}

static int nearest_entry(struct quantizer *quantizer, const uint32_t *palette, const int color[3])
{
    int cell = cell_of(color), least = INT_MAX;
    for (int entry = 0; entry < quantizer->box_count && !quantizer->has_nearest[cell]; entry++) {
        int distance = 0;
        for (int c = 0; c < 3; c++) {
            int centre = (color[c] & ~7) + 4;
            distance +=
                (centre - channel(palette[entry], c)) * (centre - channel(palette[entry], c));
        }
        if (distance < least) {
            least = distance;
            quantizer->nearest[cell] = entry;
        }
    }
    quantizer->has_nearest[cell] = true;
    return quantizer->nearest[cell];
}

/* An ordered dither hides banding, and unlike error diffusion it stays still between frames. */
static void map_dithered(struct quantizer *quantizer, AVFrame *to, const AVFrame *from)
{
    static const int8_t dither[4][4] = {
        { -4, 0, -3, 1 }, { 2, -2, 3, -1 }, { -2, 2, -3, 1 }, { 4, 0, 3, -1 }
    };
    for (ptrdiff_t y = 0; y < from->height; y++) {
        for (int x = 0; x < from->width; x++) {
            uint32_t pixel = pixel_at(from, x, y);
            int color[3];
            for (int c = 0; c < 3; c++)
                color[c] = av_clip_uint8(channel(pixel, c) + dither[y % 4][x % 4]);
            to->data[0][y * to->linesize[0] + x] =
                pixel == TRANSPARENT ? COLORS - 1
                                     : nearest_entry(quantizer, (uint32_t *)to->data[1], color);
        }
    }
}

static int quantize(AVFrame *to, const AVFrame *from)
{
    struct quantizer *quantizer = av_mallocz(sizeof *quantizer);
    if (!quantizer)
        return AVERROR(ENOMEM);
    count_colors(quantizer, from);
    while (quantizer->box_count < COLORS - 1 && split_worst_box(quantizer))
        continue;
    uint32_t *palette = (uint32_t *)to->data[1];
    for (int entry = 0; entry < quantizer->box_count; entry++) {
        const struct tally *tally = &quantizer->boxes[entry].tally;
        palette[entry] = 0xFF000000;
        for (int c = 0; c < 3; c++)
            palette[entry] |= (uint32_t)lrint(tally->sum[c] / tally->count) << 8 * c;
    }
    palette[COLORS - 1] = TRANSPARENT;
    map_dithered(quantizer, to, from);
    av_free(quantizer);
    return 0;
}

int palettize(struct frame_pool *pool, AVFrame **frame)
{
    AVFrame *from = *frame, *to;
    int err = frame_pool_get(pool, &to, from, AV_PIX_FMT_PAL8, from->width, from->height);
    if (err < 0)
        return err;
    /* The encoder marks unchanged pixels with a transparent entry, if it finds a spare one. */
    for (int entry = 0; entry < COLORS; entry++)
        ((uint32_t *)to->data[1])[entry] = TRANSPARENT;
    if (!map_exactly(to, from))
        err = quantize(to, from);
    if (err >= 0)
        FFSWAP(AVFrame *, *frame, to);
    av_frame_free(&to);
    return err;
}
