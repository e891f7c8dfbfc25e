/* Applies --part. The span's time is divided evenly, and a part's slice is the frames in its share.
 *
 * Some frames outside it are filtered too, as context, and then dropped: those that temporal
 * filters reach, and the span's first, on which regions are measured and the encoder is set up. */
#ifndef HALO_CLI_SLICE_H
#define HALO_CLI_SLICE_H

#include "cli/options.h"
#include "io/input/survey.h"
#include "io/output/part.h"

/* Zero-initialise it. Times are on the source's clock. */
struct slice {
    struct part part;
    struct halo_reach reach;
    int64_t lead_in, begin, end; /* context is taken from `lead_in` on */
    int64_t offset, length;      /* within the output's time, for showing progress */

    /* How far into the source decoding may begin. If that is past the span's first frame, this has
     * it, for the caller to take. */
    int64_t skip;
    AVFrame *opening;

    int64_t frames_before, frames_after; /* of context */
    bool has_begun, has_skipped;
};

int slice_plan(struct slice *slice, struct survey *survey, const struct options *options,
               const struct halo_filters *filters);
void slice_close(struct slice *slice);

enum place {
    PLACE_EARLY,
    PLACE_CONTEXT,
    PLACE_INSIDE,
    PLACE_LATE, /* and so are all that follow */
};

/* Call for each frame of the span, in order. Returns its place, or a failure. */
int slice_place(struct slice *slice, int64_t position);

#endif
