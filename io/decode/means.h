/* What the layers of video decoding share.
 *
 *   decoder ─┬─ codec                                   one of FFmpeg's decoders
 *            └─ splitter ─┬─ cutter ── landmarks        packets into pieces
 *                         ├─ crew ── lane ── codec      pieces into frames, side by side
 *                         └─ codec                      whatever the lanes cannot vouch for */
#ifndef HALO_IO_DECODE_MEANS_H
#define HALO_IO_DECODE_MEANS_H

#include <stdatomic.h>

#include "io/decode/codec.h"

/* Counts of pieces, by who decoded them. */
struct decoding_tally {
    atomic_int in_software, on_nvdec, again;
    atomic_int most_lanes;
};

/* What a decoder may use. All zero means one software decoder, in ordinary memory. */
struct decoding_means {
    struct frame_pool *pool; /* for pictures on the host */
    struct nvdec *nvdec;
    bool nvdec_only;

    bool splits;   /* the rest is for decoding side by side, which needs a pool */
    int lanes;     /* 0 for as many as help */
    double frames; /* about how many the job has; INFINITY if that is unknown */
    int64_t host_budget, device_budget; /* bytes */
    bool (*should_stop)(void);
    struct decoding_tally *tally;
};

#endif
