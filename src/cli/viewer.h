/* The window's behaviour: what it shows, and what its keys do. It runs on the main thread. */
#ifndef HALO_CLI_VIEWER_H
#define HALO_CLI_VIEWER_H

#include "cli/job.h"
#include "cli/queue.h"
#include "cli/stats.h"

struct viewer;

struct viewer_params {
    struct job *job;
    struct stats *stats;
    struct queue *frames, *sound;
    struct queue *seeks, *packets; /* as struct playback has them */
    struct queue *filter_input;    /* takes new filters */
};

/* The viewer is to be closed even if it fails to open. */
int viewer_open(struct viewer **opened, const struct viewer_params *params);
void viewer_close(struct viewer **closed);

enum {
    VIEWER_QUIT = 1,
    VIEWER_ENDED,
};

/* Does what is due, waiting up to `timeout` microseconds for something to be. Returns 0 to go on.
 */
int viewer_step(struct viewer *viewer, int64_t timeout);

#endif
