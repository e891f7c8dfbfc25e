/* How much of a filter's result each pixel of one picture takes, by the filter's region. */
#ifndef HALO_CORE_COVERAGE_H
#define HALO_CORE_COVERAGE_H

#include "core/channel.h"
#include "core/region.h"

struct coverage {
    uint8_t *shares; /* 0 to FULL_SHARE, for each luma pixel */
    int width, height;
    struct rect bounds; /* of those above 0 */
};

/* Free the coverage after a failure too. */
int coverage_make(struct coverage *coverage, const struct region *region,
                  const struct halo_chain_params *params, struct halo_error *error);
void coverage_free(struct coverage *coverage);

/* Sets a blend's `inside` and weights for the channel; the caller frees those. A sample takes the
 * greatest share among its pixels. `field` is -1 for a whole frame. */
void coverage_weigh(const struct coverage *coverage, struct channel x, int field,
                    struct pass *blend);

#endif
