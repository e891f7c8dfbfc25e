/* A fixed description of an input: its tracks, chapters and tags as they were when it was opened.
 * Demuxers change their streams as they read, so other threads look at this copy instead.
 *
 * A video track's avg_frame_rate is its nominal rate, and is always set. */
#ifndef HALO_IO_INPUT_CATALOG_H
#define HALO_IO_INPUT_CATALOG_H

#include <libavformat/avformat.h>

/* The caller passes the catalog to avformat_free_context(), even after a failure. */
int catalog_make(AVFormatContext **made, AVFormatContext *input);

/* The video track that sets the pace, or -1 if there is none. */
int catalog_main_track(const AVFormatContext *catalog);

bool track_is_cover(const AVStream *track);

/* Moving pictures, as opposed to cover art. */
bool track_is_video(const AVStream *track);

/* Subtitles and data, which may be silent for any length of time. */
bool track_is_sparse(const AVStream *track);

/* The time between a video track's frames at its nominal rate, in microseconds. */
int64_t track_period(const AVStream *track);

/* The size of one sample of all channels, if the track is interleaved PCM; else 0. */
int pcm_sample_bytes(const AVCodecParameters *track);

/* Copies the codec parameters, side data and time base. */
int copy_track_format(AVStream *to, const AVStream *from);

/* Copies the chapters that lie between two times, cut to fit and counted from `begin`. */
int copy_chapters(AVFormatContext *to, const AVFormatContext *from, int64_t begin, int64_t end);

#endif
