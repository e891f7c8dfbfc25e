/* All that one run works with, opened from the command line's options. */
#ifndef HALO_CLI_JOB_H
#define HALO_CLI_JOB_H

#include <stdatomic.h>

#include "cli/hardware.h"
#include "cli/slice.h"
#include "display/window.h"
#include "io/input/source.h"
#include "io/output/sink.h"

struct job {
    const struct options *options;
    struct halo_filters *filters;
    struct hardware hardware;

    struct location input;
    struct input_params input_params;
    struct source *source;
    const AVFormatContext *catalog;
    atomic_bool input_unwanted; /* ends any wait for the input */
    bool *wanted;               /* for each track */
    int main_track;
    int sound_track;     /* that the window plays, or -1 */
    int64_t first_frame; /* its time, if that is known before decoding; else AV_NOPTS_VALUE */

    struct slice slice; /* with --part */

    struct location output;
    struct cut cut;
    struct sink *sink, *checker; /* either may be nullptr */
    struct window *window;       /* or nullptr */

    bool live;     /* the input does not wait, so frames may have to be dropped */
    bool writes;   /* frames go somewhere other than the window, if only to be counted */
    bool streams;  /* the output is watched as it is written */
    bool seekable; /* the window may move about in the input */
    bool joins_midway, ingest_bgr, shows_progress;
    bool writes_part;
    bool records; /* the output wants every frame */
};

/* The job is to be closed even if it fails to open, and must not be moved. */
int job_open(struct job *job, const struct options *options);

/* For reading the job's input a second time. */
struct survey job_survey(const struct job *job);

/* Returns the first failure to finish an output. Does nothing the second time. */
int job_close_sinks(struct job *job, enum outcome outcome);

void job_close(struct job *job);

#endif
