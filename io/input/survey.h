/* Questions about an input that only reading it can answer. Each opens the input anew, so that it
 * sees the times that a job does. Times are in microseconds, on the source's clock. */
#ifndef HALO_IO_INPUT_SURVEY_H
#define HALO_IO_INPUT_SURVEY_H

#include "io/input/source.h"

struct survey {
    const struct input_params *params;
    const AVFormatContext *catalog;
    const bool *wanted;
    int64_t first_frame; /* set by survey_frame, which must be called first */
};

/* Opens the input, and skips what is not needed to decode from `start` after its first frame. The
 * source is to be closed even if this fails. */
int survey_open(struct survey *survey, struct source **source, int64_t start);

/* Decodes the first frame that is at least `start` after the source's first. Returns AVERROR_EOF if
 * there is none. */
int survey_frame(struct survey *survey, int64_t start, AVFrame *frame);

struct stretch {
    int64_t begin, end;
    int64_t packets; /* of the main track */
};

/* Counts packets from `begin`, until `end`, the number given or the end of the input, and sets the
 * stretch to what it found. Packets that have no time are counted off at the frame rate. */
int survey_stretch(struct survey *survey, struct stretch *stretch);

#endif
