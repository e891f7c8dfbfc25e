/* Finds and opens devices. */
#include <string.h>

#include <libavutil/avstring.h>
#include <libavutil/macros.h>

#include "core/backend.h"
#include "core/error.h"

/* In order of preference. */
static const struct backend *const backends[] = { &cuda_backend, &opencl_backend, &cpu_backend };

static int open_on(const struct backend *backend, struct halo_device **device,
                   const struct halo_device_params *params, struct halo_error *error)
{
    int status = backend->open_device(device, params, error);
    if (*device) {
        (*device)->backend = backend;
        (*device)->info.backend = backend->name;
        (*device)->info.index = params->index;
    }
    return status;
}

static int open_named(struct halo_device **device, const struct backend *backend,
                      const struct halo_device_params *params, struct halo_error *error)
{
    struct halo_error cause;
    int count = backend->count_devices(&cause), status = count;
    if (count >= 0 && params->index >= count)
        status = FAILURE(&cause, HALO_UNAVAILABLE, "it has no device %d, only 0 to %d",
                         params->index, count - 1);
    else if (count >= 0)
        status = open_on(backend, device, params, &cause);
    if (status < 0) {
        halo_device_close(device);
        return FAILURE(
            error, status, "cannot use the %s back end: %s%s", backend->name, cause.message,
            status == HALO_UNAVAILABLE && backend != &cpu_backend ? "; auto picks one that works"
                                                                  : "");
    }
    return HALO_OK;
}

/* Takes the first real GPU that works, or with an index, the first that has that number. Describes
 * in `failure` the first that should have worked and did not. */
static void open_gpu(struct halo_device **device, const struct backend *backend,
                     struct halo_device_params params, struct halo_error *failure)
{
    if (backend->may_have_gpu && !backend->may_have_gpu())
        return;
    struct halo_error cause;
    int count = backend->count_devices(&cause), status = FFMIN(count, HALO_OK);
    int end = params.index ? FFMIN(params.index + 1, count) : count;
    for (; params.index < end; params.index++) {
        status = open_on(backend, device, &params, &cause);
        if (status == HALO_OK && *device && !(*device)->emulated)
            return;
        halo_device_close(device);
    }
    if (status < 0 && status != HALO_UNAVAILABLE && !failure->message[0])
        *failure = cause;
}

static int open_best(struct halo_device **device, const struct halo_device_params *params,
                     struct halo_error *error)
{
    struct halo_error failure = { "" };
    for (size_t i = 0; i < FF_ARRAY_ELEMS(backends) && !*device; i++)
        if (backends[i] != &cpu_backend)
            open_gpu(device, backends[i], *params, &failure);
    struct halo_device_params cpu = *params;
    if (failure.message[0]) /* the index was the GPU's */
        cpu.index = 0;
    int status = *device ? HALO_OK : open_named(device, &cpu_backend, &cpu, error);
    if (*device)
        av_strlcpy((*device)->info.passed_over, failure.message, sizeof(*device)->info.passed_over);
    return status;
}

int halo_device_open(struct halo_device **device, const struct halo_device_params *params,
                     struct halo_error *error)
{
    *device = nullptr;
    if (params->index < 0 || params->threads < 0)
        return FAILURE(error, HALO_INVALID, "a device number or thread count cannot be negative");

    if (!params->backend || !strcmp(params->backend, "auto"))
        return open_best(device, params, error);
    for (size_t i = 0; i < FF_ARRAY_ELEMS(backends); i++)
        if (!strcmp(params->backend, backends[i]->name))
            return open_named(device, backends[i], params, error);
    return FAILURE(error, HALO_INVALID, "unknown back end '%s'; use auto, cuda, opencl or cpu",
                   params->backend);
}

void halo_device_close(struct halo_device **device)
{
    if (*device)
        (*device)->backend->close_device(*device);
    *device = nullptr;
}

const struct halo_device_info *halo_device_info(const struct halo_device *device)
{
    return &device->info;
}

static struct halo_device_info inspect(const struct backend *backend, int index)
{
    struct halo_device *device = nullptr;
    struct halo_error error;
    int status = open_on(backend, &device, &(struct halo_device_params){ .index = index }, &error);
    struct halo_device_info info = { .backend = backend->name, .index = index };
    if (device)
        info = device->info;
    if (status < 0)
        av_strlcpy(info.problem, error.message, sizeof info.problem);
    halo_device_close(&device);
    return info;
}

void halo_device_list(void (*visit)(void *opaque, const struct halo_device_info *info),
                      void *opaque)
{
    for (size_t i = 0; i < FF_ARRAY_ELEMS(backends); i++) {
        struct halo_error error;
        struct halo_device_info info = { .backend = backends[i]->name, .index = -1 };
        int count = backends[i]->count_devices(&error);
        if (count < 0) {
            av_strlcpy(info.problem, error.message, sizeof info.problem);
            visit(opaque, &info);
        }
        for (int index = 0; index < count; index++) {
            info = inspect(backends[i], index);
            visit(opaque, &info);
        }
    }
}

void *halo_host_alloc(struct halo_device *device, size_t size)
{
    return device->backend->host_alloc(device, size);
}

void halo_host_free(struct halo_device *device, void *memory)
{
    if (memory)
        device->backend->host_free(device, memory);
}

void *halo_device_alloc(struct halo_device *device, size_t size)
{
    return device->backend->device_alloc ? device->backend->device_alloc(device, size) : nullptr;
}

void halo_device_free(struct halo_device *device, void *memory)
{
    if (memory)
        device->backend->device_free(device, memory);
}
