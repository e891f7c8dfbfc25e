/* A plan is all that a back end knows of a chain: planes, and passes that compute them in order.
 * Each plane is written by one pass. */
#ifndef HALO_CORE_PLAN_H
#define HALO_CORE_PLAN_H

#include <stdint.h>

#include "core/layout.h"

/* x1 and y1 lie just outside. */
struct rect {
    int x0, y0, x1, y1;
};

enum plane_home {
    PLANE_SCRATCH, /* the back end's own; it chooses where */
    PLANE_INPUT,
    PLANE_OUTPUT,
};

struct plane {
    enum plane_home home;
    int width, height;
    struct samples samples;

    /* Its place in a frame, as in component_layout. A field takes every other row. */
    int data_index, offset, step;
    int first_row, row_step;

    int producer; /* the pass that writes it, or -1 */
    int delay;    /* frame n is written at tick n + delay */
    int slots;    /* how many successive frames must be kept */
};

enum primitive {
    /* `formula` of up to two inputs, with the three weights as constants. A missing input is 0. */
    PRIMITIVE_COMBINE,
    /* Three outputs from three inputs, by a 3x3 matrix. It unpacks and packs RGB. */
    PRIMITIVE_MATRIX,
    /* gain * sum + bias, summed by fma from 0 in reading order. At least three rows high. */
    PRIMITIVE_DENSE,
    /* gain * sum + bias, columns first. The weights are the column's, then the row's. */
    PRIMITIVE_SEPARABLE,
    /* gain * sum along one axis, summed by fma from 0: see struct sweep. */
    PRIMITIVE_RESAMPLE,
    /* gain * running sum along one axis. The second input holds the sums of whole groups. */
    PRIMITIVE_SLIDE,
    /* gain * sum + bias over frames, summed by fma from 0, oldest first. */
    PRIMITIVE_TEMPORAL,
    /* The least, the greatest or the median of the window. */
    PRIMITIVE_RANK,
    /* A mean of the centre and its neighbours, each weighted by how little its patch differs from
     * the centre's. That distance is summed down columns by fma, then across. `gain` is the
     * sharpness. The window includes the patches. */
    PRIMITIVE_RANGE,
    /* The first input, but within `inside` the second, in the shares that any weights give. Those
     * have a row for each row of `inside`, of its width rounded up to 16. */
    PRIMITIVE_BLEND,
    PRIMITIVE_COUNT,
};

constexpr int MAX_OPERANDS = 3;

/* A tile with aprons this wide still fits the smallest GPU's shared memory. */
constexpr int MAX_RANK_RADIUS = 15;
constexpr int MAX_RANGE_RADIUS = 20;
constexpr int MAX_PATCH_RADIUS = 5;

struct pass {
    enum primitive primitive;
    int input_count, output_count;
    int inputs[MAX_OPERANDS], outputs[MAX_OPERANDS];

    /* The window around each sample: 2 * radius + 1 wide and high, over frames from
     * `first_frame` to `last_frame` after this one. */
    int radius_x, radius_y;
    int first_frame, last_frame;
    enum border border;

    float *weights;
    int weight_count;
    float gain, bias;

    union {
        enum formula formula;
        bool symmetric; /* along both axes of a separable pass */
        struct sweep sweep;
        enum rank rank;
        int patch_radius;
        struct rect inside; /* x0 is a multiple of 16 */
    };

    /* For frames outside these seconds, a blend gives its first input and other passes rest. */
    bool timed;
    double from, to;

    int delay;        /* it computes frame n at tick n + delay */
    struct rect area; /* the part of its outputs that anything reads; x0 is a multiple of 16 */
};

struct plan {
    struct layout input, output;
    struct plane *planes;
    struct pass *passes;
    int plane_count, pass_count;
    int delay;   /* ticks from a frame's input to its output */
    bool failed; /* memory ran out while it was built */
};

/* Building never fails on the spot: it sets `failed` and returns a plane that exists. */

int plan_add_plane(struct plan *plan, struct plane plane);

/* Copies the pass and its weights. Its outputs are new float planes, consecutive from the one
 * returned, of the size given. */
int plan_add_pass(struct plan *plan, struct pass pass, int width, int height);

/* Makes `sources[i]` end up in the output plane `targets[i]`, removes what is not needed for that,
 * and works out areas and slots. */
void plan_finish(struct plan *plan, const int *sources, const int *targets, int count);

void plan_free(struct plan *plan);

/* Whether the bytes of one plane's rows would do for the other's. */
bool planes_match(const struct plane *a, const struct plane *b);

struct rect rect_union(struct rect a, struct rect b);
struct rect rect_intersection(struct rect a, struct rect b);

static inline bool rect_empty(struct rect rect)
{
    return rect.x0 >= rect.x1 || rect.y0 >= rect.y1;
}

#endif
