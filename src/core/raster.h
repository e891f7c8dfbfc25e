/* Draws shapes for hiding things: a pixel is in a shape if any of its area is. */
#ifndef HALO_CORE_RASTER_H
#define HALO_CORE_RASTER_H

#include <stdint.h>

#include "core/region.h"

constexpr int FULL_SHARE = 255;

struct raster {
    uint8_t *shares; /* one for each pixel, with no padding */
    int width, height;
    struct point scale; /* from the shapes' coordinates to pixels */
};

/* Each returns whether any of the shape fell in the raster. */
bool raster_rect(const struct raster *raster, const struct point corners[2]);
bool raster_ellipse(const struct raster *raster, const struct point corners[2]);
/* `windings` is room for a row of ints, and one more. */
bool raster_polygon(const struct raster *raster, struct points corners, int *windings);
bool raster_mask(const struct raster *raster, struct halo_mask mask);

/* Lets shares fall off in a straight line over `distance` pixels around those that are full.
 * False if memory ran out. */
bool raster_feather(const struct raster *raster, int distance);

#endif
