/* Finds a camera, picks its mode, and explains its failures. */
#ifndef HALO_IO_INPUT_CAMERA_H
#define HALO_IO_INPUT_CAMERA_H

#include <libavformat/avformat.h>

#include "io/input/demuxer.h"

/* Turns the word "camera" into the path of the first one. Leaves any other location alone. */
int camera_find(struct location *location);

/* Sets libavdevice's options to the best mode that fits what the user asked for: the largest that
 * runs at full rate, then the fastest, then the one that is least compressed. */
int camera_choose_mode(AVDictionary **options, const struct input_params *params);

/* Tags the stream of a camera that has just been opened, and says which mode it is in. */
void camera_adopt(AVStream *stream, const struct location *camera);

/* Records why a camera could not be opened or read, and returns `err`. */
int camera_failure(const struct location *camera, int err);

/* Fails unless the location is a device that takes frames, such as v4l2loopback's. */
int camera_check_output(const struct location *location);

/* Prints each camera and its modes to stdout. */
void camera_print_all();

#endif
