/* Stands in for the kernel's V4L2 drivers when preloaded, and hides any real /dev/videoN.
 *
 *   /dev/video0  a webcam's metadata node, which captures nothing
 *   /dev/video1  the webcam
 *   /dev/video9  a virtual camera; what is written to it goes to the file FAKE_CAMERA_SINK
 *
 * FAKE_CAMERA_FAULT is none, missing, forbidden, busy, unplugged or stalled. FAKE_CAMERA_RATE is
 * the rate that it really delivers, and FAKE_CAMERA_JPEG the file that it sends as each MJPEG
 * frame. */

#include <errno.h>
#include <fcntl.h>
#include <linux/videodev2.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof(array)[0])

enum node {
    NODE_OTHER,
    NODE_METADATA,
    NODE_WEBCAM,
    NODE_VIRTUAL,
};

enum {
    BUFFER_COUNT = 16,
    BUFFER_SIZE = 1 << 20,
    FRAMES_BEFORE_FAULT = 20,
    MAX_DESCRIPTORS = 1024,
};

static const unsigned formats[] = { V4L2_PIX_FMT_YUYV, V4L2_PIX_FMT_MJPEG, V4L2_PIX_FMT_NV12 };

/* As on a USB 2 webcam, the large raw mode is slow. */
static const struct mode {
    unsigned format, width, height, rates[2];
} modes[] = {
    { V4L2_PIX_FMT_YUYV, 640, 480, { 5 } },   { V4L2_PIX_FMT_YUYV, 160, 120, { 30, 15 } },
    { V4L2_PIX_FMT_MJPEG, 320, 240, { 30 } }, { V4L2_PIX_FMT_MJPEG, 160, 120, { 30 } },
    { V4L2_PIX_FMT_NV12, 176, 144, { 30 } },
};

static enum node nodes[MAX_DESCRIPTORS];
static const struct mode *mode = modes;
static unsigned rate = 5, sequence;
static bool queued[BUFFER_COUNT];
static double began;

static bool has_fault(const char *name)
{
    const char *fault = getenv("FAKE_CAMERA_FAULT");
    return fault && !strcmp(fault, name);
}

static int refuse(int reason)
{
    errno = reason;
    return -1;
}

static double now()
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static int open_file(const char *path, int flags, mode_t permissions)
{
    return (int)syscall(SYS_openat, AT_FDCWD, path, flags, permissions);
}

/* The buffers are a file in memory, which the program maps as it would the driver's. */
static int open_node(const char *number)
{
    const char *sink = getenv("FAKE_CAMERA_SINK");
    enum node node = !strcmp(number, "0")           ? NODE_METADATA
                     : !strcmp(number, "1")         ? NODE_WEBCAM
                     : !strcmp(number, "9") && sink ? NODE_VIRTUAL
                                                    : NODE_OTHER;
    if (node == NODE_OTHER || has_fault("missing"))
        return refuse(ENOENT);
    if (has_fault("forbidden"))
        return refuse(EACCES);
    int descriptor = node == NODE_VIRTUAL ? open_file(sink, O_RDWR | O_CREAT | O_APPEND, 0600)
                                          : memfd_create("camera", 0);
    if (descriptor < 0 || descriptor >= MAX_DESCRIPTORS ||
        (node == NODE_WEBCAM && ftruncate(descriptor, BUFFER_COUNT * BUFFER_SIZE) < 0))
        return refuse(EMFILE);
    nodes[descriptor] = node;
    return descriptor;
}

static int open_any(const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    mode_t permissions = flags & O_CREAT ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    const char prefix[] = "/dev/video";
    if (!strncmp(path, prefix, strlen(prefix)))
        return open_node(path + strlen(prefix));
    int descriptor = open_file(path, flags, permissions);
    if (descriptor >= 0 && descriptor < MAX_DESCRIPTORS)
        nodes[descriptor] = NODE_OTHER;
    return descriptor;
}

#define STANDS_FOR(name, ours) __asm__(name) __attribute__((alias(ours)))

int as_open(const char *, int, ...) STANDS_FOR("open", "open_any");
int as_open64(const char *, int, ...) STANDS_FOR("open64", "open_any");
int as_fortified_open(const char *, int, ...) STANDS_FOR("__open_2", "open_any");
int as_fortified_open64(const char *, int, ...) STANDS_FOR("__open64_2", "open_any");

static int describe(enum node node, struct v4l2_capability *about)
{
    unsigned ability = node == NODE_WEBCAM    ? V4L2_CAP_VIDEO_CAPTURE
                       : node == NODE_VIRTUAL ? V4L2_CAP_VIDEO_OUTPUT
                                              : V4L2_CAP_META_CAPTURE;
    *about = (struct v4l2_capability){
        .card = "Stand-in",
        .device_caps = ability | V4L2_CAP_STREAMING,
        .capabilities =
            ability | V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_STREAMING | V4L2_CAP_DEVICE_CAPS,
    };
    return 0;
}

static const struct mode *find_mode(unsigned format, unsigned width, unsigned height)
{
    for (size_t i = 0; i < COUNT(modes); i++)
        if (modes[i].format == format && modes[i].width == width && modes[i].height == height)
            return &modes[i];
    return nullptr;
}

static int list_format(struct v4l2_fmtdesc *entry)
{
    if (entry->index >= COUNT(formats))
        return refuse(EINVAL);
    entry->pixelformat = formats[entry->index];
    return 0;
}

static int list_size(struct v4l2_frmsizeenum *entry)
{
    unsigned skipped = 0;
    for (size_t i = 0; i < COUNT(modes); i++) {
        if (modes[i].format == entry->pixel_format && skipped++ == entry->index) {
            entry->type = V4L2_FRMSIZE_TYPE_DISCRETE;
            entry->discrete = (struct v4l2_frmsize_discrete){ modes[i].width, modes[i].height };
            return 0;
        }
    }
    return refuse(EINVAL);
}

static int list_rate(struct v4l2_frmivalenum *entry)
{
    const struct mode *found = find_mode(entry->pixel_format, entry->width, entry->height);
    if (!found || entry->index >= COUNT(found->rates) || !found->rates[entry->index])
        return refuse(EINVAL);
    entry->type = V4L2_FRMIVAL_TYPE_DISCRETE;
    entry->discrete = (struct v4l2_fract){ 1, found->rates[entry->index] };
    return 0;
}

static int get_format(struct v4l2_pix_format *pixels)
{
    *pixels = (struct v4l2_pix_format){
        .width = mode->width,
        .height = mode->height,
        .pixelformat = mode->format,
        .field = V4L2_FIELD_NONE,
        .colorspace = V4L2_COLORSPACE_SRGB,
    };
    return 0;
}

static int set_format(struct v4l2_pix_format *pixels)
{
    if (has_fault("busy"))
        return refuse(EBUSY);
    const struct mode *found = find_mode(pixels->pixelformat, pixels->width, pixels->height);
    mode = found ? found : mode;
    rate = mode->rates[0];
    return get_format(pixels);
}

static int exchange_rate(struct v4l2_captureparm *capture, bool setting)
{
    if (setting &&
        mode->rates[1] * capture->timeperframe.numerator == capture->timeperframe.denominator)
        rate = mode->rates[1];
    capture->capability = V4L2_CAP_TIMEPERFRAME;
    capture->timeperframe = (struct v4l2_fract){ 1, rate };
    return 0;
}

/* A raw frame is one colour, whose luma counts the frames. Returns its size. */
static unsigned draw(unsigned char *frame)
{
    unsigned pixels = mode->width * mode->height;
    const unsigned char luma = 100 + sequence % 64, chroma[2] = { 90, 170 };
    if (mode->format == V4L2_PIX_FMT_MJPEG) {
        const char *path = getenv("FAKE_CAMERA_JPEG");
        FILE *file = path ? fopen(path, "rb") : nullptr;
        size_t size = file ? fread(frame, 1, BUFFER_SIZE, file) : 0;
        if (file)
            fclose(file);
        return size;
    }
    bool packed = mode->format == V4L2_PIX_FMT_YUYV;
    unsigned size = packed ? 2 * pixels : 3 * pixels / 2;
    for (unsigned i = 0; i < size; i++)
        frame[i] =
            packed ? (i % 2 ? chroma[i / 2 % 2] : luma) : (i < pixels ? luma : chroma[i % 2]);
    return size;
}

static int dequeue(int descriptor, struct v4l2_buffer *buffer)
{
    const char *real_rate = getenv("FAKE_CAMERA_RATE");
    double due = began + (sequence + 1) / (real_rate ? strtod(real_rate, nullptr) : rate);
    if (sequence == FRAMES_BEFORE_FAULT && has_fault("unplugged"))
        return refuse(ENODEV);
    unsigned index = 0;
    while (index < BUFFER_COUNT && !__atomic_load_n(&queued[index], __ATOMIC_ACQUIRE))
        index++;
    if (now() < due || index == BUFFER_COUNT ||
        (sequence == FRAMES_BEFORE_FAULT && has_fault("stalled")))
        return refuse(EAGAIN);

    static unsigned char frame[BUFFER_SIZE];
    queued[index] = false;
    buffer->index = index;
    buffer->bytesused = pwrite(descriptor, frame, draw(frame), (off_t)index * BUFFER_SIZE);
    buffer->sequence = sequence++;
    buffer->timestamp = (struct timeval){ (time_t)due, (long)((due - (double)(time_t)due) * 1e6) };
    return 0;
}

static int control_webcam(int descriptor, unsigned request, void *argument)
{
    struct v4l2_buffer *buffer = argument;
    switch (request) {
    case VIDIOC_ENUM_FMT:
        return list_format(argument);
    case VIDIOC_ENUM_FRAMESIZES:
        return list_size(argument);
    case VIDIOC_ENUM_FRAMEINTERVALS:
        return list_rate(argument);
    case VIDIOC_G_FMT:
        return get_format(&((struct v4l2_format *)argument)->fmt.pix);
    case VIDIOC_S_FMT:
        return set_format(&((struct v4l2_format *)argument)->fmt.pix);
    case VIDIOC_G_PARM:
    case VIDIOC_S_PARM:
        return exchange_rate(&((struct v4l2_streamparm *)argument)->parm.capture,
                             request == VIDIOC_S_PARM);
    case VIDIOC_REQBUFS:
        ((struct v4l2_requestbuffers *)argument)->count = BUFFER_COUNT;
        return 0;
    case VIDIOC_QUERYBUF:
        buffer->length = BUFFER_SIZE;
        buffer->m.offset = buffer->index * BUFFER_SIZE;
        return 0;
    case VIDIOC_QBUF:
        __atomic_store_n(&queued[buffer->index], true, __ATOMIC_RELEASE);
        return 0;
    case VIDIOC_DQBUF:
        return dequeue(descriptor, buffer);
    case VIDIOC_STREAMON:
        began = now();
        return 0;
    case VIDIOC_G_INPUT:
    case VIDIOC_ENUMINPUT:
    case VIDIOC_STREAMOFF:
        return 0;
    default:
        return refuse(ENOTTY);
    }
}

/* The format that is set becomes the sink's first line. */
static int control_virtual(int descriptor, unsigned request, const struct v4l2_format *format)
{
    if (request == VIDIOC_S_FMT)
        dprintf(descriptor, "%.4s %ux%u\n", (const char *)&format->fmt.pix.pixelformat,
                format->fmt.pix.width, format->fmt.pix.height);
    return request == VIDIOC_S_FMT || request == VIDIOC_G_FMT ? 0 : refuse(ENOTTY);
}

static int control_any(int descriptor, unsigned long request, ...)
{
    va_list arguments;
    va_start(arguments, request);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);
    bool ours = _IOC_TYPE(request) == 'V' && descriptor >= 0 && descriptor < MAX_DESCRIPTORS;
    enum node node = ours ? nodes[descriptor] : NODE_OTHER;
    if (node == NODE_OTHER)
        return (int)syscall(SYS_ioctl, descriptor, request, argument);
    if ((unsigned)request == VIDIOC_QUERYCAP)
        return describe(node, argument);
    if (node == NODE_VIRTUAL)
        return control_virtual(descriptor, request, argument);
    return node == NODE_WEBCAM ? control_webcam(descriptor, request, argument) : refuse(ENOTTY);
}

int as_ioctl(int, unsigned long, ...) STANDS_FOR("ioctl", "control_any");
