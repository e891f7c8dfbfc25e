#include "io/decode/decoder.h"

#include <libavutil/pixdesc.h>

#include "io/compat.h"
#include "io/decode/landmarks.h"
#include "io/decode/splitter.h"
#include "io/picture/pixels.h"
#include "io/picture/side_data.h"
#include "io/report.h"
#include "io/timing.h"

struct decoder {
    const AVStream *track;
    struct decoding_means means;
    struct codec *codec; /* one of these two */
    struct splitter *splitter;
    int64_t last_pts, last_duration;
};

int open_plain_decoder(AVCodecContext **context, const AVStream *track)
{
    int err = codec_make_context(context, avcodec_find_decoder(track->codecpar->codec_id), track);
    return err < 0 ? err : avcodec_open2(*context, nullptr, nullptr);
}

static int explain(const struct decoder *decoder, int err)
{
    const AVStream *track = decoder->track;
    const char *name = avcodec_get_name(track->codecpar->codec_id);
    if (err >= 0 || err == AVERROR(EAGAIN) || err == AVERROR_EXIT)
        return err;
    if (decoder->means.nvdec_only && err == AVERROR(ENOSYS))
        return fail(err, "NVDEC cannot decode track %d (%s, %dx%d %s) here; use --decoder auto",
                    track->index, name, track->codecpar->width, track->codecpar->height,
                    (char *)av_x_if_null(av_get_pix_fmt_name(track->codecpar->format), "pixels"));
    return fail(err, "cannot decode track %d (%s): %s", track->index, name, report_reason(err));
}

int decoder_open(struct decoder **opened, const struct decoder_params *params)
{
    struct decoder *decoder = *opened = av_mallocz(sizeof *decoder);
    if (!decoder)
        return AVERROR(ENOMEM);
    decoder->track = params->track;
    decoder->means = params->means;
    decoder->last_pts = AV_NOPTS_VALUE;

    /* Alone, NVDEC is slower than a few cores, and its damaged pictures cannot be decoded again. */
    const struct decoding_means *means = &decoder->means;
    struct codec_params lone = {
        .track = params->track,
        .pool = means->pool,
        .nvdec = means->nvdec_only ? means->nvdec : nullptr,
        .low_delay = params->low_delay,
        .joins_midway = params->joins_midway,
    };
    report_forget_log();
    if (!means->splits || !landmarks_are_known(params->track->codecpar->codec_id))
        return explain(decoder, codec_open(&decoder->codec, &lone));
    decoder->splitter = splitter_open(&lone, means);
    return decoder->splitter ? 0 : AVERROR(ENOMEM);
}

void decoder_close(struct decoder **decoder)
{
    if (*decoder) {
        codec_close(&(*decoder)->codec);
        splitter_close(&(*decoder)->splitter);
    }
    av_freep(decoder);
}

int decoder_send(struct decoder *decoder, const AVPacket *packet)
{
    return explain(decoder, decoder->codec ? codec_send(decoder->codec, packet)
                                           : splitter_send(decoder->splitter, packet));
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

/* At any size, though their decoders do not say so. */
static bool is_always_601(enum AVCodecID id, const AVFrame *frame)
{
    return (id == AV_CODEC_ID_THEORA || id == AV_CODEC_ID_TIFF) &&
           pixel_traits(frame->format).model == MODEL_YUV;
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
    if (frame->colorspace == AVCOL_SPC_UNSPECIFIED && is_always_601(codec->codec_id, frame))
        frame->colorspace = AVCOL_SPC_SMPTE170M;
    if (knows_no_fields(codec->codec_id) && frame_field_order(frame) == AV_FIELD_PROGRESSIVE)
        frame_set_field_order(frame, codec->field_order);
    return side_data_to_frame(frame, track);
}

int decoder_receive(struct decoder *decoder, AVFrame *frame)
{
    int err = decoder->codec ? codec_receive(decoder->codec, frame)
                             : splitter_receive(decoder->splitter, frame);
    if (err < 0)
        return explain(decoder, err);
    err = check_frame_size(frame->width, frame->height);
    if (err >= 0)
        err = inherit_from_track(frame, decoder->track);
    repair_time(decoder, frame);
    return err;
}

void decoder_reset(struct decoder *decoder, bool after_seek)
{
    if (decoder->codec)
        codec_reset(decoder->codec, true);
    else
        splitter_reset(decoder->splitter);
    if (after_seek)
        decoder->last_pts = AV_NOPTS_VALUE;
}

bool decoder_take_damage(struct decoder *decoder)
{
    return decoder->codec ? codec_take_damage(decoder->codec)
                          : splitter_take_damage(decoder->splitter);
}

int64_t decoder_backlog(const struct decoder *decoder)
{
    return decoder->splitter ? splitter_backlog(decoder->splitter) : 0;
}

void decoder_stop_reading_ahead(struct decoder *decoder)
{
    if (decoder->splitter)
        splitter_give_up(decoder->splitter);
}
