#ifndef HALO_GPU_OPENCL_OPENCL_H
#define HALO_GPU_OPENCL_OPENCL_H

#include "gpu/gpu.h"
#include "gpu/opencl/loader.h"

struct opencl {
    struct gpu gpu;
    struct opencl_api api;
    cl_device_id device;
    cl_context context;
    cl_command_queue housekeeping; /* for clearing and mapping buffers */

    pthread_mutex_t kernel_lock; /* a kernel's arguments are shared by all threads */
    cl_kernel kernels[KERNEL_COUNT];
};

#define CALL(cl, error, function, ...)                                                             \
    opencl_check((cl)->api.function(__VA_ARGS__), #function, error)

extern const struct gpu_driver opencl_driver;

/* Builds the kernel `name`, which `definition` defines on top of the shared kernel source. */
int opencl_build(struct opencl *cl, cl_kernel *kernel, const char *name, const char *definition,
                 struct halo_error *error);

#endif
