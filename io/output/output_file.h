/* Writes a file so that nothing is lost: the data goes to NAME.partial.EXT beside it, which takes
 * the real name only when it is complete. Pipes, devices and URLs are written in place. */
#ifndef HALO_IO_OUTPUT_OUTPUT_FILE_H
#define HALO_IO_OUTPUT_OUTPUT_FILE_H

#include <libavformat/avio.h>

#include "io/location.h"

struct output_file_params {
    const struct location *location;
    bool overwrite;
    bool in_place; /* a recording, which must be found under its own name after a crash */
    AVIOInterruptCB interrupt;
};

enum outcome {
    OUTCOME_COMPLETE,
    OUTCOME_INTERRUPTED, /* keep what there is, under the partial name */
    OUTCOME_FAILED,      /* remove it */
};

/* Zero-initialise it. */
struct output_file {
    AVIOContext *io;
    struct output_file_params params;
    char path[PATH_MAX];    /* with symbolic links followed */
    char partial[PATH_MAX]; /* empty when writing in place */
};

/* Refuses an output that exists, unless it may be overwritten, or that cannot be created. */
int output_file_check(const struct output_file_params *params);

int output_file_open(struct output_file *file, const struct output_file_params *params);

/* Whether a name is one that an unfinished file is given. */
bool is_partial_name(const char *path);

/* Records why a write failed, and returns `err`. */
int output_file_failure(const struct location *location, int err);

/* Does nothing to a file that is not open. */
int output_file_close(struct output_file *file, enum outcome outcome);

#endif
