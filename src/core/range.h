/* Plans range-weighted means: a neighbour counts for less, the more its patch differs. */
#ifndef HALO_CORE_RANGE_H
#define HALO_CORE_RANGE_H

#include "core/channel.h"

/* In the channel's own samples. A neighbour at distance r, whose patch differs by a mean square of
 * d in 8-bit levels, weighs about exp(-r^2 / (2 sigma^2) - max(d - noise, 0) / tolerance). */
struct neighbourhood {
    int radius_x, radius_y; /* with the patch's, MAX_RANGE_RADIUS at most */
    int spacing;            /* between neighbours; 0 means 1 */
    int past_frames;        /* each adds one neighbour, in the same place */
    int patch_radius;
    double sigma; /* in luma pixels; 0 means that distance does not count */
    double noise, tolerance;
};

struct channel channel_range_mean(struct channel x, struct neighbourhood neighbourhood);

#endif
