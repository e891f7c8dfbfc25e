/* Puts a track's frames on an encoder's clock, which may allow only certain rates. */
#ifndef HALO_IO_OUTPUT_CADENCE_H
#define HALO_IO_OUTPUT_CADENCE_H

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>

enum {
    MAX_HELD_FRAMES = 1024 /* far more than any encoder looks ahead */
};

struct cadence {
    AVRational time_base;
    int64_t source_period; /* in microseconds */
    bool is_fixed, is_timeless;
    bool drops, repeats; /* frames, where the codec's rate is below or above the source's */

    /* FFmpeg 5.1 does not pass durations through an encoder, and MP4 needs the last one. */
    struct {
        int64_t pts, duration;
    } sent[MAX_HELD_FRAMES];
    int64_t sent_count;
};

/* Sets the rate and time base of an encoder that is not yet open. */
void cadence_start(struct cadence *cadence, AVCodecContext *context, const AVStream *track,
                   const AVOutputFormat *output, bool needs_fixed_rate);

/* A codec that is slower than the source keeps pace with it by leaving such frames out. */
bool cadence_is_surplus(const struct cadence *cadence, const AVFrame *frame);

/* Gives the next frame its time and duration. Returns false if a fixed rate has moved it. */
bool cadence_stamp(struct cadence *cadence, AVFrame *frame);

/* A codec that is faster than the source shows a frame again until the next is due. If that is now,
 * this moves the stamped copy of `source` on by one tick. */
bool cadence_repeat(struct cadence *cadence, const AVFrame *source, AVFrame *stamped);

/* Of the frame that was stamped with `pts`. */
int64_t cadence_duration(const struct cadence *cadence, int64_t pts);

#endif
