#include "io/decode/codec.h"

#include <stdatomic.h>

#include <libavutil/avstring.h>
#include <libavutil/pixdesc.h>

#include "io/compat.h"
#include "io/decode/compat.h"
#include "io/decode/end_check.h"
#include "io/decode/picture_check.h"
#include "io/report.h"

static constexpr int64_t REHEARSAL_PTS = INT64_MAX;

struct codec {
    struct log_listener listener;
    struct codec_params params;
    AVCodecContext *context;
    struct mover mover;
    AVBufferRef *last_picture;
    atomic_bool damaged;
    atomic_bool joining; /* no key frame has come out yet */
    int rehearsals;      /* whose pictures have not come out */
    bool draining, refused;
};

static void mark_damage(struct codec *codec)
{
    if (!codec->joining)
        codec->damaged = true;
}

/* Several decoders conceal an error and only log it. These errors leave the picture whole. */
static void hear(struct log_listener *listener, int level, const char *text)
{
    static const char *const harmless[] = {
        "unable to decode APP", "mmco:", "SEI", "number of reference frames", "RPU",
    };
    if (level > AV_LOG_ERROR && !av_strstart(text, "concealing", nullptr))
        return;
    for (size_t i = 0; i < FF_ARRAY_ELEMS(harmless); i++)
        if (strstr(text, harmless[i]))
            return;
    /* H.261 has no key frames, and its decoder complains of that. */
    struct codec *codec = (struct codec *)listener;
    if (codec->params.track->codecpar->codec_id != AV_CODEC_ID_H261 || !strstr(text, "no keyframe"))
        mark_damage(codec);
}

static bool decodes_into_pool(const AVCodecContext *context, enum AVPixelFormat format)
{
    const struct codec *codec = context->opaque;
    return codec->params.pool && context->codec->capabilities & AV_CODEC_CAP_DR1 &&
           halo_pixel_format_supported(av_get_pix_fmt_name(format));
}

/* What a damaged picture leaves unwritten then shows the one before, and not whatever its memory
 * happened to hold. */
static int start_from_last_picture(struct codec *codec, AVBufferRef *picture)
{
    const AVBufferRef *last = codec->last_picture;
    if (last && last->size == picture->size)
        memcpy(picture->data, last->data, last->size);
    else
        memset(picture->data, 0, picture->size);
    return av_buffer_replace(&codec->last_picture, picture);
}

static int get_picture(AVCodecContext *context, AVFrame *frame, int flags)
{
    if (!decodes_into_pool(context, frame->format))
        return avcodec_default_get_buffer2(context, frame, flags);
    int width = frame->width, height = frame->height, alignments[AV_NUM_DATA_POINTERS];
    avcodec_align_dimensions2(context, &width, &height, alignments);
    /* Decoders expect the strides of the planes to be in proportion. */
    width = FFALIGN(width, 64 << av_pix_fmt_desc_get(frame->format)->log2_chroma_w);
    struct codec *codec = context->opaque;
    int err = frame_pool_attach(codec->params.pool, frame, width, height);
    if (err >= 0 && codec->params.repeatable)
        err = start_from_last_picture(codec, frame->buf[0]);
    if (err >= 0 && context->codec_id == AV_CODEC_ID_HEVC)
        picture_mark(frame, FFMIN(context->width, width), FFMIN(context->height, height));
    if (err < 0)
        av_frame_unref(frame);
    return err;
}

static enum AVPixelFormat choose_nvdec(AVCodecContext *context, const enum AVPixelFormat *offered)
{
    enum AVPixelFormat format = nvdec_choose_format(context, offered);
    ((struct codec *)context->opaque)->refused = format == AV_PIX_FMT_NONE;
    return format;
}

static const AVCodec *find_decoder(const struct codec_params *params)
{
    /* FFmpeg's own VP8 and VP9 decoders ignore alpha, and only its own AV1 decoder drives NVDEC. */
    enum AVCodecID id = params->track->codecpar->codec_id;
    const AVDictionaryEntry *alpha = av_dict_get(params->track->metadata, "alpha_mode", nullptr, 0);
    if (alpha && !strcmp(alpha->value, "1") && (id == AV_CODEC_ID_VP8 || id == AV_CODEC_ID_VP9))
        return avcodec_find_decoder_by_name(id == AV_CODEC_ID_VP8 ? "libvpx" : "libvpx-vp9");
    if (params->nvdec && id == AV_CODEC_ID_AV1)
        return avcodec_find_decoder_by_name("av1");
    return avcodec_find_decoder(id);
}

int codec_make_context(AVCodecContext **context, const AVCodec *decoder, const AVStream *track)
{
    if (!decoder)
        return AVERROR_DECODER_NOT_FOUND;
    *context = avcodec_alloc_context3(decoder);
    if (!*context)
        return AVERROR(ENOMEM);
    (*context)->pkt_timebase = track->time_base;
    return avcodec_parameters_to_context(*context, track->codecpar);
}

int codec_open(struct codec **opened, const struct codec_params *params)
{
    struct codec *codec = *opened = av_mallocz(sizeof *codec);
    if (!codec)
        return AVERROR(ENOMEM);
    codec->listener.hear = hear;
    codec->params = *params;
    codec->joining = params->joins_midway;
    int err = codec_make_context(&codec->context, find_decoder(params), params->track);
    if (err < 0)
        return err;

    AVCodecContext *context = codec->context;
    context->opaque = codec;
    context->thread_count = params->nvdec || params->repeatable ? 1 : 0;
    context->get_buffer2 = get_picture;
    decoder_declare_callbacks_safe(context);
    if (params->low_delay) {
        context->thread_type = FF_THREAD_SLICE;
        av_opt_set_int(context, "max_frame_delay", 1, AV_OPT_SEARCH_CHILDREN); /* dav1d's */
    }
    if (params->nvdec) {
        context->get_format = choose_nvdec;
        err = nvdec_attach(params->nvdec, context);
    }
    return err < 0 ? err : avcodec_open2(context, nullptr, nullptr);
}

void codec_close(struct codec **codec)
{
    if (*codec) {
        mover_close(&(*codec)->mover);
        av_buffer_unref(&(*codec)->last_picture);
        avcodec_free_context(&(*codec)->context);
    }
    av_freep(codec);
}

/* Returns 0 if a decoder's error is the input's fault. */
static int blame(struct codec *codec, int err)
{
    if (codec->refused)
        return AVERROR(ENOSYS);
    if (err == AVERROR(ENOMEM) || (err == AVERROR_EXTERNAL && codec->params.nvdec))
        return err;
    mark_damage(codec);
    return 0;
}

int codec_send(struct codec *codec, const AVPacket *packet)
{
    if (packet && packet->flags & AV_PKT_FLAG_CORRUPT)
        mark_damage(codec);
    if (codec->draining || (packet && !packet->size))
        return 0;
    codec->draining = !packet;
    int err = avcodec_send_packet(codec->context, packet);
    return err < 0 || codec->refused ? blame(codec, err) : 0;
}

int codec_send_unseen(struct codec *codec, const AVPacket *packet)
{
    AVPacket unseen = *packet; /* the decoder takes a reference of its own */
    unseen.pts = unseen.dts = AV_NOPTS_VALUE;
    unseen.flags |= AV_PKT_FLAG_DISCARD;
    return codec_send(codec, &unseen);
}

bool codec_needs_rehearsal(const struct codec_params *params)
{
    return params->nvdec && params->exact && end_check_is_needed(params->track->codecpar);
}

int codec_rehearse(struct codec *codec, const AVPacket *packet)
{
    AVPacket *shortened = av_packet_alloc();
    int err = shortened ? end_check_shorten(shortened, codec->params.track->codecpar, packet)
                        : AVERROR(ENOMEM);
    if (err >= 0) {
        shortened->pts = REHEARSAL_PTS;
        codec->rehearsals++;
        err = codec_send(codec, shortened);
    }
    av_packet_free(&shortened);
    return err;
}

/* Drops the frame, which must be a rehearsal's and show that its end was missed. */
static int judge_rehearsal(struct codec *codec, AVFrame *frame)
{
    int verdict = frame->pts == REHEARSAL_PTS
                      ? nvdec_collect(codec->params.nvdec, &codec->mover, codec->context, frame)
                      : NVDEC_UNSURE;
    codec->rehearsals--;
    av_frame_unref(frame);
    return verdict == NVDEC_DAMAGED ? 0 : AVERROR(ENOSYS);
}

static int collect_surface(struct codec *codec, AVFrame *frame)
{
    int verdict = nvdec_collect(codec->params.nvdec, &codec->mover, codec->context, frame);
    if (verdict == NVDEC_DAMAGED)
        mark_damage(codec);
    return verdict == NVDEC_UNSURE && codec->params.exact ? AVERROR(ENOSYS) : FFMIN(verdict, 0);
}

static int copy_into_pool(struct frame_pool *pool, AVFrame *frame)
{
    AVFrame *copy;
    int err = frame_pool_get(pool, &copy, frame, frame->format, frame->width, frame->height);
    if (err >= 0 && (err = av_frame_copy(copy, frame)) >= 0) {
        av_frame_unref(frame);
        av_frame_move_ref(frame, copy);
    }
    av_frame_free(&copy);
    return err;
}

static int receive_picture(struct codec *codec, AVFrame *frame)
{
    /* Each decoding thread may have an error to tell before the frames that follow it. */
    int err;
    for (int errors = 0; (err = avcodec_receive_frame(codec->context, frame)) < 0; errors++) {
        if (err == AVERROR(EAGAIN) || err == AVERROR_EOF || errors > codec->context->thread_count)
            return AVERROR(EAGAIN);
        if ((err = blame(codec, err)) < 0)
            return err;
    }
    return 0;
}

int codec_receive(struct codec *codec, AVFrame *frame)
{
    int err;
    while ((err = receive_picture(codec, frame)) >= 0 && codec->rehearsals &&
           frame->pts != AV_NOPTS_VALUE)
        if ((err = judge_rehearsal(codec, frame)) < 0)
            return err;
    if (err < 0)
        return err;
    if (frame_is_key(frame))
        codec->joining = false;
    if (frame->decode_error_flags || frame->flags & AV_FRAME_FLAG_CORRUPT)
        mark_damage(codec);
    if (codec->params.nvdec)
        return collect_surface(codec, frame);
    if (codec->context->codec_id == AV_CODEC_ID_HEVC && picture_has_marks(frame))
        mark_damage(codec);
    bool copies = codec->params.pools_all && !decodes_into_pool(codec->context, frame->format);
    return copies ? copy_into_pool(codec->params.pool, frame) : 0;
}

void codec_reset(struct codec *codec, bool joins_midway)
{
    avcodec_flush_buffers(codec->context);
    codec->draining = false;
    codec->joining = joins_midway;
}

int codec_prime(struct codec *codec, const AVPacket *packet)
{
    AVFrame *frame = av_frame_alloc();
    int err = frame ? codec_send_unseen(codec, packet) : AVERROR(ENOMEM);
    if (err >= 0 && !codec_keeps_going(codec))
        err = codec_send(codec, nullptr);
    while (err >= 0)
        err = codec_receive(codec, frame);
    if (codec->draining)
        codec_reset(codec, false);
    av_frame_free(&frame);
    codec->damaged = false; /* whoever shows that packet will tell */
    return err == AVERROR(EAGAIN) ? 0 : err;
}

bool codec_keeps_going(const struct codec *codec)
{
    return codec->params.nvdec && codec->context->codec_id == AV_CODEC_ID_H264;
}

bool codec_take_damage(struct codec *codec)
{
    return atomic_exchange(&codec->damaged, false);
}
