/* Reads a set of parts as one input, whose video is already encoded. */
#ifndef HALO_IO_OUTPUT_PART_READER_H
#define HALO_IO_OUTPUT_PART_READER_H

#include "io/output/part_set.h"

struct part_reader;

/* The set must outlive the reader, which is to be closed even if it fails to open. */
int part_reader_open(struct part_reader **opened, const struct part_set *set);
void part_reader_close(struct part_reader **closed);

const AVFormatContext *part_reader_catalog(const struct part_reader *reader);

/* Gives the packets of all tracks, interleaved, and then AVERROR_EOF. */
int part_reader_read(struct part_reader *reader, AVPacket *packet);

#endif
