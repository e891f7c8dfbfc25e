/* Reopens a live stream that has dropped, and matches its new tracks to the old ones. */
#ifndef HALO_IO_INPUT_RECONNECT_H
#define HALO_IO_INPUT_RECONNECT_H

#include "io/input/demuxer.h"

/* Zero-initialise it. */
struct reconnection {
    int64_t lost_at; /* the last packet's arrival, while the stream is down; else 0 */
    int64_t pause;   /* before the next attempt */
};

/* Tries, with growing pauses, until the input opens or the job is stopped. `reason` is the code
 * that ended the last connection. */
int reconnect(struct reconnection *state, struct demuxer *demuxer, int reason);

/* Call for each packet. Returns how long the stream was down, if this is the first packet since;
 * else 0. */
int64_t reconnection_succeeded(struct reconnection *state, const struct demuxer *demuxer);

/* The track of the catalog that a new connection's stream continues, or -1. */
int matching_track(const AVFormatContext *catalog, const AVFormatContext *input, int stream);

/* Tells a video decoder of the new connection's parameter sets, which may have changed. */
int attach_new_extradata(AVPacket *packet, const AVStream *stream);

#endif
