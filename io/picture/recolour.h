/* Changes the matrix and range of YUV directly. libswscale goes by way of 8-bit RGB, which is ten
 * times as slow and resamples the chroma twice. */
#ifndef HALO_IO_PICTURE_RECOLOUR_H
#define HALO_IO_PICTURE_RECOLOUR_H

#include "io/picture/convert.h"

/* Whether the matrices differ, and `to` is planar 8-bit YUV. */
bool recolour_applies(struct picture_shape from, struct picture_shape to);

/* In place, on a frame from a pool that has the layout of `to` and the colours of `from`. With two
 * `fields`, each has chroma rows of its own. */
void recolour(AVFrame *frame, struct picture_shape from, struct picture_shape to, int fields);

#endif
