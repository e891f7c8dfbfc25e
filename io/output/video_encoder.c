#include "io/output/video_encoder.h"

#include <libavutil/avstring.h>
#include <libavutil/opt.h>

#include "io/compat.h"
#include "io/output/cadence.h"
#include "io/output/colour_tags.h"
#include "io/output/container.h"
#include "io/output/fitter.h"
#include "io/output/hdr10.h"
#include "io/output/upload.h"
#include "io/picture/pixels.h"
#include "io/picture/side_data.h"
#include "io/report.h"

struct video_encoder {
    struct log_listener listener;
    struct video_encoder_params params;

    /* Set by the first negotiation, and fixed from then on. */
    struct encoder_choice choice;
    int choice_error;
    enum AVPixelFormat native;

    AVCodecContext *context;
    char refused_option[128];
    AVFrame *first; /* its tags and side data, without the picture */
    struct fitter fitter;
    struct cadence cadence;
    AVPacket *packet;
    bool is_open, noted_change, carries_captions;
};

/* x264 and x265 only warn of a parameter that they do not know. */
static void hear(struct log_listener *listener, [[maybe_unused]] int level, const char *text)
{
    struct video_encoder *encoder = (struct video_encoder *)listener;
    if (av_strstart(text, "Error parsing option", nullptr) ||
        av_strstart(text, "Unknown option", nullptr) ||
        av_strstart(text, "Invalid value for", nullptr))
        av_strlcpy(encoder->refused_option, text, sizeof encoder->refused_option);
}

int video_encoder_create(struct video_encoder **opened, const struct video_encoder_params *params)
{
    struct video_encoder *encoder = *opened = av_mallocz(sizeof *encoder);
    if (!encoder)
        return AVERROR(ENOMEM);
    encoder->listener.hear = hear;
    encoder->params = *params;
    encoder->native = AV_PIX_FMT_NONE;
    encoder->first = av_frame_alloc();
    encoder->packet = av_packet_alloc();
    return encoder->first && encoder->packet ? encoder_params_check(params->user) : AVERROR(ENOMEM);
}

void video_encoder_close(struct video_encoder **closed)
{
    struct video_encoder *encoder = *closed;
    if (!encoder)
        return;
    avcodec_free_context(&encoder->context);
    av_frame_free(&encoder->first);
    av_packet_free(&encoder->packet);
    fitter_close(&encoder->fitter);
    av_freep(closed);
}

enum AVPixelFormat video_encoder_negotiate(struct video_encoder *encoder, const AVFrame *frame,
                                           enum AVPixelFormat native)
{
    const struct video_encoder_params *params = &encoder->params;
    if (encoder->native == AV_PIX_FMT_NONE) {
        encoder->native = native;
        encoder->choice_error = choose_encoder(&encoder->choice, params->user, params->output,
                                               params->usual, frame, native);
    }
    return encoder->choice_error < 0 ? native : encoder->choice.format;
}

bool video_encoder_is_open(const struct video_encoder *encoder)
{
    return encoder->is_open;
}

const AVCodecContext *video_encoder_context(const struct video_encoder *encoder)
{
    return encoder->context;
}

/* ---- Opening ---- */

static void set_timing(struct video_encoder *encoder)
{
    AVCodecContext *context = encoder->context;
    cadence_start(&encoder->cadence, context, encoder->params.track, encoder->params.output,
                  encoder_needs_fixed_rate(context->codec, encoder->params.user));
    if (!strcmp(encoder->params.output->name, "avi")) /* it has no way to time reordered frames */
        context->max_b_frames = 0;
    /* Bounds how long a viewer who joins waits, and how much a crash loses. */
    if (encoder->params.live)
        context->gop_size = FFMAX(1, (int)lrint(av_q2d(context->framerate)));
}

static void set_picture(AVCodecContext *context, const AVFrame *frame)
{
    context->pix_fmt = frame->format;
    context->width = frame->width;
    context->height = frame->height;
    context->sample_aspect_ratio = frame->sample_aspect_ratio;
    context->color_range = frame->color_range;
    context->colorspace = frame->colorspace;
    context->color_primaries = frame->color_primaries;
    context->color_trc = frame->color_trc;
    context->chroma_sample_location = frame->chroma_location;
    context->field_order = frame_field_order(frame);
    bool codes_fields =
        av_match_name(avcodec_get_name(context->codec_id), "h264,mpeg2video,mpeg4,prores,dnxhd");
    if (context->field_order != AV_FIELD_PROGRESSIVE && codes_fields)
        context->flags |= AV_CODEC_FLAG_INTERLACED_DCT | AV_CODEC_FLAG_INTERLACED_ME;
}

/* Sets the user's options one by one, so that a failure can name the one at fault. */
static int apply_options(struct video_encoder *encoder, const AVDictionary *options)
{
    const char *name = encoder->context->codec->name;
    for (const AVDictionaryEntry *entry = nullptr;
         (entry = av_dict_get(options, "", entry, AV_DICT_IGNORE_SUFFIX));) {
        report_forget_log();
        int err = av_opt_set(encoder->context, entry->key, entry->value, AV_OPT_SEARCH_CHILDREN);
        if (err >= 0 || !av_dict_get(encoder->params.user->options, entry->key, nullptr, 0))
            continue;
        if (err == AVERROR_OPTION_NOT_FOUND)
            return fail(WRONG_USAGE, "%s has no option '%s'; `ffmpeg -h encoder=%s` lists them",
                        name, entry->key, name);
        return fail(WRONG_USAGE, "%s refuses %s=%s; `ffmpeg -h encoder=%s` gives its range", name,
                    entry->key, entry->value, name);
    }
    return 0;
}

static int open_context(struct video_encoder *encoder, const AVFrame *frame)
{
    const struct video_encoder_params *params = &encoder->params;
    avcodec_free_context(&encoder->context);
    AVCodecContext *context = encoder->context = avcodec_alloc_context3(encoder->choice.codec);
    if (!context)
        return AVERROR(ENOMEM);
    context->opaque = &encoder->listener;
    context->thread_count = 0;
    if (params->live)
        context->thread_type = FF_THREAD_SLICE;
    if (params->output->flags & AVFMT_GLOBALHEADER)
        context->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    set_timing(encoder);
    set_picture(context, frame);
    encoder->carries_captions = av_opt_set(context, "a53cc", "1", AV_OPT_SEARCH_CHILDREN) >= 0;

    AVDictionary *options = nullptr;
    int err = hdr10_to_encoder(context, &options, frame);
    if (err >= 0)
        err = choose_encoder_options(&options, context, params->user, params->live);
    if (err >= 0)
        err = apply_options(encoder, options);
    av_dict_free(&options);

    report_forget_log();
    if (err >= 0 && upload_is_needed(context->codec))
        err = upload_prepare(context);
    if (err >= 0)
        err = avcodec_open2(context, nullptr, nullptr);
    if (encoder->refused_option[0])
        return fail(WRONG_USAGE, "%s: %s", context->codec->name, encoder->refused_option);
    return err;
}

/* Opens the encoder for the frame's size, rounded up to these multiples. */
static int try_size(struct video_encoder *encoder, const AVFrame *frame, int columns, int rows)
{
    encoder->fitter.width = FFALIGN(frame->width, columns);
    encoder->fitter.height = FFALIGN(frame->height, rows);
    if (size_is_refused(encoder->choice, frame, encoder->fitter.width, encoder->fitter.height))
        return AVERROR(EINVAL);
    AVFrame *fitted = av_frame_clone(frame);
    int err = fitted ? fit_frame(&encoder->fitter, &fitted) : AVERROR(ENOMEM);
    if (err >= 0)
        err = open_context(encoder, fitted);
    av_frame_unref(encoder->first);
    if (err >= 0)
        err = av_frame_copy_props(encoder->first, fitted);
    av_frame_free(&fitted);
    return err;
}

static void list_losses(const struct video_encoder *encoder, struct picture_shape as_read)
{
    const AVCodecContext *context = encoder->context;
    AVBPrint *losses = encoder->params.losses;
    struct pixel_traits from = pixel_traits(encoder->native);
    struct pixel_traits to = pixel_traits(encoder->choice.format);
    if (from.alpha && !to.alpha)
        list_add(losses, "alpha");
    if (from.depth > to.depth)
        list_add(losses, "%d-bit depth (it has %d)", from.depth, to.depth);
    if (from.model == MODEL_YUV && to.model == MODEL_YUV && !encoder->params.user->subsample &&
        (to.log2_chroma_w > from.log2_chroma_w || to.log2_chroma_h > from.log2_chroma_h))
        list_add(losses, "the full chroma of %s", av_get_pix_fmt_name(encoder->native));
    struct picture_shape written = encoder->fitter.shape;
    if (written.matrix != as_read.matrix)
        list_add(losses, "the colour matrix (%s)", av_color_space_name(written.matrix));
    if (written.full_range != as_read.full_range)
        list_add(losses, "the colour range (full)");
    if (context->field_order != AV_FIELD_PROGRESSIVE &&
        !(context->flags & AV_CODEC_FLAG_INTERLACED_DCT) &&
        !(container_of(encoder->params.output)->features & HOLDS_FIELD_ORDER))
        list_add(losses, "the field order");
    if (frame_is_hdr(encoder->first) &&
        av_match_name(avcodec_get_name(context->codec_id),
                      "gif,mjpeg,png,apng,bmp,tiff,webp,wrapped_avframe"))
        list_add(losses, "HDR (the picture is not tone-mapped)");
    if (stream_side_data(encoder->params.track, AV_PKT_DATA_DOVI_CONF))
        list_add(losses, "Dolby Vision metadata");
}

int video_encoder_open(struct video_encoder *encoder, const AVFrame *frame)
{
    if (encoder->choice_error < 0)
        return encoder->choice_error;
    const struct encoder_params *user = encoder->params.user;
    const AVCodec *codec = encoder->choice.codec;
    struct fitter *fitter = &encoder->fitter;
    struct picture_shape as_read = shape_as_read(encoder->choice, encoder->params.output, frame);
    fitter->shape =
        encoder->choice.keeps_samples ? picture_shape_as(frame, encoder->choice.format) : as_read;
    fitter->pixel_aspect = frame->sample_aspect_ratio;

    /* Each field of an interlaced 4:2:0 frame needs an even height of its own. */
    int err = try_size(encoder, frame, 1, 1);
    for (int rows = 2; rows <= 4 && err < 0 && err != WRONG_USAGE && !user->lossless; rows *= 2)
        if (frame->width % 2 || frame->height % rows)
            err = try_size(encoder, frame, 2, rows);
    if (err < 0)
        return fail(user->options && err == AVERROR(EINVAL) ? WRONG_USAGE : err,
                    "cannot start %s for %dx%d %s: %s; check its options, or name another with -c",
                    codec->name, frame->width, frame->height,
                    av_get_pix_fmt_name(encoder->choice.format), report_reason(err));
    if (fitter->width != frame->width || fitter->height != frame->height)
        note("%s cannot encode the odd size %dx%d, so the last row or column is repeated to make "
             "%dx%d",
             codec->name, frame->width, frame->height, fitter->width, fitter->height);
    list_losses(encoder, as_read);
    encoder->is_open = true;
    return 0;
}

int video_encoder_describe(const struct video_encoder *encoder, AVStream *stream)
{
    const AVCodecContext *context = encoder->context;
    int err = avcodec_parameters_from_context(stream->codecpar, context);
    if (err < 0)
        return err;
    stream->time_base = context->time_base;
    stream->avg_frame_rate = context->framerate;
    stream->sample_aspect_ratio = context->sample_aspect_ratio;
    const AVDictionaryEntry *timecode =
        av_dict_get(encoder->first->metadata, "timecode", nullptr, 0);
    if (timecode)
        av_dict_set(&stream->metadata, "timecode", timecode->value, 0);
    const AVStream *source = encoder->params.track;
    const AVPacketSideData *crop = stream_cropping(source);
    if (crop && source->codecpar->width == context->width &&
        source->codecpar->height == context->height)
        err = stream_set_side_data(stream, crop->type, crop->data, crop->size);
    return err < 0 ? err : side_data_to_track(stream, encoder->first);
}

/* ---- Encoding ---- */

static int check_shape(struct video_encoder *encoder, const AVFrame *frame)
{
    struct picture_shape first = encoder->fitter.shape;
    bool resized = frame->width != first.width || frame->height != first.height ||
                   fitter_adds_bars(&encoder->fitter, frame);
    bool changed =
        resized || !pixel_traits_hold(pixel_traits(first.format), pixel_traits(frame->format));
    double time = (double)frame->pts * av_q2d(frame->time_base);
    if (changed && encoder->params.user->lossless)
        return fail(AVERROR(EINVAL),
                    "the picture changes its shape to %dx%d %s at %.3f s, which one --lossless "
                    "track cannot "
                    "hold; split it there with --duration and --start",
                    frame->width, frame->height, av_get_pix_fmt_name(frame->format), time);
    if (resized && !encoder->noted_change)
        note("the picture changes its shape to %dx%d at %.3f s; frames are fitted to the first "
             "size, %dx%d",
             frame->width, frame->height, time, first.width, first.height);
    encoder->noted_change |= resized;
    return 0;
}

static int prepare(struct video_encoder *encoder, AVFrame **frame)
{
    AVBPrint *losses = encoder->params.losses;
    side_data_drop_stale(*frame, losses);
    int err = encoder->is_open ? check_shape(encoder, *frame) : video_encoder_open(encoder, *frame);
    if (err < 0 || (err = fit_frame(&encoder->fitter, frame)) < 0)
        return err;
    if (!encoder->carries_captions && av_frame_get_side_data(*frame, AV_FRAME_DATA_A53_CC))
        list_add(losses, "closed captions");
    if (!cadence_stamp(&encoder->cadence, *frame))
        list_add(losses, "the variable frame rate");
    (*frame)->pict_type = AV_PICTURE_TYPE_NONE; /* or encoders would copy the source's */
    (*frame)->quality = encoder->context->global_quality;
    return encoder->context->hw_frames_ctx ? upload_frame(encoder->context->hw_frames_ctx, frame)
                                           : 0;
}

static int encode(struct video_encoder *encoder, const AVFrame *frame)
{
    AVCodecContext *context = encoder->context;
    AVPacket *packet = encoder->packet;
    report_forget_log();
    int err = avcodec_send_frame(context, frame);
    while (err >= 0 && (err = avcodec_receive_packet(context, packet)) >= 0) {
        packet->stream_index = encoder->params.track->index;
        packet->time_base = context->time_base;
        packet->duration = cadence_duration(&encoder->cadence, packet->pts);
        if ((err = encoder->params.deliver(encoder->params.opaque, packet)) < 0)
            return err;
    }
    if (err == AVERROR(EAGAIN) || err == AVERROR_EOF)
        return 0;
    return fail(err, "%s failed: %s", context->codec->name, report_reason(err));
}

int video_encoder_write(struct video_encoder *encoder, const AVFrame *frame)
{
    if (!frame)
        return encoder->cadence.sent_count ? encode(encoder, nullptr) : 0;
    if (cadence_is_surplus(&encoder->cadence, frame)) {
        list_add(encoder->params.losses, "more than %.4g frames a second",
                 av_q2d(encoder->context->framerate));
        return 0;
    }
    AVFrame *own = av_frame_clone(frame);
    int err = own ? prepare(encoder, &own) : AVERROR(ENOMEM);
    if (err >= 0)
        err = encode(encoder, own);
    while (err >= 0 && cadence_repeat(&encoder->cadence, frame, own))
        err = encode(encoder, own);
    av_frame_free(&own);
    return err;
}
