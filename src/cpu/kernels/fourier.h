/* Correlates a tile with a dense kernel: a Fourier transform down the columns, a sum along the row
 * of each frequency, and the transform back. Lanes are neighbouring columns, so nothing is
 * shuffled. The bound in estimate.c counts the roundings here. */
#ifndef HALO_CPU_KERNELS_FOURIER_H
#define HALO_CPU_KERNELS_FOURIER_H

#include <libavutil/common.h>

#include "cpu/estimate.h"
#include "cpu/kernels/runs.h"

struct phasors {
    real re, im;
};

struct complex_rows {
    float *re;
    ptrdiff_t stride, to_im;
};

INLINE struct complex_rows rows_from(struct complex_rows rows, int first)
{
    rows.re += first * rows.stride;
    return rows;
}

INLINE struct phasors phasors_of(struct phasor value)
{
    return (struct phasors){ real_of(value.re), real_of(value.im) };
}

INLINE struct phasors phasors_load(struct complex_rows rows, ptrdiff_t at)
{
    return (struct phasors){ real_load(rows.re + at), real_load(rows.re + rows.to_im + at) };
}

INLINE struct phasors in_registers(struct phasors value)
{
    return (struct phasors){ floats_in_register(value.re), floats_in_register(value.im) };
}

INLINE void phasors_store(struct complex_rows rows, ptrdiff_t at, struct phasors value)
{
    real_store(rows.re + at, value.re);
    real_store(rows.re + rows.to_im + at, value.im);
}

/* Going back undoes going forward, but for a factor of two. */
INLINE void butterfly(struct phasors *a, struct phasors *b, struct phasors turn, bool back)
{
    struct phasors p = *a, q = *b;
    if (back)
        q = (struct phasors){ real_fma(q.re, turn.re, q.im * turn.im),
                              real_fma(q.im, turn.re, -(q.re * turn.im)) };
    *a = (struct phasors){ p.re + q.re, p.im + q.im };
    *b = q = (struct phasors){ p.re - q.re, p.im - q.im };
    if (!back)
        *b = (struct phasors){ real_fma(q.re, turn.re, -(q.im * turn.im)),
                               real_fma(q.im, turn.re, q.re * turn.im) };
}

/* One or two levels of butterflies, between `count` rows and the `parts` shorter transforms that
 * they fall into. */
INLINE void butterflies(const struct estimate *estimate, struct complex_rows to,
                        struct complex_rows from, real centre, int count, int columns, int parts,
                        bool back)
{
    int part = count / parts, turn_step = estimate->length / count;
    ptrdiff_t gap = part * to.stride;
    for (int k = 0; k < part; k++, to = rows_from(to, 1), from = rows_from(from, 1)) {
        struct phasors turn = phasors_of(estimate->turns[k * turn_step]);
        struct phasors quarter_on = { turn.im, -turn.re };
        struct phasors doubled = phasors_of(estimate->turns[2 * k * turn_step]);
        for (ptrdiff_t x = 0; x < columns; x += LANES) {
            struct phasors v[4];
            UNROLL
            for (int i = 0; i < parts; i++) {
                v[i] = phasors_load(from, x + i * gap);
                v[i] = (struct phasors){ v[i].re - centre, v[i].im - centre };
            }
            if (parts == 4 && !back) {
                butterfly(&v[0], &v[2], turn, back);
                butterfly(&v[1], &v[3], quarter_on, back);
            }
            UNROLL
            for (int i = 0; i < parts; i += 2)
                butterfly(&v[i], &v[i + 1], doubled, back);
            if (parts == 4 && back) {
                butterfly(&v[0], &v[2], turn, back);
                butterfly(&v[1], &v[3], quarter_on, back);
            }
            UNROLL
            for (int i = 0; i < parts; i++)
                phasors_store(to, x + i * gap, v[i]);
        }
    }
}

INLINE void butterflies_in_place(const struct estimate *estimate, struct complex_rows rows,
                                 int count, int columns, bool back)
{
    if (count == 2)
        butterflies(estimate, rows, rows, (real){}, 2, columns, 2, back);
    else
        butterflies(estimate, rows, rows, (real){}, count, columns, 4, back);
}

/* In place, since each result lies no farther right than the first sample that it reads. */
INLINE void sum_run(struct complex_rows row, ptrdiff_t x, const struct phasor *taps, int width,
                    int first_tap)
{
    struct phasors sums[RUN_VECTORS] = {};
    for (ptrdiff_t k = 0; k < width; k++) {
        struct phasors tap = phasors_of(taps[k]);
        UNROLL
        for (int v = 0; v < RUN_VECTORS; v++) {
            struct phasors z = in_registers(phasors_load(row, x + first_tap + k + v * LANES));
            sums[v].re = floats_negated_fma(tap.im, z.im, real_fma(tap.re, z.re, sums[v].re));
            sums[v].im = real_fma(tap.im, z.re, real_fma(tap.re, z.im, sums[v].im));
        }
    }
    UNROLL
    for (int v = 0; v < RUN_VECTORS; v++)
        phasors_store(row, x + v * LANES, sums[v]);
}

/* Gives `length` times the sums of the samples less `centre`, in all but the last 2 * radius_y
 * rows. The samples begin with an apron of whole vectors, and have the same stride as the sums. */
INLINE void correlate_by_transform(const struct estimate *estimate, const struct pass *pass,
                                   struct complex_rows sums, struct complex_rows samples,
                                   float centre, int length, int columns)
{
    int apron = FFALIGN(pass->radius_x, LANES), width = 2 * pass->radius_x + 1;
    int shortest = av_log2(length) % 2 ? 2 : 4, with_aprons = columns + 2 * apron;
    butterflies(estimate, sums, samples, real_of(centre), length, with_aprons, 4, false);
    /* Depth first, so that a part goes forward and comes back while it is in cache. */
    for (int row = 0; row < length; row++) {
        for (int count = length / 4; count >= shortest; count /= 4)
            if (!(row & (count - 1)))
                butterflies_in_place(estimate, rows_from(sums, row), count, with_aprons, false);
        for (int x = 0; x < columns; x += RUN)
            sum_run(rows_from(sums, row), x, estimate->spectra + row * width, width,
                    apron - pass->radius_x);
        for (int count = shortest; count <= length && !((row + 1) & (count - 1)); count *= 4)
            butterflies_in_place(estimate, rows_from(sums, row + 1 - count), count, columns, true);
    }
}

#endif
