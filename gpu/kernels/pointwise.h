/* Kernels with no window: each thread takes one quad. */
#ifndef HALO_GPU_KERNELS_POINTWISE_H
#define HALO_GPU_KERNELS_POINTWISE_H

#include "gpu/kernels/read.h"
#include "gpu/kernels/write.h"

#include "core/arithmetic.h"

INLINE int quad_x(const struct block *b)
{
    return b->x + THREAD % LINE_QUADS * 4;
}

INLINE int quad_y(const struct block *b)
{
    return b->y + THREAD / LINE_QUADS;
}

INLINE void read_own_quad(const struct block *b, struct operand operand, float *values)
{
    spread_quad(values, read_quad(image_of(b, operand), quad_x(b), quad_y(b), BORDER_ZERO));
}

INLINE void combine_tile(const struct block *b, int unused)
{
    const struct arguments *a = b->a;
    float first[4] = { 0, 0, 0, 0 }, second[4] = { 0, 0, 0, 0 };
    if (a->input_count > 0)
        read_own_quad(b, a->in[0], first);
    if (a->input_count > 1)
        read_own_quad(b, a->in[1], second);
    UNROLL
    for (int i = 0; i < 4; i++)
        first[i] = apply_formula(a->formula, first[i], second[i], a->weights[0], a->weights[1],
                                 a->weights[2]);
    write_block(b, a->out[0], quad_x(b), quad_y(b), first, 4, 1);
}

INLINE void temporal_tile(const struct block *b, int unused)
{
    float sums[4] = { 0, 0, 0, 0 }, values[4];
    for (int frame = 0; frame < b->a->frames; frame++) {
        struct image image = frame_of(b, b->a->in[0], frame);
        spread_quad(values, read_quad(image, quad_x(b), quad_y(b), BORDER_ZERO));
        UNROLL
        for (int i = 0; i < 4; i++)
            sums[i] = fmaf(b->table[frame], values[i], sums[i]);
    }
    write_sums(b, quad_x(b), quad_y(b), sums, 4, 1);
}

INLINE void blend_tile(const struct block *b, int unused)
{
    const struct arguments *a = b->a;
    int x = quad_x(b), y = quad_y(b);
    float values[4], inside[4], shares[4] = { 1, 1, 1, 1 };
    read_own_quad(b, a->in[0], values);
    if (a->input_count > 1 && x >= a->inside_x0 && x < a->inside_x1 && y >= a->inside_y0 &&
        y < a->inside_y1) {
        read_own_quad(b, a->in[1], inside);
        int pitch = (a->inside_x1 - a->inside_x0 + 15) & ~15;
        if (a->weight_count)
            spread_quad(shares, *(GLOBAL const float4 *)(b->table + (y - a->inside_y0) * pitch + x -
                                                         a->inside_x0));
        UNROLL
        for (int i = 0; i < 4; i++)
            values[i] = blend(values[i], inside[i], shares[i]);
    }
    write_block(b, a->out[0], x, y, values, 4, 1);
}

/* Moves this line's interleaved pixels between their plane and shared memory, 16 bytes a thread,
 * where a thread that fetched its own three-byte pixels would waste most of each access. */
INLINE void move_line(const struct block *b, struct operand operand, int to_plane)
{
    int lane = THREAD % LINE_QUADS, pixels = min((int)LINE_WIDTH, b->a->x1 - b->x);
    if (16 * lane >= pixels * operand.step || quad_y(b) >= b->a->y1)
        return;
    operand.offset &= ~15;
    GLOBAL uint4 *line =
        (GLOBAL uint4 *)address_of(image_of(b, operand), b->x, quad_y(b), operand.step);
    SHARED uint4 *staged = (SHARED uint4 *)b->shared + THREAD;
    if (to_plane)
        line[lane] = *staged;
    else
        *staged = line[lane];
}

INLINE SHARED uint8_t *staged_byte(const struct block *b, struct operand operand, int pixel)
{
    int lane = THREAD % LINE_QUADS;
    return (SHARED uint8_t *)(b->shared + THREAD - lane) + (4 * lane + pixel) * operand.step +
           (int)(operand.offset & 15);
}

INLINE void matrix_tile(const struct block *b, int unused)
{
    const struct arguments *a = b->a;
    float in[3][4], out[3][4];

    /* A fourth byte in an output pixel belongs to another pass, and must survive. */
    if (a->stage_input)
        move_line(b, a->in[0], 0);
    else if (a->stage_output && a->out[0].step > 3)
        move_line(b, a->out[0], 0);
    BARRIER();

    UNROLL
    for (int c = 0; c < 3; c++) {
        if (!a->stage_input) {
            read_own_quad(b, a->in[c], in[c]);
            continue;
        }
        UNROLL
        for (int i = 0; i < 4; i++)
            in[c][i] = value_of(*staged_byte(b, a->in[c], i), a->in[c].samples);
    }
    UNROLL
    for (int c = 0; c < 3; c++) {
        UNROLL
        for (int i = 0; i < 4; i++) {
            out[c][i] = dot3(in[0][i], in[1][i], in[2][i], a->weights[3 * c], a->weights[3 * c + 1],
                             a->weights[3 * c + 2]);
            if (a->stage_output)
                *staged_byte(b, a->out[c], i) = code_of(out[c][i], a->out[c].samples);
        }
        if (!a->stage_output)
            write_block(b, a->out[c], quad_x(b), quad_y(b), out[c], 4, 1);
    }

    BARRIER();
    if (a->stage_output)
        move_line(b, a->out[0], 1);
}

#endif
