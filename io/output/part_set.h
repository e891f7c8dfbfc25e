/* All parts of one job, in order. */
#ifndef HALO_IO_OUTPUT_PART_SET_H
#define HALO_IO_OUTPUT_PART_SET_H

#include "io/output/part.h"

struct part_set {
    struct part_file {
        const char *name;
        struct part part;
    } *files;
    int count;
};

/* Takes the parts in any order, and refuses any that is missing, repeated or foreign. The names
 * must outlive the set, which is to be closed even if it fails to open. */
int part_set_open(struct part_set *set, const char *const *names, int count);
void part_set_close(struct part_set *set);

#endif
