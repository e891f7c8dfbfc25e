/* FFmpeg's packets and descriptions of tracks, as records. No container of FFmpeg's keeps all of
 * these exactly. Its enums go by number, so a reader needs the writer's major version of it. */
#ifndef HALO_IO_OUTPUT_RECORD_MEDIA_H
#define HALO_IO_OUTPUT_RECORD_MEDIA_H

#include <libavformat/avformat.h>

#include "io/output/record.h"

/* To read, pass a blank packet, or a context with no streams. */
void record_packet(struct record *record, AVPacket *packet);
void record_catalog(struct record *record, AVFormatContext *catalog);

#endif
