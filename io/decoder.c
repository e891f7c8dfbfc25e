#include "io/decoder.h"

#include <stdatomic.h>

#include <libavutil/opt.h>

#include "io/compat.h"
#include "io/demuxer.h"
#include "io/report.h"
#include "io/side_data.h"
#include "io/timing.h"

struct decoder {
    struct log_listener listener;
    const AVStream *track;
    AVCodecContext *context;
    atomic_bool damaged;
    atomic_bool joining; /* no key frame has come out yet */
    bool draining;
    int64_t last_pts, last_duration;
};

static void mark_damage(struct decoder *decoder)
{
    if (!decoder->joining)
        decoder->damaged = true;
}

/* Several decoders conceal an error and only log it. These errors leave the picture whole. */
static void hear(struct log_listener *listener, int level, const char *text)
{
    static const char *const harmless[] = {
        "unable to decode APP", "mmco:", "SEI", "number of reference frames", "RPU",
    };
    if (level > AV_LOG_ERROR)
        return;
    for (size_t i = 0; i < FF_ARRAY_ELEMS(harmless); i++)
        if (strstr(text, harmless[i]))
            return;
    mark_damage((struct decoder *)listener);
}

static int allocate_context(AVCodecContext **context, const AVCodec *codec, const AVStream *track)
{
    if (!codec)
        return AVERROR_DECODER_NOT_FOUND;
    *context = avcodec_alloc_context3(codec);
    if (!*context)
        return AVERROR(ENOMEM);
    (*context)->pkt_timebase = track->time_base;
    return avcodec_parameters_to_context(*context, track->codecpar);
}

int open_plain_decoder(AVCodecContext **context, const AVStream *track)
{
    int err = allocate_context(context, avcodec_find_decoder(track->codecpar->codec_id), track);
    return err < 0 ? err : avcodec_open2(*context, NULL, NULL);
}

static const AVCodec *find_video_decoder(const AVStream *track)
{
    /* FFmpeg's own VP8 and VP9 decoders ignore alpha. */
    enum AVCodecID id = track->codecpar->codec_id;
    const AVDictionaryEntry *alpha = av_dict_get(track->metadata, "alpha_mode", NULL, 0);
    if (alpha && !strcmp(alpha->value, "1") && (id == AV_CODEC_ID_VP8 || id == AV_CODEC_ID_VP9))
        return avcodec_find_decoder_by_name(id == AV_CODEC_ID_VP8 ? "libvpx" : "libvpx-vp9");
    return avcodec_find_decoder(id);
}

int decoder_open(struct decoder **opened, const struct decoder_params *params)
{
    struct decoder *decoder = *opened = av_mallocz(sizeof *decoder);
    if (!decoder)
        return AVERROR(ENOMEM);
    const AVStream *track = decoder->track = params->track;
    decoder->listener.hear = hear;
    decoder->joining = params->joins_midway;
    decoder->last_pts = AV_NOPTS_VALUE;

    report_forget_log();
    int err = allocate_context(&decoder->context, find_video_decoder(track), track);
    if (err >= 0) {
        AVCodecContext *context = decoder->context;
        context->opaque = &decoder->listener;
        context->thread_count = 0;
        if (params->low_delay) {
            context->thread_type = FF_THREAD_SLICE;
            av_opt_set_int(context, "max_frame_delay", 1, AV_OPT_SEARCH_CHILDREN); /* dav1d's */
        }
        err = avcodec_open2(context, NULL, NULL);
    }
    if (err < 0)
        return fail(err, "cannot decode track %d (%s): %s", track->index,
                    avcodec_get_name(track->codecpar->codec_id), report_reason(err));
    return 0;
}

void decoder_close(struct decoder **decoder)
{
    if (*decoder)
        avcodec_free_context(&(*decoder)->context);
    av_freep(decoder);
}

int decoder_send(struct decoder *decoder, const AVPacket *packet)
{
    if (packet && packet->flags & AV_PKT_FLAG_CORRUPT)
        mark_damage(decoder);
    if (decoder->draining || (packet && !packet->size))
        return 0;
    decoder->draining = !packet;
    int err = avcodec_send_packet(decoder->context, packet);
    if (err < 0)
        mark_damage(decoder);
    return err == AVERROR(ENOMEM) ? err : 0;
}

static void repair_time(struct decoder *decoder, AVFrame *frame)
{
    const AVStream *track = decoder->track;
    int64_t period = FFMAX(1, av_rescale_q(1, av_inv_q(track->avg_frame_rate), track->time_base));
    int64_t pts = frame->best_effort_timestamp, last = decoder->last_pts;
    if (last == AV_NOPTS_VALUE) {
        pts = pts == AV_NOPTS_VALUE ? 0 : pts;
    } else if (pts == AV_NOPTS_VALUE) {
        pts = av_sat_add64(last, decoder->last_duration);
    } else if (pts <= last) {
        /* Half steps let the source's times catch up; after a reset they never will. */
        bool reset = av_sat_sub64(last, pts) > to_ticks(SECOND / 2, track->time_base);
        pts = av_sat_add64(last, reset ? period : FFMAX(1, period / 2));
    }

    /* A frame that was sent as two fields has the duration of the first. */
    int64_t duration = FRAME_DURATION(frame);
    bool one_field = frame_field_order(frame) != AV_FIELD_PROGRESSIVE && duration <= period / 2 + 1;
    if (duration <= 0 || one_field)
        duration = period;
    frame->time_base = track->time_base;
    frame->pts = decoder->last_pts = pts;
    FRAME_DURATION(frame) = decoder->last_duration = duration;
}

/* These codecs leave it to the container to say that their frames are interlaced. */
static bool knows_no_fields(enum AVCodecID id)
{
    return id == AV_CODEC_ID_VP8 || id == AV_CODEC_ID_VP9 || id == AV_CODEC_ID_AV1 ||
           id == AV_CODEC_ID_HEVC || id == AV_CODEC_ID_V210 || id == AV_CODEC_ID_HUFFYUV ||
           id == AV_CODEC_ID_FFVHUFF;
}

static int inherit_from_track(AVFrame *frame, const AVStream *track)
{
    const AVCodecParameters *codec = track->codecpar;
    if (track->sample_aspect_ratio.num > 0)
        frame->sample_aspect_ratio = track->sample_aspect_ratio;
    if (frame->color_primaries == AVCOL_PRI_UNSPECIFIED)
        frame->color_primaries = codec->color_primaries;
    if (frame->color_trc == AVCOL_TRC_UNSPECIFIED)
        frame->color_trc = codec->color_trc;
    if (frame->colorspace == AVCOL_SPC_UNSPECIFIED)
        frame->colorspace = codec->color_space;
    if (knows_no_fields(codec->codec_id) && frame_field_order(frame) == AV_FIELD_PROGRESSIVE)
        frame_set_field_order(frame, codec->field_order);
    return side_data_to_frame(frame, track);
}

int decoder_receive(struct decoder *decoder, AVFrame *frame)
{
    /* Each decoding thread may have an error to tell before the frames that follow it. */
    int err;
    for (int errors = 0; (err = avcodec_receive_frame(decoder->context, frame)) < 0; errors++) {
        if (err == AVERROR(ENOMEM))
            return err;
        if (err == AVERROR(EAGAIN) || err == AVERROR_EOF || errors > decoder->context->thread_count)
            return AVERROR(EAGAIN);
        mark_damage(decoder);
    }
    if (frame_is_key(frame))
        decoder->joining = false;
    if (frame->decode_error_flags || frame->flags & AV_FRAME_FLAG_CORRUPT)
        mark_damage(decoder);

    err = check_frame_size(frame->width, frame->height);
    if (err >= 0)
        err = inherit_from_track(frame, decoder->track);
    repair_time(decoder, frame);
    return err;
}

void decoder_reset(struct decoder *decoder, bool after_seek)
{
    avcodec_flush_buffers(decoder->context);
    decoder->draining = false;
    decoder->joining = true;
    if (after_seek)
        decoder->last_pts = AV_NOPTS_VALUE;
}

bool decoder_take_damage(struct decoder *decoder)
{
    return atomic_exchange(&decoder->damaged, false);
}
