/* What the host tells a kernel, and the shapes of the tiles. Compiled as C, CUDA and OpenCL C. */
#ifndef HALO_GPU_KERNELS_ARGUMENTS_H
#define HALO_GPU_KERNELS_ARGUMENTS_H

#include <stdint.h>

#include "core/sampling.h"

enum {
    MAX_THREADS = 256, /* in a block; THREADS is less on a device that allows less */

    /* A quad is four samples side by side: one 16-byte access, as floats. Most kernels lay their
     * threads out in lines of 32 quads. */
    LINE_QUADS = 32,
    LINE_WIDTH = 4 * LINE_QUADS,
    THREAD_ROWS = 4, /* of quads, for each thread of a small dense or a separable kernel */

    RUN_WIDTH = 16,                  /* outputs in a row, for each thread of a wide dense kernel */
    RUN_ROWS = 8,                    /* neighbouring threads take this many different rows */
    WIDE_TILE_WIDTH = 4 * RUN_WIDTH, /* square at MAX_THREADS, for the least apron */
    CHUNK_TAPS = 8, /* a dense kernel of any width takes its taps this many at a time */

    /* In rank and range kernels a line of threads takes a column each, so that reads of shared
     * memory at any offset meet in no bank. */
    COLUMN_ROWS = 8,

    INLINE_WEIGHTS = 9 * 9,
};

enum space {
    SPACE_WORK,
    SPACE_INPUT,
    SPACE_OUTPUT,
};

/* A plane in one of the kernel's three buffers. */
struct operand {
    int64_t offset, slot_bytes;
    int space;
    uint32_t pitch;
    int width, height, step;
    int has_quads; /* its samples are adjacent and aligned, and it is at least a quad wide */
    struct samples samples;
};

/* Passed by value, so it lies in constant memory; OpenCL promises room for 1,024 bytes. */
struct arguments {
    struct operand in[3], out[3];
    struct history history;
    int x0, y0, x1, y1;
    int tile_width, tile_height;
    int radius_x, radius_y, border;
    int input_count, formula;
    int stage_input, stage_output; /* interleaved bytes go through shared memory */
    struct sweep sweep;
    int rank, weight_count, frames;
    int inside_x0, inside_y0, inside_x1, inside_y1;
    float gain, bias;

    /* Weights that the kernel indexes with constants are here, and reach the FMA unit with no load.
     * The others are in the table, from this index on. */
    int table_start;
    float weights[INLINE_WEIGHTS];
};

/* Aprons are whole quads. */
INLINE int apron_of(int radius)
{
    return (radius + 3) / 4 * 4;
}

/* The length of one row of a wide dense kernel's weights in the table. The general kernel's row
 * starts at the edge of the apron, so that its chunks are aligned. */
INLINE int wide_row_weights(int stamped_radius, int radius)
{
    if (stamped_radius)
        return apron_of(2 * stamped_radius + 1);
    return (apron_of(radius) + radius + CHUNK_TAPS) / CHUNK_TAPS * CHUNK_TAPS;
}

/* In quads. The general kernel's last chunk may reach past the apron, with weights of zero. */
INLINE int wide_tile_columns(int stamped_radius, int radius, int tile_width)
{
    int reach = stamped_radius ? 2 * apron_of(stamped_radius) : wide_row_weights(0, radius);
    return (tile_width + reach) / 4;
}

#endif
