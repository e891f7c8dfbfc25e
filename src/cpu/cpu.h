#ifndef HALO_CPU_CPU_H
#define HALO_CPU_CPU_H

#include "core/backend.h"
#include "cpu/pool.h"
#include "cpu/strip.h"

struct cpu_device {
    struct halo_device base;
    cpu_kernel *const *kernels;
    struct pool *pool;
    struct machine machine;
};

int cpu_open_runner(struct runner **base, struct halo_device *device, const struct plan *plan,
                    int frames_in_flight, struct halo_error *error);
void cpu_close_runner(struct runner *base);
int cpu_submit(struct runner *base, const struct tick *tick, struct halo_error *error);
int cpu_wait(struct runner *runner, struct halo_error *error);

#endif
