/* What a packet's own bits say about cutting a stream there. Containers flag key frames that later
 * frames look back past, so their word is not taken. */
#ifndef HALO_IO_DECODE_LANDMARKS_H
#define HALO_IO_DECODE_LANDMARKS_H

#include <libavcodec/avcodec.h>

struct landmarks {
    bool restarts;      /* nothing that is shown from here on depends on an earlier picture */
    bool ends_sequence; /* the decoder may drop pictures that it has not yet shown */
    uint32_t headers;   /* a digest of the parameter sets that it carries; 0 for none */
};

/* H.264, HEVC, VP9 and AV1. */
bool landmarks_are_known(enum AVCodecID codec);

struct landmarks landmarks_find(const AVCodecParameters *stream, const AVPacket *packet);

#endif
