/* A large dense pass whose results are rounded to integer samples needs few of its sums exactly. A
 * Fourier transform down the columns estimates them all. Where an estimate is farther from a tie
 * than it can be from the direct sum, both round to the same code; the rest are summed directly.
 *
 * Here are the transform's tables, the bound on that distance, and what each way costs. */
#ifndef HALO_CPU_ESTIMATE_H
#define HALO_CPU_ESTIMATE_H

#include "core/plan.h"

enum {
    MAX_TRANSFORM_LENGTH = 256,
    HALF_TILE = 256, /* columns; two halves are the real and imaginary parts of one transform */
};

struct phasor {
    float re, im;
};

struct estimate {
    int length; /* of the longest transform, a power of two */
    int lanes;  /* of the vectors that compute it */
    bool exact; /* the direct sums are never rounded */

    struct phasor *turns; /* exp(-2 pi i k / length), for the first half of the circle */
    /* A row of taps for each frequency, in bit-reversed order. A shorter transform's come first. */
    struct phasor *spectra;
};

/* Samples lie within `spread` of `centre`. */
struct sample_range {
    float centre;
    double spread;
};

/* False if memory ran out. */
bool estimate_make_tables(struct estimate *estimate, const struct pass *pass);
void estimate_free(struct estimate *estimate);

/* The result for a flat picture, to which the transform adds what the differences from it give. */
float estimate_offset(const struct pass *pass, float centre);

/* Of the shortest transform that gives `rows` rows of results. */
int estimate_length(const struct pass *pass, int rows);

/* No estimate in a tile of `rows` rows is farther than this from the direct result, in codes. It
 * may be infinite. */
double estimate_bound(const struct estimate *estimate, const struct pass *pass, int rows,
                      struct sample_range range);

/* Summing one sample apart from its neighbours takes as long as this many in a block. */
static inline int lone_sum_cost(const struct estimate *estimate)
{
    return estimate->lanes / 2;
}

/* The time that each result in a tile takes, in taps of the direct sum. */
double estimate_cost(const struct estimate *estimate, const struct pass *pass, int columns,
                     int rows, double bound);

#endif
