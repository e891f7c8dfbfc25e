/* What each kind of output holds, and the encoders that suit it. */
#ifndef HALO_IO_OUTPUT_CONTAINER_H
#define HALO_IO_OUTPUT_CONTAINER_H

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>

enum container_feature {
    HOLDS_VIDEO_TRACKS = 1 << 0, /* more than one */
    HOLDS_CHAPTERS = 1 << 1,
    HOLDS_ATTACHMENTS = 1 << 2, /* cover art becomes one of them */
    HOLDS_COVER_TRACK = 1 << 3,
    HOLDS_FIELD_ORDER = 1 << 4,
    HOLDS_ALPHA_BLOCKS = 1 << 5, /* where VP8 and VP9 keep their alpha */
    IS_QUICKTIME = 1 << 6,       /* or MP4: edit lists, fragments and a fixed set of tags */
    IS_TRANSPORT_STREAM = 1 << 7,
    HAS_FIXED_RATE = 1 << 8, /* frames are numbered, not timed */
    HOLDS_MATRIX = 1 << 9,   /* for codecs that have no colour tags of their own */
    HOLDS_RANGE = 1 << 10,
};

/* Encoders are named in comma-separated lists, best first. Where a list is nullptr or none of it is
 * installed, the muxer's own default applies. */
struct container {
    const char *muxers;
    const char *video, *deep_video, *lossless_video;
    const char *audio, *lossless_audio;
    const char *subtitles;
    const char *spoils; /* codecs that its muxer accepts, and then fails to carry whole */
    unsigned features;
};

/* Never nullptr. */
const struct container *container_of(const AVOutputFormat *format);

/* Takes the next installed encoder from a list, or returns nullptr at its end. */
const AVCodec *next_encoder(const char **list);

/* Whether the format can carry the last of these tracks beside the others. Muxers' own answers are
 * often "don't know" or wrong, so this tries writing a header. */
bool container_holds(const AVOutputFormat *format, AVCodecParameters *const *tracks, int count);

/* Clears a codec tag or block size that would mean something else in this format. */
void container_fit_track(const AVOutputFormat *format, AVCodecParameters *track);

/* Sets the codec tag where neither the encoder's nor the muxer's own would do. */
void container_tag_video(const AVOutputFormat *format, AVCodecParameters *track);

#endif
