/* What a run counts and times, and how that is shown. */
#ifndef HALO_CLI_STATS_H
#define HALO_CLI_STATS_H

#include <stdatomic.h>
#include <stdint.h>

#include "halo.h"

enum stage {
    STAGE_READ,
    STAGE_DECODE,
    STAGE_FILTER,
    STAGE_WRITE,
    STAGE_COUNT
};

enum {
    DELAY_BINS = 512
};

/* Times are in microseconds. Any thread may read the atomic fields; the rest are for afterwards. */
struct stats {
    int64_t began;
    _Atomic int64_t frames;   /* of the main track, that reached the output or the window */
    _Atomic int64_t progress; /* the time of the last of those, from the start of the span */
    _Atomic int64_t dropped;
    int64_t busy[STAGE_COUNT];
    int64_t delays[DELAY_BINS]; /* from packet read to frame filtered, on a logarithmic scale */
};

void stats_add_delay(struct stats *stats, int64_t delay);

/* Draws the progress line. `total_time` and `total_frames` are 0 if unknown. */
void stats_show_progress(const struct stats *stats, int64_t first_time, int64_t total_time,
                         int64_t total_frames);

/* The closing line. `verdict` follows the number of frames. */
void stats_print_summary(const struct stats *stats, const char *verdict,
                         const struct halo_device_info *device);

void stats_print_stages(const struct stats *stats, bool live);

#endif
