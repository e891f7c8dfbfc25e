/* One opening of an input: a file, a pipe, a camera or a connection. */
#ifndef HALO_IO_DEMUXER_H
#define HALO_IO_DEMUXER_H

#include <libavformat/avformat.h>

#include "io/location.h"
#include "io/report.h"
#include "io/truncation.h"

/* How the user described the input. Any pointer but `location` may be NULL. */
struct input_params {
    const struct location *location;
    const char *format, *size, *rate, *pixel_format;
    const AVDictionary *options;
    bool live, loop;
    AVIOInterruptCB interrupt; /* ends any wait with AVERROR_EXIT */
};

struct demuxer {
    struct log_listener listener;
    const struct input_params *params;
    AVFormatContext *context;
    int64_t deadline; /* for the call in progress, or 0 */
    struct reach reach;
    bool damaged; /* set when a fault is met, and cleared by whoever takes note */
};

/* Opens the input and reads as much as it takes to describe the tracks. */
int demuxer_open(struct demuxer *demuxer, const struct input_params *params);

/* Opens it again, without probing, and without recording a cause if that fails. */
int demuxer_reopen(struct demuxer *demuxer);

/* Returns AVERROR(ETIMEDOUT) if a live or remote input has stalled. */
int demuxer_read(struct demuxer *demuxer, AVPacket *packet);

void demuxer_close(struct demuxer *demuxer);

/* Refuses a frame size above the engine's limit. */
int check_frame_size(int width, int height);

#endif
