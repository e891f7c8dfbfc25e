/* Copies pictures that are on a CUDA device, through a chain that filters nothing. */
#ifndef HALO_IO_PICTURE_MOVER_H
#define HALO_IO_PICTURE_MOVER_H

#include "io/picture/frame_pool.h"

/* Zero-initialise it. */
struct mover {
    struct halo_chain *chain;
    struct halo_format format;
    struct halo_error error; /* why a move gave AVERROR_EXTERNAL */
};

/* Replaces the picture of `frame` with a copy from `pool`, whose device it is on. `from` is how its
 * samples are arranged, and `to` how they are to be. */
int mover_move(struct mover *mover, AVFrame *frame, enum AVPixelFormat from, enum AVPixelFormat to,
               struct frame_pool *pool);

void mover_close(struct mover *mover);

#endif
