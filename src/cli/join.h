/* --join: writes the output that a set of parts makes, without decoding or encoding video. */
#ifndef HALO_CLI_JOIN_H
#define HALO_CLI_JOIN_H

#include "cli/options.h"

/* Returns AVERROR_EXIT if it was interrupted. */
int join_parts(const struct options *options);

#endif
