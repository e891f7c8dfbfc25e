#include "io/output/container.h"

#include <libavutil/avstring.h>

#include "io/input/catalog.h"

#define H264 "libx264,libopenh264"
#define LOSSLESS_H26X "libx264,libx264rgb,libx265"

/* These cannot be decoded without their block size, which some containers have no place for. */
#define NEEDS_BLOCK_SIZE "wmav1,wmav2,wmapro,wmalossless,wmavoice,atrac3,atrac3p,cook"

static const struct container containers[] = {
    {
        .muxers = "mp4,ipod",
        .video = H264,
        .deep_video = "libx265",
        .lossless_video = LOSSLESS_H26X,
        .audio = "aac",
        .lossless_audio = "alac",
        .subtitles = "mov_text",
        .features = IS_QUICKTIME | HOLDS_VIDEO_TRACKS | HOLDS_CHAPTERS | HOLDS_COVER_TRACK,
    },
    {
        .muxers = "mov",
        .video = H264,
        .deep_video = "libx265",
        .lossless_video = LOSSLESS_H26X ",ffv1",
        .audio = "aac",
        .lossless_audio = "alac",
        .subtitles = "mov_text",
        .spoils = NEEDS_BLOCK_SIZE ",adpcm_ms,adpcm_ima_wav",
        .features = IS_QUICKTIME | HOLDS_VIDEO_TRACKS | HOLDS_CHAPTERS | HOLDS_FIELD_ORDER,
    },
    {
        .muxers = "3gp,3g2,f4v,ismv,psp",
        .video = H264,
        .lossless_video = LOSSLESS_H26X,
        .audio = "aac",
        .subtitles = "mov_text",
        .features = IS_QUICKTIME,
    },
    {
        .muxers = "matroska",
        .video = H264,
        .deep_video = "libx265",
        .lossless_video = "ffv1",
        .audio = "flac",
        .subtitles = "ass",
        .spoils = "tta", /* whose last frame is sized by the length of the whole file */
        .features = HOLDS_VIDEO_TRACKS | HOLDS_CHAPTERS | HOLDS_ATTACHMENTS | HOLDS_FIELD_ORDER |
                    HOLDS_ALPHA_BLOCKS | HOLDS_MATRIX | HOLDS_RANGE,
    },
    {
        .muxers = "webm",
        .video = "libvpx-vp9",
        .lossless_video = "libvpx-vp9",
        .audio = "libopus,libvorbis",
        .subtitles = "webvtt",
        .features = HOLDS_VIDEO_TRACKS | HOLDS_CHAPTERS | HOLDS_ALPHA_BLOCKS,
    },
    {
        .muxers = "mpegts,rtp_mpegts,hls,rtsp",
        .video = H264,
        .deep_video = "libx265",
        .lossless_video = LOSSLESS_H26X,
        .audio = "aac",
        .features = IS_TRANSPORT_STREAM | HOLDS_VIDEO_TRACKS,
    },
    { .muxers = "flv", .video = H264, .lossless_video = "libx264", .audio = "aac" },
    { .muxers = "mpeg,vob,dvd,svcd", .audio = "mp2,ac3" },
    {
        .muxers = "avi",
        .video = H264,
        .lossless_video = "ffv1",
        .audio = "pcm_s16le",
        .features = HOLDS_VIDEO_TRACKS | HAS_FIXED_RATE,
    },
    {
        .muxers = "nut",
        .video = "rawvideo",
        .lossless_video = "rawvideo",
        .audio = "flac",
        .spoils = NEEDS_BLOCK_SIZE,
        .features = HOLDS_VIDEO_TRACKS | HOLDS_CHAPTERS,
    },
    { .muxers = "yuv4mpegpipe", .features = HAS_FIXED_RATE | HOLDS_FIELD_ORDER | HOLDS_RANGE },
    { .muxers = "rawvideo,mxf,dv,gxf,swf", .features = HAS_FIXED_RATE },
};

const struct container *container_of(const AVOutputFormat *format)
{
    static const struct container other = {};
    for (size_t i = 0; i < FF_ARRAY_ELEMS(containers); i++)
        if (av_match_name(format->name, containers[i].muxers))
            return &containers[i];
    return &other;
}

const AVCodec *next_encoder(const char **list)
{
    const AVCodec *codec = nullptr;
    while (!codec && *list && **list) {
        char name[32];
        size_t length = strcspn(*list, ",");
        av_strlcpy(name, *list, FFMIN(sizeof name, length + 1));
        *list += length + ((*list)[length] == ',');
        codec = avcodec_find_encoder_by_name(name);
    }
    return codec;
}

void container_fit_track(const AVOutputFormat *format, AVCodecParameters *track)
{
    /* PCM's tag is not kept even then, since the muxer picks one to match the samples. */
    if (!format->codec_tag || pcm_sample_bytes(track) ||
        av_codec_get_id(format->codec_tag, track->codec_tag) != track->codec_id)
        track->codec_tag = 0;
    /* NUT does not store it, and with the one that AVI gives MP2 writes a file beyond reading. */
    if (!strcmp(format->name, "nut") && !pcm_sample_bytes(track))
        track->block_align = 0;
}

void container_tag_video(const AVOutputFormat *format, AVCodecParameters *track)
{
    bool is_quicktime = container_of(format)->features & IS_QUICKTIME;
    if (track->codec_id == AV_CODEC_ID_HEVC && is_quicktime)
        track->codec_tag = MKTAG('h', 'v', 'c', '1'); /* Apple's players want this one */
    if (track->codec_id != AV_CODEC_ID_RAWVIDEO)
        return;
    /* The encoder names a layout as NUT does. */
    if (is_quicktime)
        track->codec_tag = track->format == AV_PIX_FMT_UYVY422 ? MKTAG('2', 'v', 'u', 'y') : 0;
    else if (!strcmp(format->name, "avi"))
        container_fit_track(format, track);
}

/* The muxer takes any codec, and writes those it does not know as data that nothing can play. */
static bool transport_stream_holds(const AVCodecParameters *track)
{
    return av_match_name(avcodec_get_name(track->codec_id),
                         "h264,hevc,vvc,mpeg1video,mpeg2video,mpeg4,vc1,dirac,aac,aac_latm,mp2,mp3,"
                         "ac3,eac3,dts,truehd,opus,s302m,dvb_subtitle,dvb_teletext,klv,timed_id3");
}

static bool header_can_be_written(const AVOutputFormat *format, AVCodecParameters *const *tracks,
                                  int count)
{
    AVFormatContext *trial = nullptr;
    int err = avformat_alloc_output_context2(&trial, format, nullptr, "");
    if (err < 0)
        return false;
    trial->strict_std_compliance = FF_COMPLIANCE_EXPERIMENTAL;
    for (int i = 0; i < count && err >= 0; i++) {
        AVStream *stream = avformat_new_stream(trial, nullptr);
        err = stream ? avcodec_parameters_copy(stream->codecpar, tracks[i]) : AVERROR(ENOMEM);
        if (err >= 0 && tracks[i]->codec_type == AVMEDIA_TYPE_VIDEO)
            stream->time_base = av_inv_q(stream->avg_frame_rate = (AVRational){ 25, 1 });
    }
    if (err >= 0 && (err = avio_open_dyn_buf(&trial->pb)) >= 0) {
        trial->pb->seekable = AVIO_SEEKABLE_NORMAL;
        err = avformat_write_header(trial, nullptr);
    }
    AVIOContext *header = trial->pb;
    avformat_free_context(trial);
    uint8_t *bytes = nullptr;
    avio_close_dyn_buf(header, &bytes);
    av_free(bytes);
    return err >= 0;
}

static bool would_spoil(const AVOutputFormat *format, const AVCodecParameters *track)
{
    const char *codec = avcodec_get_name(track->codec_id);
    /* FLV plays G.711 at 8 kHz, whatever its rate. */
    if (!strcmp(format->name, "flv") && av_match_name(codec, "pcm_alaw,pcm_mulaw"))
        return track->sample_rate != 8000;
    return av_match_name(codec, container_of(format)->spoils);
}

bool container_holds(const AVOutputFormat *format, AVCodecParameters *const *tracks, int count)
{
    const AVCodecParameters *track = tracks[count - 1];
    if (container_of(format)->features & IS_TRANSPORT_STREAM)
        return transport_stream_holds(track);
    if (track->codec_id == AV_CODEC_ID_NONE || would_spoil(format, track))
        return false;
    /* FFmpeg 6.1 and later can put PCM in MP4, but few players take it out again. */
    if (pcm_sample_bytes(track) && !strcmp(format->name, "mp4"))
        return false;
    /* All kinds of data share one codec, so only a tag that the format knows tells them apart. */
    if (track->codec_type == AVMEDIA_TYPE_DATA && !track->codec_tag)
        return false;
    if (format->flags & AVFMT_NOFILE)
        return avformat_query_codec(format, track->codec_id, FF_COMPLIANCE_NORMAL) != 0;
    return header_can_be_written(format, tracks, count);
}
