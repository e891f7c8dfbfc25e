/* Cuts a stream of packets into pieces, for as long as that is sure to change no frame. Where it
 * cuts and where it gives up depend on the packets alone. */
#ifndef HALO_IO_DECODE_CUTTER_H
#define HALO_IO_DECODE_CUTTER_H

#include <libavcodec/avcodec.h>

#include "io/decode/piece.h"

/* The owner sets the first two fields, and zeroes the rest. */
struct cutter {
    const AVCodecParameters *stream;
    bool joins_midway;

    /* The first packet that restarts. It has all the headers that any piece needs. */
    AVPacket *primer;
    uint32_t headers;

    struct piece *open; /* the packets that are in no finished piece */
    int cut;            /* the key packet in it that begins the next piece, or 0 */
    int64_t latest_pts;
    bool has_given_up; /* the open piece, and all after it, are for one decoder */
};

/* nullptr ends the stream; a new one of the same kind may follow. Sets `finished` to a piece for
 * the caller to free, or to nullptr. */
int cutter_add(struct cutter *cutter, const AVPacket *packet, struct piece **finished);

void cutter_close(struct cutter *cutter);

#endif
