/* RGB is filtered as full-range BT.709 YUV 4:4:4, on the scale of its own code values. */
#ifndef HALO_CORE_COLOUR_H
#define HALO_CORE_COLOUR_H

#include "core/channel.h"

void colour_rgb_to_yuv(struct channel channels[3]);
void colour_yuv_to_rgb(struct channel channels[3]);

/* Takes one such channel to the limited range, depth and subsampling of `target`. `field` is -1
 * for a whole frame. */
struct channel colour_to_video(struct channel x, const struct component_layout *target, int field);

/* The channel's value for a colour of 8-bit red, green, blue and alpha. */
double colour_value(struct channel x, const uint8_t rgba[4]);

#endif
