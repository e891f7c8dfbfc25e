/* The four stages. Each runs on its own thread until its input ends, and knows only its queues.
 * It returns AVERROR_EXIT if it was told to stop, which is no failure. Optional queues are nullptr.
 */
#ifndef HALO_CLI_STAGES_H
#define HALO_CLI_STAGES_H

#include "cli/hardware.h"
#include "cli/span.h"
#include "cli/stats.h"
#include "io/input/source.h"

struct read_stage {
    struct source *source;
    struct queue *output;
    struct queue *seeks; /* optional; the stage then outlasts the input, until this is closed */
    struct queue *sound; /* optional; gets a copy of `sound_track`, well ahead of the picture */
    int sound_track;
    bool paced; /* hand packets on no sooner than their time, to make a file live */
};

int run_read_stage(const struct read_stage *stage);

struct decode_stage {
    struct queue *input;
    struct span *span; /* which has the output */
    const char *label; /* of the input */
    struct stats *stats;
    const struct hardware *hardware;
    bool may_split; /* read far ahead, to decode pieces side by side */
    bool live, joins_midway;
    bool seekable;    /* stay for a seek after the span has ended */
    bool newest_wins; /* skip to the last packet waiting, if the codec allows */
    int64_t max_age;  /* of a live packet; beyond it, skip to the next key frame */
    int64_t lag;      /* how far the other tracks may trail the main one in the input */
};

int run_decode_stage(const struct decode_stage *stage);

struct filter_stage {
    struct queue *input;
    struct queue *output, *window; /* both optional */
    int track_count, main_track;
    struct hardware *hardware;
    const struct halo_filters *filters;
    struct sink *sink; /* optional; asked which pixel format it likes */
    struct stats *stats;
    bool ingest_bgr;
    bool live; /* finish each frame before taking the next */
};

int run_filter_stage(const struct filter_stage *stage);

struct write_stage {
    struct queue *input;
    struct sink *output, *checker; /* both optional */
    int main_track;
    struct stats *stats;
    bool paced; /* write frames no sooner than their time */
};

/* Leaves the sinks open. */
int run_write_stage(const struct write_stage *stage);

#endif
