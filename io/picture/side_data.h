/* Facts about the picture that travel beside it: rotation, HDR10, ICC profile, projection. They go
 * from the source's track onto each frame, and from there to the encoder and the output's track. */
#ifndef HALO_IO_PICTURE_SIDE_DATA_H
#define HALO_IO_PICTURE_SIDE_DATA_H

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/bprint.h>

/* nullptr if the frame has none of that type. */
const void *frame_side_data(const AVFrame *frame, enum AVFrameSideDataType type);

/* Adds what the frame does not have already. */
int side_data_to_frame(AVFrame *frame, const AVStream *track);

int side_data_to_track(AVStream *track, const AVFrame *frame);

/* Removes dynamic HDR metadata, which describes the unfiltered picture, and names it in `losses`.
 */
void side_data_drop_stale(AVFrame *frame, AVBPrint *losses);

#endif
