/* The last part of a job carries the sound, subtitles and data of all of it. */
#ifndef HALO_CLI_OTHER_TRACKS_H
#define HALO_CLI_OTHER_TRACKS_H

#include "io/input/survey.h"
#include "io/output/sink.h"

/* Reads the input again from `start`, and gives the sink the packets that lie within the cut. */
int copy_other_tracks(struct survey *survey, int64_t start, const struct cut *cut,
                      struct sink *sink);

#endif
