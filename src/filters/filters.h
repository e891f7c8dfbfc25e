/* The filters, and the recipes that they share. */
#ifndef HALO_FILTERS_FILTERS_H
#define HALO_FILTERS_FILTERS_H

#include "core/filter.h"

extern const struct filter_type identity_filter, gaussian_filter, box_filter, kernel_filter,
    separable_filter, unsharp_filter;

#define MAX_SIGMA 42

struct channel gaussian_blur(struct channel x, double sigma_x, double sigma_y);

#endif
