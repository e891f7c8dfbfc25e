/* Runs one plan: turns sent jobs into ticks of a back end's runner, and finished ticks into
 * received jobs. Sending and receiving are as for a chain. */
#ifndef HALO_CORE_SEQUENCER_H
#define HALO_CORE_SEQUENCER_H

#include "core/backend.h"

/* Zero-initialise it, and do not move it. */
struct sequencer {
    struct plan plan;
    struct runner *runner;

    struct halo_job *jobs; /* a ring of those sent and not yet received */
    int job_capacity;
    int64_t sent, received;
    int64_t ticks_submitted, ticks_done;
    bool ended;

    int status; /* after a failure, the state of the device is unknown */
    struct halo_error failure;
};

/* Close it after a failure too. */
int sequencer_open(struct sequencer *sequencer, const struct halo_chain_params *params,
                   struct halo_error *error);
void sequencer_close(struct sequencer *sequencer);

int sequencer_send(struct sequencer *sequencer, const struct halo_job *job,
                   struct halo_error *error);
int sequencer_receive(struct sequencer *sequencer, struct halo_job *job, struct halo_error *error);

#endif
