/* What CUDA and OpenCL each provide, and the back end that is built once on top of it. */
#ifndef HALO_GPU_GPU_H
#define HALO_GPU_GPU_H

#include <pthread.h>

#include "core/backend.h"
#include "gpu/launch.h"

/* A driver's own device begins with this. */
struct gpu {
    struct halo_device base;
    const struct gpu_driver *driver;
    struct gpu_limits limits;
    size_t memory_bytes;

    pthread_mutex_t lock; /* guards `pinned` */
    struct pinned *pinned;
};

/* Rows between the caller's memory and a device buffer. Strides are positive. On CUDA, `host` may
 * be device memory too. */
struct transfer {
    bool to_device;
    void *host, *buffer;
    size_t host_stride, offset, pitch;
    size_t row_bytes, rows;
};

static inline struct transfer transfer_of_run(bool to_device, void *host, void *buffer, size_t size)
{
    return (struct transfer){
        to_device, host, buffer, .host_stride = size, .pitch = size, .row_bytes = size, .rows = 1
    };
}

static inline bool transfer_is_one_run(struct transfer transfer)
{
    return transfer.host_stride == transfer.row_bytes && transfer.pitch == transfer.row_bytes;
}

struct kernel_buffers {
    void *work, *input, *output, *table;
};

/* Buffers, queues and events are the driver's own handles, and are never nullptr when released.
 * Work on one queue runs in order. Any thread may call any function. */
struct gpu_driver {
    /* The buffer is full of zeros. */
    int (*alloc)(struct gpu *gpu, void **buffer, size_t size, struct halo_error *error);
    void (*free)(struct gpu *gpu, void *buffer);

    /* `handle` is for the driver's use in freeing. */
    void *(*alloc_pinned)(struct gpu *gpu, size_t size, void **handle);
    void (*free_pinned)(struct gpu *gpu, void *memory, void *handle);

    int (*open_queue)(struct gpu *gpu, void **queue, struct halo_error *error);
    /* Waits for its work first. */
    void (*close_queue)(struct gpu *gpu, void *queue);

    /* Comes before the kernel's first launch. */
    int (*load_kernel)(struct gpu *gpu, int kernel, struct halo_error *error);
    int (*launch)(struct gpu *gpu, void *queue, const struct launch *launch,
                  struct kernel_buffers buffers, struct halo_error *error);
    int (*copy)(struct gpu *gpu, void *queue, struct transfer transfer, struct halo_error *error);

    /* Sets `event`, which is nullptr or an earlier one, to the end of the queue's work so far. */
    int (*mark)(struct gpu *gpu, void *queue, void **event, struct halo_error *error);
    /* Holds up the queue until the event; with no queue, sleeps until it. */
    int (*await)(struct gpu *gpu, void *queue, void *event, struct halo_error *error);
    void (*free_event)(struct gpu *gpu, void *event);
};

/* Allocates a zeroed device of `size` bytes. The driver frees it with gpu_destroy. */
void *gpu_create(struct halo_device **device, size_t size, const struct gpu_driver *driver);
void gpu_destroy(struct gpu *gpu);

/* Whether the bytes lie in memory from gpu_host_alloc. */
bool gpu_is_pinned(struct gpu *gpu, const void *memory, size_t size);

/* Sleeps until the queue's work so far is done. */
int gpu_finish(struct gpu *gpu, void *queue, struct halo_error *error);

/* The rest of a GPU's struct backend. */
void *gpu_host_alloc(struct halo_device *device, size_t size);
void gpu_host_free(struct halo_device *device, void *memory);
int ring_open(struct runner **runner, struct halo_device *device, const struct plan *plan,
              int frames_in_flight, struct halo_error *error);
void ring_close(struct runner *runner);
int ring_submit(struct runner *runner, const struct tick *tick, struct halo_error *error);
int ring_wait(struct runner *runner, struct halo_error *error);

#define GPU_BACKEND_FUNCTIONS                                                                      \
    .host_alloc = gpu_host_alloc, .host_free = gpu_host_free, .open_runner = ring_open,            \
    .close_runner = ring_close, .submit = ring_submit, .wait = ring_wait

#endif
