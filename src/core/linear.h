/* Plans linear kernels. They are given in luma pixels, with the centre of n taps at index n / 2;
 * these functions fold them for subsampled planes and choose the cheapest primitive. */
#ifndef HALO_CORE_LINEAR_H
#define HALO_CORE_LINEAR_H

#include "core/channel.h"

constexpr int MAX_DENSE_SIZE = 63;
constexpr int MAX_SEPARABLE_TAPS = 255; /* once they are folded */
constexpr int MAX_UNFOLDED_TAPS = 511;

struct taps {
    const double *values; /* in reading order */
    int width, height;
};

/* Both give gain * sum + bias. A gain kept apart from whole-number taps leaves the sum exact. */
struct channel channel_dense(struct channel x, struct taps taps, double gain, double bias);
struct channel channel_separable(struct channel x, const double *row, int row_count,
                                 const double *column, int column_count, double gain, double bias);

/* `taps` holds `frames` slices of equal height, one under another, oldest first. */
struct channel channel_dense_in_time(struct channel x, struct taps taps, int frames, double gain,
                                     double bias);

/* Halves the resolution of `count` taps, `stride` apart, in place. They need room for one more.
 * Returns the new count, which is odd. */
int taps_fold(double *taps, int count, int stride);

/* 1 / sum, or 1 where the sum is under a thousandth of the absolute sum. */
double taps_default_scale(const double *taps, int count);

#endif
