/* Arranges a plan so that it makes as few trips through memory as it can.
 *
 * Passes that feed each other row by row form a stream. A thread takes a band of a stream's rows
 * and runs all its passes a strip at a time, so the planes between them are only small rings that
 * stay in cache. A plane is kept whole when its readers jump about in it or come back in a later
 * frame; most then run in a later stage, and stages run one after another. */
#ifndef HALO_CPU_SCHEDULE_H
#define HALO_CPU_SCHEDULE_H

#include "core/storage.h"
#include "cpu/strip.h"

enum {
    STRIP_ROWS = 8,
};

/* Rows of floats at an offset in a thread's own memory. */
struct ring_place {
    size_t origin; /* of x = 0 in the first row, in floats */
    int stride, rows;
};

struct scheduled_pass {
    struct method method;
    int stream; /* named by its first pass */
    int lead;   /* rows that it must compute beyond each end of a band, for its readers */
    struct ring_place window;
};

/* Rows y0 to y1 of one stream. */
struct band {
    int stream, y0, y1;
};

struct schedule {
    struct scheduled_pass *passes;
    int pass_count;
    int *stages; /* of each pass */
    int stage_count;

    bool *whole;                  /* for each plane */
    struct placement *placements; /* of whole planes, in the shared memory */
    struct ring_place *rings;     /* of the others */
    struct ring_place spare;
    size_t shared_bytes, thread_bytes;

    struct band *bands; /* in order of stage */
    int *stage_ends;    /* indices into them */
};

/* False if memory ran out. Free the schedule either way. */
bool schedule_make(struct schedule *schedule, const struct plan *plan, struct machine machine);
void schedule_free(struct schedule *schedule);

#endif
