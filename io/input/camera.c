#include "io/input/camera.h"

#include <libavutil/avstring.h>
#include <libavutil/parseutils.h>
#include <libavutil/pixdesc.h>

#include "io/input/v4l2.h"
#include "io/picture/pixels.h"

static constexpr double FULL_RATE = 24.0; /* frames a second; a slower picture judders */

int camera_failure(const struct location *camera, int err)
{
    const char *path = camera->label;
    if (err == AVERROR_EXIT)
        return err;
    if (err == AVERROR(ENOENT) || err == AVERROR(ENXIO))
        return fail(err, "there is no camera at %s; --list-devices shows those there are", path);
    if (err == AVERROR(EACCES) || err == AVERROR(EPERM))
        return fail(err, "no permission to use %s; join the group `video`, then log in again",
                    path);
    if (err == AVERROR(EBUSY))
        return fail(err, "%s is busy; close the program that is using it", path);
    if (err == AVERROR(ENODEV))
        return fail(err, "%s was unplugged; plug it in and start again", path);
    if (err == AVERROR(ETIMEDOUT))
        return fail(err, "%s has stopped sending frames; unplug it and plug it in again", path);
    if (err == AVERROR(ENOTTY))
        return fail(err, "%s is not a camera; --list-devices shows those there are", path);
    return fail(err, "cannot capture from %s: %s", path, report_reason(err));
}

static int describe_numbered(struct v4l2_device *device, int number, char *path, size_t size)
{
    snprintf(path, size, "/dev/video%d", number);
    return v4l2_describe(device, path);
}

int camera_find(struct location *location)
{
    if (location->kind != LOCATION_CAMERA || strcmp(location->name, "camera") != 0)
        return 0;
    struct v4l2_device device;
    int forbidden = -1;
    location->name = location->label;
    for (int number = 0; number < V4L2_DEVICE_COUNT; number++) {
        int err = describe_numbered(&device, number, location->label, sizeof location->label);
        if (err >= 0 && device.captures)
            return 0;
        if (err == AVERROR(EACCES) && forbidden < 0)
            forbidden = number;
    }
    if (forbidden < 0)
        return fail(AVERROR(ENODEV), "there is no camera; plug one in, or name a file");
    return camera_failure(
        location, describe_numbered(&device, forbidden, location->label, sizeof location->label));
}

/* ---- Modes ---- */

/* What was not asked for is zero or nullptr in `wish`. */
static bool grants(const struct v4l2_mode *mode, const struct v4l2_mode *wish)
{
    /* 30 is what people type for 29.97. */
    bool rate_fits = !wish->rate.num || !mode->rate.num ||
                     fabs(av_q2d(mode->rate) / av_q2d(wish->rate) - 1) < 0.01;
    return rate_fits && (!wish->format || !strcmp(mode->format, wish->format)) &&
           (!wish->width || (mode->width == wish->width && mode->height == wish->height));
}

static bool is_better(const struct v4l2_mode *a, const struct v4l2_mode *b)
{
    const double advantages[] = {
        fmin(av_q2d(a->rate), FULL_RATE) - fmin(av_q2d(b->rate), FULL_RATE),
        (double)a->width * a->height - (double)b->width * b->height,
        round(av_q2d(a->rate)) - round(av_q2d(b->rate)),
        a->preference - b->preference,
    };
    for (size_t i = 0; i < FF_ARRAY_ELEMS(advantages); i++)
        if (advantages[i] != 0)
            return advantages[i] > 0;
    return false;
}

static struct v4l2_mode wish_of(const struct input_params *params)
{
    const AVDictionaryEntry *option = av_dict_get(params->options, "input_format", nullptr, 0);
    struct v4l2_mode wish = { .format = option ? option->value : params->pixel_format };
    if (params->size)
        av_parse_video_size(&wish.width, &wish.height, params->size);
    if (params->rate)
        av_parse_video_rate(&wish.rate, params->rate);
    return wish;
}

int camera_choose_mode(AVDictionary **options, const struct input_params *params)
{
    struct v4l2_device device;
    int err = v4l2_describe(&device, params->location->name);
    if (err < 0 || !device.captures)
        return camera_failure(params->location, err < 0 ? err : AVERROR(ENOTTY));

    struct v4l2_mode wish = wish_of(params);
    const struct v4l2_mode *best = nullptr;
    for (const struct v4l2_mode *mode = device.modes; mode < device.modes + device.mode_count;
         mode++)
        if (grants(mode, &wish) && (!best || is_better(mode, best)))
            best = mode;
    av_dict_set(options, "pixel_format", nullptr, 0);
    if (!best && (device.any_size || !device.mode_count)) /* then the driver has the last word */
        return av_dict_set(options, "input_format", wish.format, 0);
    if (!best)
        return fail(WRONG_USAGE, "%s has no such mode; --list-devices shows those it has",
                    params->location->label);

    av_dict_set(options, "video_size", av_asprintf("%dx%d", best->width, best->height),
                AV_DICT_DONT_STRDUP_VAL);
    if (best->rate.num)
        av_dict_set(options, "framerate", av_asprintf("%d/%d", best->rate.num, best->rate.den),
                    AV_DICT_DONT_STRDUP_VAL);
    return av_dict_set(options, "input_format", best->format, 0);
}

void camera_adopt(AVStream *stream, const struct location *camera)
{
    AVCodecParameters *codec = stream->codecpar;
    struct v4l2_device device;
    v4l2_describe(&device, camera->name);
    bool raw = codec->codec_id == AV_CODEC_ID_RAWVIDEO;
    if (raw && pixel_traits(codec->format).model == MODEL_YUV) {
        codec->color_space = device.matrix;
        codec->color_range = device.full_range ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
    }
    /* The driver may have put another size or rate in place of those it was asked for. */
    note("%s (%s): %dx%d %s at %.4g fps", camera->label, device.name, codec->width, codec->height,
         raw ? av_get_pix_fmt_name(codec->format) : avcodec_get_name(codec->codec_id),
         stream->avg_frame_rate.den ? av_q2d(stream->avg_frame_rate) : 0);
    stream->r_frame_rate = stream->avg_frame_rate;
}

int camera_check_output(const struct location *location)
{
    struct v4l2_device device;
    int err = v4l2_describe(&device, location->name);
    if (err == AVERROR(ENOENT) || (err >= 0 && !device.outputs))
        return fail(AVERROR(ENODEV),
                    "%s is not a free virtual camera; make one with `sudo modprobe v4l2loopback "
                    "exclusive_caps=1`, and find it with --list-devices",
                    location->label);
    return err < 0 ? camera_failure(location, err) : 0;
}

/* A line for each format and size, with its rates. */
static void print_modes(const struct v4l2_device *device)
{
    for (const struct v4l2_mode *mode = device->modes; mode < device->modes + device->mode_count;
         mode++) {
        if (mode == device->modes || mode[-1].preference != mode->preference ||
            mode[-1].width != mode->width || mode[-1].height != mode->height)
            printf("\n           %-8s %dx%d at", mode->format, mode->width, mode->height);
        printf(mode->rate.num ? " %.4g" : " its own rate", av_q2d(mode->rate));
    }
}

void camera_print_all()
{
    struct v4l2_device device;
    bool any = false;
    for (int number = 0; number < V4L2_DEVICE_COUNT; number++) {
        char path[32];
        int err = describe_numbered(&device, number, path, sizeof path);
        if (err == AVERROR(ENOENT) || (err >= 0 && !device.captures && !device.outputs))
            continue;
        any = true;
        printf("camera  %s  %s%s", path, err < 0 ? av_err2str(err) : device.name,
               device.outputs ? " (virtual: takes -o)" : "");
        print_modes(&device);
        putchar('\n');
    }
    if (!any)
        puts("camera  -  there is none");
}
