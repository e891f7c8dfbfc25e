/* Chooses the kernel and the tile for a pass, within a device's limits. */
#ifndef HALO_GPU_LAUNCH_H
#define HALO_GPU_LAUNCH_H

#include "core/plan.h"
#include "gpu/kernels/arguments.h"
#include "gpu/kernels/catalogue.h"
#include "gpu/stack.h"

#define KERNEL_NUMBER(name, body, size, threads, blocks) KERNEL_##name,
enum {
    KERNEL_CATALOGUE(KERNEL_NUMBER) KERNEL_COUNT
};

struct kernel_info {
    const char *name, *body;
    int size, threads;
};

extern const struct kernel_info kernel_catalogue[KERNEL_COUNT];

/* Every pass fits these. */
constexpr int MIN_THREADS = 64;
constexpr int MIN_SHARED_BYTES = 32 * 1024;

struct gpu_limits {
    int threads; /* the most in a block: a power of two, up to MAX_THREADS */
    int shared_bytes;
};

struct launch {
    int kernel;
    int blocks_x, blocks_y, threads;
    int shared_bytes;
    bool can_sum_frames;
    int stack_kernel; /* if it can, the kernel that does so for a stack */
    struct arguments arguments;
};

int kernel_threads(int kernel, struct gpu_limits limits);

/* The most floats of the table that a pass can take: a multiple of four. */
int launch_table_size(const struct pass *pass);

/* The operands in `launch` are set already. `table` is this pass's part of it, full of zeros. */
void launch_plan(struct launch *launch, const struct pass *pass, struct gpu_limits limits,
                 float *table);

/* Whether one launch can do the work of both. The second is a temporal pass whose window ends with
 * the frame that the first writes. */
bool launch_can_absorb(const struct launch *spatial, const struct launch *temporal);

/* Both are aimed at the same tick. */
void launch_absorb(struct launch *spatial, const struct launch *temporal);

/* Whether two that can be one launch can also go through a stack. */
bool launch_can_stack(const struct launch *spatial, const struct launch *temporal,
                      struct gpu_limits limits);

/* The launch has absorbed its temporal pass, for the stack's first tick. */
void launch_stack(struct launch *launch, const struct stack *stack);

#endif
