/* What becomes of each track of the source in a container: encoded, copied, converted or named as
 * a loss. */
#ifndef HALO_IO_OUTPUT_TRACKS_H
#define HALO_IO_OUTPUT_TRACKS_H

#include "io/output/recoder.h"
#include "io/output/sink.h"
#include "io/output/video_encoder.h"

struct track {
    const AVStream *source;
    bool taken;                  /* its frames or packets are asked for */
    struct video_encoder *video; /* nullptr too if the video comes encoded */
    struct recoder *recoder;
    AVCodecParameters *format; /* as the container gets it; nullptr if the track is left out */
    AVStream *stream;
    int64_t last_dts, last_duration;
};

/* The owner sets the first group of fields, and zeroes the rest. */
struct tracks {
    const struct sink_params *params;
    AVFormatContext *output;
    AVBPrint *losses;
    int (*deliver)(void *opaque, AVPacket *packet); /* takes what is ready for the container */
    void *opaque;

    struct track *all; /* in the source's order */
    int count;
    unsigned features; /* of the container */
    bool has_cover_track;
};

int tracks_open(struct tracks *tracks);
void tracks_close(struct tracks *tracks);

/* How many video tracks have had their first frame, or else how many have not. */
int tracks_count_video(const struct tracks *tracks, bool begun);

/* Settles the format of each track, once the encoders are open. */
int tracks_decide(struct tracks *tracks);

/* Fills in a stream for a track whose encoder is open. */
int tracks_describe_video(const struct tracks *tracks, const struct track *track, AVStream *stream);

/* Decides, and adds a stream to the output for each track that it can hold. */
int tracks_add_streams(struct tracks *tracks);

/* The rest are for after the header has been written. */

int tracks_write_covers(struct tracks *tracks);

/* Delivers, converts or drops a packet. The caller unreferences it. */
int tracks_write(struct tracks *tracks, AVPacket *packet);

/* Gives a delivered packet its stream's index, and timestamps that the muxer will accept. */
void tracks_retime(struct tracks *tracks, AVPacket *packet);

/* Delivers what the encoders still hold. */
int tracks_flush(struct tracks *tracks);

#endif
