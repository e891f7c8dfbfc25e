/* What a pixel format means: where each component lies in a frame, and how it is coded. */
#ifndef HALO_CORE_LAYOUT_H
#define HALO_CORE_LAYOUT_H

#include "core/sampling.h"
#include "halo.h"

/* In an RGB layout the first three are R, G and B. */
enum component {
    COMPONENT_Y,
    COMPONENT_U,
    COMPONENT_V,
    COMPONENT_A,
    COMPONENT_COUNT,
};

struct component_layout {
    bool present;
    int data_index; /* in halo_frame.data */
    int offset;     /* bytes from the start of a row */
    int step;       /* samples from one pixel to the next */
    int width, height;
    int shift_x, shift_y; /* how many times each axis is halved */
    struct samples samples;
    double level; /* one 8-bit level, in code values */
};

struct layout {
    bool rgb, full_range;
    double kr, kb; /* the luma weights of red and blue */
    bool padded;   /* the A component is the unused byte of a format such as bgr0 */
    struct component_layout components[COMPONENT_COUNT];
    int data_count;
    int row_bytes[4], rows[4];
};

int layout_describe(struct layout *layout, const struct halo_format *format,
                    struct halo_error *error);

#endif
