/* Running sums along one axis. A block takes one group of outputs in each of as many lines. The
 * sums must be made in order, by one thread for each line, so all threads first lay their terms out
 * in shared memory. */
#ifndef HALO_GPU_KERNELS_SLIDE_H
#define HALO_GPU_KERNELS_SLIDE_H

#include "gpu/kernels/read.h"
#include "gpu/kernels/write.h"

/* A thread's column of the block's square. */
struct slide {
    const struct block *b;
    int vertical;
    int x, y, rows;
};

/* The thread's part of the square that begins at `along` on the axis. Only its first `length`
 * places on that axis are wanted. */
INLINE void read_square(float *values, struct slide s, struct operand operand, int along,
                        int length)
{
    const struct block *b = s.b;
    int x = (s.vertical ? b->x : along) + s.x, y = (s.vertical ? along : b->y) + s.y;
    if ((s.vertical ? s.y : s.x) >= length)
        return;
    read_columns(values, 1, s.rows, image_of(b, operand), x, y, y + s.rows - 1, b->a->border);
}

INLINE void keep_square(SHARED float *square, struct slide s, const float *values)
{
    UNROLL
    for (int j = 0; j < s.rows; j++)
        square[(s.y + j) * SLIDE_PITCH + s.x] = values[j];
}

INLINE float add_terms(float sum, SHARED const float *terms, int step, int count)
{
    for (int i = 0; i < count; i++)
        sum += terms[i * step];
    return sum;
}

/* A group starts from the totals of whole groups and the samples left over, in that order, and then
 * adds the difference of what enters and what leaves. */
INLINE void slide_tile(const struct block *b, int vertical)
{
    const struct arguments *a = b->a;
    int rows = SLIDE_GROUP * SLIDE_GROUP / b->threads, start = vertical ? b->y : b->x;
    int taps = a->sweep.taps, first = start + a->sweep.first;
    int groups = taps / SLIDE_GROUP, spare = taps % SLIDE_GROUP;
    struct slide s = { b, vertical, THREAD % SLIDE_GROUP, THREAD / SLIDE_GROUP * rows, rows };
    SHARED float *totals = (SHARED float *)b->shared, *spares = totals + SLIDE_GROUP * SLIDE_PITCH;
    SHARED float *changes = spares + SLIDE_GROUP * SLIDE_PITCH;

    float whole[MAX_BATCH] = { 0 }, left_over[MAX_BATCH] = { 0 };
    float values[MAX_BATCH] = { 0 }, others[MAX_BATCH] = { 0 };
    read_square(whole, s, a->in[1], start / SLIDE_GROUP, groups);
    read_square(left_over, s, a->in[0], first + taps - spare, spare);
    read_square(values, s, a->in[0], first + taps - 1, SLIDE_GROUP);
    read_square(others, s, a->in[0], first - 1, SLIDE_GROUP);
    UNROLL
    for (int j = 0; j < rows; j++)
        values[j] -= others[j];
    keep_square(totals, s, whole);
    keep_square(spares, s, left_over);
    keep_square(changes, s, values);
    BARRIER();

    if (THREAD < SLIDE_GROUP) {
        int line = THREAD * (vertical ? 1 : SLIDE_PITCH), step = vertical ? SLIDE_PITCH : 1;
        float sum =
            add_terms(add_terms(0, totals + line, step, groups), spares + line, step, spare);
        changes[line] = sum;
        UNROLL
        for (int i = 1; i < SLIDE_GROUP; i++)
            changes[line + i * step] = sum += changes[line + i * step];
    }
    BARRIER();

    UNROLL
    for (int j = 0; j < rows; j++)
        values[j] = changes[(s.y + j) * SLIDE_PITCH + s.x];
    NO_UNROLL
    for (int i = 0; i < 4; i++) {
        if (b->table[i] == 0)
            continue;
        read_square(others, s, a->in[0], start + fringe_offset(a->sweep, i), SLIDE_GROUP);
        UNROLL
        for (int j = 0; j < rows; j++)
            values[j] = fmaf(b->table[i], others[j], values[j]);
    }
    write_sums(b, b->x + s.x, b->y + s.y, values, 1, rows);
}

#endif
