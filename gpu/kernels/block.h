/* What a kernel's body is given, and how it finds its planes. */
#ifndef HALO_GPU_KERNELS_BLOCK_H
#define HALO_GPU_KERNELS_BLOCK_H

#include "gpu/kernels/dialect.h"

#include "gpu/kernels/arguments.h"

/* It lives in registers once everything is inlined. */
struct block {
    const struct arguments *a;
    GLOBAL uint8_t *work, *input, *output;
    GLOBAL const float *table;
    SHARED float4 *shared;
    int threads;
    int x, y; /* of the tile's first output */
};

/* No launch writes the frame's own planes. So one that reads nothing else runs beside those before
 * it, and waits for them only when it comes to write. */
INLINE void begin_block(const struct arguments *a)
{
    if (a->reads_only_input)
        ADMIT_NEXT_LAUNCH();
    else
        AWAIT_EARLIER_LAUNCH();
}

/* Defines one row of the catalogue. */
#define DEFINE_KERNEL(name, body, size, threads, blocks)                                           \
    KERNEL(threads, blocks)                                                                        \
    void halo_##name(GLOBAL uint8_t *work, GLOBAL uint8_t *input, GLOBAL uint8_t *output,          \
                     GLOBAL const float *__restrict table,                                         \
                     BY_VALUE struct arguments a SHARED_PARAMETER(shared))                         \
    {                                                                                              \
        SHARED_DECLARATION(shared);                                                                \
        const struct block block = { &a,                                                           \
                                     work,                                                         \
                                     input,                                                        \
                                     output,                                                       \
                                     table + a.table_start,                                        \
                                     shared,                                                       \
                                     threads,                                                      \
                                     a.x0 + BLOCK_X * a.tile_width,                                \
                                     a.y0 + BLOCK_Y * a.tile_height };                             \
        begin_block(&a);                                                                           \
        body(&block, size);                                                                        \
    }

struct image {
    GLOBAL uint8_t *data;
    struct operand of;
};

INLINE struct image image_of(const struct block *b, struct operand operand)
{
    GLOBAL uint8_t *buffer = operand.space == SPACE_WORK    ? b->work
                             : operand.space == SPACE_INPUT ? b->input
                                                            : b->output;
    struct image image = { buffer + operand.offset, operand };
    return image;
}

/* One frame of the pass's window in time. */
INLINE struct image frame_of(const struct block *b, struct operand operand, int frame)
{
    struct image image = image_of(b, operand);
    image.data +=
        (history_slot(b->a->history, frame) - b->a->history.first_slot) * image.of.slot_bytes;
    return image;
}

INLINE GLOBAL uint8_t *address_of(struct image image, int x, int y, int bytes_a_pixel)
{
    return image.data + (uint32_t)(x * bytes_a_pixel) + (size_t)(uint32_t)y * image.of.pitch;
}

INLINE void spread_quad(float *values, float4 quad)
{
    values[0] = quad.x;
    values[1] = quad.y;
    values[2] = quad.z;
    values[3] = quad.w;
}

INLINE float4 quad_of(const float *values)
{
    return make_float4(values[0], values[1], values[2], values[3]);
}

#endif
