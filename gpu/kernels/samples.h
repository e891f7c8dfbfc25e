/* Reads and writes planes of any sample type, so that unpacking and packing cost no extra pass. */
#ifndef HALO_GPU_KERNELS_SAMPLES_H
#define HALO_GPU_KERNELS_SAMPLES_H

#include "gpu/kernels/dialect.h"

#include "core/arithmetic.h"
#include "gpu/kernels/arguments.h"

/* What a kernel's body works with. It lives in registers once everything is inlined. */
struct block {
    const struct arguments *a;
    GLOBAL uint8_t *work, *input, *output;
    GLOBAL const float *table;
    SHARED float4 *shared;
    int x, y; /* of the tile's first output */
};

/* Defines one row of the catalogue. */
#define DEFINE_KERNEL(name, body, size)                                                            \
    KERNEL void halo_##name(const struct arguments a, GLOBAL uint8_t *work, GLOBAL uint8_t *input, \
                            GLOBAL uint8_t *output,                                                \
                            GLOBAL const float *__restrict table SHARED_PARAMETER(shared))         \
    {                                                                                              \
        SHARED_DECLARATION(shared);                                                                \
        const struct block block = { &a,                                                           \
                                     work,                                                         \
                                     input,                                                        \
                                     output,                                                       \
                                     table + a.table_start,                                        \
                                     shared,                                                       \
                                     a.x0 + BLOCK_X * a.tile_width,                                \
                                     a.y0 + BLOCK_Y * a.tile_height };                             \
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

/* One frame of the first input's window in time. */
INLINE struct image frame_of(const struct block *b, int frame)
{
    struct image image = image_of(b, b->a->in[0]);
    image.data +=
        (history_slot(b->a->history, frame) - b->a->history.first_slot) * image.of.slot_bytes;
    return image;
}

INLINE GLOBAL uint8_t *address_of(struct image image, int x, int y, int bytes_a_pixel)
{
    return image.data + (y * image.of.pitch + x * bytes_a_pixel);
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

/* Converts through the bits of a float, since conversion instructions are several times slower. */
INLINE float value_of(uint32_t code, struct samples samples)
{
    return as_float(ROUNDING_OFFSET_BITS | code) - (ROUNDING_OFFSET + samples.zero);
}

/* Only the low 16 bits are the code. */
INLINE uint32_t code_of(float value, struct samples samples)
{
    float clamped = fminf(fmaxf(value, -samples.zero), samples.max - samples.zero);
    return as_uint(clamped + (ROUNDING_OFFSET + samples.zero));
}

INLINE float read_sample(struct image image, int x, int y)
{
    struct samples samples = image.of.samples;
    GLOBAL uint8_t *at = address_of(image, x, y, image.of.step * sample_size(samples.type));
    if (samples.type == SAMPLE_F32)
        return *(GLOBAL float *)at;
    return value_of(samples.type == SAMPLE_U8 ? *at : *(GLOBAL uint16_t *)at >> samples.shift,
                    samples);
}

INLINE void write_sample(struct image image, int x, int y, float value)
{
    struct samples samples = image.of.samples;
    GLOBAL uint8_t *at = address_of(image, x, y, image.of.step * sample_size(samples.type));
    if (samples.type == SAMPLE_F32)
        *(GLOBAL float *)at = value;
    else if (samples.type == SAMPLE_U8)
        *at = code_of(value, samples);
    else
        *(GLOBAL uint16_t *)at = code_of(value, samples) << samples.shift;
}

/* The image has quads, and this one is wholly inside it. */
INLINE float4 read_whole_quad(struct image image, int x, int y, int type)
{
    struct samples s = image.of.samples;
    GLOBAL uint8_t *at = address_of(image, x, y, sample_size(type));
    if (type == SAMPLE_F32)
        return *(GLOBAL float4 *)at;
    if (type == SAMPLE_U8) {
        uint32_t bytes = *(GLOBAL uint32_t *)at;
        return make_float4(value_of(bytes & 255, s), value_of(bytes >> 8 & 255, s),
                           value_of(bytes >> 16 & 255, s), value_of(bytes >> 24, s));
    }
    uint2 pairs = *(GLOBAL uint2 *)at;
    return make_float4(
        value_of((pairs.x & 0xFFFF) >> s.shift, s), value_of(pairs.x >> 16 >> s.shift, s),
        value_of((pairs.y & 0xFFFF) >> s.shift, s), value_of(pairs.y >> 16 >> s.shift, s));
}

/* The most loads that a thread has in flight. A batch works out all its places first, and then
 * has no branch between its loads, so they wait for memory together. */
enum {
    MAX_BATCH = 10
};

INLINE void read_rows_as(int type, float4 *quads, int count, struct image image, int x,
                         const int *rows, int border)
{
    image.of.samples.type = type;
    if (image.of.has_quads && x >= 0 && x + 4 <= image.of.width) {
        UNROLL
        for (int n = 0; n < count; n++)
            quads[n] = read_whole_quad(image, x, max(rows[n], 0), type);
        return;
    }
    int columns[4];
    UNROLL
    for (int i = 0; i < 4; i++)
        columns[i] = border_index(x + i, image.of.width, border);
    UNROLL
    for (int n = 0; n < count; n++) {
        float values[4];
        UNROLL
        for (int i = 0; i < 4; i++) {
            float value = read_sample(image, max(columns[i], 0), max(rows[n], 0));
            values[i] = columns[i] < 0 ? 0 : value;
        }
        quads[n] = quad_of(values);
    }
}

/* A batch of quads down a column, from any y and any x that is a multiple of four. Past `last_y`,
 * that row repeats, which costs no traffic. */
INLINE void read_quads(float4 *quads, int count, struct image image, int x, int y, int y_step,
                       int last_y, int border)
{
    int rows[MAX_BATCH], inside = y >= 0 && last_y < image.of.height;
    UNROLL
    for (int n = 0; n < count; n++)
        rows[n] = min(y + n * y_step, last_y);
    if (!inside) {
        UNROLL
        for (int n = 0; n < count; n++)
            rows[n] = border_index(rows[n], image.of.height, border);
    }

    if (image.of.samples.type == SAMPLE_U8)
        read_rows_as(SAMPLE_U8, quads, count, image, x, rows, border);
    else if (image.of.samples.type == SAMPLE_U16)
        read_rows_as(SAMPLE_U16, quads, count, image, x, rows, border);
    else
        read_rows_as(SAMPLE_F32, quads, count, image, x, rows, border);

    if (!inside && border == BORDER_ZERO) {
        UNROLL
        for (int n = 0; n < count; n++)
            if (rows[n] < 0)
                quads[n] = make_float4(0, 0, 0, 0);
    }
}

INLINE float4 read_quad(struct image image, int x, int y, int border)
{
    float4 quad;
    read_quads(&quad, 1, image, x, y, 0, y, border);
    return quad;
}

INLINE void write_whole_quad(struct image image, int x, int y, const float *values, int type)
{
    struct samples s = image.of.samples;
    GLOBAL uint8_t *at = address_of(image, x, y, sample_size(type));
    if (type == SAMPLE_F32) {
        *(GLOBAL float4 *)at = quad_of(values);
        return;
    }
    /* The offset's own bits, above the code, drop out or are taken off again. */
    uint32_t offset = ROUNDING_OFFSET_BITS, c[4];
    UNROLL
    for (int i = 0; i < 4; i++)
        c[i] = code_of(values[i], s);
    if (type == SAMPLE_U8)
        *(GLOBAL uint32_t *)at = c[0] + (c[1] << 8) + (c[2] << 16) + (c[3] << 24) - offset * 0x101u;
    else
        *(GLOBAL uint2 *)at = make_uint2((c[0] + (c[1] << 16) - offset) << s.shift,
                                         (c[2] + (c[3] << 16) - offset) << s.shift);
}

INLINE void write_whole_quads(struct image image, int x, int y, const float *values, int quads,
                              int rows, int type)
{
    UNROLL
    for (int i = 0; i < quads * rows; i++)
        write_whole_quad(image, x + i % quads * 4, y + i / quads, values + 4 * i, type);
}

/* Writes `rows` rows of `quads` quads, but nothing outside the pass's area. */
INLINE void write_quads(const struct block *b, struct operand operand, int x, int y,
                        const float *values, int quads, int rows)
{
    struct image image = image_of(b, operand);
    int x1 = b->a->x1, y1 = b->a->y1, type = operand.samples.type;
    if (operand.has_quads && x + 4 * quads <= x1 && y + rows <= y1) {
        if (type == SAMPLE_U8)
            write_whole_quads(image, x, y, values, quads, rows, SAMPLE_U8);
        else if (type == SAMPLE_U16)
            write_whole_quads(image, x, y, values, quads, rows, SAMPLE_U16);
        else
            write_whole_quads(image, x, y, values, quads, rows, SAMPLE_F32);
    } else if (x < x1 && y < y1) {
        UNROLL
        for (int i = 0; i < 4 * quads * rows; i++)
            if (x + i % (4 * quads) < x1 && y + i / (4 * quads) < y1)
                write_sample(image, x + i % (4 * quads), y + i / (4 * quads), values[i]);
    }
}

/* Writes gain * sum + bias to the pass's one output. */
INLINE void write_sums(const struct block *b, int x, int y, float *sums, int quads, int rows)
{
    UNROLL
    for (int i = 0; i < 4 * quads * rows; i++)
        sums[i] = fmaf(sums[i], b->a->gain, b->a->bias);
    write_quads(b, b->a->out[0], x, y, sums, quads, rows);
}

#endif
