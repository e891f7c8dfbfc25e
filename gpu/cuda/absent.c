/* Stands in for the CUDA back end in a build without nvcc. */
#include "core/backend.h"
#include "core/error.h"

static int count_devices(struct halo_error *error)
{
    return FAILURE(error, HALO_UNAVAILABLE, "halo was built without the CUDA Toolkit");
}

const struct backend cuda_backend = { .name = "cuda", .count_devices = count_devices };
