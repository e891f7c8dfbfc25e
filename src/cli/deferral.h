/* Holds back the other tracks' items until the main track's frames have caught up, so that the
 * tracks stay in step however far its decoder reads ahead. */
#ifndef HALO_CLI_DEFERRAL_H
#define HALO_CLI_DEFERRAL_H

#include <libavutil/fifo.h>

#include "cli/queue.h"

/* Zero-initialise it. */
struct deferral {
    AVFifo *items;
    int64_t bytes;
    int64_t main_packets; /* the owner counts those that it has met */
};

/* Takes the item, unless it fails. */
int deferral_add(struct deferral *deferral, struct item *item);

/* Takes out the oldest item, unless it came after one of the last `backlog` main packets. */
bool deferral_take_due(struct deferral *deferral, int64_t backlog, struct item *item);

/* Sound that goes on while the picture rests must not pile up behind it. */
bool deferral_is_full(const struct deferral *deferral);

void deferral_close(struct deferral *deferral);

#endif
