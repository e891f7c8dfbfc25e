#include "io/output/upload.h"

#include <libavutil/hwcontext.h>
#include <libavutil/pixdesc.h>

#include "io/compat.h"

bool upload_is_needed(const AVCodec *codec)
{
    const enum AVPixelFormat *formats = codec_pixel_formats(codec);
    for (const enum AVPixelFormat *format = formats; format && *format != AV_PIX_FMT_NONE; format++)
        if (!(av_pix_fmt_desc_get(*format)->flags & AV_PIX_FMT_FLAG_HWACCEL))
            return false;
    return formats;
}

int upload_prepare(AVCodecContext *context)
{
    const AVCodecHWConfig *config = avcodec_get_hw_config(context->codec, 0);
    AVBufferRef *device = nullptr;
    int err = config ? av_hwdevice_ctx_create(&device, config->device_type, nullptr, nullptr, 0)
                     : AVERROR(ENOSYS);
    if (err < 0)
        return err;
    context->hw_frames_ctx = av_hwframe_ctx_alloc(device);
    av_buffer_unref(&device);
    if (!context->hw_frames_ctx)
        return AVERROR(ENOMEM);
    AVHWFramesContext *frames = (AVHWFramesContext *)context->hw_frames_ctx->data;
    frames->sw_format = context->pix_fmt;
    frames->format = context->pix_fmt = config->pix_fmt;
    frames->width = context->width;
    frames->height = context->height;
    return av_hwframe_ctx_init(context->hw_frames_ctx);
}

int upload_frame(AVBufferRef *hardware_frames, AVFrame **frame)
{
    AVFrame *uploaded = av_frame_alloc();
    int err = uploaded ? av_hwframe_get_buffer(hardware_frames, uploaded, 0) : AVERROR(ENOMEM);
    if (err >= 0)
        err = av_hwframe_transfer_data(uploaded, *frame, 0);
    if (err >= 0)
        err = av_frame_copy_props(uploaded, *frame);
    if (err >= 0)
        FFSWAP(AVFrame *, *frame, uploaded);
    av_frame_free(&uploaded);
    return err;
}
