/* One opening of an input: a file, a pipe, a camera or a connection. */
#ifndef HALO_IO_INPUT_DEMUXER_H
#define HALO_IO_INPUT_DEMUXER_H

#include <libavformat/avformat.h>

#include "io/input/truncation.h"
#include "io/location.h"
#include "io/report.h"

/* How the user described the input. Any pointer but `location` may be nullptr. */
struct input_params {
    const struct location *location;
    const char *format, *size, *rate, *pixel_format;
    const AVDictionary *options;
    bool live, loop;
    AVIOInterruptCB interrupt; /* ends any wait with AVERROR_EXIT; a live input needs one */
};

struct demuxer {
    struct log_listener listener;
    const struct input_params *params;
    const AVInputFormat *format;
    AVFormatContext *context;
    bool times_arrivals;  /* packets are stamped as they come, in AV_TIME_BASE_Q */
    bool damaged;         /* set when a fault is met, and cleared by whoever takes note */
    int64_t last_arrival; /* by av_gettime_relative() */
    int64_t deadline;     /* for the call in progress, or 0 */
    struct reach reach;
    int (*open_io)(AVFormatContext *context, AVIOContext **io, const char *url, int flags,
                   AVDictionary **options); /* FFmpeg's own */
};

/* Opens the input and reads as much as it takes to describe the tracks. */
int demuxer_open(struct demuxer *demuxer, const struct input_params *params);

/* Opens it again, without probing, and without recording a cause if that fails. */
int demuxer_reopen(struct demuxer *demuxer);

bool demuxer_is_seekable(const struct demuxer *demuxer);

/* Whether the input is a playlist, whose media comes several seconds at a time. */
bool demuxer_reads_segments(const struct demuxer *demuxer);

/* Sets the packet's time_base. Returns AVERROR(ETIMEDOUT) if a live or remote input has stalled. */
int demuxer_read(struct demuxer *demuxer, AVPacket *packet);

void demuxer_close(struct demuxer *demuxer);

#endif
