#include "io/output/fitter.h"

#include <string.h>

#include <libavutil/imgutils.h>

#include "io/compat.h"
#include "io/output/palette.h"
#include "io/picture/pixels.h"

static constexpr double UNSEEN_STRETCH = 0.03;

enum {
    GRID = 4 /* a multiple of any subsampling, fields included */
};

static void pad_plane(AVFrame *to, const AVFrame *from, int plane, int pixel_size)
{
    struct plane_size size = frame_plane_size(from, plane), padded = frame_plane_size(to, plane);
    int fields = frame_field_order(from) != AV_FIELD_PROGRESSIVE && size.rows > 1 ? 2 : 1;
    for (ptrdiff_t y = 0; y < padded.rows; y++) {
        uint8_t *row = to->data[plane] + y * to->linesize[plane];
        if (y >= size.rows) {
            memcpy(row, row - fields * to->linesize[plane], padded.row_bytes);
            continue;
        }
        memcpy(row, from->data[plane] + y * from->linesize[plane], size.row_bytes);
        for (int x = size.row_bytes; x < padded.row_bytes; x++)
            row[x] = row[x - pixel_size];
    }
}

static int pad(struct fitter *fitter, AVFrame **frame)
{
    AVFrame *from = *frame, *to;
    int err =
        frame_pool_get(&fitter->padded, &to, from, from->format, fitter->width, fitter->height);
    if (err < 0)
        return err;
    int pixel_sizes[4];
    av_image_fill_max_pixsteps(pixel_sizes, nullptr, av_pix_fmt_desc_get(from->format));
    for (int plane = 0; plane < av_pix_fmt_count_planes(from->format); plane++)
        pad_plane(to, from, plane, pixel_sizes[plane]);
    av_frame_free(frame);
    *frame = to;
    return 0;
}

/* Some differences are only in the tags, and need no pass over the samples. */
static void relabel(AVFrame *frame, struct picture_shape shape)
{
    if (pixel_format_without_range(frame->format) != pixel_format_without_range(shape.format) ||
        frame_is_full_range(frame) != shape.full_range)
        return;
    if (frame->format != shape.format)
        frame->color_range = AVCOL_RANGE_JPEG;
    frame->format = shape.format;
    frame->chroma_location = shape.siting;
}

static double proportions(int width, int height, AVRational pixel_aspect)
{
    return width * (pixel_aspect.num > 0 ? av_q2d(pixel_aspect) : 1) / height;
}

/* Narrows or lowers a shape to the proportions of a frame, unless they are all but the same. */
static struct picture_shape shrink_to_fit(struct picture_shape shape, AVRational pixel_aspect,
                                          const AVFrame *frame)
{
    double stretch = proportions(shape.width, shape.height, pixel_aspect) /
                     proportions(frame->width, frame->height, frame->sample_aspect_ratio);
    if (fabs(stretch - 1) < UNSEEN_STRETCH || FFMIN(shape.width, shape.height) < GRID)
        return shape;
    if (stretch > 1)
        shape.width = FFMAX((int)(shape.width / stretch) / GRID, 1) * GRID;
    else
        shape.height = FFMAX((int)(shape.height * stretch) / GRID, 1) * GRID;
    return shape;
}

bool fitter_adds_bars(const struct fitter *fitter, const AVFrame *frame)
{
    return !picture_shapes_equal(fitter->shape,
                                 shrink_to_fit(fitter->shape, fitter->pixel_aspect, frame));
}

static int centre_on_black(struct frame_pool *pool, AVFrame **frame, int width, int height)
{
    AVFrame *from = *frame, *to;
    int err = frame_pool_get(pool, &to, from, from->format, width, height);
    if (err < 0)
        return err;
    const int *stride = to->linesize;
    av_image_fill_black(to->data, (ptrdiff_t[]){ stride[0], stride[1], stride[2], stride[3] },
                        to->format, frame_is_full_range(to) ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG,
                        width, height);
    const AVFrame margin = {
        .format = to->format,
        .width = (width - from->width) / 2 / GRID * GRID,
        .height = (height - from->height) / 2 / GRID * GRID,
    };
    for (int plane = 0; plane < av_pix_fmt_count_planes(to->format); plane++) {
        struct plane_size size = frame_plane_size(from, plane);
        struct plane_size before = frame_plane_size(&margin, plane);
        av_image_copy_plane(
            to->data[plane] + (ptrdiff_t)before.rows * stride[plane] + before.row_bytes,
            stride[plane], from->data[plane], from->linesize[plane], size.row_bytes, size.rows);
    }
    av_frame_free(frame);
    *frame = to;
    return 0;
}

int fit_frame(struct fitter *fitter, AVFrame **frame)
{
    struct picture_shape shape = fitter->shape;
    bool indexed = shape.format == AV_PIX_FMT_PAL8;
    if (indexed)
        shape.format = AV_PIX_FMT_RGB32;
    relabel(*frame, shape);
    int err =
        convert(&fitter->converter, frame, shrink_to_fit(shape, fitter->pixel_aspect, *frame));
    if (err >= 0 && ((*frame)->width != shape.width || (*frame)->height != shape.height))
        err = centre_on_black(&fitter->boxed, frame, shape.width, shape.height);
    if (err >= 0 && (fitter->width != shape.width || fitter->height != shape.height))
        err = pad(fitter, frame);
    if (err >= 0 && indexed)
        err = palettize(&fitter->indexed, frame);
    (*frame)->sample_aspect_ratio = fitter->pixel_aspect;
    return err;
}

void fitter_close(struct fitter *fitter)
{
    converter_close(&fitter->converter);
    frame_pool_close(&fitter->boxed);
    frame_pool_close(&fitter->padded);
    frame_pool_close(&fitter->indexed);
}
