/* Asks V4L2 devices what they are and what they offer. libavdevice does the capturing. */
#ifndef HALO_IO_INPUT_V4L2_H
#define HALO_IO_INPUT_V4L2_H

#include <libavutil/pixfmt.h>
#include <libavutil/rational.h>

enum {
    V4L2_DEVICE_COUNT = 64, /* /dev/video0 and up */
    V4L2_MAX_MODES = 512,
};

struct v4l2_mode {
    const char *format; /* as libavdevice names it */
    int preference;     /* of the format: higher loses less, or costs less to decode */
    int width, height;
    AVRational rate; /* 0/1 if the device does not say */
};

struct v4l2_device {
    char name[33];
    bool captures, outputs;
    bool any_size;            /* it takes a range of sizes, not only those in `modes` */
    enum AVColorSpace matrix; /* of the format that is set at present */
    bool full_range;
    int mode_count;
    struct v4l2_mode modes[V4L2_MAX_MODES];
};

/* Records no cause if it fails. */
int v4l2_describe(struct v4l2_device *device, const char *path);

#endif
