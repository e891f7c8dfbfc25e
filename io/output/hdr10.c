#include "io/output/hdr10.h"

#include <libavutil/mastering_display_metadata.h>

#include "io/compat.h"
#include "io/output/encoder_choice.h"
#include "io/picture/side_data.h"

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

int hdr10_to_encoder(AVCodecContext *encoder, AVDictionary **options, const AVFrame *frame)
{
    const AVMasteringDisplayMetadata *display =
        frame_side_data(frame, AV_FRAME_DATA_MASTERING_DISPLAY_METADATA);
    const AVContentLightMetadata *light = frame_side_data(frame, AV_FRAME_DATA_CONTENT_LIGHT_LEVEL);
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
