#include "io/side_data.h"

#include <libavutil/mastering_display_metadata.h>

#include "io/compat.h"
#include "io/encoder_choice.h"
#include "io/report.h"

static const void *side_data(const AVFrame *frame, enum AVFrameSideDataType type)
{
    const AVFrameSideData *entry = av_frame_get_side_data(frame, type);
    return entry ? entry->data : NULL;
}

static long in_units(AVRational value, int units_per_one)
{
    return value.den ? lrint(av_q2d(value) * units_per_one) : 0;
}

/* In the notation that x264 and x265 share. */
static void print_display(AVBPrint *text, const AVMasteringDisplayMetadata *display)
{
    const int chromaticity = 50000, luminance = 10000;
    for (int i = 1; i <= 3; i++) {
        const AVRational *primary = display->display_primaries[i % 3];
        av_bprintf(text, "%c(%ld,%ld)", "RGB"[i % 3], in_units(primary[0], chromaticity),
                   in_units(primary[1], chromaticity));
    }
    av_bprintf(text, "WP(%ld,%ld)L(%ld,%ld)", in_units(display->white_point[0], chromaticity),
               in_units(display->white_point[1], chromaticity),
               in_units(display->max_luminance, luminance),
               in_units(display->min_luminance, luminance));
}

int side_data_to_encoder(AVCodecContext *encoder, AVDictionary **options, const AVFrame *frame)
{
    const AVMasteringDisplayMetadata *display =
        side_data(frame, AV_FRAME_DATA_MASTERING_DISPLAY_METADATA);
    const AVContentLightMetadata *light = side_data(frame, AV_FRAME_DATA_CONTENT_LIGHT_LEVEL);
    bool x265 = !strcmp(encoder->codec->name, "libx265");
    int err = encoder_set_side_data(encoder, frame, AV_FRAME_DATA_MASTERING_DISPLAY_METADATA);
    if (err >= 0)
        err = encoder_set_side_data(encoder, frame, AV_FRAME_DATA_CONTENT_LIGHT_LEVEL);
    if (err < 0 || (!x265 && strcmp(encoder->codec->name, "libx264") != 0))
        return err;

    /* Before FFmpeg 7, only their own parameters reach these two encoders. */
    AVBPrint text;
    av_bprint_init(&text, 0, AV_BPRINT_SIZE_AUTOMATIC);
    if (display && display->has_primaries && display->has_luminance) {
        av_bprintf(&text, ":%s=", x265 ? "master-display" : "mastering-display");
        print_display(&text, display);
    }
    if (light)
        av_bprintf(&text, ":%s=%u,%u", x265 ? "max-cll" : "cll", light->MaxCLL, light->MaxFALL);
    return text.len
               ? add_encoder_option(options, x265 ? "x265-params" : "x264-params", text.str + 1)
               : 0;
}

static const struct {
    enum AVPacketSideDataType on_track;
    enum AVFrameSideDataType on_frame;
} static_kinds[] = {
    { AV_PKT_DATA_DISPLAYMATRIX, AV_FRAME_DATA_DISPLAYMATRIX },
    { AV_PKT_DATA_MASTERING_DISPLAY_METADATA, AV_FRAME_DATA_MASTERING_DISPLAY_METADATA },
    { AV_PKT_DATA_CONTENT_LIGHT_LEVEL, AV_FRAME_DATA_CONTENT_LIGHT_LEVEL },
    { AV_PKT_DATA_ICC_PROFILE, AV_FRAME_DATA_ICC_PROFILE },
    { AV_PKT_DATA_SPHERICAL, AV_FRAME_DATA_SPHERICAL },
    { AV_PKT_DATA_STEREO3D, AV_FRAME_DATA_STEREO3D },
};

int side_data_to_frame(AVFrame *frame, const AVStream *track)
{
    for (size_t i = 0; i < FF_ARRAY_ELEMS(static_kinds); i++) {
        const AVPacketSideData *from = stream_side_data(track, static_kinds[i].on_track);
        if (!from || side_data(frame, static_kinds[i].on_frame))
            continue;
        AVFrameSideData *to = av_frame_new_side_data(frame, static_kinds[i].on_frame, from->size);
        if (!to)
            return AVERROR(ENOMEM);
        memcpy(to->data, from->data, from->size);
    }
    return 0;
}

int side_data_to_track(AVStream *track, const AVFrame *frame)
{
    int err = 0;
    for (size_t i = 0; i < FF_ARRAY_ELEMS(static_kinds) && err >= 0; i++) {
        const AVFrameSideData *from = av_frame_get_side_data(frame, static_kinds[i].on_frame);
        if (from)
            err = stream_set_side_data(track, static_kinds[i].on_track, from->data, from->size);
    }
    return err;
}

void side_data_drop_stale(AVFrame *frame, AVBPrint *losses)
{
    static const struct {
        enum AVFrameSideDataType type;
        const char *name;
    } kinds[] = {
        { AV_FRAME_DATA_DOVI_RPU_BUFFER, "Dolby Vision metadata" },
        { AV_FRAME_DATA_DOVI_METADATA, "Dolby Vision metadata" },
        { AV_FRAME_DATA_DYNAMIC_HDR_PLUS, "HDR10+ metadata" },
        { AV_FRAME_DATA_DYNAMIC_HDR_VIVID, "HDR Vivid metadata" },
    };
    for (size_t i = 0; i < FF_ARRAY_ELEMS(kinds); i++) {
        if (side_data(frame, kinds[i].type))
            list_add(losses, "%s", kinds[i].name);
        av_frame_remove_side_data(frame, kinds[i].type);
    }
}
