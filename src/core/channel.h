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

/* The most frames that a window in time may span. */
constexpr int MAX_FRAMES = 255;

/* gain * the weighted sum of `count` frames, from `first` after this one. */
struct channel channel_weigh_frames(struct channel x, const double *weights, int count, int first,
                                    double gain);

/* The frame `offset` after this one, delayed as if it were `ahead` after: frames that share an
 * `ahead` combine without being kept. */
struct channel channel_other_frame(struct channel x, int offset, int ahead);

struct resampler {
    bool vertical;
    int size; /* of that axis afterwards */
    int taps;
    /* Writes one output's weights over zeros, and returns the position of its first input, which
     * may lie past an edge and never falls from one output to the next. */
    int (*weigh)(float *weights, int output, const void *opaque);
    const void *opaque;
};

struct channel channel_resample(struct channel x, struct resampler resampler, double gain);

/* The radius on the channel's own plane of a non-linear window. */
int channel_radius_x(struct channel x, int luma_radius);
int channel_radius_y(struct channel x, int luma_radius);

/* The window is 2 * luma_radius + 1 square. */
struct channel channel_rank(struct channel x, enum rank rank, int luma_radius);

/* Zeroed floats for a pass's weights; free them with av_free. nullptr marks the plan as failed. */
float *channel_alloc_weights(struct channel x, size_t count);

#endif
