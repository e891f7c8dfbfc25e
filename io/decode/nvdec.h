/* NVIDIA's video decoder, through FFmpeg. Nothing here records a cause: whether a failure matters
 * is for the caller to say. */
#ifndef HALO_IO_DECODE_NVDEC_H
#define HALO_IO_DECODE_NVDEC_H

#include <libavcodec/avcodec.h>

#include "io/picture/mover.h"

/* Zero-initialise it. Once it has started, decoders on any threads may share it. */
struct nvdec {
    AVBufferRef *context;
    void *library;
    int (*get_status)(void *decoder, int picture, void *status);
    int engines;
    struct frame_pool frames;
};

/* Claims the CUDA device's primary context, set so that waiting threads sleep. That can only be
 * done before the engine opens the device. */
int nvdec_claim(struct nvdec *nvdec, int device_index);

/* Call on the thread that opened `device`, which must outlive the nvdec and its frames. */
int nvdec_start(struct nvdec *nvdec, struct halo_device *device);

void nvdec_close(struct nvdec *nvdec);

/* Whether NVDEC gives the software decoder's pictures for such a stream, and can be made to tell
 * when it is damaged. A concealed error would otherwise change pictures unseen. */
bool nvdec_is_exact(const AVCodecParameters *stream);

/* Prepares a decoder that is not yet open. */
int nvdec_attach(const struct nvdec *nvdec, AVCodecContext *context);

/* For get_format: AV_PIX_FMT_CUDA, or AV_PIX_FMT_NONE if NVDEC cannot take the stream. */
enum AVPixelFormat nvdec_choose_format(const AVCodecContext *context,
                                       const enum AVPixelFormat *offered);

enum nvdec_verdict {
    NVDEC_SOUND,
    NVDEC_DAMAGED,
    NVDEC_UNSURE,
};

/* Replaces a decoder's surface, of which it has few, with a frame on the device in the format that
 * the software decoder would give. Returns a verdict on the picture, or fails. */
int nvdec_collect(struct nvdec *nvdec, struct mover *mover, const AVCodecContext *context,
                  AVFrame *frame);

#endif
