/* A small window and the sum over frames that follows it, for a whole stack of frames. A block
 * keeps to its tile and goes through time with the earlier frames in shared memory, so each sample
 * is read once and written once. The operands are those of a small kernel that sums frames. */
#ifndef HALO_GPU_KERNELS_STACK_H
#define HALO_GPU_KERNELS_STACK_H

#include "gpu/kernels/small.h"

/* One thread's outputs in the window's earlier frames, as a ring. No other thread touches them. */
struct past {
    SHARED float4 *quads;
    int stride; /* from one of its quads to the next */
    int frames, oldest;
};

INLINE SHARED float4 *past_quad(const struct past *past, int row)
{
    return past->quads + (past->oldest * THREAD_ROWS + row) * past->stride;
}

INLINE void turn_past(struct past *past)
{
    past->oldest = past->oldest + 1 < past->frames ? past->oldest + 1 : 0;
}

INLINE void replace_oldest(struct past *past, const float *values)
{
    UNROLL
    for (int j = 0; j < THREAD_ROWS; j++)
        *past_quad(past, j) = quad_of(values + 4 * j);
    turn_past(past);
}

/* Takes the ring through a whole turn. */
INLINE void sum_past(float *sums, struct past *past, GLOBAL const float *weights)
{
    NO_UNROLL
    for (int frame = 0; frame < past->frames; frame++, turn_past(past)) {
        float values[4 * THREAD_ROWS];
        UNROLL
        for (int j = 0; j < THREAD_ROWS; j++)
            spread_quad(values + 4 * j, *past_quad(past, j));
        add_frame(sums, values, weights[frame]);
    }
}

INLINE void recall_past(struct past *past, const struct block *b, int x, int y)
{
    AWAIT_EARLIER_LAUNCH();
    NO_UNROLL
    for (int frame = 0; frame < past->frames; frame++) {
        float values[4 * THREAD_ROWS];
        read_earlier_frame(values, b, x, y, frame);
        replace_oldest(past, values);
    }
}

/* Puts a tick's frame where later launches look for it. */
INLINE void bequeath(const struct block *b, int x, int y, const float *values, int tick)
{
    struct history history = b->a->history;
    struct operand slot = b->a->in[1];
    int index = (history_slot(history, b->a->frames - 1) + tick) % history.slots;
    slot.offset += (index - history.first_slot) * slot.slot_bytes;
    write_block_as(SAMPLE_F32, b, image_of(b, slot), x, y, values, 4, THREAD_ROWS);
}

/* There are too few blocks to hide the wait for memory behind each other. */
INLINE void prefetch_next_frame(const struct block *b, int x, int y)
{
    struct image image = image_of(b, b->a->in[0]);
    int step = image.of.step * sample_size(image.of.samples.type);
    image.data += b->a->input_step;
    UNROLL
    for (int j = 0; j < THREAD_ROWS; j++)
        PREFETCH(address_of(image, x, min(y + j, b->a->y1 - 1), step));
}

INLINE void stack_tile(const struct block *first, int radius)
{
    const struct arguments *a = first->a;
    struct block b = *first;
    struct runs r = place_runs(&b, SAMPLE_F32, radius);
    struct past past = { tile_row(r.tile, r.tile.rows) + THREAD, b.threads, a->frames - 1, 0 };
    int x = b.x + r.x, y = b.y + r.y, tick = 0;
    bool is_inside = x < a->x1 && y < a->y1;
    if (is_inside)
        recall_past(&past, &b, x, y);
    do {
        float newest[4 * THREAD_ROWS] = { 0 }, sums[4 * THREAD_ROWS] = { 0 };
        if (is_inside && tick + 1 < a->ticks)
            prefetch_next_frame(&b, x, y);
        load_tile(&b, r.tile, r.tile.rows);
        sum_runs(newest, &r, a->small_kind);
        BARRIER();
        if (is_inside) {
            scale_sums(newest, 4 * THREAD_ROWS, a->gain, a->bias);
            sum_past(sums, &past, b.table);
            replace_oldest(&past, newest);
            write_with_newest(&b, x, y, sums, newest);
            if (a->ticks - tick <= past.frames)
                bequeath(&b, x, y, newest, tick);
        }
        b.input += a->input_step;
        b.output += a->output_step;
    } while (++tick < a->ticks);
}

#endif
