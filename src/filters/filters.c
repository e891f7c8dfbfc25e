#include "filters/filters.h"

static struct channel lower_identity(struct channel x, [[maybe_unused]] const void *options)
{
    return x;
}

const struct filter_type identity_filter = {
    .name = "identity",
    .summary = "leave every sample as it is",
    .planes = "yuv",
    .lower = lower_identity,
};

const struct filter_type *const filter_types[] = {
    &identity_filter, &gaussian_filter, &box_filter,    &kernel_filter,    &separable_filter,
    &unsharp_filter,  &sobel_filter,    &scharr_filter, &prewitt_filter,   &laplacian_filter,
    &emboss_filter,   &motion_filter,   &disc_filter,   &temporal_filter,  &denoise_filter,
    &median_filter,   &erode_filter,    &dilate_filter, &bilateral_filter, &nlmeans_filter,
    &pixelate_filter, &fill_filter,     nullptr,
};
