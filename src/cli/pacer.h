/* Holds a thread to the pace of the media that it handles. */
#ifndef HALO_CLI_PACER_H
#define HALO_CLI_PACER_H

#include <stdint.h>

/* Zero-initialise it. */
struct pacer {
    int64_t origin; /* the wall-clock time at which media time was zero */
};

/* Sleeps until `time` is due, or until the job is told to stop. The first call sets the pace. */
void pacer_wait(struct pacer *pacer, int64_t time);

#endif
