/* Picks a video encoder, its pixel format and its settings. */
#ifndef HALO_IO_OUTPUT_ENCODER_CHOICE_H
#define HALO_IO_OUTPUT_ENCODER_CHOICE_H

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>

/* What the user asked for. */
struct encoder_params {
    const char *codec; /* an encoder's or a codec's name, or nullptr to let the container decide */
    const AVDictionary *options;
    bool lossless;
    bool subsample; /* prefer 4:2:0, which every player opens, to the source's own chroma */
    bool joinable;  /* the stream's header must not depend on the machine */
};

struct encoder_choice {
    const AVCodec *codec;
    enum AVPixelFormat format;
    bool keeps_samples; /* exactly, so their colours must not be converted */
};

/* Fails if the user named something that is not a video encoder. */
int encoder_params_check(const struct encoder_params *params);

/* Chooses for frames like `frame`, whose source had the pixel format `native`. `usual` is the codec
 * that the output's name implies. */
int choose_encoder(struct encoder_choice *choice, const struct encoder_params *params,
                   const AVOutputFormat *output, enum AVCodecID usual, const AVFrame *frame,
                   enum AVPixelFormat native);

/* Whether the codec is known not to take frames like this one at that size. Others have to be
 * tried. */
bool size_is_refused(struct encoder_choice choice, const AVFrame *frame, int width, int height);

/* Adds the settings that make `context`'s encoder look like its source, or be exact, or keep up
 * with a live source, and then the user's. */
int choose_encoder_options(AVDictionary **options, const AVCodecContext *context,
                           const struct encoder_params *params, bool live);

int add_encoder_option(AVDictionary **options, const char *key, const char *value);

/* Whether the encoder would take a tick of its clock for a frame's length in spending a bit rate.
 */
bool encoder_needs_fixed_rate(const AVCodec *codec, const struct encoder_params *params);

#endif
