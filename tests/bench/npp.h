/* NVIDIA's image library, the fastest peer on the GPU. */
#ifndef HALO_TESTS_NPP_H
#define HALO_TESTS_NPP_H

#include "tests/bench/rig.h"

enum operation {
    OPERATION_DENSE,
    OPERATION_GAUSSIAN,
    OPERATION_BOX,
};

/* NPP's time for the mask on a CUDA rig's plane, with a replicated border; NAN without NPP. */
double time_npp(struct rig *rig, enum operation operation, const struct mask *mask);

#endif
