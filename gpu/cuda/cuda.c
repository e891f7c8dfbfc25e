/* The CUDA driver. The runtime is linked statically and looks for NVIDIA's driver only when it is
 * first called, so halo starts on machines that have none. */
#include <cuda_runtime_api.h>

#include <libavutil/avstring.h>

#include "core/error.h"
#include "gpu/gpu.h"

extern const void *const cuda_kernels[KERNEL_COUNT];

struct cuda {
    struct gpu gpu;
    bool overlaps_launches; /* the kernels wait for the launch before them by themselves */
};

static int check(cudaError_t result, const char *call, struct halo_error *error)
{
    if (result == cudaSuccess)
        return HALO_OK;
    return FAILURE(error, result == cudaErrorMemoryAllocation ? HALO_NO_MEMORY : HALO_DEVICE_FAILED,
                   "%s failed: %s; the cpu back end gives the same result", call,
                   cudaGetErrorString(result));
}

/* The current device belongs to the thread, and any thread may call, so each call selects it. */
#define CALL(gpu, error, function, ...)                                                            \
    (check(cudaSetDevice((gpu)->base.info.index), "cudaSetDevice", error)                          \
         ? HALO_DEVICE_FAILED                                                                      \
         : check(function(__VA_ARGS__), #function, error))

static int alloc(struct gpu *gpu, void **buffer, size_t size, struct halo_error *error)
{
    int status = CALL(gpu, error, cudaMalloc, buffer, size);
    if (status == HALO_OK)
        status = CALL(gpu, error, cudaMemsetAsync, *buffer, 0, size, cudaStreamPerThread);
    return status < 0 ? status : CALL(gpu, error, cudaStreamSynchronize, cudaStreamPerThread);
}

static void free_buffer(struct gpu *gpu, void *buffer)
{
    (void)CALL(gpu, nullptr, cudaFree, buffer);
}

static void *alloc_pinned(struct gpu *gpu, size_t size, void **handle)
{
    return CALL(gpu, nullptr, cudaMallocHost, handle, size) < 0 ? nullptr : *handle;
}

static void free_pinned(struct gpu *gpu, void *memory, [[maybe_unused]] void *handle)
{
    (void)CALL(gpu, nullptr, cudaFreeHost, memory);
}

static int open_queue(struct gpu *gpu, void **queue, struct halo_error *error)
{
    cudaStream_t stream = nullptr;
    int status = CALL(gpu, error, cudaStreamCreateWithFlags, &stream, cudaStreamNonBlocking);
    *queue = stream;
    return status;
}

static void close_queue(struct gpu *gpu, void *queue)
{
    (void)CALL(gpu, nullptr, cudaStreamSynchronize, queue);
    (void)CALL(gpu, nullptr, cudaStreamDestroy, queue);
}

static int load_kernel(struct gpu *gpu, int kernel, struct halo_error *error)
{
    return CALL(gpu, error, cudaFuncSetAttribute, cuda_kernels[kernel],
                cudaFuncAttributeMaxDynamicSharedMemorySize, gpu->limits.shared_bytes);
}

static int launch(struct gpu *gpu, void *queue, const struct launch *launch,
                  struct kernel_buffers buffers, struct halo_error *error)
{
    void *arguments[] = { &buffers.work, &buffers.input, &buffers.output, &buffers.table,
                          (void *)&launch->arguments };
    cudaLaunchAttribute overlap = { .id = cudaLaunchAttributeProgrammaticStreamSerialization,
                                    .val.programmaticStreamSerializationAllowed = 1 };
    cudaLaunchConfig_t config = {
        .gridDim = { launch->blocks_x, launch->blocks_y, 1 },
        .blockDim = { launch->threads, 1, 1 },
        .dynamicSmemBytes = launch->shared_bytes,
        .stream = queue,
        .attrs = &overlap,
        .numAttrs = ((struct cuda *)gpu)->overlaps_launches,
    };
    return CALL(gpu, error, cudaLaunchKernelExC, &config, cuda_kernels[launch->kernel], arguments);
}

static int copy(struct gpu *gpu, void *queue, struct transfer t, struct halo_error *error)
{
    void *device = (uint8_t *)t.buffer + t.offset;
    void *to = t.to_device ? device : t.host, *from = t.to_device ? t.host : device;
    enum cudaMemcpyKind kind = cudaMemcpyDefault; /* the addresses tell */
    if (transfer_is_one_run(t))
        return CALL(gpu, error, cudaMemcpyAsync, to, from, t.row_bytes * t.rows, kind, queue);
    return CALL(gpu, error, cudaMemcpy2DAsync, to, t.to_device ? t.pitch : t.host_stride, from,
                t.to_device ? t.host_stride : t.pitch, t.row_bytes, t.rows, kind, queue);
}

static int mark(struct gpu *gpu, void *queue, void **event, struct halo_error *error)
{
    /* Blocking, so that a waiting thread leaves its core to the decoder and the encoder. */
    cudaEvent_t created = *event;
    int status = created ? HALO_OK
                         : CALL(gpu, error, cudaEventCreateWithFlags, &created,
                                cudaEventBlockingSync | cudaEventDisableTiming);
    *event = created;
    return status < 0 ? status : CALL(gpu, error, cudaEventRecord, created, queue);
}

static int await(struct gpu *gpu, void *queue, void *event, struct halo_error *error)
{
    return queue ? CALL(gpu, error, cudaStreamWaitEvent, queue, event, 0)
                 : CALL(gpu, error, cudaEventSynchronize, event);
}

static void free_event(struct gpu *gpu, void *event)
{
    (void)CALL(gpu, nullptr, cudaEventDestroy, event);
}

static const struct gpu_driver driver = {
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

static int count_devices(struct halo_error *error)
{
    int count = 0, version = 0;
    cudaDriverGetVersion(&version);
    cudaError_t result = cudaGetDeviceCount(&count);
    if (!version)
        return FAILURE(error, HALO_UNAVAILABLE, "no NVIDIA driver is installed");
    if (result != cudaSuccess)
        return FAILURE(error, result == cudaErrorNoDevice ? HALO_UNAVAILABLE : HALO_DEVICE_FAILED,
                       "%s", cudaGetErrorString(result));
    return count;
}

static int open_device(struct halo_device **device, const struct halo_device_params *params,
                       struct halo_error *error)
{
    struct cuda *cuda = gpu_create(device, sizeof *cuda, &driver);
    if (!cuda)
        return OUT_OF_MEMORY(error);
    struct gpu *gpu = &cuda->gpu;
    gpu->base.info.index = params->index;

    struct cudaDeviceProp properties;
    int status = CALL(gpu, error, cudaGetDeviceProperties, &properties, params->index);
    if (status != HALO_OK)
        return status;
    av_strlcpy(gpu->base.info.name, properties.name, sizeof gpu->base.info.name);
    gpu->limits = (struct gpu_limits){ MAX_THREADS, properties.sharedMemPerBlockOptin };
    status = CALL(gpu, error, cudaMemGetInfo, &gpu->base.info.free_bytes, &gpu->memory_bytes);

    /* Shows now, while another back end can still be chosen, that this build suits the card. */
    struct cudaFuncAttributes built = {};
    if (status == HALO_OK)
        status = CALL(gpu, error, cudaFuncGetAttributes, &built, cuda_kernels[KERNEL_combine]);
    cuda->overlaps_launches = built.ptxVersion >= 90;
    return status;
}

static void close_device(struct halo_device *device)
{
    gpu_destroy((struct gpu *)device);
}

static void *device_alloc(struct halo_device *device, size_t size)
{
    void *memory;
    return CALL((struct gpu *)device, nullptr, cudaMalloc, &memory, size) < 0 ? nullptr : memory;
}

static void device_free(struct halo_device *device, void *memory)
{
    free_buffer((struct gpu *)device, memory);
}

const struct backend cuda_backend = {
    .name = "cuda",
    .count_devices = count_devices,
    .open_device = open_device,
    .close_device = close_device,
    .device_alloc = device_alloc,
    .device_free = device_free,
    GPU_BACKEND_FUNCTIONS,
};
