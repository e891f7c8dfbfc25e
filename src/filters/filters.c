#include "filters/filters.h"

static struct channel lower_identity(struct channel x, const void *options)
{
    (void)options;
    return x;
}

const struct filter_type identity_filter = {
    .name = "identity",
    .summary = "leave every sample as it is",
    .planes = "yuv",
    .lower = lower_identity,
};

const struct filter_type *const filter_types[] = {
    &identity_filter,  &gaussian_filter, &box_filter, &kernel_filter,
    &separable_filter, &unsharp_filter,  NULL,
};
