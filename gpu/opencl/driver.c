/* Buffers, queues and launches on OpenCL. */
#include <stddef.h>
#include <stdio.h>

#include <libavutil/macros.h>

#include "gpu/opencl/opencl.h"

static int alloc(struct gpu *gpu, void **buffer, size_t size, struct halo_error *error)
{
    struct opencl *cl = (struct opencl *)gpu;
    cl_int result, zero = 0;
    size = FFALIGN(size, sizeof zero);
    *buffer = cl->api.clCreateBuffer(cl->context, CL_MEM_READ_WRITE, size, nullptr, &result);
    int status = opencl_check(result, "clCreateBuffer", error);
    if (status == HALO_OK)
        status = CALL(cl, error, clEnqueueFillBuffer, cl->housekeeping, *buffer, &zero, sizeof zero,
                      0, size, 0, nullptr, nullptr);
    return status < 0 ? status : CALL(cl, error, clFinish, cl->housekeeping);
}

static void free_buffer(struct gpu *gpu, void *buffer)
{
    ((struct opencl *)gpu)->api.clReleaseMemObject(buffer);
}

/* OpenCL has no call for pinned memory, but drivers pin a host buffer that stays mapped. */
static void *alloc_pinned(struct gpu *gpu, size_t size, void **handle)
{
    struct opencl *cl = (struct opencl *)gpu;
    *handle = cl->api.clCreateBuffer(cl->context, CL_MEM_ALLOC_HOST_PTR, size, nullptr, nullptr);
    if (!*handle)
        return nullptr;
    void *memory =
        cl->api.clEnqueueMapBuffer(cl->housekeeping, *handle, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                                   0, size, 0, nullptr, nullptr, nullptr);
    if (!memory)
        free_buffer(gpu, *handle);
    return memory;
}

static void free_pinned(struct gpu *gpu, void *memory, void *handle)
{
    struct opencl *cl = (struct opencl *)gpu;
    cl->api.clEnqueueUnmapMemObject(cl->housekeeping, handle, memory, 0, nullptr, nullptr);
    cl->api.clFinish(cl->housekeeping);
    free_buffer(gpu, handle);
}

static int open_queue(struct gpu *gpu, void **queue, struct halo_error *error)
{
    struct opencl *cl = (struct opencl *)gpu;
    cl_int result;
    *queue = cl->api.clCreateCommandQueue(cl->context, cl->device, 0, &result);
    return opencl_check(result, "clCreateCommandQueue", error);
}

static void close_queue(struct gpu *gpu, void *queue)
{
    struct opencl *cl = (struct opencl *)gpu;
    cl->api.clFinish(queue);
    cl->api.clReleaseCommandQueue(queue);
}

static int load_kernel(struct gpu *gpu, int kernel, struct halo_error *error)
{
    struct opencl *cl = (struct opencl *)gpu;
    const struct kernel_info *info = &kernel_catalogue[kernel];
    char name[64], definition[128];
    snprintf(name, sizeof name, "halo_%s", info->name);
    snprintf(definition, sizeof definition, "DEFINE_KERNEL(%s, %s, %d, %d, 0)", info->name,
             info->body, info->size, kernel_threads(kernel, gpu->limits));

    pthread_mutex_lock(&cl->kernel_lock);
    int status = cl->kernels[kernel]
                     ? HALO_OK
                     : opencl_build(cl, &cl->kernels[kernel], name, definition, error);
    pthread_mutex_unlock(&cl->kernel_lock);
    return status;
}

static int launch(struct gpu *gpu, void *queue, const struct launch *launch,
                  struct kernel_buffers buffers, struct halo_error *error)
{
    struct opencl *cl = (struct opencl *)gpu;
    const struct {
        size_t size;
        const void *value;
    } arguments[] = {
        { sizeof(cl_mem), &buffers.work },
        { sizeof(cl_mem), &buffers.input },
        { sizeof(cl_mem), &buffers.output },
        { sizeof(cl_mem), &buffers.table },
        { offsetof(struct arguments, weights[FEW_WEIGHTS]), &launch->arguments },
        { FFMAX(launch->shared_bytes, 1), nullptr },
    };
    size_t block[] = { launch->threads, 1 };
    size_t grid[] = { block[0] * launch->blocks_x, launch->blocks_y };

    pthread_mutex_lock(&cl->kernel_lock);
    cl_kernel kernel = cl->kernels[launch->kernel];
    int status = HALO_OK;
    for (size_t i = 0; i < FF_ARRAY_ELEMS(arguments) && status == HALO_OK; i++)
        status = CALL(cl, error, clSetKernelArg, kernel, i, arguments[i].size, arguments[i].value);
    if (status == HALO_OK)
        status = CALL(cl, error, clEnqueueNDRangeKernel, queue, kernel, 2, nullptr, grid, block, 0,
                      nullptr, nullptr);
    pthread_mutex_unlock(&cl->kernel_lock);
    return status;
}

static int copy(struct gpu *gpu, void *queue, struct transfer t, struct halo_error *error)
{
    struct opencl *cl = (struct opencl *)gpu;
    size_t size = t.row_bytes * t.rows;
    if (transfer_is_one_run(t))
        return t.to_device ? CALL(cl, error, clEnqueueWriteBuffer, queue, t.buffer, CL_FALSE,
                                  t.offset, size, t.host, 0, nullptr, nullptr)
                           : CALL(cl, error, clEnqueueReadBuffer, queue, t.buffer, CL_FALSE,
                                  t.offset, size, t.host, 0, nullptr, nullptr);

    size_t origin[3] = { t.offset }, start[3] = {}, region[3] = { t.row_bytes, t.rows, 1 };
    return t.to_device
               ? CALL(cl, error, clEnqueueWriteBufferRect, queue, t.buffer, CL_FALSE, origin, start,
                      region, t.pitch, 0, t.host_stride, 0, t.host, 0, nullptr, nullptr)
               : CALL(cl, error, clEnqueueReadBufferRect, queue, t.buffer, CL_FALSE, origin, start,
                      region, t.pitch, 0, t.host_stride, 0, t.host, 0, nullptr, nullptr);
}

static void free_event(struct gpu *gpu, void *event)
{
    ((struct opencl *)gpu)->api.clReleaseEvent(event);
}

static int mark(struct gpu *gpu, void *queue, void **event, struct halo_error *error)
{
    struct opencl *cl = (struct opencl *)gpu;
    if (*event)
        free_event(gpu, *event);
    cl_event marker = nullptr;
    int status = CALL(cl, error, clEnqueueMarkerWithWaitList, queue, 0, nullptr, &marker);
    *event = marker;
    /* Another queue may wait only for work that has been flushed. */
    return status < 0 ? status : CALL(cl, error, clFlush, queue);
}

static int await(struct gpu *gpu, void *queue, void *event, struct halo_error *error)
{
    struct opencl *cl = (struct opencl *)gpu;
    cl_event marker = event;
    return queue ? CALL(cl, error, clEnqueueBarrierWithWaitList, queue, 1, &marker, nullptr)
                 : CALL(cl, error, clWaitForEvents, 1, &marker);
}

const struct gpu_driver opencl_driver = {
    .alloc = alloc,
    .free = free_buffer,
    .alloc_pinned = alloc_pinned,
    .free_pinned = free_pinned,
    .open_queue = open_queue,
    .close_queue = close_queue,
    .load_kernel = load_kernel,
    .launch = launch,
    .copy = copy,
    .mark = mark,
    .await = await,
    .free_event = free_event,
};
