/* Chooses how the CPU computes a pass. Where samples and taps are whole numbers and no sum needs
 * more than a float's 24 bits, nothing is ever rounded, so any order gives the same bits. */
#ifndef HALO_CPU_METHOD_H
#define HALO_CPU_METHOD_H

#include "core/plan.h"

/* Each primitive has a kernel of its own number. These are shortcuts for some of their passes. */
enum {
    KERNEL_BOX = PRIMITIVE_COUNT,
    KERNEL_WHOLE_DENSE,
    KERNEL_COUNT,
};

#define MAX_STEPS 3

/* One axis of a box: the taps that differ from the next, and by how much. Zero follows the last. */
struct steps {
    float first; /* the first tap's weight */
    int count, taps[MAX_STEPS];
    float drops[MAX_STEPS];
};

struct method {
    int kernel;
    struct steps down, across; /* of a box */

    /* Of a whole dense pass: its weights times `scale`, with a zero after each row. */
    int16_t *taps;
    float scale;
};

/* False if memory ran out. */
bool method_choose(struct method *method, const struct plan *plan, const struct pass *pass);
void method_free(struct method *method);

#endif
