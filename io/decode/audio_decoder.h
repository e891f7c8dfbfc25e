/* Decodes a sound track into one unbroken run of samples in a chosen format. Gaps in its timestamps
 * become silence and overlaps are dropped, so counting samples keeps time. */
#ifndef HALO_IO_DECODE_AUDIO_DECODER_H
#define HALO_IO_DECODE_AUDIO_DECODER_H

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/audio_fifo.h>

struct audio_format {
    enum AVSampleFormat format;
    int rate;
    AVChannelLayout layout; /* of native order, so that it needs no freeing */
};

/* Zero-initialise it. */
struct audio_decoder {
    AVAudioFifo *samples;
    int64_t end; /* the time after the last of `samples`, in samples; AV_NOPTS_VALUE at first */

    struct audio_format output;
    AVCodecContext *context;
    struct SwrContext *resampler;
    AVFrame *decoded, *converted;
};

/* Records no cause if it fails. The decoder is to be closed even then. */
int audio_decoder_open(struct audio_decoder *decoder, const AVStream *track,
                       struct audio_format output);
void audio_decoder_close(struct audio_decoder *decoder);

/* Adds a packet's sound to `samples`. nullptr adds what is left. */
int audio_decoder_write(struct audio_decoder *decoder, const AVPacket *packet);

/* Forgets all samples and their time, as after a seek. */
void audio_decoder_reset(struct audio_decoder *decoder);

#endif
