/* Turns pictures upright. Phones record as the sensor lies, and attach a display matrix. */
#ifndef HALO_IO_PICTURE_ORIENT_H
#define HALO_IO_PICTURE_ORIENT_H

#include "io/picture/frame_pool.h"

/* Row y of the upright picture is row y of the stored one, or column y if `transpose`; the stored
 * picture is mirrored first as `flip_x` and `flip_y` say. */
struct orientation {
    bool transpose, flip_x, flip_y;
};

static inline bool orientation_is_upright(struct orientation turn)
{
    return !turn.transpose && !turn.flip_x && !turn.flip_y;
}

/* All false if the frame is upright, or if its matrix is not made of quarter turns and flips. */
struct orientation frame_orientation(const AVFrame *frame);

/* Replaces `*frame` with an upright one that has no display matrix. Its format must be one that the
 * engine takes, and be subsampled alike both ways if it is to be transposed. */
int orient(struct frame_pool *pool, AVFrame **frame);

#endif
