/* The filters, and the recipes that they share. */
#ifndef HALO_FILTERS_FILTERS_H
#define HALO_FILTERS_FILTERS_H

#include "core/filter.h"

extern const struct filter_type identity_filter, gaussian_filter, box_filter, kernel_filter,
    separable_filter, unsharp_filter, sobel_filter, scharr_filter, prewitt_filter, laplacian_filter,
    emboss_filter, motion_filter, disc_filter, temporal_filter, denoise_filter, median_filter,
    erode_filter, dilate_filter, bilateral_filter, nlmeans_filter, pixelate_filter, fill_filter;

constexpr int MAX_SIGMA = 256;
constexpr int MAX_BOX_FRAMES = 64;

struct channel gaussian_blur(struct channel x, double sigma_x, double sigma_y);
struct channel mean_of_frames(struct channel x, int count, int first);

#endif
