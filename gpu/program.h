/* A plan made ready for a GPU: its launches, its scratch memory and its weights. It runs on frames
 * that are on the device already. */
#ifndef HALO_GPU_PROGRAM_H
#define HALO_GPU_PROGRAM_H

#include "gpu/gpu.h"
#include "gpu/stack.h"

/* Where a frame's planes lie in a device buffer. */
struct frame_shape {
    size_t offsets[4], pitches[4], size;
};

struct program {
    struct gpu *gpu;
    const struct plan *plan;
    struct frame_shape input, output;
    struct launch *launches; /* one for each pass */
    void *work, *table;
    float *host_table; /* kept, since its upload may still be queued after a failure */
    bool stacks;
};

/* `frames` is how many pairs of input and output buffers the caller will add: a chain too large for
 * the device is refused before anything is allocated. Close the program after a failure too. */
int program_open(struct program *program, struct gpu *gpu, const struct plan *plan, void *queue,
                 int frames, struct halo_error *error);

/* Its queues must be idle. */
void program_close(struct program *program);

/* Ticks share scratch memory, so they all go on one queue. */
int program_run(const struct program *program, void *queue, const struct tick *tick, void *input,
                void *output, struct halo_error *error);

/* Loads the kernels that run stacks, if the plan is one that they serve: a small window on each
 * plane, and then a sum over a few frames. */
int program_allow_stacks(struct program *program, struct halo_error *error);

/* The tick takes a frame in and gives one out. */
bool program_can_stack(const struct program *program, const struct tick *tick);

/* Does the same as program_run for each of its ticks. */
int program_run_stack(const struct program *program, void *queue, const struct stack *stack,
                      struct halo_error *error);

#endif
