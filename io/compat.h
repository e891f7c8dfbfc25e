/* What differs between FFmpeg 5.1 and 9. Only the compat.h files test a library's version. */
#ifndef HALO_IO_COMPAT_H
#define HALO_IO_COMPAT_H

#include <string.h>

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>

/* ---- Frames ---- */

#if LIBAVUTIL_VERSION_INT >= AV_VERSION_INT(57, 30, 100)
#define FRAME_DURATION(frame) ((frame)->duration)
#else
#define FRAME_DURATION(frame) ((frame)->pkt_duration)
#endif

/* AV_FIELD_PROGRESSIVE, AV_FIELD_TT or AV_FIELD_BB. */
static inline enum AVFieldOrder frame_field_order(const AVFrame *frame)
{
#ifdef AV_FRAME_FLAG_INTERLACED
    bool interlaced = frame->flags & AV_FRAME_FLAG_INTERLACED;
    bool top_first = frame->flags & AV_FRAME_FLAG_TOP_FIELD_FIRST;
#else
    bool interlaced = frame->interlaced_frame;
    bool top_first = frame->top_field_first;
#endif
    return !interlaced ? AV_FIELD_PROGRESSIVE : top_first ? AV_FIELD_TT : AV_FIELD_BB;
}

static inline void frame_set_field_order(AVFrame *frame, enum AVFieldOrder order)
{
    bool top_first = order == AV_FIELD_TT || order == AV_FIELD_TB;
    bool interlaced = top_first || order == AV_FIELD_BB || order == AV_FIELD_BT;
#ifdef AV_FRAME_FLAG_INTERLACED
    frame->flags &= ~(AV_FRAME_FLAG_INTERLACED | AV_FRAME_FLAG_TOP_FIELD_FIRST);
    frame->flags |= (interlaced ? AV_FRAME_FLAG_INTERLACED : 0) |
                    (top_first ? AV_FRAME_FLAG_TOP_FIELD_FIRST : 0);
#else
    frame->interlaced_frame = interlaced;
    frame->top_field_first = top_first;
#endif
}

static inline bool frame_is_key(const AVFrame *frame)
{
#ifdef AV_FRAME_FLAG_KEY
    return frame->flags & AV_FRAME_FLAG_KEY;
#else
    return frame->key_frame;
#endif
}

/* ---- What an encoder accepts: a terminated list, or nullptr for anything ---- */

#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(61, 13, 100)
static inline const void *codec_config(const AVCodec *codec, enum AVCodecConfig config)
{
    const void *list = nullptr;
    avcodec_get_supported_config(nullptr, codec, config, 0, &list, nullptr);
    return list;
}
#define CODEC_LIST(codec, config, field) codec_config(codec, config)
#else
#define CODEC_LIST(codec, config, field) ((codec)->field)
#endif

static inline const enum AVPixelFormat *codec_pixel_formats(const AVCodec *codec)
{
    return CODEC_LIST(codec, AV_CODEC_CONFIG_PIX_FORMAT, pix_fmts);
}

static inline const AVRational *codec_frame_rates(const AVCodec *codec)
{
    return CODEC_LIST(codec, AV_CODEC_CONFIG_FRAME_RATE, supported_framerates);
}

static inline const enum AVSampleFormat *codec_sample_formats(const AVCodec *codec)
{
    return CODEC_LIST(codec, AV_CODEC_CONFIG_SAMPLE_FORMAT, sample_fmts);
}

static inline const int *codec_sample_rates(const AVCodec *codec)
{
    return CODEC_LIST(codec, AV_CODEC_CONFIG_SAMPLE_RATE, supported_samplerates);
}

/* ---- Muxers ---- */

/* How many microseconds late a track must be handed to a muxer. Readers of Matroska subtract Opus's
 * delay from its timestamps, and the old muxer does not add it. */
static inline int64_t muxer_missing_delay([[maybe_unused]] const AVOutputFormat *format,
                                          [[maybe_unused]] const AVCodecParameters *track)
{
#if LIBAVFORMAT_VERSION_MAJOR < 60
    if (track->codec_id == AV_CODEC_ID_OPUS &&
        (!strcmp(format->name, "matroska") || !strcmp(format->name, "webm")))
        return av_rescale(track->initial_padding, AV_TIME_BASE, 48000);
#endif
    return 0;
}

/* ---- Side data ---- */

/* Offers an encoder that is not yet open a frame's side data of one type, if it has any. */
static inline int encoder_set_side_data([[maybe_unused]] AVCodecContext *encoder,
                                        [[maybe_unused]] const AVFrame *frame,
                                        [[maybe_unused]] enum AVFrameSideDataType type)
{
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(61, 2, 100)
    const AVFrameSideData *entry = av_frame_get_side_data(frame, type);
    if (entry)
        return av_frame_side_data_clone(&encoder->decoded_side_data, &encoder->nb_decoded_side_data,
                                        entry, 0);
#endif
    return 0;
}

static inline const AVPacketSideData *stream_side_data_list(const AVStream *stream, int *count)
{
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 30, 100)
    *count = stream->codecpar->nb_coded_side_data;
    return stream->codecpar->coded_side_data;
#else
    *count = stream->nb_side_data;
    return stream->side_data;
#endif
}

static inline const AVPacketSideData *stream_side_data(const AVStream *stream,
                                                       enum AVPacketSideDataType type)
{
    int count;
    const AVPacketSideData *list = stream_side_data_list(stream, &count);
    for (int i = 0; i < count; i++)
        if (list[i].type == type)
            return &list[i];
    return nullptr;
}

/* The crop that a container asks players to make. Before FFmpeg 7.1, none is known. */
static inline const AVPacketSideData *stream_cropping([[maybe_unused]] const AVStream *stream)
{
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(61, 10, 100)
    return stream_side_data(stream, AV_PKT_DATA_FRAME_CROPPING);
#else
    return nullptr;
#endif
}

/* Copies `data`, replacing any side data of the same type. */
static inline int stream_set_side_data(AVStream *stream, enum AVPacketSideDataType type,
                                       const void *data, size_t size)
{
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 30, 100)
    AVCodecParameters *codec = stream->codecpar;
    AVPacketSideData *entry =
        av_packet_side_data_new(&codec->coded_side_data, &codec->nb_coded_side_data, type, size, 0);
    uint8_t *copy = entry ? entry->data : nullptr;
#else
    uint8_t *copy = av_stream_new_side_data(stream, type, size);
#endif
    if (!copy)
        return AVERROR(ENOMEM);
    memcpy(copy, data, size);
    return 0;
}

#endif
