/* Times and checks other CUDA code beside halo's. */
#ifndef HALO_TESTS_RIVAL_H
#define HALO_TESTS_RIVAL_H

#include <cuda_runtime_api.h>

#include "tests/bench/rig.h"

/* Other code, launched on a CUDA rig's buffers and stream. */
struct rival {
    void (*launch)(const struct rival *rival, void *input, void *output);
    struct rig *rig;
    const struct mask *mask;
    void *state;
};

/* Clears the first output buffer beforehand, so that a check cannot pass on an older result. */
double time_rival(struct rival *rival);

/* The share of seeded places and corners at which the rig's first output is not the float64
 * correlation. An integer output may be `levels` away. */
double share_incorrect(struct rig *rig, const struct mask *mask, double levels);

/* Stops unless it is right at all of them. */
void check_correlation(struct rig *rig, const struct mask *mask, const char *who);

void must_cuda(cudaError_t result);
void measure_ceilings(struct bench *bench);

#endif
