/* Which outputs say what their samples' colours are, and what readers assume of the rest. */
#ifndef HALO_IO_OUTPUT_COLOUR_TAGS_H
#define HALO_IO_OUTPUT_COLOUR_TAGS_H

#include <libavformat/avformat.h>

#include "io/output/encoder_choice.h"
#include "io/picture/convert.h"

/* The shape of frames like this one in the encoder's format, with the range and matrix that a
 * reader of the output will take them to have. Those are the frame's own if tags carry them. */
struct picture_shape shape_as_read(struct encoder_choice choice, const AVOutputFormat *output,
                                   const AVFrame *frame);

#endif
