/* The taps along one axis, as an option gives them. */
#ifndef HALO_FILTERS_AXIS_H
#define HALO_FILTERS_AXIS_H

#include "core/linear.h"

struct axis {
    double taps[MAX_SEPARABLE_TAPS];
    int count;
    double scale; /* as taps_default_scale gives it */
};

/* nullptr text gives a single tap of 1. Errors name `option`. */
int axis_parse(struct axis *axis, const char *option, const char *text, struct halo_error *error);

#endif
