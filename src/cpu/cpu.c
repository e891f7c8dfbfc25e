/* The CPU as a device: an instruction set and a pool of threads. */
#include "cpu/cpu.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <libavutil/cpu.h>
#include <libavutil/macros.h>
#include <libavutil/mem.h>

#include "core/error.h"

static constexpr int MAX_THREADS = 1024;

static int choose_isa(struct cpu_device *cpu, const char *wanted, const char **name,
                      struct halo_error *error)
{
    const struct {
        const char *name;
        cpu_kernel *const *kernels;
        int lanes;
        bool present;
    } isas[] = {
#ifdef __x86_64__
        { "avx512", cpu_kernels_avx512, 16,
          __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
              __builtin_cpu_supports("avx512vl") },
        { "avx2", cpu_kernels_avx2, 8,
          __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") },
#else
        { "avx512", nullptr, 0, false },
        { "avx2", nullptr, 0, false },
#endif
        { "baseline", cpu_kernels_baseline, 4, true },
    };
    for (size_t i = 0; i < FF_ARRAY_ELEMS(isas); i++) {
        if (wanted ? strcmp(wanted, isas[i].name) != 0 : !isas[i].present)
            continue;
        if (!isas[i].present)
            return FAILURE(error, HALO_UNAVAILABLE, "this processor has no %s", wanted);
        cpu->kernels = isas[i].kernels;
        cpu->machine.lanes = isas[i].lanes;
        *name = isas[i].name;
        return HALO_OK;
    }
    return FAILURE(error, HALO_INVALID,
                   "unknown instruction set '%s'; use baseline, avx2 or avx512", wanted);
}

static int count_devices([[maybe_unused]] struct halo_error *error)
{
    return 1;
}

static int open_device(struct halo_device **device, const struct halo_device_params *params,
                       struct halo_error *error)
{
    struct cpu_device *cpu = av_mallocz(sizeof *cpu);
    if (!cpu)
        return OUT_OF_MEMORY(error);
    *device = &cpu->base;

    const char *isa;
    int status = choose_isa(cpu, params->isa, &isa, error);
    if (status < 0)
        return status;
    int threads = cpu->machine.threads =
        FFMIN(params->threads ? params->threads : av_cpu_count(), MAX_THREADS);
    snprintf(cpu->base.info.name, sizeof cpu->base.info.name, "%s, %d thread%s", isa, threads,
             threads == 1 ? "" : "s");
    cpu->pool = pool_open(threads);
    if (!cpu->pool)
        return FAILURE(error, HALO_NO_MEMORY, "cannot start %d threads; use fewer", threads);
    return HALO_OK;
}

static void close_device(struct halo_device *device)
{
    pool_close(((struct cpu_device *)device)->pool);
    av_free(device);
}

static void *host_alloc([[maybe_unused]] struct halo_device *device, size_t size)
{
    return aligned_alloc(64, FFALIGN(size, 64));
}

static void host_free([[maybe_unused]] struct halo_device *device, void *memory)
{
    free(memory);
}

const struct backend cpu_backend = {
    .name = "cpu",
    .count_devices = count_devices,
    .open_device = open_device,
    .close_device = close_device,
    .host_alloc = host_alloc,
    .host_free = host_free,
    .open_runner = cpu_open_runner,
    .close_runner = cpu_close_runner,
    .submit = cpu_submit,
    .wait = cpu_wait,
};
