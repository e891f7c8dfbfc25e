/* Converts a sound or subtitle track that the container cannot hold as it is. */
#ifndef HALO_IO_OUTPUT_RECODER_H
#define HALO_IO_OUTPUT_RECODER_H

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>

struct recoder_params {
    const AVStream *track;
    const AVCodec *codec;
    bool global_header;

    /* Takes the contents of each packet, which has the track's index and a time_base. */
    int (*deliver)(void *opaque, AVPacket *packet);
    void *opaque;
};

/* Each implementation begins with this. */
struct recoder {
    struct recoder_params params;
    AVCodecContext *encoder;
    AVPacket *packet;

    /* nullptr delivers what is left. */
    int (*write)(struct recoder *recoder, const AVPacket *packet);
    void (*release)(struct recoder *recoder);
};

/* Fails, recording no cause, if the track cannot be turned into this codec. */
int recoder_open(struct recoder **opened, const struct recoder_params *params);
void recoder_close(struct recoder **closed);

#endif
