/* How many lanes a crew should have. It begins with one, and adds more while they would help and
 * the budget has room: a short clip or a slow encoder never pays for lanes that it cannot use. */
#ifndef HALO_IO_DECODE_STAFFING_H
#define HALO_IO_DECODE_STAFFING_H

#include "io/decode/means.h"

/* Each has its own memory, the host's or the device's. */
enum lane_kind {
    LANE_SOFTWARE,
    LANE_NVDEC,
    LANE_KINDS,
};

struct staffing {
    const struct decoding_means *means;
    int cores;
    int64_t frame_bytes;
    int sessions; /* of NVDEC, that the job is long enough for */

    int wanted[LANE_KINDS];
    bool nvdec_works, nvdec_failed; /* set by the crew */
    bool hungry;                    /* frames were waited for, of late */

    int64_t reviewed_at, cpu_time;
    int64_t waited; /* the crew adds the time that it spends waiting for frames */
};

/* With the padding that decoders add. */
int64_t staffing_frame_bytes(enum AVPixelFormat format, int width, int height);

/* The seconds by which NVDEC, brought in unasked, would shorten the decoding of so many frames. */
double staffing_nvdec_saves(const AVCodecParameters *stream, double frames);

void staffing_init(struct staffing *staffing, const struct decoding_means *means,
                   const AVCodecParameters *stream);

/* Updates `wanted`. Call often, while a piece of `piece_frames` is waiting for a lane. */
void staffing_review(struct staffing *staffing, int piece_frames);

/* The bytes of finished frames that `lanes` of a kind may hold, beside their own working memory. */
int64_t staffing_room(const struct staffing *staffing, enum lane_kind kind, int lanes);

#endif
