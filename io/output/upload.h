/* For encoders, such as VA-API's, that take only frames which are already on their hardware. */
#ifndef HALO_IO_OUTPUT_UPLOAD_H
#define HALO_IO_OUTPUT_UPLOAD_H

#include <libavcodec/avcodec.h>

bool upload_is_needed(const AVCodec *codec);

/* Opens the default device for an encoder that has its size and pixel format, but is not yet open.
 */
int upload_prepare(AVCodecContext *context);

/* Replaces `*frame` with a copy in the encoder's hw_frames_ctx. */
int upload_frame(AVBufferRef *hardware_frames, AVFrame **frame);

#endif
