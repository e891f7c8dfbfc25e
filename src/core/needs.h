#ifndef HALO_CORE_NEEDS_H
#define HALO_CORE_NEEDS_H

#include "core/plan.h"

/* Walks back from the outputs to set each pass's area and each plane's slots, so that nothing is
 * computed or kept unless a later pass reads it. */
void plan_work_out_needs(struct plan *plan);

#endif
