/* Times kernels alone, on frames that are on the device already. Successive turns take different
 * buffers, so that the L2 cache is not what is timed. */
#ifndef HALO_TESTS_RIG_H
#define HALO_TESTS_RIG_H

#include "gpu/program.h"
#include "tests/bench/bench.h"

constexpr int MAX_RIG_BUFFERS = 256;

struct rig {
    struct gpu *gpu;
    void *queue;
    struct halo_filters *filters;
    struct plan plan;
    struct program program;
    int64_t ticks;

    struct frames host; /* from shared_frames */
    int buffer_count;
    void *inputs[MAX_RIG_BUFFERS], *outputs[MAX_RIG_BUFFERS];
};

void rig_open(struct rig *rig, struct halo_device *device, struct halo_format format,
              const char *filters);
void rig_close(struct rig *rig);
workload rig_run;

void rig_copy(struct rig *rig, bool to_device, void *host, void *buffer, size_t size);

/* Downloads the first output buffer. */
const void *rig_output(struct rig *rig);

/* halo's time for the filters, with its output checked; NAN if the device is absent. */
double time_halo(const struct bench *bench, struct halo_device *device, struct halo_format format,
                 const char *filters);

#endif
