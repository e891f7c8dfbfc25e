/* Gives an encoder a frame's mastering display and light levels. */
#ifndef HALO_IO_OUTPUT_HDR10_H
#define HALO_IO_OUTPUT_HDR10_H

#include <libavcodec/avcodec.h>

/* Call before opening the encoder. */
int hdr10_to_encoder(AVCodecContext *encoder, AVDictionary **options, const AVFrame *frame);

#endif
