/* Places a plan's scratch planes in one block of memory. */
#ifndef HALO_CORE_STORAGE_H
#define HALO_CORE_STORAGE_H

#include "core/plan.h"

struct placement {
    size_t offset;
    size_t pitch;      /* bytes from row to row */
    size_t slot_bytes; /* bytes from one kept frame to the next */
};

struct storage_params {
    const int *moments; /* when each pass runs; nullptr means one after another */
    const bool *wanted; /* which planes need a place; nullptr means all */
    int spare_bytes;    /* after each row */
};

/* Fills a placement for each plane and returns the size of the block. Planes that are never alive
 * at the same moment share memory. */
size_t storage_place(const struct plan *plan, struct storage_params params,
                     struct placement *placements);

#endif
