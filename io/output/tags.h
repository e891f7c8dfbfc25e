/* Which tags an output inherits. */
#ifndef HALO_IO_OUTPUT_TAGS_H
#define HALO_IO_OUTPUT_TAGS_H

#include <libavutil/bprint.h>

#include "io/output/sink.h"

/* Copies the tags that are still true of the output. With `strip_tags`, a track keeps only its
 * language and an attachment its name and type. */
int copy_file_tags(AVFormatContext *output, const struct sink_params *params);
int copy_track_tags(AVStream *to, const AVStream *from, const struct sink_params *params);

/* As copy_track_tags, for a track that may yet be copied unchanged. */
int copy_unconcealed_tags(AVDictionary **to, const AVDictionary *from,
                          const struct sink_params *params);

/* Whether a track may show what a region hides, or where it was filmed. */
bool track_is_revealing(const AVStream *track);

/* Names, in one line, what `conceals` leaves out. */
void note_concealed(const AVFormatContext *catalog);

/* Gives a video track the source's timecode, moved on to where the output begins. */
int set_timecode(AVStream *to, const AVStream *from, const struct sink_params *params);

/* Whether a track only carries the timecode or the chapters, which muxers write afresh. */
bool track_is_rebuilt(const AVStream *track, const AVFormatContext *catalog);

/* Lists the tags that have no place among those that MP4 or QuickTime defines. */
void list_custom_tags(AVBPrint *list, const AVFormatContext *output);

#endif
