/* FFmpeg's HEVC decoder says nothing when a damaged slice ends early, and leaves the rest of the
 * picture as it found it. Marks made beforehand show that. */
#ifndef HALO_IO_DECODE_PICTURE_CHECK_H
#define HALO_IO_DECODE_PICTURE_CHECK_H

#include <libavutil/frame.h>

/* `width` and `height` are what the frame will have once it is cropped. */
void picture_mark(AVFrame *frame, int width, int height);
bool picture_has_marks(const AVFrame *frame);

#endif
