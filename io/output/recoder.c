#include "io/output/recoder.h"

#include <libavutil/avstring.h>

#include "io/compat.h"
#include "io/decode/audio_decoder.h"
#include "io/decode/decoder.h"
#include "io/report.h"
#include "io/timing.h"

enum {
    BITS_PER_SAMPLE = 2, /* 192 kbit/s for 48 kHz stereo */
    PCM_FRAME_SIZE = 1024,
    SUBTITLE_OVERHEAD = 4096,
};

static int deliver(struct recoder *recoder)
{
    recoder->packet->stream_index = recoder->params.track->index;
    recoder->packet->time_base = recoder->encoder->time_base;
    return recoder->params.deliver(recoder->params.opaque, recoder->packet);
}

/* ---- Sound ---- */

struct audio_recoder {
    struct recoder recoder;
    struct audio_decoder decoder;
};

static int encode_audio(struct recoder *recoder, const AVFrame *frame)
{
    report_forget_log();
    int err = avcodec_send_frame(recoder->encoder, frame);
    while (err >= 0 && (err = avcodec_receive_packet(recoder->encoder, recoder->packet)) >= 0)
        if ((err = deliver(recoder)) < 0)
            return err;
    if (err == AVERROR(EAGAIN) || err == AVERROR_EOF)
        return 0;
    return fail(err, "%s failed: %s", recoder->encoder->codec->name, report_reason(err));
}

static int encode_samples(struct audio_recoder *audio, int count)
{
    const struct audio_decoder *decoder = &audio->decoder;
    AVFrame *frame = av_frame_alloc();
    if (!frame)
        return AVERROR(ENOMEM);
    frame->format = decoder->output.format;
    frame->sample_rate = decoder->output.rate;
    frame->ch_layout = decoder->output.layout;
    frame->nb_samples = count;
    frame->pts = decoder->end - av_audio_fifo_size(decoder->samples);
    int err = av_frame_get_buffer(frame, 0);
    if (err >= 0)
        err = av_audio_fifo_read(decoder->samples, (void **)frame->extended_data, count);
    if (err >= 0)
        err = encode_audio(&audio->recoder, frame);
    av_frame_free(&frame);
    return err;
}

static int write_audio(struct recoder *recoder, const AVPacket *packet)
{
    struct audio_recoder *audio = (struct audio_recoder *)recoder;
    struct audio_decoder *decoder = &audio->decoder;
    int err = audio_decoder_write(decoder, packet);
    if (err < 0 || decoder->end == AV_NOPTS_VALUE)
        return err;

    /* What lies before zero was only there to prime the decoder. */
    int available = av_audio_fifo_size(decoder->samples);
    av_audio_fifo_drain(decoder->samples, (int)av_clip64(available - decoder->end, 0, available));

    int frame_size = recoder->encoder->frame_size ? recoder->encoder->frame_size : PCM_FRAME_SIZE;
    while (err >= 0 &&
           (available = av_audio_fifo_size(decoder->samples)) >= (packet ? frame_size : 1))
        err = encode_samples(audio, FFMIN(available, frame_size));
    return err < 0 || packet ? err : encode_audio(recoder, nullptr);
}

static void release_audio(struct recoder *recoder)
{
    audio_decoder_close(&((struct audio_recoder *)recoder)->decoder);
}

/* The lowest rate that loses nothing, or else the highest. */
static int choose_rate(const AVCodec *codec, int source_rate)
{
    const int *rates = codec_sample_rates(codec);
    int best = rates ? rates[0] : source_rate;
    for (; rates && *rates; rates++)
        if (best < source_rate ? *rates > best : *rates >= source_rate && *rates < best)
            best = *rates;
    return best;
}

static enum AVSampleFormat choose_sample_format(const AVCodec *codec, enum AVSampleFormat source)
{
    const enum AVSampleFormat *formats = codec_sample_formats(codec);
    enum AVSampleFormat best = formats[0];
    for (; *formats != AV_SAMPLE_FMT_NONE; formats++)
        if (av_get_bytes_per_sample(best) < av_get_bytes_per_sample(source) &&
            av_get_bytes_per_sample(*formats) > av_get_bytes_per_sample(best))
            best = *formats;
    return best;
}

/* Opus and AAC call the surround channels of 5.0 and 5.1 "back", and AC-3 calls them "side". */
static AVChannelLayout choose_layout(const AVCodec *codec, const AVChannelLayout *source)
{
    AVChannelLayout layout;
    bool lossless = avcodec_descriptor_get(codec->id)->props & AV_CODEC_PROP_LOSSLESS;
    if (source->order == AV_CHANNEL_ORDER_NATIVE && lossless && codec->id != AV_CODEC_ID_ALAC)
        return *source;
    if (source->nb_channels == 3)
        return (AVChannelLayout)AV_CHANNEL_LAYOUT_SURROUND;
    if (source->nb_channels == 4 && codec->id != AV_CODEC_ID_AAC && codec->id != AV_CODEC_ID_ALAC)
        return (AVChannelLayout)AV_CHANNEL_LAYOUT_QUAD;
    av_channel_layout_default(&layout, source->nb_channels);
    return layout;
}

static int open_audio(struct recoder *recoder)
{
    const AVStream *track = recoder->params.track;
    const AVCodecParameters *source = track->codecpar;
    AVCodecContext *encoder = recoder->encoder;
    recoder->write = write_audio;
    recoder->release = release_audio;
    if (source->sample_rate <= 0 || source->ch_layout.nb_channels <= 0)
        return AVERROR_INVALIDDATA;
    struct audio_format format = {
        .format = choose_sample_format(encoder->codec, source->format),
        .rate = choose_rate(encoder->codec, source->sample_rate),
        .layout = choose_layout(encoder->codec, &source->ch_layout),
    };
    encoder->sample_fmt = format.format;
    encoder->sample_rate = format.rate;
    encoder->ch_layout = format.layout;
    encoder->time_base = (AVRational){ 1, format.rate };
    /* MP2 takes only round bit rates. */
    int64_t round_rate = av_rescale(av_clip(format.rate, 16000, 48000), 1, 8000) * 8000;
    encoder->bit_rate = BITS_PER_SAMPLE * round_rate * format.layout.nb_channels;
    return audio_decoder_open(&((struct audio_recoder *)recoder)->decoder, track, format);
}

/* ---- Subtitles ---- */

struct subtitle_recoder {
    struct recoder recoder;
    AVCodecContext *decoder;
};

static int encode_subtitle(struct recoder *recoder, AVSubtitle *subtitle, const AVPacket *source)
{
    AVPacket *packet = recoder->packet;
    int64_t start = packet_start(source) + subtitle->start_display_time * MILLISECOND;
    int64_t end = packet_end(source);
    size_t room = SUBTITLE_OVERHEAD;
    for (unsigned i = 0; i < subtitle->num_rects; i++)
        room += subtitle->rects[i]->ass ? 8 * strlen(subtitle->rects[i]->ass) : 0;
    int err = av_new_packet(packet, (int)FFMIN(room, INT_MAX / 2));
    if (err < 0)
        return err;
    subtitle->start_display_time = 0;
    int size = avcodec_encode_subtitle(recoder->encoder, packet->data, packet->size, subtitle);
    if (size <= 0) {
        av_packet_unref(packet);
        return size < 0 ? fail(size, "cannot convert the subtitle at %.3f s", start / 1e6) : 0;
    }
    av_shrink_packet(packet, size);
    packet->pts = packet->dts = to_ticks(start, recoder->encoder->time_base);
    packet->duration = to_ticks(end, recoder->encoder->time_base) - packet->pts;
    packet->flags |= AV_PKT_FLAG_KEY;
    return deliver(recoder);
}

/* The decoder refuses a whole cue that is not UTF-8. Old files hold Latin-1 instead. */
static int latin1_to_utf8(AVPacket *to, const AVPacket *from)
{
    int err = av_new_packet(to, 2 * from->size);
    if (err < 0 || (err = av_packet_copy_props(to, from)) < 0)
        return err;
    uint8_t *out = to->data, byte;
    for (int i = 0; i < from->size; i++)
        PUT_UTF8(from->data[i], byte, *out++ = byte;)
    av_shrink_packet(to, (int)(out - to->data));
    return 0;
}

static int write_subtitle(struct recoder *recoder, const AVPacket *packet)
{
    AVCodecContext *decoder = ((struct subtitle_recoder *)recoder)->decoder;
    if (!packet || packet_start(packet) == AV_NOPTS_VALUE)
        return 0;
    AVSubtitle subtitle;
    AVPacket *input = av_packet_clone(packet);
    int got = 0;
    int err = input ? avcodec_decode_subtitle2(decoder, &subtitle, &got, input) : AVERROR(ENOMEM);
    if (err == AVERROR_INVALIDDATA) {
        av_packet_unref(input);
        if ((err = latin1_to_utf8(input, packet)) >= 0)
            err = avcodec_decode_subtitle2(decoder, &subtitle, &got, input);
    }
    av_packet_free(&input);
    if (err < 0)
        report_damage();
    if (err < 0 || !got)
        return err == AVERROR(ENOMEM) ? err : 0;
    err = subtitle.num_rects ? encode_subtitle(recoder, &subtitle, packet) : 0;
    avsubtitle_free(&subtitle);
    return err;
}

static void release_subtitles(struct recoder *recoder)
{
    avcodec_free_context(&((struct subtitle_recoder *)recoder)->decoder);
}

static int open_subtitles(struct recoder *recoder)
{
    AVCodecContext **decoder = &((struct subtitle_recoder *)recoder)->decoder;
    AVCodecContext *encoder = recoder->encoder;
    recoder->write = write_subtitle;
    recoder->release = release_subtitles;
    int err = open_plain_decoder(decoder, recoder->params.track);
    if (err < 0)
        return err;
    if (!(*decoder)->subtitle_header) /* the track holds pictures of text, not text */
        return AVERROR(ENOSYS);
    encoder->time_base = (AVRational){ 1, 1000 };
    encoder->subtitle_header_size = (*decoder)->subtitle_header_size;
    encoder->subtitle_header = (uint8_t *)av_strndup((const char *)(*decoder)->subtitle_header,
                                                     encoder->subtitle_header_size);
    return encoder->subtitle_header ? 0 : AVERROR(ENOMEM);
}

/* ---- Both ---- */

int recoder_open(struct recoder **opened, const struct recoder_params *params)
{
    bool audio = params->codec->type == AVMEDIA_TYPE_AUDIO;
    struct recoder *recoder = *opened =
        av_mallocz(audio ? sizeof(struct audio_recoder) : sizeof(struct subtitle_recoder));
    if (!recoder)
        return AVERROR(ENOMEM);
    recoder->params = *params;
    recoder->encoder = avcodec_alloc_context3(params->codec);
    recoder->packet = av_packet_alloc();
    int err = AVERROR(ENOMEM);
    if (recoder->encoder && recoder->packet) {
        if (params->global_header)
            recoder->encoder->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
        err = audio ? open_audio(recoder) : open_subtitles(recoder);
    }
    if (err >= 0)
        err = avcodec_open2(recoder->encoder, nullptr, nullptr);
    if (err < 0)
        recoder_close(opened);
    return err;
}

void recoder_close(struct recoder **closed)
{
    struct recoder *recoder = *closed;
    if (!recoder)
        return;
    if (recoder->release)
        recoder->release(recoder);
    avcodec_free_context(&recoder->encoder);
    av_packet_free(&recoder->packet);
    av_freep(closed);
}
