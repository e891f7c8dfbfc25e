#include "io/picture/orient.h"

#include <stdlib.h>

#include <libavutil/bswap.h>
#include <libavutil/imgutils.h>
#include <libavutil/intreadwrite.h>

#include "io/compat.h"
#include "io/picture/pixels.h"

enum {
    WORD = 8 /* bytes */
};

/* Where the pixels of one upright plane come from. */
struct walk {
    const uint8_t *origin;
    ptrdiff_t step_x, step_y;
    int width, height;
    bool transposes;
};

struct orientation frame_orientation(const AVFrame *frame)
{
    const AVFrameSideData *side = av_frame_get_side_data(frame, AV_FRAME_DATA_DISPLAYMATRIX);
    if (!side || side->size < 9 * sizeof(int32_t))
        return (struct orientation){};

    /* A stored pixel (x, y) is shown at (ax + cy, bx + dy). */
    const int32_t *matrix = (const int32_t *)side->data;
    int64_t a = matrix[0], b = matrix[1], c = matrix[3], d = matrix[4];
    int64_t straight = llabs(a) + llabs(d), crossed = llabs(b) + llabs(c);
    if (straight > 64 * crossed)
        return (struct orientation){ .flip_x = a < 0, .flip_y = d < 0 };
    if (crossed > 64 * straight)
        return (struct orientation){ .transpose = true, .flip_x = b < 0, .flip_y = c < 0 };
    return (struct orientation){};
}

static av_always_inline void copy_pixels(uint8_t *to, ptrdiff_t stride, struct walk from, int size,
                                         int left, int top)
{
    for (int y = top; y < from.height; y++)
        for (int x = left; x < from.width; x++)
            memcpy(to + y * stride + x * size, from.origin + y * from.step_y + x * from.step_x,
                   size);
}

/* Every other run of so many bytes in a word, from the lowest. */
static av_always_inline uint64_t even_runs(int bytes)
{
    return bytes == 1 ? 0x00ff00ff00ff00ff : bytes == 2 ? 0x0000ffff0000ffff : 0x00000000ffffffff;
}

static av_always_inline uint64_t reverse_pixels(uint64_t word, int size)
{
    word = av_bswap64(word);
    for (int run = 1; run < size; run *= 2)
        word = (word & even_runs(run)) << 8 * run | (word >> 8 * run & even_runs(run));
    return word;
}

/* Swaps the corners off the diagonal, of the whole square and then of ever smaller ones. */
static av_always_inline void transpose_pixels(uint64_t rows[WORD], int size)
{
    int side = WORD / size;
#pragma GCC unroll 3
    for (int half = side / 2; half; half /= 2)
#pragma GCC unroll 8
        for (int i = 0; i < side; i++)
            if (!(i & half)) {
                int shift = 8 * half * size;
                uint64_t difference = (rows[i] >> shift ^ rows[i + half]) & even_runs(half * size);
                rows[i] ^= difference << shift;
                rows[i + half] ^= difference;
            }
}

/* A square whose rows each fill a word, so that it turns in registers. */
static av_always_inline void copy_square(uint8_t *to, ptrdiff_t stride, const uint8_t *from,
                                         struct walk walk, int size)
{
    int side = WORD / size;
    ptrdiff_t along = walk.transposes ? walk.step_y : walk.step_x;
    ptrdiff_t across = walk.transposes ? walk.step_x : walk.step_y;
    uint64_t rows[WORD];
#pragma GCC unroll 8
    for (int i = 0; i < side; i++)
        rows[i] = along > 0 ? AV_RL64(from + i * across)
                            : reverse_pixels(AV_RL64(from + i * across + size - WORD), size);
    if (walk.transposes)
        transpose_pixels(rows, size);
#pragma GCC unroll 8
    for (int i = 0; i < side; i++)
        AV_WL64(to + i * stride, rows[i]);
}

static av_always_inline void copy_squares(uint8_t *to, ptrdiff_t stride, struct walk from, int size)
{
    int side = WORD / size;
    int width = from.width / side * side, height = from.height / side * side;
    for (int y = 0; y < height; y += side)
        for (int x = 0; x < width; x += side)
            copy_square(to + y * stride + x * size, stride,
                        from.origin + y * from.step_y + x * from.step_x, from, size);
    copy_pixels(to, stride, from, size, width, 0);
    copy_pixels(to, stride, from, size, 0, height);
}

/* With a constant pixel size, the loops over a square unroll. */
static void copy_plane(uint8_t *to, ptrdiff_t stride, struct walk from, int pixel_size)
{
    if (pixel_size == 1)
        copy_squares(to, stride, from, 1);
    else if (pixel_size == 2)
        copy_squares(to, stride, from, 2);
    else if (pixel_size == 4)
        copy_squares(to, stride, from, 4);
    else
        copy_pixels(to, stride, from, pixel_size, 0, 0);
}

static void turn_picture(AVFrame *to, const AVFrame *from, struct orientation turn)
{
    int pixel_sizes[4];
    av_image_fill_max_pixsteps(pixel_sizes, nullptr, av_pix_fmt_desc_get(from->format));
    for (int plane = 0; plane < av_pix_fmt_count_planes(from->format); plane++) {
        struct plane_size size = frame_plane_size(from, plane);
        struct walk walk = {
            .origin = from->data[plane],
            .step_x = pixel_sizes[plane],
            .step_y = from->linesize[plane],
            .width = size.row_bytes / pixel_sizes[plane],
            .height = size.rows,
            .transposes = turn.transpose,
        };
        if (turn.flip_x) {
            walk.origin += (walk.width - 1) * walk.step_x;
            walk.step_x = -walk.step_x;
        }
        if (turn.flip_y) {
            walk.origin += (walk.height - 1) * walk.step_y;
            walk.step_y = -walk.step_y;
        }
        if (turn.transpose) {
            FFSWAP(ptrdiff_t, walk.step_x, walk.step_y);
            FFSWAP(int, walk.width, walk.height);
        }
        copy_plane(to->data[plane], to->linesize[plane], walk, pixel_sizes[plane]);
    }
}

static void turn_tags(AVFrame *frame, struct orientation turn)
{
    av_frame_remove_side_data(frame, AV_FRAME_DATA_DISPLAYMATRIX);
    enum AVFieldOrder order = frame_field_order(frame);
    if (turn.transpose) {
        frame_set_field_order(frame, AV_FIELD_PROGRESSIVE); /* the fields are columns now */
        if (frame->sample_aspect_ratio.num)
            frame->sample_aspect_ratio = av_inv_q(frame->sample_aspect_ratio);
    } else if (turn.flip_y && frame->height % 2 == 0 && order != AV_FIELD_PROGRESSIVE) {
        frame_set_field_order(frame, order == AV_FIELD_TT ? AV_FIELD_BB : AV_FIELD_TT);
    }
}

int orient(struct frame_pool *pool, AVFrame **frame)
{
    AVFrame *stored = *frame, *upright;
    struct orientation turn = frame_orientation(stored);
    if (orientation_is_upright(turn))
        return 0;
    int err = frame_pool_get(pool, &upright, stored, stored->format,
                             turn.transpose ? stored->height : stored->width,
                             turn.transpose ? stored->width : stored->height);
    if (err < 0)
        return err;
    turn_picture(upright, stored, turn);
    turn_tags(upright, turn);
    av_frame_free(frame);
    *frame = upright;
    return 0;
}
