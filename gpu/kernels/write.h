/* Writes planes of any sample type, so that packing costs no extra pass. Nothing outside the
 * pass's area is written. */
#ifndef HALO_GPU_KERNELS_WRITE_H
#define HALO_GPU_KERNELS_WRITE_H

#include "gpu/kernels/block.h"

enum {
    MAX_BLOCK = 32 /* samples that a thread writes at once */
};

INLINE float clamp_value(float value, struct samples samples)
{
    return fminf(fmaxf(value, -samples.zero), samples.max - samples.zero);
}

/* Only the low 16 bits are the code. */
INLINE uint32_t round_to_code(float value, struct samples samples)
{
    return as_uint(value + (ROUNDING_OFFSET + samples.zero));
}

INLINE uint32_t code_of(float value, struct samples samples)
{
    return round_to_code(clamp_value(value, samples), samples);
}

/* What is to be stored, in as many low bits as the type has. */
INLINE void encode(uint32_t *words, const float *values, int count, struct samples samples,
                   int type)
{
    UNROLL
    for (int i = 0; i < count; i++)
        words[i] = type == SAMPLE_F32
                       ? as_uint(values[i])
                       : code_of(values[i], samples) << (type == SAMPLE_U16 ? samples.shift : 0);
}

INLINE uint32_t pack_pair(const uint32_t *words)
{
    return pick_bytes(words[0], words[1], 0x5410);
}

INLINE uint32_t pack_bytes(const uint32_t *words)
{
    return pick_bytes(pack_pair(words), pack_pair(words + 2), 0x6420);
}

INLINE void store_sample(GLOBAL uint8_t *at, uint32_t word, int type)
{
    if (type == SAMPLE_F32)
        *(GLOBAL uint32_t *)at = word;
    else if (type == SAMPLE_U16)
        *(GLOBAL uint16_t *)at = word;
    else
        *at = word;
}

/* A row of adjacent samples, in one access if it is a quad or a run of bytes. */
INLINE void store_row(GLOBAL uint8_t *at, const uint32_t *words, int width, int type)
{
    if (width == BYTE_RUN && type == SAMPLE_U8) {
        *(GLOBAL uint4 *)at = make_uint4(pack_bytes(words), pack_bytes(words + 4),
                                         pack_bytes(words + 8), pack_bytes(words + 12));
    } else if (width != 4) {
        UNROLL
        for (int i = 0; i < width; i++)
            store_sample(at + i * sample_size(type), words[i], type);
    } else if (type == SAMPLE_F32) {
        *(GLOBAL uint4 *)at = make_uint4(words[0], words[1], words[2], words[3]);
    } else if (type == SAMPLE_U16) {
        *(GLOBAL uint2 *)at = make_uint2(pack_pair(words), pack_pair(words + 2));
    } else {
        *(GLOBAL uint32_t *)at = pack_bytes(words);
    }
}

INLINE void write_block_as(int type, const struct block *b, struct image image, int x, int y,
                           const float *values, int width, int rows)
{
    int step = image.of.step * sample_size(type);
    int columns_left = b->a->x1 - x, rows_left = b->a->y1 - y;
    GLOBAL uint8_t *at = address_of(image, x, y, step);
    uint32_t words[MAX_BLOCK];
    encode(words, values, width * rows, image.of.samples, type);
    if (columns_left >= width && rows_left >= rows && image.of.step == 1) {
        UNROLL
        for (int j = 0; j < rows; j++, at += image.of.pitch)
            store_row(at, words + j * width, width, type);
    } else if (columns_left > 0) {
        UNROLL
        for (int j = 0; j < rows; j++, at += image.of.pitch) {
            UNROLL
            for (int i = 0; i < width; i++)
                if (i < columns_left && j < rows_left)
                    store_sample(at + i * step, words[j * width + i], type);
        }
    }
}

/* If the block is a quad wide, x is a multiple of four. */
INLINE void write_block(const struct block *b, struct operand operand, int x, int y,
                        const float *values, int width, int rows)
{
    struct image image = image_of(b, operand);
    AWAIT_EARLIER_LAUNCH();
    if (operand.samples.type == SAMPLE_U8)
        write_block_as(SAMPLE_U8, b, image, x, y, values, width, rows);
    else if (operand.samples.type == SAMPLE_U16)
        write_block_as(SAMPLE_U16, b, image, x, y, values, width, rows);
    else
        write_block_as(SAMPLE_F32, b, image, x, y, values, width, rows);
}

INLINE void scale_sums(float *sums, int count, float gain, float bias)
{
    UNROLL
    for (int i = 0; i < count; i++)
        sums[i] = fmaf(sums[i], gain, bias);
}

/* Writes gain * sum + bias to the pass's one output, and leaves that in `sums`. */
INLINE void write_sums(const struct block *b, int x, int y, float *sums, int width, int rows)
{
    scale_sums(sums, width * rows, b->a->gain, b->a->bias);
    write_block(b, b->a->out[0], x, y, sums, width, rows);
}

#endif
