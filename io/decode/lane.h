/* One decoder of a crew. It decodes whole pieces, on a thread that the crew provides. */
#ifndef HALO_IO_DECODE_LANE_H
#define HALO_IO_DECODE_LANE_H

#include "io/decode/codec.h"
#include "io/decode/piece.h"

/* The owner sets the first group of fields, and zeroes the rest. */
struct lane {
    struct codec_params params;
    const AVPacket *primer;
    /* Gives the piece a frame, which it may take. Returns false if the piece wants no more. */
    bool (*hand_in)(struct lane *lane, struct piece *piece, AVFrame **frame);

    struct codec *codec;
    bool primed;
};

/* Gets ready for a piece from the middle of the stream. On NVDEC this takes a while, and shows
 * whether the stream can be taken at all. */
int lane_prepare(struct lane *lane);

/* Returns 0 once it has handed in all that it could, AVERROR_INVALIDDATA on meeting damage, or
 * another failure. It can take a new piece in any case. */
int lane_decode(struct lane *lane, struct piece *piece);

void lane_close(struct lane *lane);

#endif
