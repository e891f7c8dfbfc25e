/* Encodes one video track. */
#ifndef HALO_IO_OUTPUT_VIDEO_ENCODER_H
#define HALO_IO_OUTPUT_VIDEO_ENCODER_H

#include <libavutil/bprint.h>

#include "io/output/encoder_choice.h"

struct video_encoder;

/* All that this points to must outlive the encoder. */
struct video_encoder_params {
    const struct encoder_params *user;
    const AVOutputFormat *output;
    enum AVCodecID usual; /* the codec that the output's name implies */
    const AVStream *track;
    bool live;
    AVBPrint *losses; /* a list to which it adds what it cannot carry */

    /* Takes the contents of each packet, which has the track's index and a time_base. */
    int (*deliver)(void *opaque, AVPacket *packet);
    void *opaque;
};

/* The encoder itself is opened by the first frame. */
int video_encoder_create(struct video_encoder **opened, const struct video_encoder_params *params);
void video_encoder_close(struct video_encoder **closed);

/* As struct sink's `negotiate`. The first call chooses the encoder. */
enum AVPixelFormat video_encoder_negotiate(struct video_encoder *encoder, const AVFrame *frame,
                                           enum AVPixelFormat native);

/* Opens the encoder as if this were the first frame, and does not encode it. */
int video_encoder_open(struct video_encoder *encoder, const AVFrame *frame);

/* Takes frames of any shape. nullptr delivers all that is left. */
int video_encoder_write(struct video_encoder *encoder, const AVFrame *frame);

bool video_encoder_is_open(const struct video_encoder *encoder);
const AVCodecContext *video_encoder_context(const struct video_encoder *encoder);

/* Fills in a container's track from an open encoder. */
int video_encoder_describe(const struct video_encoder *encoder, AVStream *stream);

#endif
