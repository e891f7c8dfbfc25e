#include "io/input/v4l2.h"

#include <fcntl.h>
#include <linux/videodev2.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <libavutil/common.h>
#include <libavutil/error.h>

/* Worst first. */
static const struct {
    uint32_t code;
    const char *name;
} formats[] = {
    { V4L2_PIX_FMT_GREY, "gray" },      { V4L2_PIX_FMT_Y16, "gray16le" },
    { V4L2_PIX_FMT_H264, "h264" },      { V4L2_PIX_FMT_JPEG, "mjpeg" },
    { V4L2_PIX_FMT_MJPEG, "mjpeg" },    { V4L2_PIX_FMT_RGB24, "rgb24" },
    { V4L2_PIX_FMT_BGR24, "bgr24" },    { V4L2_PIX_FMT_UYVY, "uyvy422" },
    { V4L2_PIX_FMT_YUYV, "yuyv422" },   { V4L2_PIX_FMT_NV12, "nv12" },
    { V4L2_PIX_FMT_YUV420, "yuv420p" },
};

static void add_mode(struct v4l2_device *device, struct v4l2_mode mode)
{
    if (device->mode_count < V4L2_MAX_MODES)
        device->modes[device->mode_count++] = mode;
}

static void add_rates(struct v4l2_device *device, int descriptor, struct v4l2_mode mode)
{
    struct v4l2_frmivalenum interval = {
        .pixel_format = formats[mode.preference].code,
        .width = mode.width,
        .height = mode.height,
    };
    for (; ioctl(descriptor, VIDIOC_ENUM_FRAMEINTERVALS, &interval) == 0; interval.index++) {
        bool discrete = interval.type == V4L2_FRMIVAL_TYPE_DISCRETE;
        struct v4l2_fract period = discrete ? interval.discrete : interval.stepwise.min;
        av_reduce(&mode.rate.num, &mode.rate.den, period.denominator, FFMAX(period.numerator, 1),
                  INT_MAX);
        add_mode(device, mode);
    }
    if (!interval.index)
        add_mode(device, mode);
}

/* Of a range of sizes, only the one nearest to 1080p is listed. */
static void add_sizes(struct v4l2_device *device, int descriptor, int format)
{
    struct v4l2_frmsizeenum size = { .pixel_format = formats[format].code };
    for (; ioctl(descriptor, VIDIOC_ENUM_FRAMESIZES, &size) == 0; size.index++) {
        bool discrete = size.type == V4L2_FRMSIZE_TYPE_DISCRETE;
        device->any_size |= !discrete;
        struct v4l2_mode mode = {
            .format = formats[format].name,
            .preference = format,
            .width = discrete ? size.discrete.width : FFMIN(size.stepwise.max_width, 1920),
            .height = discrete ? size.discrete.height : FFMIN(size.stepwise.max_height, 1080),
            .rate = { 0, 1 },
        };
        add_rates(device, descriptor, mode);
    }
}

static void add_formats(struct v4l2_device *device, int descriptor)
{
    struct v4l2_fmtdesc offered = { .type = V4L2_BUF_TYPE_VIDEO_CAPTURE };
    for (; ioctl(descriptor, VIDIOC_ENUM_FMT, &offered) == 0; offered.index++)
        for (int format = 0; format < (int)FF_ARRAY_ELEMS(formats); format++)
            if (formats[format].code == offered.pixelformat)
                add_sizes(device, descriptor, format);
}

/* Webcams use BT.601 at every size, which is not what an untagged HD frame is taken for. */
static void read_colors(struct v4l2_device *device, int descriptor)
{
    struct v4l2_format current = { .type = V4L2_BUF_TYPE_VIDEO_CAPTURE };
    if (ioctl(descriptor, VIDIOC_G_FMT, &current) < 0)
        return;
    const struct v4l2_pix_format *pixels = &current.fmt.pix;
    unsigned encoding =
        pixels->ycbcr_enc ? pixels->ycbcr_enc : V4L2_MAP_YCBCR_ENC_DEFAULT(pixels->colorspace);
    unsigned range = pixels->quantization
                         ? pixels->quantization
                         : V4L2_MAP_QUANTIZATION_DEFAULT(false, pixels->colorspace, encoding);
    if (encoding == V4L2_YCBCR_ENC_709)
        device->matrix = AVCOL_SPC_BT709;
    device->full_range = range == V4L2_QUANTIZATION_FULL_RANGE;
}

int v4l2_describe(struct v4l2_device *device, const char *path)
{
    *device = (struct v4l2_device){ .matrix = AVCOL_SPC_SMPTE170M };
    int descriptor = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return AVERROR(errno);
    struct v4l2_capability about = {};
    int err = ioctl(descriptor, VIDIOC_QUERYCAP, &about) < 0 ? AVERROR(errno) : 0;
    if (err >= 0) {
        /* A webcam has a second node for metadata, which only device_caps tells from the first. */
        uint32_t abilities =
            about.capabilities & V4L2_CAP_DEVICE_CAPS ? about.device_caps : about.capabilities;
        snprintf(device->name, sizeof device->name, "%.32s", (const char *)about.card);
        device->captures = abilities & V4L2_CAP_VIDEO_CAPTURE;
        device->outputs = abilities & V4L2_CAP_VIDEO_OUTPUT;
    }
    if (device->captures) {
        add_formats(device, descriptor);
        read_colors(device, descriptor);
    }
    close(descriptor);
    return err;
}
