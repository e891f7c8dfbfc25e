/* A chain advances by ticks. Tick n takes in frame n, if there is one, and gives out frame
 * n - plan.delay, if there is one. */
#ifndef HALO_CORE_TICK_H
#define HALO_CORE_TICK_H

#include "core/plan.h"

struct tick {
    int64_t number;
    int64_t last_frame;                      /* the newest that was sent */
    const struct halo_frame *input, *output; /* either may be nullptr */

    /* Frame n's job is at n % job_capacity, for every frame that a pass computes in this tick. */
    const struct halo_job *jobs;
    int job_capacity;
};

bool tick_runs_pass(const struct tick *tick, const struct pass *pass);

/* Where a blend takes its second input in this tick: nowhere, outside its time. */
struct rect tick_blend_inside(const struct tick *tick, const struct pass *pass);

/* The slots of `plane` that hold the window of one of the pass's inputs. */
struct history tick_history(const struct tick *tick, const struct pass *pass,
                            const struct plane *plane);

/* The slot of `plane` that the pass writes. */
int tick_output_slot(const struct tick *tick, const struct pass *pass, const struct plane *plane);

#endif
