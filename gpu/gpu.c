/* What every GPU device does alike: above all, remembering which host memory is pinned. */
#include "gpu/gpu.h"

#include <libavutil/mem.h>

struct pinned {
    struct pinned *next;
    void *memory, *handle;
    size_t size;
};

void *gpu_create(struct halo_device **device, size_t size, const struct gpu_driver *driver)
{
    struct gpu *gpu = av_mallocz(size);
    if (gpu) {
        gpu->driver = driver;
        pthread_mutex_init(&gpu->lock, nullptr);
        *device = &gpu->base;
    }
    return gpu;
}

void gpu_destroy(struct gpu *gpu)
{
    pthread_mutex_destroy(&gpu->lock);
    av_free(gpu);
}

void *gpu_host_alloc(struct halo_device *device, size_t size)
{
    struct gpu *gpu = (struct gpu *)device;
    struct pinned *block = av_mallocz(sizeof *block);
    void *memory = block ? gpu->driver->alloc_pinned(gpu, size, &block->handle) : nullptr;
    if (!memory) {
        av_free(block);
        return nullptr;
    }
    block->memory = memory;
    block->size = size;
    pthread_mutex_lock(&gpu->lock);
    block->next = gpu->pinned;
    gpu->pinned = block;
    pthread_mutex_unlock(&gpu->lock);
    return memory;
}

void gpu_host_free(struct halo_device *device, void *memory)
{
    struct gpu *gpu = (struct gpu *)device;
    pthread_mutex_lock(&gpu->lock);
    struct pinned **link = &gpu->pinned;
    while ((*link)->memory != memory)
        link = &(*link)->next;
    struct pinned *block = *link;
    *link = block->next;
    pthread_mutex_unlock(&gpu->lock);

    gpu->driver->free_pinned(gpu, memory, block->handle);
    av_free(block);
}

bool gpu_is_pinned(struct gpu *gpu, const void *memory, size_t size)
{
    bool found = false;
    pthread_mutex_lock(&gpu->lock);
    for (const struct pinned *block = gpu->pinned; block && !found; block = block->next) {
        uintptr_t offset = (uintptr_t)memory - (uintptr_t)block->memory;
        found = offset < block->size && size <= block->size - offset;
    }
    pthread_mutex_unlock(&gpu->lock);
    return found;
}

int gpu_finish(struct gpu *gpu, void *queue, struct halo_error *error)
{
    void *event = nullptr;
    int status = gpu->driver->mark(gpu, queue, &event, error);
    if (status == HALO_OK)
        status = gpu->driver->await(gpu, nullptr, event, error);
    if (event)
        gpu->driver->free_event(gpu, event);
    return status;
}
