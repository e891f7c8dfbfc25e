/* Chooses how the CPU computes a pass, among ways that give the same bits. Where samples and taps
 * are whole numbers and no sum needs more than a float's 24 bits, nothing is ever rounded, so any
 * order will do. */
#ifndef HALO_CPU_METHOD_H
#define HALO_CPU_METHOD_H

#include "cpu/estimate.h"

/* Each primitive has a kernel of its own number. These are shortcuts for some of their passes. */
enum {
    KERNEL_BOX = PRIMITIVE_COUNT,
    KERNEL_WHOLE_DENSE,
    KERNEL_SPARSE_DENSE,
    KERNEL_ESTIMATED_DENSE,
    KERNEL_MUTUAL_RANGE,
    KERNEL_COUNTED_MEDIAN,
    KERNEL_COUNT,
};

constexpr int MAX_STEPS = 3;

constexpr int MUTUAL_NEIGHBOURS = 8; /* the weights of a larger window would not stay in cache */
constexpr int MAX_MUTUAL_REACH = 4;  /* within one block, and one vector */
constexpr int MUTUAL_PATCH_RADIUS = 1;

constexpr int MEDIAN_BINS = 16;
constexpr int HISTOGRAM_BYTES = (MEDIAN_BINS + 1) * MEDIAN_BINS; /* for each column */

/* One axis of a box: the taps that differ from the next, and by how much. Zero follows the last. */
struct steps {
    int first; /* the first tap's weight */
    int count, taps[MAX_STEPS], drops[MAX_STEPS];
};

/* Whether the axis is one run of ones. */
static inline bool steps_are_plain(const struct steps *steps)
{
    return steps->count == 1 && steps->first == 1;
}

/* From the window's corner. */
struct listed_tap {
    int16_t x, y;
    float weight;
};

struct method {
    int kernel;
    int kept_rows; /* what it carries from block to block, after the rows of its window */
    struct steps down, across; /* of a box */

    int16_t *taps; /* of a whole dense pass, with a zero after each row */
    float scale;   /* that made whole numbers of those, or of the steps */

    struct listed_tap *listed; /* those of a sparse pass that are not zero, in order */
    int listed_count;

    struct estimate estimate;
    int tile_rows; /* if not 0, it computes so many rows at once, and needs its input whole */
};

/* What the costs of methods depend on. */
struct machine {
    int threads, lanes;
};

/* False if memory ran out. */
bool method_choose(struct method *method, const struct plan *plan, const struct pass *pass,
                   struct machine machine);
void method_free(struct method *method);

/* Whether a separable pass gets the box kernel, which alone takes any radius. */
bool method_is_box(const struct plan *plan, const struct pass *pass);

#endif
