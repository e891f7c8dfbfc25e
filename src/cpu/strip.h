/* The unit of work for a CPU kernel: a few rows of one pass. */
#ifndef HALO_CPU_STRIP_H
#define HALO_CPU_STRIP_H

#include "cpu/method.h"

enum {
    BLOCK_ROWS = 4,  /* rows that a kernel computes together, in registers */
    ROW_SLACK = 128, /* floats that a kernel may read or write past the end of its own rows */
    SPARE_ROWS = 8,
};

/* One plane in memory. Row y is at y % rows, so the plane may be a ring of recent rows. */
struct view {
    uint8_t *data;
    ptrdiff_t stride;
    int rows;
    int width, height, step;
    struct samples samples;
    bool own_floats; /* with ROW_SLACK, so that kernels use its rows in place */

    struct history history;
    size_t slot_bytes;
};

/* Rows of floats in a ring, indexed by the plane's own x, with a margin on both sides. */
struct row_ring {
    float *origin;
    ptrdiff_t stride;
    int rows;
};

struct strip {
    const struct pass *pass;
    const struct method *method;
    struct view inputs[MAX_OPERANDS], outputs[MAX_OPERANDS];
    struct rect area;   /* to compute now */
    struct rect inside; /* of a blend, in this tick */
    bool copies_bytes;  /* the first input's would do for the output */

    struct row_ring spare;  /* holds nothing from one strip to the next */
    struct row_ring window; /* the input around the current rows, with its border filled in */
    int window_end;         /* the first row that the window does not hold yet */
};

typedef void cpu_kernel(struct strip *strip);

extern cpu_kernel *const cpu_kernels_baseline[KERNEL_COUNT];
extern cpu_kernel *const cpu_kernels_avx2[KERNEL_COUNT];
extern cpu_kernel *const cpu_kernels_avx512[KERNEL_COUNT];

#endif
