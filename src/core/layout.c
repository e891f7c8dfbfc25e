#include "core/layout.h"

#include <libavutil/avconfig.h>
#include <libavutil/avstring.h>
#include <libavutil/common.h>
#include <libavutil/csp.h>
#include <libavutil/pixdesc.h>

#include "core/error.h"

static int sample_type(const AVPixFmtDescriptor *format)
{
    if (format->flags & AV_PIX_FMT_FLAG_FLOAT)
        return SAMPLE_F32;
    return format->comp[0].depth > 8 ? SAMPLE_U16 : SAMPLE_U8;
}

static bool has_whole_samples(const AVPixFmtDescriptor *format)
{
    int type = sample_type(format), size = sample_size(type);
    for (int i = 0; i < format->nb_components; i++) {
        const AVComponentDescriptor *c = &format->comp[i];
        if (c->depth != format->comp[0].depth || c->depth < (type == SAMPLE_F32 ? 32 : 8) ||
            c->depth + c->shift > 8 * size || c->step % size || c->offset % size)
            return false;
    }
    return size == 1 || !(format->flags & AV_PIX_FMT_FLAG_BE) == !AV_HAVE_BIGENDIAN;
}

static const AVPixFmtDescriptor *find_supported(const char *name)
{
    const AVPixFmtDescriptor *format = name ? av_pix_fmt_desc_get(av_get_pix_fmt(name)) : nullptr;
    int foreign = AV_PIX_FMT_FLAG_PAL | AV_PIX_FMT_FLAG_BITSTREAM | AV_PIX_FMT_FLAG_HWACCEL |
                  AV_PIX_FMT_FLAG_BAYER;
    if (!format || format->flags & foreign || !has_whole_samples(format))
        return nullptr;
    bool interleaved_yuv = format->nb_components > 2 &&
                           !(format->flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PLANAR));
    return interleaved_yuv ? nullptr : format;
}

bool halo_pixel_format_supported(const char *pixel_format)
{
    return find_supported(pixel_format);
}

static void describe_coding(struct component_layout *component, int depth, bool full_range,
                            int zero_at_8_bits)
{
    if (component->samples.type == SAMPLE_F32) {
        component->level = 1 / 255.0;
        return;
    }
    component->samples.zero = zero_at_8_bits << (depth - 8);
    component->samples.max = (1 << depth) - 1;
    component->level = full_range ? component->samples.max / 255.0 : 1 << (depth - 8);
}

static const AVLumaCoefficients *matrix_named(const char *name)
{
    int space = name ? av_color_space_from_name(name) : -1;
    bool plain = space > AVCOL_SPC_RGB && space != AVCOL_SPC_YCGCO;
    const AVLumaCoefficients *matrix = plain ? av_csp_luma_coeffs_from_avcsp(space) : nullptr;
    return matrix ? matrix : av_csp_luma_coeffs_from_avcsp(AVCOL_SPC_BT709);
}

/* Checksums cover the unused byte too, so it is carried through as alpha is. */
static void describe_padding(struct layout *layout)
{
    struct component_layout *c = layout->components;
    c[COMPONENT_A] = c[0];
    c[COMPONENT_A].offset =
        (0 + 1 + 2 + 3) * sample_size(c->samples.type) - c[0].offset - c[1].offset - c[2].offset;
    layout->padded = true;
}

int layout_describe(struct layout *layout, const struct halo_format *format,
                    struct halo_error *error)
{
    const AVPixFmtDescriptor *pixels = find_supported(format->pixel_format);
    if (!pixels)
        return FAILURE(error, HALO_INVALID,
                       "cannot filter pixel format %s; convert it to planar YUV, grey or RGB",
                       format->pixel_format ? format->pixel_format : "(none)");
    if (FFMIN(format->width, format->height) < 1 ||
        FFMAX(format->width, format->height) > HALO_MAX_SIZE)
        return FAILURE(error, HALO_INVALID, "a frame of %dx%d is outside the limits, 1x1 to %dx%d",
                       format->width, format->height, HALO_MAX_SIZE, HALO_MAX_SIZE);

    *layout = (struct layout){ .rgb = pixels->flags & AV_PIX_FMT_FLAG_RGB };
    bool full_range = layout->full_range = format->full_range || layout->rgb ||
                                           av_strstart(pixels->name, "yuvj", nullptr) ||
                                           pixels->flags & AV_PIX_FMT_FLAG_FLOAT;
    const AVLumaCoefficients *matrix = matrix_named(layout->rgb ? nullptr : format->matrix);
    layout->kr = av_q2d(matrix->cr);
    layout->kb = av_q2d(matrix->cb);
    int type = sample_type(pixels);

    for (int i = 0; i < pixels->nb_components; i++) {
        const AVComponentDescriptor *source = &pixels->comp[i];
        bool alpha = pixels->flags & AV_PIX_FMT_FLAG_ALPHA && i == pixels->nb_components - 1;
        bool chroma = !layout->rgb && !alpha && i > 0;
        struct component_layout *c = &layout->components[alpha ? COMPONENT_A : i];
        *c = (struct component_layout){
            .present = true,
            .data_index = source->plane,
            .offset = source->offset,
            .step = source->step / sample_size(type),
            .shift_x = chroma ? pixels->log2_chroma_w : 0,
            .shift_y = chroma ? pixels->log2_chroma_h : 0,
            .samples = { .type = type, .shift = source->shift },
        };
        c->width = AV_CEIL_RSHIFT(format->width, c->shift_x);
        c->height = AV_CEIL_RSHIFT(format->height, c->shift_y);
        int black = full_range || alpha ? 0 : 16;
        describe_coding(c, source->depth, full_range || alpha, chroma ? 128 : black);

        layout->data_count = FFMAX(layout->data_count, source->plane + 1);
        // NOLINTNEXTLINE(*ArrayBound): FFmpeg's formats have at most four planes
        layout->row_bytes[source->plane] = c->width * source->step;
        layout->rows[source->plane] = c->height;
    }
    if (layout->rgb && pixels->nb_components == 3 && layout->components[0].step == 4)
        describe_padding(layout);
    return HALO_OK;
}
