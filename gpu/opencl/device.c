/* Opens an OpenCL device, if it can give the CPU's bits. */
#include <glob.h>
#include <string.h>

#include <libavutil/avconfig.h>
#include <libavutil/avstring.h>
#include <libavutil/common.h>

#include "core/error.h"
#include "gpu/opencl/opencl.h"

struct abilities {
    char name[256], version[256], profile[64];
    cl_device_type type;
    cl_device_fp_config floats;
    cl_bool little_endian, compiler;
    size_t threads;
    cl_ulong shared_bytes, memory_bytes;
};

/* An answer that the device will not give stays zero, which counts against it. */
static struct abilities ask_abilities(const struct opencl *cl)
{
    struct abilities a = {};
#define ASK(what, field)                                                                           \
    cl->api.clGetDeviceInfo(cl->device, what, sizeof a.field, &a.field, nullptr)
    ASK(CL_DEVICE_NAME, name);
    ASK(CL_DEVICE_OPENCL_C_VERSION, version);
    ASK(CL_DEVICE_PROFILE, profile);
    ASK(CL_DEVICE_TYPE, type);
    ASK(CL_DEVICE_SINGLE_FP_CONFIG, floats);
    ASK(CL_DEVICE_ENDIAN_LITTLE, little_endian);
    ASK(CL_DEVICE_COMPILER_AVAILABLE, compiler);
    ASK(CL_DEVICE_MAX_WORK_GROUP_SIZE, threads);
    ASK(CL_DEVICE_LOCAL_MEM_SIZE, shared_bytes);
    ASK(CL_DEVICE_GLOBAL_MEM_SIZE, memory_bytes);
    return a;
}

static const char *shortcoming(const struct abilities *a)
{
    if (!a->compiler || strcmp(a->version, "OpenCL C 1.2") < 0)
        return "it has no compiler for OpenCL C 1.2";
    if (strcmp(a->profile, "FULL_PROFILE") != 0 || !(a->floats & CL_FP_ROUND_TO_NEAREST))
        return "it does not promise to round to nearest, so its results could differ";
    if (!(a->floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT))
        return "its division and square root are inexact, so its results would differ";
    if (!a->little_endian || AV_HAVE_BIGENDIAN)
        return "it or the host is big-endian";
    if (a->threads < MIN_THREADS || a->shared_bytes < MIN_SHARED_BYTES)
        return "it has under 64 work-items a group, or under 32 KB of local memory";
    return nullptr;
}

/* Asking OpenCL loads every driver, and one for CPUs takes 50 ms and 60 MB, or even aborts. */
static bool may_have_gpu()
{
    glob_t nodes;
    bool found =
        !glob("/dev/{dri/renderD*,nvidiactl,dxg,mali*,kgsl*}", GLOB_BRACE, nullptr, &nodes);
    globfree(&nodes);
    return found;
}

static int count_devices(struct halo_error *error)
{
    struct opencl_api api;
    cl_device_id devices[MAX_OPENCL_DEVICES];
    return opencl_load(&api, devices, error);
}

static int open_device(struct halo_device **device, const struct halo_device_params *params,
                       struct halo_error *error)
{
    struct opencl *cl = gpu_create(device, sizeof *cl, &opencl_driver);
    if (!cl)
        return OUT_OF_MEMORY(error);
    pthread_mutex_init(&cl->kernel_lock, nullptr);
    cl_device_id devices[MAX_OPENCL_DEVICES];
    int status = opencl_load(&cl->api, devices, error);
    if (status < 0)
        return status;
    cl->device = devices[params->index];

    struct abilities abilities = ask_abilities(cl);
    av_strlcpy(cl->gpu.base.info.name, abilities.name, sizeof cl->gpu.base.info.name);
    if (shortcoming(&abilities))
        return FAILURE(error, HALO_UNAVAILABLE, "%s", shortcoming(&abilities));

    /* A CPU reports megabytes of local memory, but tiles are fast only within its L1 cache. */
    cl->gpu.base.emulated = abilities.type & CL_DEVICE_TYPE_CPU;
    cl->gpu.limits.shared_bytes = cl->gpu.base.emulated ? MIN_SHARED_BYTES : abilities.shared_bytes;
    cl->gpu.limits.threads = 1 << av_log2(FFMIN(abilities.threads, MAX_THREADS));
    cl->gpu.memory_bytes = abilities.memory_bytes;

    cl_int result;
    cl->context = cl->api.clCreateContext(nullptr, 1, &cl->device, nullptr, nullptr, &result);
    void *queue = nullptr;
    status = opencl_check(result, "clCreateContext", error);
    if (status == HALO_OK)
        status = opencl_driver.open_queue(&cl->gpu, &queue, error);
    cl->housekeeping = queue;
    return status;
}

static void close_device(struct halo_device *device)
{
    struct opencl *cl = (struct opencl *)device;
    for (int i = 0; i < KERNEL_COUNT; i++)
        if (cl->kernels[i])
            cl->api.clReleaseKernel(cl->kernels[i]);
    if (cl->housekeeping)
        opencl_driver.close_queue(&cl->gpu, cl->housekeeping);
    if (cl->context)
        cl->api.clReleaseContext(cl->context);
    pthread_mutex_destroy(&cl->kernel_lock);
    gpu_destroy(&cl->gpu);
}

const struct backend opencl_backend = {
    .name = "opencl",
    .may_have_gpu = may_have_gpu,
    .count_devices = count_devices,
    .open_device = open_device,
    .close_device = close_device,
    GPU_BACKEND_FUNCTIONS,
};
