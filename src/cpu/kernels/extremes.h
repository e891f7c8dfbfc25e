/* The least or greatest of each window, for a block of rows: first down the columns, then along
 * ever longer stretches of the row. Windows are at least three rows high (see cpu/merge.h). The
 * includer defines `real`, its `lane`, and their functions. */
#ifndef HALO_CPU_KERNELS_EXTREMES_H
#define HALO_CPU_KERNELS_EXTREMES_H

#include "cpu/kernels/rows.h"

INLINE real extreme(real a, real b, bool greatest)
{
    return greatest ? real_max(a, b) : real_min(a, b);
}

/* The upper two windows share all but one row each, and so do the lower two. */
INLINE void extremes_down(lane *const lines[BLOCK_ROWS], const lane *const *rows, int x, int height,
                          bool greatest)
{
    real upper = real_load(rows[2] + x), lower = real_load(rows[height] + x);
    if (height > 3) {
        real shared = extreme(real_load(rows[3] + x), real_load(rows[4] + x), greatest);
        for (int j = 5; j < height; j += 2)
            shared = extreme(extreme(real_load(rows[j] + x), real_load(rows[j + 1] + x), greatest),
                             shared, greatest);
        upper = extreme(upper, shared, greatest);
        lower = extreme(lower, shared, greatest);
    }
    real pairs[2] = { extreme(upper, real_load(rows[1] + x), greatest),
                      extreme(lower, real_load(rows[height + 1] + x), greatest) };
    real ends[BLOCK_ROWS] = { real_load(rows[0] + x), lower, upper,
                              real_load(rows[height + 2] + x) };
    UNROLL
    for (int i = 0; i < BLOCK_ROWS; i++)
        real_store(lines[i] + x, extreme(pairs[i / 2], ends[i], greatest));
}

/* A line's every sample stands for `known` columns from there on. These stand for `wanted`, which
 * is at most three times as many. */
INLINE real extremes_along(const lane *line, int known, int wanted, bool greatest)
{
    real ends = extreme(real_load(line), real_load(line + wanted - known), greatest);
    return extreme(ends, real_load(line + (wanted - known) / 2), greatest);
}

/* Fills the lines, from each window's first column on, and returns how many columns a sample of
 * theirs stands for: a third of the window or more. */
INLINE int gather_extremes(lane *const lines[BLOCK_ROWS], const struct strip *strip,
                           const lane *const *rows, bool greatest)
{
    const struct pass *pass = strip->pass;
    int count = sizeof(real) / sizeof(lane), known = 1;
    int x0 = strip->area.x0 - FFALIGN(pass->radius_x, count), x1 = strip->area.x1 + pass->radius_x;
    for (int x = x0; x < x1; x += count)
        extremes_down(lines, rows, x, 2 * pass->radius_y + 1, greatest);
    for (; 3 * known < 2 * pass->radius_x + 1; known *= 3)
        for (int i = 0; i < BLOCK_ROWS; i++)
            for (lane *at = lines[i] + x0, *end = lines[i] + x1; at < end; at += count)
                real_store(at, extremes_along(at, known, 3 * known, greatest));
    return known;
}

#endif
