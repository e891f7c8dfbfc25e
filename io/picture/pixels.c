#include "io/picture/pixels.h"

#include <libavutil/imgutils.h>

#include "io/report.h"

struct pixel_traits pixel_traits(enum AVPixelFormat format)
{
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(format);
    bool rgb = layout->flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL) ||
               format == AV_PIX_FMT_XYZ12LE || format == AV_PIX_FMT_XYZ12BE;
    struct pixel_traits traits = {
        .model = rgb ? MODEL_RGB : (layout->nb_components < 3 ? MODEL_GREY : MODEL_YUV),
        .log2_chroma_w = layout->log2_chroma_w,
        .log2_chroma_h = layout->log2_chroma_h,
        .alpha = layout->flags & AV_PIX_FMT_FLAG_ALPHA,
        .floating = layout->flags & AV_PIX_FMT_FLAG_FLOAT,
    };
    for (int i = 0; i < layout->nb_components; i++)
        traits.depth = FFMAX(traits.depth, layout->comp[i].depth);
    if (layout->flags & AV_PIX_FMT_FLAG_BAYER)
        traits.depth = av_get_bits_per_pixel(layout);
    return traits;
}

bool pixel_traits_hold(struct pixel_traits to, struct pixel_traits from)
{
    return to.model == from.model && to.depth >= from.depth && to.floating == from.floating &&
           to.log2_chroma_w <= from.log2_chroma_w && to.log2_chroma_h <= from.log2_chroma_h &&
           (to.alpha || !from.alpha);
}

enum AVPixelFormat pixel_format_for(struct pixel_traits traits)
{
    const AVPixFmtDescriptor *best = nullptr;
    for (const AVPixFmtDescriptor *layout = nullptr; (layout = av_pix_fmt_desc_next(layout));) {
        enum AVPixelFormat format = av_pix_fmt_desc_get_id(layout);
        if (halo_pixel_format_supported(layout->name) &&
            av_pix_fmt_count_planes(format) == layout->nb_components && !layout->comp[0].shift &&
            pixel_format_without_range(format) == format &&
            pixel_traits_hold(pixel_traits(format), traits) &&
            (!best || av_get_bits_per_pixel(layout) < av_get_bits_per_pixel(best)))
            best = layout;
    }
    return best ? av_pix_fmt_desc_get_id(best) : AV_PIX_FMT_NONE;
}

enum AVPixelFormat pixel_format_without_range(enum AVPixelFormat format)
{
    switch (format) {
    case AV_PIX_FMT_YUVJ411P:
        return AV_PIX_FMT_YUV411P;
    case AV_PIX_FMT_YUVJ420P:
        return AV_PIX_FMT_YUV420P;
    case AV_PIX_FMT_YUVJ422P:
        return AV_PIX_FMT_YUV422P;
    case AV_PIX_FMT_YUVJ440P:
        return AV_PIX_FMT_YUV440P;
    case AV_PIX_FMT_YUVJ444P:
        return AV_PIX_FMT_YUV444P;
    default:
        return format;
    }
}

struct plane_size frame_plane_size(const AVFrame *frame, int plane)
{
    int shift = plane == 1 || plane == 2 ? av_pix_fmt_desc_get(frame->format)->log2_chroma_h : 0;
    return (struct plane_size){
        .row_bytes = av_image_get_linesize(frame->format, frame->width, plane),
        .rows = AV_CEIL_RSHIFT(frame->height, shift),
    };
}

bool frame_is_full_range(const AVFrame *frame)
{
    enum color_model model = pixel_traits(frame->format).model;
    if (model == MODEL_RGB || pixel_format_without_range(frame->format) != frame->format)
        return true;
    /* Untagged grey comes from images and scientific cameras, where black is 0. */
    return frame->color_range == AVCOL_RANGE_JPEG ||
           (model == MODEL_GREY && frame->color_range != AVCOL_RANGE_MPEG);
}

bool frame_is_hdr(const AVFrame *frame)
{
    return frame->color_trc == AVCOL_TRC_SMPTE2084 || frame->color_trc == AVCOL_TRC_ARIB_STD_B67;
}

enum AVColorSpace assumed_matrix(int width, int height)
{
    /* Either way up, so that turning a frame does not change its colours. */
    bool high_definition = FFMAX(width, height) >= 1280 || FFMIN(width, height) > 576;
    return high_definition ? AVCOL_SPC_BT709 : AVCOL_SPC_SMPTE170M;
}

enum AVColorSpace frame_matrix(const AVFrame *frame)
{
    switch (frame->colorspace) {
    case AVCOL_SPC_UNSPECIFIED:
    case AVCOL_SPC_RESERVED:
    case AVCOL_SPC_RGB:
        return assumed_matrix(frame->width, frame->height);
    case AVCOL_SPC_BT470BG:
        return AVCOL_SPC_SMPTE170M;
    default:
        return frame->colorspace;
    }
}

int check_frame_size(int width, int height)
{
    if (width <= HALO_MAX_SIZE && height <= HALO_MAX_SIZE)
        return 0;
    return fail(AVERROR(ERANGE), "frames of %dx%d are above the limit of %dx%d", width, height,
                HALO_MAX_SIZE, HALO_MAX_SIZE);
}
