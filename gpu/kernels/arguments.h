/* What the host tells a kernel, and the shapes of the tiles. Compiled as C, CUDA and OpenCL C. */
#ifndef HALO_GPU_KERNELS_ARGUMENTS_H
#define HALO_GPU_KERNELS_ARGUMENTS_H

#include <stdint.h>

#include "core/sampling.h"

enum {
    MAX_THREADS = 256, /* in a block */

    /* A quad is four samples side by side: one 16-byte access, as floats. Most kernels lay their
     * threads out in lines of 32 quads. */
    LINE_QUADS = 32,
    LINE_WIDTH = 4 * LINE_QUADS,
    THREAD_ROWS = 4, /* for each thread of a small or a separable kernel */

    BYTE_RUN = 16, /* outputs in a row, for each thread of a kernel from bytes to bytes */
    BYTE_TILE_WIDTH = 256,

    RUN_WIDTH = 16, /* a thread of a wide dense kernel takes two rows of so many outputs */
    WIDE_TILE_WIDTH = 4 * RUN_WIDTH,
    CHUNK_TAPS = 8, /* a dense kernel of any width takes its taps this many at a time */

    /* In rank and range kernels the threads of a line are an odd number of samples apart, so that
     * reads of shared memory at any offset meet in no bank. */
    RANK_ROWS = 8,
    RANGE_COLUMNS = 3,
    RANGE_ROWS = 4,
    SCALAR_TILE_WIDTH = RANGE_COLUMNS * LINE_QUADS,
    SCALAR_TILE_PITCH = SCALAR_TILE_WIDTH + 2 * 20, /* room for the widest aprons */

    SLIDE_PITCH = SLIDE_GROUP + 1,

    /* Among the arguments. OpenCL promises only 1,024 bytes of those, and gets the few. */
    FEW_WEIGHTS = 2 * 33,
    MANY_WEIGHTS = 15 * 16,
};

#ifndef INLINE_WEIGHTS
#define INLINE_WEIGHTS MANY_WEIGHTS
#endif

enum space {
    SPACE_WORK,
    SPACE_INPUT,
    SPACE_OUTPUT,
};

/* What lies in a row for each sample, with those of any planes that are interleaved with it. Four
 * cells are one aligned access. */
enum cell {
    CELL_NONE, /* the plane can be reached only a sample at a time */
    CELL_8,
    CELL_16,
    CELL_32,
    CELL_FLOAT,
};

enum small_kind {
    SMALL_DENSE,
    SMALL_SYMMETRIC,
    SMALL_ASYMMETRIC,
};

/* A plane in one of the kernel's three buffers. */
struct operand {
    int64_t offset, slot_bytes;
    int space;
    uint32_t pitch;
    int width, height, step;
    int cell;
    int cell_offset; /* of the sample in its cell, in bytes */
    struct samples samples;
};

/* A range kernel's table has one of these for each neighbour. */
struct __attribute__((aligned(8))) neighbour {
    int offset; /* from the centre, in bytes of shared memory */
    float closeness;
};

/* Passed by value, so it lies in constant memory. */
struct arguments {
    struct operand in[3], out[3];
    int64_t input_step, output_step; /* from one of a stack's frames to the next */
    int ticks, small_kind;           /* of a stack */
    struct history history;
    int input_count, formula;
    int stage_input, stage_output; /* interleaved bytes go through shared memory */
    struct sweep sweep;
    int rank, weight_count, frames;
    int inside_x0, inside_y0, inside_x1, inside_y1;
    float frames_gain, frames_bias; /* of a temporal pass that a small kernel does as well */
    int stays_in_range;             /* the results need no clamping */

    /* What most kernels read lies together, since the cache of constants is tiny. */
    int reads_only_input;
    int x0, y0, x1, y1;
    int tile_width, tile_height;
    int radius_x, radius_y, border;
    int weight_rows; /* that a wide dense kernel sums */
    float gain, bias;

    /* Weights that are here reach the FMA unit with no load. The others are in the table, from this
     * index on. */
    int table_start;
    float weights[INLINE_WEIGHTS] __attribute__((aligned(8)));
};

/* Aprons are whole quads. */
INLINE int apron_of(int radius)
{
    return (radius + 3) / 4 * 4;
}

/* The length of one row of a wide dense kernel's weights. The general kernel's row starts at the
 * edge of the apron, so that its chunks are aligned. */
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
