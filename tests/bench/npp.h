/* NVIDIA's image library, the fastest peer on the GPU. */
#ifndef HALO_TESTS_NPP_H
#define HALO_TESTS_NPP_H

#include "tests/bench/rival.h"

enum operation {
    OPERATION_DENSE,
    OPERATION_GAUSSIAN,
    OPERATION_BOX,
    OPERATION_MEDIAN,
    OPERATION_BILATERAL, /* with a sigma of half its radius */
};

constexpr int BILATERAL_RANGE = 20;

/* NPP's time for the mask on a CUDA rig's plane, with a replicated border; NAN without NPP. Only a
 * dense mask may have a plane of floats, and only that or a Gaussian may have one of 16 bits. */
double time_npp(struct rig *rig, enum operation operation, const struct mask *mask);

#endif
