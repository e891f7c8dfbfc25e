#include "io/fitter.h"

#include <string.h>

#include <libavutil/imgutils.h>

#include "io/compat.h"
#include "io/palette.h"
#include "io/pixels.h"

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
    av_image_fill_max_pixsteps(pixel_sizes, NULL, av_pix_fmt_desc_get(from->format));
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

int fit_frame(struct fitter *fitter, AVFrame **frame)
{
    struct picture_shape shape = fitter->shape;
    bool indexed = shape.format == AV_PIX_FMT_PAL8;
    if (indexed)
        shape.format = AV_PIX_FMT_RGB32;
    relabel(*frame, shape);
    int err = convert(&fitter->converter, frame, shape);
    if (err >= 0 && (fitter->width != shape.width || fitter->height != shape.height))
        err = pad(fitter, frame);
    return err >= 0 && indexed ? palettize(&fitter->indexed, frame) : err;
}

void fitter_close(struct fitter *fitter)
{
    converter_close(&fitter->converter);
    frame_pool_close(&fitter->padded);
    frame_pool_close(&fitter->indexed);
}
