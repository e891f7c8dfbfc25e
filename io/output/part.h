/* A part is one slice of a job, in a file that docs/usage.md describes. It holds encoded video with
 * its final times. The last part also holds all else that the output needs, so that sound is never
 * cut, and joining needs no source. */
#ifndef HALO_IO_OUTPUT_PART_H
#define HALO_IO_OUTPUT_PART_H

#include "io/digest.h"
#include "io/output/record.h"
#include "io/output/sink.h"

#define PART_EXTENSION "part"
#define MAX_PARTS 100000

enum {
    MAX_REORDER_DEPTH = 32
};

/* What the parts of one job have in common. */
enum trait {
    TRAIT_VERSION,
    TRAIT_SOURCE,
    TRAIT_CHAIN,
    TRAIT_SPAN,
    TRAIT_OUTPUT,
    TRAIT_STREAM_HEADER,
    TRAIT_COUNT
};

/* The summary at the end of the file. */
struct part {
    int number, count; /* from 1 */
    uint8_t digests[TRAIT_COUNT][DIGEST_SIZE];

    /* Where on the source's clock it found its own first frame, and the next part's. INT64_MAX if
     * the job had ended by then. */
    int64_t first_frame, next_frame;

    int64_t frames;
    int reorder_depth; /* how many frames a decoder must hold back */
    bool source_damaged, lossless, conceals;
    struct cut cut;

    /* Where the file's sections begin. Each ends at the next. */
    int64_t video_at, others_at, catalog_at, summary_at;
};

/* The rest goes between these two. */
void part_write_head(AVIOContext *file);
int part_write_summary(struct part *part, AVIOContext *file);

/* Opens a part and reads its summary. The caller closes the file, even after a failure. */
int part_open(struct part *part, AVIOContext **file, const char *name);

/* Records why a part could not be read, and returns `err`. */
int part_failure(const char *name, int err);

bool file_is_part(const struct location *location);

#endif
