#ifndef HALO_IO_INPUT_MASK_H
#define HALO_IO_INPUT_MASK_H

#include "halo.h"

/* The engine's read_mask. The region is the opaque part of an image file that has transparency, and
 * the light part of any other. */
int mask_read(struct halo_mask *mask, const char *name, struct halo_error *error);

#endif
