/* Joins passes that the CPU does faster as one, with the same bits.
 *
 * A wide box is planned as two sliding sums, each with a pass that totals its groups, which fixes
 * the order of its roundings. Where there are none, one pass of the box kernel does all four.
 *
 * The least or greatest of a square is planned as a pass down and a pass across. As one pass, it
 * stays in lanes as narrow as its samples. */
#ifndef HALO_CPU_MERGE_H
#define HALO_CPU_MERGE_H

#include "core/plan.h"

/* Makes such a copy of the plan. False if memory ran out. Free the copy either way. */
bool merge_passes(struct plan *merged, const struct plan *plan);

#endif
