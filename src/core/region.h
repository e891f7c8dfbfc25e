/* The part of the picture that a filter is confined to, as its options describe it. */
#ifndef HALO_CORE_REGION_H
#define HALO_CORE_REGION_H

#include "halo.h"

/* Pixel (x, y) is the square from there to (x + 1, y + 1). */
struct point {
    double x, y;
};

/* A polygon's points, or two opposite corners for each rectangle or ellipse. */
struct points {
    struct point *at;
    int count;
};

struct region {
    char *rect, *ellipse, *polygon, *mask;
    int invert, feather;

    struct points rects, ellipses, corners;
};

bool region_is_given(const struct region *region);

/* Reads the options' text into the points. Free the region after a failure too. */
int region_parse(struct region *region, struct halo_error *error);
void region_free(struct region *region);

#endif
