#include "io/decode/audio_decoder.h"

#include <libswresample/swresample.h>

#include "io/decode/decoder.h"
#include "io/report.h"
#include "io/timing.h"

int audio_decoder_open(struct audio_decoder *decoder, const AVStream *track,
                       struct audio_format output)
{
    decoder->output = output;
    decoder->end = AV_NOPTS_VALUE;
    decoder->samples = av_audio_fifo_alloc(output.format, output.layout.nb_channels, output.rate);
    decoder->resampler = swr_alloc();
    decoder->decoded = av_frame_alloc();
    decoder->converted = av_frame_alloc();
    if (!decoder->samples || !decoder->resampler || !decoder->decoded || !decoder->converted)
        return AVERROR(ENOMEM);
    return open_plain_decoder(&decoder->context, track);
}

void audio_decoder_close(struct audio_decoder *decoder)
{
    av_audio_fifo_free(decoder->samples);
    decoder->samples = nullptr;
    swr_free(&decoder->resampler);
    av_frame_free(&decoder->decoded);
    av_frame_free(&decoder->converted);
    avcodec_free_context(&decoder->context);
}

void audio_decoder_reset(struct audio_decoder *decoder)
{
    avcodec_flush_buffers(decoder->context);
    swr_close(decoder->resampler);
    av_audio_fifo_reset(decoder->samples);
    decoder->end = AV_NOPTS_VALUE;
}

static int resample_once(struct audio_decoder *decoder, const AVFrame *frame)
{
    AVFrame *converted = decoder->converted;
    av_frame_unref(converted);
    converted->format = decoder->output.format;
    converted->sample_rate = decoder->output.rate;
    converted->ch_layout = decoder->output.layout;
    return swr_convert_frame(decoder->resampler, converted, frame);
}

/* A broadcast changes its channels between programmes. nullptr flushes the resampler. */
static int resample(struct audio_decoder *decoder, AVFrame *frame)
{
    if (frame && frame->ch_layout.order == AV_CHANNEL_ORDER_UNSPEC)
        av_channel_layout_default(&frame->ch_layout, frame->ch_layout.nb_channels);
    int err = resample_once(decoder, frame);
    if (err == AVERROR_INPUT_CHANGED) {
        swr_close(decoder->resampler);
        err = resample_once(decoder, frame);
    }
    if (err < 0 || !decoder->converted->nb_samples)
        return err;
    decoder->end += decoder->converted->nb_samples;
    return av_audio_fifo_write(decoder->samples, (void **)decoder->converted->extended_data,
                               decoder->converted->nb_samples);
}

static int add_silence(struct audio_decoder *decoder, int count)
{
    struct audio_format output = decoder->output;
    uint8_t **planes;
    int err = av_samples_alloc_array_and_samples(&planes, nullptr, output.layout.nb_channels, count,
                                                 output.format, 0);
    if (err < 0)
        return err;
    av_samples_set_silence(planes, 0, count, output.layout.nb_channels, output.format);
    err = av_audio_fifo_write(decoder->samples, (void **)planes, count);
    av_free(planes[0]);
    av_free(planes);
    return err;
}

static int add_frame(struct audio_decoder *decoder, AVFrame *frame)
{
    AVRational unit = { 1, decoder->output.rate };
    int64_t pts = frame->best_effort_timestamp;
    int64_t time =
        pts == AV_NOPTS_VALUE ? 0 : av_rescale_q(pts, decoder->context->pkt_timebase, unit);
    if (decoder->end == AV_NOPTS_VALUE)
        decoder->end = time;

    int64_t gap = pts == AV_NOPTS_VALUE ? 0 : av_sat_sub64(time, decoder->end);
    int err = 0;
    if (gap > to_ticks(AUDIO_JITTER, unit)) {
        if (gap <= to_ticks(LONGEST_SILENCE, unit))
            err = add_silence(decoder, (int)gap);
        decoder->end = time;
    } else if (gap < -to_ticks(AUDIO_JITTER, unit) && gap > -to_ticks(SECOND / 2, unit)) {
        return 0;
    }
    return err < 0 ? err : resample(decoder, frame);
}

static int decode(struct audio_decoder *decoder, const AVPacket *packet)
{
    int err = avcodec_send_packet(decoder->context, packet);
    while (err >= 0 && (err = avcodec_receive_frame(decoder->context, decoder->decoded)) >= 0)
        err = add_frame(decoder, decoder->decoded);
    if (err == AVERROR_EOF && swr_is_initialized(decoder->resampler))
        err = resample(decoder, nullptr);
    if (err == AVERROR(ENOMEM))
        return err;
    /* A capture's first packet is often half of one. */
    if (err < 0 && err != AVERROR(EAGAIN) && err != AVERROR_EOF && decoder->end != AV_NOPTS_VALUE)
        report_damage();
    return 0;
}

/* Phones put a second of AMR in a packet, and FFmpeg 5.1 decodes only its first frame. */
static int decode_amr(struct audio_decoder *decoder, const AVPacket *packet)
{
    static const uint8_t sizes_by_mode[2][16] = {
        { 13, 14, 16, 18, 20, 21, 27, 32, 6 },
        { 18, 24, 33, 37, 41, 47, 51, 59, 61, 6 },
    };
    const uint8_t *sizes = sizes_by_mode[decoder->context->codec_id == AV_CODEC_ID_AMR_WB];
    AVPacket *part = av_packet_clone(packet);
    int err = part ? 0 : AVERROR(ENOMEM);
    for (int at = 0; err >= 0 && at < packet->size; at += part->size) {
        int mode = packet->data[at] >> 3 & 15;
        part->data = packet->data + at;
        part->size = av_clip(sizes[mode], 1, packet->size - at);
        /* The last modes stand for silence, which the gap in the timestamps brings back. */
        if (sizes[mode] > 6)
            err = decode(decoder, part);
        packet_shift(part, 20 * MILLISECOND);
    }
    av_packet_free(&part);
    return err;
}

int audio_decoder_write(struct audio_decoder *decoder, const AVPacket *packet)
{
    enum AVCodecID codec = decoder->context->codec_id;
    if (packet && (codec == AV_CODEC_ID_AMR_NB || codec == AV_CODEC_ID_AMR_WB))
        return decode_amr(decoder, packet);
    return packet && !packet->size ? 0 : decode(decoder, packet);
}
