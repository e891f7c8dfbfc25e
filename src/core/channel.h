/* The vocabulary of filter recipes. A channel is one plane of the picture at some point in the
 * chain; each function plans a step and returns its result. */
#ifndef HALO_CORE_CHANNEL_H
#define HALO_CORE_CHANNEL_H

#include "core/plan.h"

struct channel {
    struct plan *plan;
    int plane;
    int width, height;
    enum component component;
    int shift_x, shift_y; /* how many times each axis is halved; a field adds one */
    double level;         /* one 8-bit level, in the plane's values */
    enum border border;
};

/* Adds a pass whose first input, border and size are the channel's. */
struct channel channel_apply(struct channel x, struct pass pass);

struct channel channel_combine(enum formula formula, struct channel a, struct channel b, double k0,
                               double k1);
struct channel channel_scale(struct channel x, double gain, double bias);
struct channel channel_constant(struct channel like, double value);

/* Makes the resampled axis `size` long. */
struct channel channel_resample(struct channel x, struct resampling resampling, float *weights,
                                double gain, int size);

#endif
