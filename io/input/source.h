/* The packets of an input, on one clock, across seeks, loops and reconnections. A source belongs to
 * one thread at a time. */
#ifndef HALO_IO_INPUT_SOURCE_H
#define HALO_IO_INPUT_SOURCE_H

#include "io/input/catalog.h"
#include "io/input/demuxer.h"

struct source;

/* Fails if the input has no video. `params` must outlive the source, which is to be closed even if
 * it fails to open. */
int source_open(struct source **opened, const struct input_params *params);
void source_close(struct source **closed);

/* Any thread may read this. After source_select, its start_time is the time that became zero. */
const AVFormatContext *source_catalog(const struct source *source);

bool source_is_seekable(const struct source *source);

/* Whether it delivers media faster than it plays, as a file does. */
bool source_outruns_time(const struct source *source);

/* Call once, before reading. `wanted` has an entry for each track, and must outlive the source. */
int source_select(struct source *source, const bool *wanted);

/* Skips what is not needed to decode from `start` after the first frame, and sets `first_frame` to
 * that frame's time. If it cannot tell, it skips nothing and sets AV_NOPTS_VALUE. */
int source_skip(struct source *source, int64_t start, int64_t *first_frame);

/* Goes to the last key frame that is not after `time`, in a seekable source. */
int source_seek(struct source *source, int64_t time);

/* What source_read may return in place of a packet, besides AVERROR_EOF and failures. */
enum {
    SOURCE_DAMAGE = 1, /* something is missing or wrong at this point */
    SOURCE_SEAM,       /* a loop or a new connection: what follows is decoded afresh */
};

/* The packet's stream_index and time_base are those of its track in the catalog. */
int source_read(struct source *source, AVPacket *packet);

/* Whether the input may begin between key frames without being damaged, as a capture does. */
bool source_may_begin_midway(const struct source *source);

#endif
