/* Gives an encoder every frame in the one shape that it was opened for. */
#ifndef HALO_IO_OUTPUT_FITTER_H
#define HALO_IO_OUTPUT_FITTER_H

#include "io/picture/convert.h"

/* Zero-initialise it, and set the first group of fields. */
struct fitter {
    struct picture_shape shape; /* of the picture, which frames are converted and scaled to */
    int width, height;          /* at least the picture's: its last column and row are repeated */
    AVRational pixel_aspect;

    struct converter converter;
    struct frame_pool boxed, padded, indexed;
};

/* Replaces `*frame` unless it fits as it is. One of other proportions gets black bars. */
int fit_frame(struct fitter *fitter, AVFrame **frame);

bool fitter_adds_bars(const struct fitter *fitter, const AVFrame *frame);

void fitter_close(struct fitter *fitter);

#endif
