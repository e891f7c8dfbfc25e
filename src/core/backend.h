/* What a back end provides. Arguments are validated before they reach it. */
#ifndef HALO_CORE_BACKEND_H
#define HALO_CORE_BACKEND_H

#include "core/tick.h"

/* Each back end's own device and runner begin with these. */
struct halo_device {
    const struct backend *backend;
    struct halo_device_info info;
    bool emulated; /* a CPU behind a GPU interface, which `auto` passes over */
};

struct runner {
    struct halo_device *device;
    int capacity; /* ticks that may be submitted and not yet waited for */
};

struct backend {
    const char *name;

    /* Optional. False if it is plain, without loading any driver, that `auto` would find no GPU. */
    bool (*may_have_gpu)(void);

    /* How many devices there are; if none, a status that says why: HALO_UNAVAILABLE unless one is
     * there and has failed. */
    int (*count_devices)(struct halo_error *error);

    /* Both open functions set their result as soon as it exists. After a failure the caller
     * closes it, half built. */
    int (*open_device)(struct halo_device **device, const struct halo_device_params *params,
                       struct halo_error *error);
    void (*close_device)(struct halo_device *device);

    void *(*host_alloc)(struct halo_device *device, size_t size);
    void (*host_free)(struct halo_device *device, void *memory);

    /* Optional. A back end that has these takes frames in device memory. */
    void *(*device_alloc)(struct halo_device *device, size_t size);
    void (*device_free)(struct halo_device *device, void *memory);

    /* A runner executes one plan, which outlives it. */
    int (*open_runner)(struct runner **runner, struct halo_device *device, const struct plan *plan,
                       int frames_in_flight, struct halo_error *error);
    void (*close_runner)(struct runner *runner);

    int (*submit)(struct runner *runner, const struct tick *tick, struct halo_error *error);
    /* Returns once the oldest tick is done with its frames. */
    int (*wait)(struct runner *runner, struct halo_error *error);
};

extern const struct backend cuda_backend, opencl_backend, cpu_backend;

#endif
