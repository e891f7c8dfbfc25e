/* Decodes one video track into frames that describe themselves fully. */
#ifndef HALO_IO_DECODE_DECODER_H
#define HALO_IO_DECODE_DECODER_H

#include "io/decode/means.h"

struct decoder;

struct decoder_params {
    const AVStream *track; /* of a catalog, which must outlive the decoder */
    bool low_delay;        /* give up frame threading, which holds a frame for each thread */
    bool joins_midway;     /* errors before the first key frame are no sign of damage */
    struct decoding_means means;
};

/* The decoder is to be closed even if it fails to open. */
int decoder_open(struct decoder **opened, const struct decoder_params *params);
void decoder_close(struct decoder **decoder);

/* nullptr drains the decoder. Data that cannot be decoded is damage, not a failure. Receive until
 * there is no frame before sending again. */
int decoder_send(struct decoder *decoder, const AVPacket *packet);

/* Returns AVERROR(EAGAIN) if there is no frame, whether or not the decoder is draining.
 *
 * A frame has a time_base, a duration above zero and a pts above that of the frame before. What the
 * container says of aspect, rotation, field order and HDR is moved onto the frame. Given an NVDEC,
 * the picture may be on its device. */
int decoder_receive(struct decoder *decoder, AVFrame *frame);

/* Prepares for packets that do not follow from the last ones. After a seek, time may go back.
 * A decoder that splits must have been drained, and cannot seek. */
void decoder_reset(struct decoder *decoder, bool after_seek);

/* Whether damage was met since the last call. */
bool decoder_take_damage(struct decoder *decoder);

/* A decoder that splits reads ahead. This is about how many packets it has yet to give frames for.
 */
int64_t decoder_backlog(const struct decoder *decoder);
void decoder_stop_reading_ahead(struct decoder *decoder);

/* Opens the usual decoder for an audio or subtitle track. Returns AVERROR_DECODER_NOT_FOUND, and
 * records no cause, if there is none. The caller frees the context, even after a failure. */
int open_plain_decoder(AVCodecContext **context, const AVStream *track);

#endif
