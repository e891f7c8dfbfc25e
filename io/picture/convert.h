/* Changes of pixel format, size, range and matrix, with the same result on every CPU. */
#ifndef HALO_IO_PICTURE_CONVERT_H
#define HALO_IO_PICTURE_CONVERT_H

#include "io/picture/frame_pool.h"

/* How the samples of a picture are to be read. */
struct picture_shape {
    enum AVPixelFormat format;
    int width, height;
    bool full_range;
    enum AVColorSpace matrix;
    enum AVChromaLocation siting;
};

struct picture_shape picture_shape(const AVFrame *frame);

/* The shape of `frame` in another pixel format. RGB becomes limited-range BT.709, sited left. */
struct picture_shape picture_shape_as(const AVFrame *frame, enum AVPixelFormat format);

bool picture_shapes_equal(struct picture_shape a, struct picture_shape b);

/* Sets the colour tags of a frame whose picture was made from one of shape `from`. */
void frame_retag(AVFrame *frame, struct picture_shape from, struct picture_shape to);

/* Zero-initialise it. It is rebuilt whenever the shapes change, so keep one for each use. */
struct converter {
    struct frame_pool pool;
    bool for_display; /* trade exactness for speed */
    struct SwsContext *scaler;
    struct picture_shape from, to;
};

/* Replaces `*frame` with one of the given shape, unless it has that shape already. On failure
 * `*frame` is left as it was. */
int convert(struct converter *converter, AVFrame **frame, struct picture_shape to);

void converter_close(struct converter *converter);

#endif
