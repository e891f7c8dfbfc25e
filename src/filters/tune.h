/* Lists the numeric options of a chain and steps them, for tuning a picture as it plays. */
#ifndef HALO_FILTERS_TUNE_H
#define HALO_FILTERS_TUNE_H

#include "halo.h"

struct halo_setting {
    const char *filter, *option; /* static names */
    double value;
};

/* Settings are numbered from 0, in the order of the chain. Returns false past the last. */
bool halo_filters_setting(const struct halo_filters *filters, int index,
                          struct halo_setting *setting);

/* Sets `text` to the chain with one setting moved a notch up (1) or down (-1). The text parses, and
 * the caller passes it to free(). Returns HALO_INVALID if the setting can go no further. */
int halo_filters_step(char **text, const struct halo_filters *filters, int index, int direction,
                      struct halo_error *error);

#endif
