/* Where filtered frames end up: a container, a part, image files, or checksums. */
#ifndef HALO_IO_OUTPUT_SINK_H
#define HALO_IO_OUTPUT_SINK_H

#include <libavformat/avformat.h>

#include "io/output/encoder_choice.h"
#include "io/output/output_file.h"

/* The stretch of the source's time that is kept. Frames and packets are counted from `begin`. */
struct cut {
    bool partial;  /* may be less than the whole source */
    int64_t begin; /* known by the first frame */
    int64_t end;   /* known by the finish; INT64_MAX for the source's own */
};

struct sink_params {
    struct output_file_params file;
    const char *format; /* a muxer's name, or nullptr to go by the output's */
    struct encoder_params encoder;
    bool strip_tags;
    bool conceals; /* something is being hidden, which cover art or a location could give away */
    bool live;
    const AVFormatContext *catalog;
    const struct cut *cut;
    struct part *part; /* if set, a container's place is taken by this part of the job */
    bool copies_video; /* the video comes encoded, as packets */
};

/* Returned by write_frame when the sink wants no more. */
enum {
    SINK_FULL = 1
};

/* A sink leaves nothing on disk before its first frame. All that its params point to must outlive
 * it. Each implementation begins with this table. */
struct sink {
    /* Whether it wants a track of the catalog. nullptr means the main video track alone. */
    bool (*takes)(const struct sink *sink, int track);

    /* The pixel format that it would like frames such as this one in. `native` is the source's own.
     * The filtering thread calls this before a track's first frame and after each change of format.
     * The answer is only a hint. nullptr means `native`. */
    enum AVPixelFormat (*negotiate)(struct sink *sink, int track, const AVFrame *frame,
                                    enum AVPixelFormat native);

    /* The rest belong to one thread. The caller keeps the frame, and frees the packet, whose
     * contents the sink may take. */
    int (*write_frame)(struct sink *sink, int track, const AVFrame *frame);
    int (*write_packet)(struct sink *sink, AVPacket *packet);

    /* Finishes the output as the outcome demands, and frees the sink. */
    int (*close)(struct sink *sink, enum outcome outcome);

    /* Optional. Shows it a frame that is not to be written, to set itself up by if it is the first.
     */
    int (*prime)(struct sink *sink, const AVFrame *frame);
};

/* Opens the kind of sink that the output's name or format asks for. Sets `*sink` to nullptr if
 * frames are simply to be thrown away. */
int sink_open(struct sink **sink, const struct sink_params *params);

/* The kinds. Each sets `*sink` as soon as there is something to close. */
int muxer_open(struct sink **sink, const struct sink_params *params, const AVOutputFormat *format);
int part_writer_open(struct sink **sink, const struct sink_params *params,
                     const AVOutputFormat *format);
int image_writer_open(struct sink **sink, const struct sink_params *params);
int checksum_writer_open(struct sink **sink, const struct sink_params *params);

/* Compares frames with a framemd5 file, and fails at the first that differs. */
int checksum_checker_open(struct sink **sink, const char *path, bool live);

/* Writes one frame of a catalog's main track to a new image file. */
int image_save(const char *path, const AVFrame *frame, const AVFormatContext *catalog);

#endif
