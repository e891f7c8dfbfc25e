#ifndef HALO_CORE_PLANNER_H
#define HALO_CORE_PLANNER_H

#include "core/plan.h"

/* Lowers the filters to passes for one format. The caller frees the plan, after a failure too. */
int plan_chain(struct plan *plan, const struct halo_chain_params *params, struct halo_error *error);

#endif
