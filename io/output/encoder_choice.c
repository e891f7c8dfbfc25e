#include "io/output/encoder_choice.h"

#include <libavutil/avstring.h>

#include "io/compat.h"
#include "io/output/container.h"
#include "io/output/upload.h"
#include "io/picture/pixels.h"
#include "io/report.h"

#define X26X_PRESETS "ultrafast,superfast,veryfast,faster,fast,medium,slow,slower,veryslow,placebo"

enum {
    X265_MIN_SIZE = 16,
};

/* They get a fixed quantiser, because their control of the bit rate needs a fixed frame rate. */
#define QUANTISING_ENCODERS                                                                        \
    "mjpeg,mpeg1video,mpeg2video,mpeg4,libxvid,msmpeg4,msmpeg4v2,wmv1,wmv2,flv,h261,h263,h263p,"   \
    "rv10,rv20,snow,speedhq"

/* Options are "key=value" lists. `quality` gives way if the user sets any rate control. */
static const struct settings {
    const char *encoders, *always, *quality, *lossless, *live;
} settings_table[] = {
    { "libx264,libx264rgb", "preset=fast", "crf=18", "qp=0", "preset=veryfast tune=zerolatency" },
    { "libx265", "preset=fast x265-params=log-level=none", "crf=18", "x265-params=lossless=1",
      "preset=ultrafast tune=zerolatency" },
    { "libvpx-vp9", "row-mt=1 cpu-used=4", "crf=20 b=0", "lossless=1",
      "deadline=realtime cpu-used=8 lag-in-frames=0" },
    { "libvpx", "auto-alt-ref=0", nullptr, nullptr,
      "deadline=realtime cpu-used=8 lag-in-frames=0" },
    { "libaom-av1", "row-mt=1 cpu-used=6", "crf=22 b=0", "aom-params=lossless=1 crf=0",
      "usage=realtime cpu-used=8 lag-in-frames=0" },
    { "libsvtav1", nullptr, "crf=24", nullptr, "preset=10" },
    { "h264_nvenc,hevc_nvenc,av1_nvenc", nullptr, "cq=20 b=0", "tune=lossless", "tune=ll delay=0" },
    { "ffv1", "level=3 g=1", nullptr, nullptr, nullptr },
    /* Faster than FFmpeg's defaults, and smaller on video. */
    { "png,apng", "pred=up compression_level=4", nullptr, nullptr, nullptr },
    { "libwebp,libwebp_anim", nullptr, "quality=90", "lossless=1", nullptr },
    { "libtheora", nullptr, "flags=+qscale global_quality=1062", nullptr, nullptr },
    { QUANTISING_ENCODERS, nullptr, "flags=+qscale global_quality=236", nullptr, nullptr },
    { "prores,prores_aw,prores_ks,dnxhd,dvvideo,cfhd,gif,jpeg2000", nullptr, "", nullptr, nullptr },
};

static const struct settings *settings_of(const AVCodec *codec)
{
    static const struct settings none = {};
    for (size_t i = 0; i < FF_ARRAY_ELEMS(settings_table); i++)
        if (av_match_name(codec->name, settings_table[i].encoders))
            return &settings_table[i];
    return &none;
}

static bool is_always_lossless(const AVCodec *codec)
{
    int properties = avcodec_descriptor_get(codec->id)->props;
    return properties & AV_CODEC_PROP_LOSSLESS && !(properties & AV_CODEC_PROP_LOSSY) &&
           codec->id != AV_CODEC_ID_GIF;
}

static const AVCodec *find_named(const char *name)
{
    const AVCodec *codec = avcodec_find_encoder_by_name(name);
    const AVCodecDescriptor *kind = avcodec_descriptor_get_by_name(name);
    if (!codec && kind)
        codec = avcodec_find_encoder(kind->id);
    return codec && codec->type == AVMEDIA_TYPE_VIDEO ? codec : nullptr;
}

int encoder_params_check(const struct encoder_params *params)
{
    if (params->codec && !strcmp(params->codec, "copy"))
        return fail(WRONG_USAGE, "filtered video cannot be copied; --lossless keeps it exact");
    if (params->codec && !find_named(params->codec))
        return fail(WRONG_USAGE, "there is no video encoder '%s'; `ffmpeg -encoders` lists them",
                    params->codec);
    return 0;
}

/* ---- Pixel formats ---- */

/* Weighs what is lost, gravest first, and then what is wasted. */
static int64_t cost(struct pixel_traits offered, struct pixel_traits wanted)
{
    int chroma =
        offered.log2_chroma_w + offered.log2_chroma_h - wanted.log2_chroma_w - wanted.log2_chroma_h;
    bool coarser = offered.log2_chroma_w > wanted.log2_chroma_w ||
                   offered.log2_chroma_h > wanted.log2_chroma_h;
    if (wanted.model == MODEL_GREY) { /* any subsampling keeps grey; 4:2:0 plays everywhere */
        chroma -= offered.model == MODEL_GREY ? 0 : 2;
        coarser = false;
    }
    const int penalties[] = {
        offered.model == MODEL_GREY && wanted.model != MODEL_GREY,
        offered.depth < FFMIN(wanted.depth, 8),
        wanted.alpha && !offered.alpha,
        offered.model != wanted.model && (offered.model == MODEL_RGB || wanted.model == MODEL_RGB),
        FFMAX(wanted.depth - offered.depth, 0),
        coarser,
        offered.model != wanted.model || offered.floating != wanted.floating,
        FFMAX(offered.depth - wanted.depth, 0),
        offered.alpha && !wanted.alpha,
        abs(chroma),
    };
    int64_t total = 0;
    for (size_t i = 0; i < FF_ARRAY_ELEMS(penalties); i++)
        total = total * 32 + FFMIN(penalties[i], 31);
    return total;
}

static const enum AVPixelFormat *offered_formats(const AVCodec *codec, const AVOutputFormat *output)
{
    static const enum AVPixelFormat y4m[] = {
        AV_PIX_FMT_YUV420P,   AV_PIX_FMT_YUV422P,   AV_PIX_FMT_YUV444P,   AV_PIX_FMT_YUV411P,
        AV_PIX_FMT_YUV420P9,  AV_PIX_FMT_YUV422P9,  AV_PIX_FMT_YUV444P9,  AV_PIX_FMT_YUV420P10,
        AV_PIX_FMT_YUV422P10, AV_PIX_FMT_YUV444P10, AV_PIX_FMT_YUV420P12, AV_PIX_FMT_YUV422P12,
        AV_PIX_FMT_YUV444P12, AV_PIX_FMT_YUV420P14, AV_PIX_FMT_YUV422P14, AV_PIX_FMT_YUV444P14,
        AV_PIX_FMT_YUV420P16, AV_PIX_FMT_YUV422P16, AV_PIX_FMT_YUV444P16, AV_PIX_FMT_GRAY8,
        AV_PIX_FMT_GRAY9,     AV_PIX_FMT_GRAY10,    AV_PIX_FMT_GRAY12,    AV_PIX_FMT_GRAY16,
        AV_PIX_FMT_YUVA444P,  AV_PIX_FMT_NONE,
    };
    static const enum AVPixelFormat palette[] = { AV_PIX_FMT_PAL8, AV_PIX_FMT_NONE };
    static const enum AVPixelFormat jpeg[] = { AV_PIX_FMT_YUVJ420P, AV_PIX_FMT_YUVJ422P,
                                               AV_PIX_FMT_YUVJ444P, AV_PIX_FMT_NONE };
    static const enum AVPixelFormat webcam[] = { AV_PIX_FMT_YUV420P, AV_PIX_FMT_NONE };
    static const enum AVPixelFormat uploaded[] = { AV_PIX_FMT_NV12, AV_PIX_FMT_P010,
                                                   AV_PIX_FMT_NONE };
    /* These muxers take raw frames of any layout, but can label only a few. */
    static const enum AVPixelFormat raw_avi[] = { AV_PIX_FMT_YUV420P, AV_PIX_FMT_YUV422P,
                                                  AV_PIX_FMT_GRAY8,   AV_PIX_FMT_BGR24,
                                                  AV_PIX_FMT_BGRA,    AV_PIX_FMT_NONE };
    static const enum AVPixelFormat raw_mov[] = { AV_PIX_FMT_UYVY422, AV_PIX_FMT_ARGB,
                                                  AV_PIX_FMT_NONE };
    const enum AVPixelFormat *own = codec_pixel_formats(codec);
    if (!strcmp(output->name, "yuv4mpegpipe"))
        return y4m;
    if (codec->id == AV_CODEC_ID_RAWVIDEO && av_match_name("v4l2", output->name))
        return webcam;
    if (codec->id == AV_CODEC_ID_RAWVIDEO && av_match_name(output->name, "avi,mov"))
        return strcmp(output->name, "avi") ? raw_mov : raw_avi;
    if (codec->id == AV_CODEC_ID_GIF)
        return palette;
    if (!strcmp(codec->name, "mjpeg"))
        return jpeg;
    return upload_is_needed(codec) ? uploaded : own;
}

static bool is_usable(enum AVPixelFormat format, const AVCodec *codec)
{
    int flags = av_pix_fmt_desc_get(format)->flags;
    if (codec->id == AV_CODEC_ID_VP9 && flags & AV_PIX_FMT_FLAG_ALPHA)
        return format == AV_PIX_FMT_YUVA420P; /* the others are experimental */
    return !(flags & AV_PIX_FMT_FLAG_HWACCEL) &&
           (!(flags & AV_PIX_FMT_FLAG_PAL) || codec->id == AV_CODEC_ID_GIF);
}

static enum AVPixelFormat closest_format(const AVCodec *codec, const enum AVPixelFormat *offered,
                                         enum AVPixelFormat native, struct pixel_traits wanted)
{
    enum AVPixelFormat best = AV_PIX_FMT_NONE;
    int64_t best_cost = INT64_MAX;
    for (; *offered != AV_PIX_FMT_NONE; offered++) {
        if (!is_usable(*offered, codec))
            continue;
        /* Between equals, prefer the source's own layout, and a range that is only a tag. */
        int64_t this_cost = cost(pixel_traits(*offered), wanted) * 4 +
                            (pixel_format_without_range(*offered) != *offered) * 2 +
                            (*offered != pixel_format_without_range(native));
        if (this_cost < best_cost) {
            best = *offered;
            best_cost = this_cost;
        }
    }
    return best;
}

static enum AVPixelFormat choose_format(const AVCodec *codec, const AVOutputFormat *output,
                                        enum AVPixelFormat native,
                                        const struct encoder_params *params)
{
    const enum AVPixelFormat *offered = offered_formats(codec, output);
    if (!offered)
        return native;
    struct pixel_traits wanted = pixel_traits(native);
    bool lossless = params->lossless;
    bool exact =
        lossless || (is_always_lossless(codec) && codec->id != AV_CODEC_ID_WRAPPED_AVFRAME);
    if ((wanted.model == MODEL_RGB || params->subsample) && !exact) {
        /* Ordinary players open nothing else. */
        wanted.model = MODEL_YUV;
        wanted.log2_chroma_w = wanted.log2_chroma_h = 1;
        wanted.depth = wanted.depth > 8 ? 10 : 8;
        wanted.floating = false;
    }
    /* Few programs open a TIFF of YUV, and lossless WebP stores nothing but RGB. */
    bool needs_rgb = codec->id == (lossless ? AV_CODEC_ID_WEBP : AV_CODEC_ID_TIFF);
    if (wanted.model == MODEL_YUV && needs_rgb) {
        wanted.model = MODEL_RGB;
        wanted.log2_chroma_w = wanted.log2_chroma_h = 0;
    }
    bool alpha_in_blocks = codec->id == AV_CODEC_ID_VP8 || codec->id == AV_CODEC_ID_VP9;
    if (alpha_in_blocks && !(container_of(output)->features & HOLDS_ALPHA_BLOCKS))
        wanted.alpha = false;
    /* Few players open x265's layered alpha or Y4M's, and the latter would force 4:4:4. */
    if (!lossless && (codec->id == AV_CODEC_ID_HEVC || codec->id == AV_CODEC_ID_WRAPPED_AVFRAME))
        wanted.alpha = false;
    return closest_format(codec, offered, native, wanted);
}

/* ---- Encoders ---- */

bool size_is_refused(struct encoder_choice choice, const AVFrame *frame, int width, int height)
{
    struct pixel_traits traits = pixel_traits(choice.format);
    bool codes_fields =
        choice.codec->id == AV_CODEC_ID_H264 && frame_field_order(frame) != AV_FIELD_PROGRESSIVE;
    return (choice.codec->id == AV_CODEC_ID_H264 || choice.codec->id == AV_CODEC_ID_HEVC) &&
           (width % (1 << traits.log2_chroma_w) ||
            height % ((1 + codes_fields) << traits.log2_chroma_h));
}

static bool is_exact(struct encoder_choice choice, const AVFrame *frame, enum AVPixelFormat native)
{
    struct pixel_traits to = pixel_traits(choice.format), from = pixel_traits(native);
    if (size_is_refused(choice, frame, frame->width, frame->height))
        return false;
    return (is_always_lossless(choice.codec) || settings_of(choice.codec)->lossless) &&
           pixel_traits_hold(to, from) && to.depth == from.depth &&
           to.log2_chroma_w == from.log2_chroma_w && to.log2_chroma_h == from.log2_chroma_h;
}

static int choose_lossless(struct encoder_choice *choice, const struct encoder_params *params,
                           const char *candidates, const AVOutputFormat *output,
                           const AVFrame *frame, enum AVPixelFormat native)
{
    choice->keeps_samples = true;
    while ((choice->codec = next_encoder(&candidates))) {
        choice->format = choose_format(choice->codec, output, native, params);
        if (choice->format != AV_PIX_FMT_NONE && is_exact(*choice, frame, native))
            return 0;
    }
    return fail(WRONG_USAGE, "--lossless cannot keep %dx%d %s exact in this output; write %s",
                frame->width, frame->height, av_get_pix_fmt_name(native),
                strcmp(output->name, "matroska") ? ".mkv, which uses FFV1" : ".nut, which is raw");
}

int choose_encoder(struct encoder_choice *choice, const struct encoder_params *params,
                   const AVOutputFormat *output, enum AVCodecID usual, const AVFrame *frame,
                   enum AVPixelFormat native)
{
    const struct container *container = container_of(output);
    const char *deep = container->deep_video, *plain = container->video;
    const AVCodec *codec = params->codec ? find_named(params->codec) : nullptr;
    if (!codec && (pixel_traits(native).depth > 8 || frame_is_hdr(frame)) &&
        FFMIN(frame->width, frame->height) >= X265_MIN_SIZE)
        codec = next_encoder(&deep);
    if (!codec)
        codec = next_encoder(&plain);
    if (!codec)
        codec = avcodec_find_encoder(usual);
    if (!codec)
        return fail(AVERROR_ENCODER_NOT_FOUND, "this FFmpeg has no %s encoder; name one with -c",
                    avcodec_get_name(usual));

    if (params->lossless) {
        bool own_list = !params->codec && container->lossless_video;
        return choose_lossless(choice, params, own_list ? container->lossless_video : codec->name,
                               output, frame, native);
    }
    choice->codec = codec;
    choice->format = choose_format(codec, output, native, params);
    if (choice->format == AV_PIX_FMT_NONE)
        return fail(WRONG_USAGE, "%s takes only palette pictures; name another encoder",
                    codec->name);
    /* A virtual camera's raw frames are for watching, so their colours come first. */
    choice->keeps_samples = is_always_lossless(codec) && is_exact(*choice, frame, native) &&
                            !av_match_name("v4l2", output->name);
    return 0;
}

/* ---- Settings ---- */

int add_encoder_option(AVDictionary **options, const char *key, const char *value)
{
    /* x264-params and its kin are lists of their own, so they are joined, not replaced. */
    bool joins = strstr(key, "-params") && av_dict_get(*options, key, nullptr, 0);
    int err = joins ? av_dict_set(options, key, ":", AV_DICT_APPEND) : 0;
    return err < 0 ? err : av_dict_set(options, key, value, joins ? AV_DICT_APPEND : 0);
}

static int add_options(AVDictionary **options, const AVDictionary *added)
{
    int err = 0;
    for (const AVDictionaryEntry *entry = nullptr;
         err >= 0 && (entry = av_dict_get(added, "", entry, AV_DICT_IGNORE_SUFFIX));)
        err = add_encoder_option(options, entry->key, entry->value);
    return err;
}

static bool sets_rate_control(const AVDictionary *options)
{
    for (const AVDictionaryEntry *entry = nullptr;
         (entry = av_dict_get(options, "", entry, AV_DICT_IGNORE_SUFFIX));)
        if (av_match_name(entry->key, "b,crf,qp,cq,global_quality,quality,lossless"))
            return true;
    return false;
}

/* Settings that steer clear of encoders' own faults at unusual sizes. */
static const char *safeguard(const AVCodecContext *context)
{
    struct pixel_traits traits = pixel_traits(context->pix_fmt);
    bool halves_evenly = traits.log2_chroma_w <= 1 && traits.log2_chroma_h <= 1 &&
                         context->width % 2 == 0 && context->height % 2 == 0;
    /* x265 3.5 writes outside its buffers. */
    if (!strcmp(context->codec->name, "libx265") && context->width < 64)
        return "x265-params=cutree=0";
    /* FFV1's slices drop samples at the edge of the picture. */
    if (!strcmp(context->codec->name, "ffv1") && !traits.floating &&
        (!halves_evenly || FFMIN(context->width, context->height) < 16))
        return "level=1";
    return nullptr;
}

/* x265 lists its threads and its processor in the stream's header. */
static const char *portable_header(const AVCodec *codec)
{
    return strcmp(codec->name, "libx265") ? nullptr : "x265-params=info=0";
}

static int check_options(const AVCodec *codec, const struct encoder_params *params)
{
    const AVDictionaryEntry *preset = av_dict_get(params->options, "preset", nullptr, 0);
    if (preset && av_strstart(codec->name, "libx26", nullptr) &&
        !av_match_name(preset->value, X26X_PRESETS))
        return fail(WRONG_USAGE, "%s has no preset '%s'; it has " X26X_PRESETS, codec->name,
                    preset->value);
    if (params->lossless && sets_rate_control(params->options))
        return fail(WRONG_USAGE, "--lossless leaves no room for a quality or a bit rate; drop one");
    return 0;
}

/* It compresses lightly, each frame alone, and has no setting but the bit rate. */
static bool is_vc2(const AVCodec *codec)
{
    return codec->id == AV_CODEC_ID_DIRAC;
}

bool encoder_needs_fixed_rate(const AVCodec *codec, const struct encoder_params *params)
{
    return is_vc2(codec) || (av_dict_get(params->options, "b", nullptr, 0) &&
                             av_match_name(codec->name, QUANTISING_ENCODERS ",libtheora"));
}

int choose_encoder_options(AVDictionary **options, const AVCodecContext *context,
                           const struct encoder_params *params, bool live)
{
    const struct settings *settings = settings_of(context->codec);
    bool own_quality = sets_rate_control(params->options);
    const char *quality = params->lossless ? settings->lossless : settings->quality;
    const char *lists[] = { settings->always, own_quality ? nullptr : quality,
                            live ? settings->live : nullptr, safeguard(context),
                            params->joinable ? portable_header(context->codec) : nullptr };
    int err = check_options(context->codec, params);
    for (size_t i = 0; i < FF_ARRAY_ELEMS(lists) && err >= 0; i++) {
        AVDictionary *parsed = nullptr;
        err = av_dict_parse_string(&parsed, lists[i], "=", " ", 0);
        if (err >= 0)
            err = add_options(options, parsed);
        av_dict_free(&parsed);
    }
    if (err >= 0 && !quality && !own_quality && !is_always_lossless(context->codec)) {
        /* FFmpeg's default is 200 kbit/s at any size. */
        double bits_per_pixel = is_vc2(context->codec) ? 4 : 0.25;
        double pixel_rate = (double)context->width * context->height * av_q2d(context->framerate);
        err = av_dict_set_int(options, "b", llrint(FFMAX(pixel_rate * bits_per_pixel, 1e6)), 0);
    }
    return err < 0 ? err : add_options(options, params->options);
}
