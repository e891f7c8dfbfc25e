/* One of FFmpeg's video decoders, in software or on NVDEC, watched for signs of damage. Failures
 * record no cause. AVERROR(ENOSYS) means that NVDEC cannot take the stream. */
#ifndef HALO_IO_DECODE_CODEC_H
#define HALO_IO_DECODE_CODEC_H

#include <libavformat/avformat.h>

#include "io/decode/nvdec.h"

struct codec;

struct codec_params {
    const AVStream *track;
    struct frame_pool *pool; /* optional; where software decoders put their pictures */
    struct nvdec *nvdec;     /* nullptr for software */

    bool low_delay;    /* give up frame threading, which holds a frame for each thread */
    bool joins_midway; /* errors before the first key frame are no sign of damage */
    bool repeatable;   /* conceal damage the same way every time, on one thread */
    bool exact;        /* refuse what NVDEC might not decode as software does */
    bool pools_all;    /* copy into `pool` the pictures of a decoder that keeps its own */
};

/* The codec is to be closed even if it fails to open. */
int codec_open(struct codec **opened, const struct codec_params *params);
void codec_close(struct codec **codec);

/* nullptr drains it. Data that cannot be decoded is damage, not a failure. */
int codec_send(struct codec *codec, const AVPacket *packet);

/* Sends a key packet only for what it leaves behind in the decoder. Any frame that comes of it has
 * no pts. */
int codec_send_unseen(struct codec *codec, const AVPacket *packet);

/* Whether each run of packets, from a key packet, must be rehearsed before it is sent. */
bool codec_needs_rehearsal(const struct codec_params *params);

/* Puts a packet through the end check. No frame comes of it; if it does not pass, receiving fails
 * with AVERROR(ENOSYS) before any frame that is sent later. */
int codec_rehearse(struct codec *codec, const AVPacket *packet);

/* Returns AVERROR(EAGAIN) if there is no frame, whether or not it is draining. */
int codec_receive(struct codec *codec, AVFrame *frame);

/* Prepares for packets that do not follow from the last ones. */
void codec_reset(struct codec *codec, bool joins_midway);

/* Has a new codec learn what a stream's first key packet says of the whole stream. */
int codec_prime(struct codec *codec, const AVPacket *packet);

/* Whether it is better never drained: after a reset, FFmpeg builds NVDEC's H.264 session anew. */
bool codec_keeps_going(const struct codec *codec);

/* Whether damage was met since the last call. */
bool codec_take_damage(struct codec *codec);

/* Makes an unopened context for a track. The caller frees it, even after a failure. */
int codec_make_context(AVCodecContext **context, const AVCodec *decoder, const AVStream *track);

#endif
