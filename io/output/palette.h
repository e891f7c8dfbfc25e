/* Reduces a picture to the 256 colours of a GIF frame. */
#ifndef HALO_IO_OUTPUT_PALETTE_H
#define HALO_IO_OUTPUT_PALETTE_H

#include "io/picture/frame_pool.h"

/* Replaces an AV_PIX_FMT_RGB32 frame with an AV_PIX_FMT_PAL8 one. Pixels that are less than half
 * opaque become transparent. A picture that has few enough colours keeps them exactly. */
int palettize(struct frame_pool *pool, AVFrame **frame);

#endif
