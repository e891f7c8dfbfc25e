#include "io/output/colour_tags.h"

#include <libavutil/avstring.h>

#include "io/output/container.h"
#include "io/picture/pixels.h"

#define TAG_THEMSELVES "h264,hevc,vvc,vp9,av1"
#define ALWAYS_601 "mjpeg,webp,theora,vp8,tiff,speedhq"
#define ALWAYS_LIMITED "webp,theora,vp8,mpeg2video,prores,dnxhd,dvvideo"

/* These are played as untagged, whatever their container says. */
#define OLDER_THAN_TAGS "mpeg1video,mpeg4,msmpeg4v2,msmpeg4v3,wmv1,wmv2,flv1,h263"

static bool container_tags_matrix(const AVOutputFormat *output, const AVFrame *frame)
{
    unsigned features = container_of(output)->features;
    /* QuickTime's tag is written whole or not at all. A conversion from RGB completes it. */
    bool is_complete = pixel_traits(frame->format).model == MODEL_RGB ||
                       (frame->color_primaries != AVCOL_PRI_UNSPECIFIED &&
                        frame->color_trc != AVCOL_TRC_UNSPECIFIED);
    return features & HOLDS_MATRIX || (features & IS_QUICKTIME && is_complete);
}

static enum AVColorSpace matrix_as_read(const char *codec, const AVOutputFormat *output,
                                        const AVFrame *frame, enum AVColorSpace own)
{
    if (av_match_name(codec, ALWAYS_601))
        return AVCOL_SPC_SMPTE170M;
    if (av_match_name(codec, "dnxhd"))
        return AVCOL_SPC_BT709;
    bool is_tagged =
        av_match_name(codec, TAG_THEMSELVES ",mpeg2video,prores,utvideo") ||
        (container_tags_matrix(output, frame) && !av_match_name(codec, OLDER_THAN_TAGS));
    return is_tagged ? own : assumed_matrix(frame->width, frame->height);
}

static bool can_be_full_range(struct encoder_choice choice, const AVOutputFormat *output)
{
    const char *codec = avcodec_get_name(choice.codec->id);
    if (av_match_name(codec, ALWAYS_LIMITED "," OLDER_THAN_TAGS))
        return false;
    /* An encoder that asks for one of JPEG's formats has the full range by definition. */
    bool is_like_jpeg = pixel_format_without_range(choice.format) != choice.format &&
                        choice.codec->id != AV_CODEC_ID_RAWVIDEO;
    return is_like_jpeg || av_match_name(codec, TAG_THEMSELVES) ||
           container_of(output)->features & HOLDS_RANGE;
}

struct picture_shape shape_as_read(struct encoder_choice choice, const AVOutputFormat *output,
                                   const AVFrame *frame)
{
    struct picture_shape shape = picture_shape_as(frame, choice.format);
    if (pixel_traits(shape.format).model != MODEL_YUV)
        return shape;
    bool is_webcam = av_match_name("v4l2", output->name);
    const char *codec = avcodec_get_name(choice.codec->id);
    shape.matrix =
        is_webcam ? AVCOL_SPC_SMPTE170M : matrix_as_read(codec, output, frame, shape.matrix);
    shape.full_range &= !is_webcam && can_be_full_range(choice, output);
    return shape;
}
