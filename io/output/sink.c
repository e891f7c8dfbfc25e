#include "io/output/sink.h"

#include <libavutil/avstring.h>

#include "io/devices.h"
#include "io/input/camera.h"
#include "io/input/network.h"
#include "io/output/part.h"
#include "io/report.h"

static const char *implied_format(const struct location *location)
{
    if (location->kind == LOCATION_CAMERA)
        return "v4l2";
    if (location->kind == LOCATION_STDIO)
        return "yuv4mpegpipe";
    if (location_has_scheme(location, "rtsp,rtsps"))
        return "rtsp";
    if (location_has_scheme(location, "rtmp,rtmps"))
        return "flv";
    if (location_has_scheme(location, "rtp"))
        return "rtp_mpegts";
    if (location_has_scheme(location, "udp,srt,tcp"))
        return "mpegts";
    return av_match_ext(location->name, "framemd5") ? "framemd5" : nullptr;
}

/* A part is encoded for the container that its name, less .part, would ask for. */
static const char *format_of_part(const struct location *location)
{
    char name[NAME_MAX + 1];
    av_strlcpy(name, av_basename(location->name), sizeof name);
    if (av_match_ext(name, PART_EXTENSION))
        *strrchr(name, '.') = '\0';
    const AVOutputFormat *format = av_guess_format(nullptr, name, nullptr);
    return format ? format->name : av_match_ext(name, "framemd5") ? "framemd5" : "matroska";
}

/* People write an extension, such as "mkv" or "y4m", for a muxer's name. */
static const AVOutputFormat *format_named(const char *name)
{
    char as_file[64];
    snprintf(as_file, sizeof as_file, "x.%s", name);
    const AVOutputFormat *format = av_guess_format(name, nullptr, nullptr);
    return format ? format : av_guess_format(nullptr, as_file, nullptr);
}

static int find_format(const AVOutputFormat **format, const struct sink_params *params)
{
    const struct location *location = params->file.location;
    const char *name = params->format ? params->format
                       : params->part ? format_of_part(location)
                                      : implied_format(location);
    if (name) {
        int err = format_named(name) ? 0 : devices_load();
        if (err < 0)
            return err;
        *format = format_named(name);
        if (!*format)
            return fail(WRONG_USAGE, "there is no format '%s'; `ffmpeg -muxers` lists them", name);
    } else {
        *format = av_guess_format(nullptr, av_basename(location->name), nullptr);
        if (!*format)
            return fail(WRONG_USAGE,
                        "the name %s does not say which format to write; end it in .mp4, .mkv or "
                        ".webm, or give --format",
                        location->label);
    }
    if ((*format)->video_codec == AV_CODEC_ID_NONE && !params->encoder.codec)
        return fail(WRONG_USAGE, "the %s format holds no video; try .mp4, .mkv or .webm",
                    (*format)->name);
    return 0;
}

static int refuse_encoder_options(const struct encoder_params *encoder)
{
    if (encoder->codec || encoder->options)
        return fail(WRONG_USAGE, "checksums are of frames that are not encoded; leave out -c, "
                                 "--crf, --preset and -E");
    return 0;
}

/* These write frames as they are, so there are no packets to store and to join. */
static bool takes_frames(const AVOutputFormat *format)
{
    return av_match_name(format->name, "null,framemd5,image2,yuv4mpegpipe,v4l2");
}

static int check_joinable(const struct sink_params *params, const AVOutputFormat *format)
{
    bool is_slice = params->part && av_match_name(format->name, "null,framemd5");
    if ((params->part || params->copies_video) && takes_frames(format) && !is_slice)
        return fail(WRONG_USAGE,
                    "parts cannot be joined into %s; write a container such as .mkv, "
                    "with --lossless to keep every sample",
                    format->name);
    return 0;
}

int sink_open(struct sink **sink, const struct sink_params *params)
{
    const AVOutputFormat *format;
    *sink = nullptr;
    int err = find_format(&format, params);
    if (err < 0 || (err = check_joinable(params, format)) < 0)
        return err;
    const struct encoder_params *encoder = &params->encoder;
    if (!strcmp(format->name, "null"))
        return encoder->codec || encoder->options ? muxer_open(sink, params, format) : 0;
    const struct location *location = params->file.location;
    err = location->kind == LOCATION_CAMERA ? camera_check_output(location)
                                            : output_file_check(&params->file);
    if (err < 0 || (err = network_check_verifiable(location, format->priv_class, nullptr)) < 0)
        return err;
    if (!strcmp(format->name, "framemd5"))
        return (err = refuse_encoder_options(encoder)) < 0 ? err
                                                           : checksum_writer_open(sink, params);
    if (!strcmp(format->name, "image2"))
        return image_writer_open(sink, params);
    return params->part ? part_writer_open(sink, params, format) : muxer_open(sink, params, format);
}
