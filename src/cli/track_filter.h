/* Runs the frames of one video track through the filters, opening a new chain whenever their format
 * changes. */
#ifndef HALO_CLI_TRACK_FILTER_H
#define HALO_CLI_TRACK_FILTER_H

#include "cli/hardware.h"
#include "cli/queue.h"
#include "io/output/sink.h"

struct track_filter;

struct track_filter_params {
    struct hardware *hardware;
    bool ingest_bgr;
    bool keep_original; /* attach each frame as it went into the chain */
    struct sink *sink;  /* if set, says which pixel format frames should come out in */

    /* Takes each filtered frame, in order. */
    int (*emit)(void *opaque, struct item *item);
    void *opaque;
};

int track_filter_open(struct track_filter **opened, const struct track_filter_params *params);
void track_filter_close(struct track_filter **closed);

/* Takes a frame. `filters` must stay the same, and alive, until the next track_filter_finish. */
int track_filter_send(struct track_filter *filter, struct item *item,
                      const struct halo_filters *filters);

/* Emits the oldest frame, if it can be finished without another being sent. Returns how many. */
int track_filter_emit_one(struct track_filter *filter);

/* Emits all frames that are held, and closes the chain. */
int track_filter_finish(struct track_filter *filter);

#endif
