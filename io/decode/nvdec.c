#include "io/decode/nvdec.h"

#include <dlfcn.h>

#include <libavutil/avstring.h>
#include <libavutil/hwcontext.h>

/* These two handles are all that FFmpeg's header wants of CUDA's, which a build may not have. */
#define CUDA_VERSION 1
typedef void *CUcontext, *CUstream;
#include <libavutil/hwcontext_cuda.h>

#include "io/decode/compat.h"
#include "io/decode/end_check.h"
#include "io/picture/pixels.h"

/* The parts of libnvcuvid's interface that FFmpeg does not pass on. */
struct cuvid_capabilities {
    int codec, chroma_format, extra_bits, reserved[3];
    uint8_t supported, engines, rest[62];
};

struct cuvid_status {
    int code;
    void *reserved[24];
};

enum {
    CUVID_H264 = 4,
    CUVID_420 = 1,
    CUVID_SUCCESS = 2,
    CUVID_FIRST_ERROR = 8,
};

int nvdec_claim(struct nvdec *nvdec, int device_index)
{
    char name[16];
    snprintf(name, sizeof name, "%d", device_index);
    AVDictionary *options = nullptr;
    int err = av_dict_set(&options, "primary_ctx", "1", 0);
    if (err >= 0)
        err = av_hwdevice_ctx_create(&nvdec->context, AV_HWDEVICE_TYPE_CUDA, name, options,
                                     AV_CUDA_USE_PRIMARY_CONTEXT);
    av_dict_free(&options);
    if (err >= 0) { /* on the default stream, decoders would wait for each other */
        AVCUDADeviceContext *cuda = ((AVHWDeviceContext *)nvdec->context->data)->hwctx;
        cuda->stream = THREAD_STREAM;
    }
    return err;
}

int nvdec_start(struct nvdec *nvdec, struct halo_device *device)
{
    nvdec->frames = (struct frame_pool){ .device = device, .on_device = true };
    nvdec->library = nvdec->context ? dlopen("libnvcuvid.so.1", RTLD_LAZY) : nullptr;
    if (!nvdec->library)
        return AVERROR(ENOSYS);
    int (*get_capabilities)(void *) = dlsym(nvdec->library, "cuvidGetDecoderCaps");
    nvdec->get_status = dlsym(nvdec->library, "cuvidGetDecodeStatus");
    struct cuvid_capabilities capabilities = { .codec = CUVID_H264, .chroma_format = CUVID_420 };
    if (!get_capabilities || !nvdec->get_status || get_capabilities(&capabilities) ||
        !capabilities.supported)
        return AVERROR(ENOSYS);
    nvdec->engines = FFMAX(capabilities.engines, 1);
    return 0;
}

void nvdec_close(struct nvdec *nvdec)
{
    frame_pool_close(&nvdec->frames);
    av_buffer_unref(&nvdec->context);
    if (nvdec->library)
        dlclose(nvdec->library);
    nvdec->library = nullptr;
}

bool nvdec_is_exact(const AVCodecParameters *stream)
{
    const char *profile = avcodec_profile_name(stream->codec_id, stream->profile);
    bool progressive = stream->field_order <= AV_FIELD_PROGRESSIVE;
    bool shows_damage = stream->codec_id == AV_CODEC_ID_HEVC ||
                        (end_check_is_needed(stream) && end_check_suits(stream));
    return shows_damage && progressive && av_match_name(profile, "Main,Main 10,High");
}

int nvdec_attach(const struct nvdec *nvdec, AVCodecContext *context)
{
    const AVCodecHWConfig *config;
    for (int i = 0; (config = avcodec_get_hw_config(context->codec, i)); i++)
        if (config->pix_fmt == AV_PIX_FMT_CUDA)
            break;
    if (!config)
        return AVERROR(ENOSYS);
    decoder_ask_for_surfaces(context);
    context->hw_device_ctx = av_buffer_ref(nvdec->context);
    return context->hw_device_ctx ? 0 : AVERROR(ENOMEM);
}

enum AVPixelFormat nvdec_choose_format(const AVCodecContext *context,
                                       const enum AVPixelFormat *offered)
{
    enum AVPixelFormat planar = pixel_format_without_range(context->sw_pix_fmt);
    bool suits = (planar == AV_PIX_FMT_YUV420P || planar == AV_PIX_FMT_YUV420P10) &&
                 context->width % 2 == 0 && context->height % 2 == 0;
    while (*offered != AV_PIX_FMT_NONE && !(suits && *offered == AV_PIX_FMT_CUDA))
        offered++;
    return *offered;
}

static enum nvdec_verdict judge(const struct nvdec *nvdec, const AVFrame *surface)
{
    void *decoder;
    int index;
    struct cuvid_status status = {};
    if (!frame_find_surface(surface, &decoder, &index) ||
        nvdec->get_status(decoder, index, &status))
        return NVDEC_UNSURE;
    return status.code == CUVID_SUCCESS       ? NVDEC_SOUND
           : status.code >= CUVID_FIRST_ERROR ? NVDEC_DAMAGED
                                              : NVDEC_UNSURE;
}

int nvdec_collect(struct nvdec *nvdec, struct mover *mover, const AVCodecContext *context,
                  AVFrame *frame)
{
    /* FFmpeg crops a surface only on the right and at the bottom. */
    if (frame->format != AV_PIX_FMT_CUDA || frame->crop_left || frame->crop_top)
        return AVERROR(ENOSYS);
    AVFrame *surface = av_frame_clone(frame);
    if (!surface)
        return AVERROR(ENOMEM);
    const AVHWFramesContext *surfaces = (AVHWFramesContext *)surface->hw_frames_ctx->data;
    int result = mover_move(mover, frame, surfaces->sw_format, context->sw_pix_fmt, &nvdec->frames);
    if (result >= 0) /* the move has made CUDA's context current on this thread */
        result = judge(nvdec, surface);
    av_frame_free(&surface);
    return result;
}
