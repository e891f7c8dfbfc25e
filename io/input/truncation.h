/* Finds inputs that are cut short where their demuxer takes the cut for a clean end. */
#ifndef HALO_IO_INPUT_TRUNCATION_H
#define HALO_IO_INPUT_TRUNCATION_H

#include <libavformat/avformat.h>

/* How far the packets that were read reach. */
struct reach {
    int64_t position; /* in bytes */
    int64_t time;     /* in microseconds */
};

/* Call at the end of the input. */
bool is_cut_short(AVFormatContext *input, struct reach reach);

#endif
