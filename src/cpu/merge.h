/* A wide box is planned as two sliding sums, each with a pass that totals its groups, which fixes
 * the order of its roundings. Where there are none, one pass of the box kernel does all four. */
#ifndef HALO_CPU_MERGE_H
#define HALO_CPU_MERGE_H

#include "core/plan.h"

/* Makes such a copy of the plan. False if memory ran out. Free the copy either way. */
bool merge_slides(struct plan *merged, const struct plan *plan);

#endif
