/* What differs between the decoders of FFmpeg 5.1 and 9. */
#ifndef HALO_IO_DECODE_COMPAT_H
#define HALO_IO_DECODE_COMPAT_H

#include <libavcodec/avcodec.h>
#include <libavutil/opt.h>

/* Otherwise old frame threads queue up for the caller's thread to call get_buffer2 for them. */
static inline void decoder_declare_callbacks_safe([[maybe_unused]] AVCodecContext *context)
{
#if LIBAVCODEC_VERSION_MAJOR < 60
    AV_NOWARN_DEPRECATED(context->thread_safe_callbacks = 1;)
#endif
}

/* Asks for NVDEC's own surfaces instead of copies, which is all that 5.1 gives. */
static inline void decoder_ask_for_surfaces([[maybe_unused]] AVCodecContext *context)
{
#ifdef AV_HWACCEL_FLAG_UNSAFE_OUTPUT
    context->hwaccel_flags |= AV_HWACCEL_FLAG_UNSAFE_OUTPUT;
#endif
}

/* Finds the cuvid decoder and the picture index behind a surface. FFmpeg never asks NVDEC whether a
 * picture was damaged, and has no call that would let others ask, so this reads the record that it
 * keeps for unmapping the surface. Returns false for any release whose record is not known. */
static inline bool frame_find_surface(const AVFrame *frame, void **decoder, int *index)
{
    const struct {
        unsigned index, reference_index;
        void *index_owner, *reference_index_owner, *session;
    } *record = frame->buf[1] ? (void *)frame->buf[1]->data : nullptr;
    if (LIBAVCODEC_VERSION_MAJOR > 63 || !record || frame->buf[1]->size != sizeof *record)
        return false;
    bool in_buffer = LIBAVCODEC_VERSION_INT < AV_VERSION_INT(60, 31, 0);
    void **session = in_buffer ? (void *)((AVBufferRef *)record->session)->data : record->session;
    *decoder = session[0];
    *index = (int)record->index;
    return true;
}

#endif
