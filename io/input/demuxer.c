#include "io/input/demuxer.h"

#include <sys/stat.h>

#include <libavutil/avstring.h>
#include <libavutil/opt.h>
#include <libavutil/time.h>

#include "io/devices.h"
#include "io/input/camera.h"
#include "io/input/network.h"
#include "io/picture/pixels.h"
#include "io/timing.h"

static constexpr int64_t POLL_INTERVAL = 2 * MILLISECOND;

static void hear(struct log_listener *listener, int level, const char *text)
{
    /* A Matroska file that is cut short ends like any other, but for an error in the log. */
    if (level <= AV_LOG_ERROR || av_strstart(text, "Packet corrupt", nullptr))
        ((struct demuxer *)listener)->damaged = true;
}

static bool has_timed_out(const struct demuxer *demuxer)
{
    return demuxer->deadline && av_gettime_relative() > demuxer->deadline;
}

static int should_give_up(void *opaque)
{
    const struct demuxer *demuxer = opaque;
    const AVIOInterruptCB *interrupt = &demuxer->params->interrupt;
    return (interrupt->callback && interrupt->callback(interrupt->opaque)) ||
           has_timed_out(demuxer);
}

bool demuxer_reads_segments(const struct demuxer *demuxer)
{
    return demuxer->format && av_match_name(demuxer->format->name, "hls,dash");
}

/* A pipe may rest for as long as its writer likes. */
static void start_timeout(struct demuxer *demuxer)
{
    const struct input_params *params = demuxer->params;
    enum location_kind kind = params->location->kind;
    bool timed = kind == LOCATION_NETWORK || kind == LOCATION_CAMERA;
    bool steady = params->live && !demuxer_reads_segments(demuxer);
    demuxer->deadline =
        timed ? av_gettime_relative() + (steady ? LIVE_TIMEOUT : REMOTE_TIMEOUT) : 0;
}

/* A demuxer that was broken off may blame the input instead, or claim that it has ended. */
static int end_timeout(struct demuxer *demuxer, int err)
{
    if (err < 0 && should_give_up(demuxer))
        err = has_timed_out(demuxer) ? AVERROR(ETIMEDOUT) : AVERROR_EXIT;
    demuxer->deadline = 0;
    return err;
}

static void set_defaults(AVDictionary **options, const struct input_params *params)
{
    const struct location *location = params->location;
    if (location->kind == LOCATION_NETWORK) {
        network_require_verification(options, params->options);
        av_dict_set(options, "rtsp_flags", "prefer_tcp", 0);
        av_dict_set(options, "overrun_nonfatal", "1", 0);
    } else {
        /* A playlist or a reference inside a local file must not reach the network. */
        av_dict_set(options, "protocol_whitelist",
                    location->kind == LOCATION_STDIO ? "pipe" : "file,crypto,data", 0);
    }
    if (location->kind != LOCATION_PATTERN)
        av_dict_set(options, "pattern_type", "none", 0);
    else
        av_dict_set_int(options, "start_number", location_first_image(location), 0);
    if (params->live) {
        av_dict_set_int(options, "analyzeduration", SECOND / 2, 0);
        av_dict_set(options, "fpsprobesize", "0", 0);
    } else {
        av_dict_set(options, "scan_all_pmts", "1", 0);
    }
}

static int check_options_were_used(const AVDictionary *unused, const struct input_params *params)
{
    const struct {
        const char *key, *flag, *value;
    } flags[] = {
        { "video_size", "--size", params->size },
        { "framerate", "--rate", params->rate },
        { "pixel_format", "--pixel-format", params->pixel_format },
    };
    for (size_t i = 0; i < FF_ARRAY_ELEMS(flags); i++)
        if (flags[i].value && av_dict_get(unused, flags[i].key, nullptr, 0))
            return fail(WRONG_USAGE, "%s does not apply to %s; it describes a camera or raw input",
                        flags[i].flag, params->location->label);
    for (const AVDictionaryEntry *entry = nullptr;
         (entry = av_dict_get(params->options, "", entry, AV_DICT_IGNORE_SUFFIX));)
        if (av_dict_get(unused, entry->key, nullptr, 0) &&
            !av_match_name(entry->key, "tls_verify,ca_file")) /* which later openings may use */
            return fail(WRONG_USAGE, "-I %s: the reader of %s has no such option", entry->key,
                        params->location->label);
    return 0;
}

static char *input_url(const struct location *location, const AVInputFormat *format)
{
    /* A capture device, such as x11grab, reads the name in its own way. */
    if (format && format->priv_class && AV_IS_INPUT_DEVICE(format->priv_class->category))
        return av_strdup(location->name);
    if (location->kind != LOCATION_PATTERN)
        return location_url(location, false);

    AVBPrint url;
    av_bprint_init(&url, 0, AV_BPRINT_SIZE_UNLIMITED);
    av_bprintf(&url, "file:");
    const char *base = av_basename(location->name);
    for (const char *c = location->name; *c; c++)
        av_bprint_chars(&url, *c, *c == '%' && c < base ? 2 : 1);
    char *text = nullptr;
    av_bprint_finalize(&url, &text);
    return text;
}

/* Playlists open their segments without the options that they were opened with. */
static int open_verified(AVFormatContext *context, AVIOContext **io, const char *url, int flags,
                         AVDictionary **options)
{
    const struct demuxer *demuxer = context->interrupt_callback.opaque;
    AVDictionary *own = nullptr;
    options = options ? options : &own;
    network_require_verification(options, demuxer->params->options);
    int err = demuxer->open_io(context, io, url, flags, options);
    av_dict_free(&own);
    return err;
}

static int gather_options(AVDictionary **options, const struct input_params *params)
{
    set_defaults(options, params);
    av_dict_set(options, "video_size", params->size, 0);
    av_dict_set(options, "framerate", params->rate, 0);
    av_dict_set(options, "pixel_format", params->pixel_format, 0);
    int err = params->location->kind == LOCATION_CAMERA ? camera_choose_mode(options, params) : 0;
    return err < 0 ? err : av_dict_copy(options, params->options, 0);
}

static int open_url(struct demuxer *demuxer, const char *url, AVDictionary **options)
{
    const struct location *location = demuxer->params->location;
    AVFormatContext *context = demuxer->context = avformat_alloc_context();
    if (!context)
        return AVERROR(ENOMEM);
    context->interrupt_callback = (AVIOInterruptCB){ should_give_up, demuxer };
    if (location->kind == LOCATION_NETWORK) {
        demuxer->open_io = context->io_open;
        context->io_open = open_verified;
    }
    if (location->kind == LOCATION_CAMERA) /* or a stalled camera could not be given up */
        context->flags |= AVFMT_FLAG_NONBLOCK;

    /* A listener waits for as long as it takes someone to call. */
    if (!network_listens(location, demuxer->params->options))
        start_timeout(demuxer);
    report_forget_log();
    int err = avformat_open_input(&demuxer->context, url, demuxer->format, options);
    if (err >= 0) {
        demuxer->context->opaque = &demuxer->listener;
        demuxer->format = demuxer->context->iformat;
    }
    return end_timeout(demuxer, err);
}

/* Leaves in `options` those that nothing recognised. */
static int open_context(struct demuxer *demuxer, AVDictionary **options)
{
    char *url = input_url(demuxer->params->location, demuxer->format);
    int err = url ? gather_options(options, demuxer->params) : AVERROR(ENOMEM);
    if (err >= 0)
        err = open_url(demuxer, url, options);
    av_free(url);
    return err;
}

/* FFmpeg's own check of a size, which is tighter for huge frames, fails with all sorts of codes. */
static bool size_was_refused()
{
    return av_strstart(report_logged_error(), "Picture size", nullptr);
}

static int explain_failure(int err, const struct input_params *params)
{
    const char *label = params->location->label;
    struct stat file;
    if (err == AVERROR_EXIT || err == WRONG_USAGE)
        return err;
    if (params->location->kind == LOCATION_CAMERA)
        return camera_failure(params->location, err);
    if (err == AVERROR(ETIMEDOUT))
        return fail(err, "%s sends nothing; check the address, and that its sender is running",
                    label);
    if (strcasestr(report_logged_error(), "certificate"))
        return fail(err, "cannot trust %s (%s); name its authority with -I ca_file=FILE", label,
                    report_logged_error());
    if (size_was_refused() && strstr(report_logged_error(), " 0x0 "))
        return fail(WRONG_USAGE, "%s is raw video; give its --size and --pixel-format", label);
    if (size_was_refused())
        return fail(err, "cannot read %s: %s; the limit is %dx%d, and 265 megapixels", label,
                    report_logged_error(), HALO_MAX_SIZE, HALO_MAX_SIZE);
    const char *reason = report_reason(err);
    if (stat(params->location->name, &file) == 0 && S_ISREG(file.st_mode) && !file.st_size)
        return fail(err, "%s is empty", label);
    if (err == AVERROR(ENOENT) && params->location->kind != LOCATION_NETWORK)
        return fail(err, "cannot open %s: there is no such file; check the name", label);
    if (err == AVERROR_INVALIDDATA)
        return fail(err, "cannot read %s as video (%s); for raw data, give --input-format", label,
                    reason);
    return fail(err, "cannot open %s: %s", label, reason);
}

static int check_frame_sizes(const AVFormatContext *context)
{
    int err = 0;
    for (unsigned i = 0; i < context->nb_streams && err >= 0; i++) {
        const AVCodecParameters *codec = context->streams[i]->codecpar;
        if (!(context->streams[i]->disposition & AV_DISPOSITION_ATTACHED_PIC))
            err = check_frame_size(codec->width, codec->height);
    }
    return err;
}

static int probe(struct demuxer *demuxer)
{
    int err = check_frame_sizes(demuxer->context);
    if (err < 0)
        return err;
    report_forget_log();
    start_timeout(demuxer);
    err = end_timeout(demuxer, avformat_find_stream_info(demuxer->context, nullptr));
    if (err < 0 || (size_was_refused() && !strstr(report_logged_error(), " 0x0 ")))
        return explain_failure(err < 0 ? err : AVERROR(EINVAL), demuxer->params);
    return check_frame_sizes(demuxer->context);
}

static int choose_format(struct demuxer *demuxer)
{
    const struct input_params *params = demuxer->params;
    const char *name = params->location->kind == LOCATION_CAMERA ? "v4l2" : params->format;
    if (params->location->kind == LOCATION_CAMERA && params->format &&
        !av_match_name(params->format, "v4l2,video4linux2"))
        return fail(WRONG_USAGE, "a camera's format goes in --pixel-format, as mjpeg or yuyv422");
    int err = name && !av_find_input_format(name) ? devices_load() : 0;
    if (err < 0)
        return err;
    demuxer->format = name ? av_find_input_format(name) : nullptr;
    if (name && !demuxer->format)
        return fail(WRONG_USAGE, "there is no input format '%s'; `ffmpeg -demuxers` lists them",
                    name);
    const AVInputFormat *rtsp = av_find_input_format("rtsp");
    return rtsp ? network_check_verifiable(params->location, rtsp->priv_class, params->options) : 0;
}

/* These formats have no timestamps, only a rate that a live sender may not keep to. */
static bool is_timeless(const AVInputFormat *format)
{
    return format->flags & AVFMT_NOTIMESTAMPS || strstr(format->name, "pipe") ||
           av_match_name(format->name, "rawvideo,mjpeg,mpjpeg");
}

bool demuxer_is_seekable(const struct demuxer *demuxer)
{
    const AVIOContext *file = demuxer->context->pb;
    return demuxer->params->location->kind == LOCATION_PATTERN ||
           (file && file->seekable & AVIO_SEEKABLE_NORMAL);
}

int demuxer_open(struct demuxer *demuxer, const struct input_params *params)
{
    *demuxer = (struct demuxer){ .listener.hear = hear, .params = params };
    int err = choose_format(demuxer);
    if (err < 0)
        return err;
    AVDictionary *options = nullptr;
    err = open_context(demuxer, &options);
    err = err < 0 ? explain_failure(err, params) : check_options_were_used(options, params);
    av_dict_free(&options);
    if (err < 0)
        return err;
    // NOLINTBEGIN(*NullDereference): explain_failure always returns a failure
    demuxer->times_arrivals =
        params->live && is_timeless(demuxer->context->iformat) && !demuxer_is_seekable(demuxer);
    if (params->location->kind != LOCATION_CAMERA)
        return probe(demuxer);
    camera_adopt(demuxer->context->streams[0], params->location);
    // NOLINTEND(*NullDereference)
    return 0;
}

int demuxer_reopen(struct demuxer *demuxer)
{
    demuxer_close(demuxer);
    AVDictionary *options = nullptr;
    int err = open_context(demuxer, &options);
    av_dict_free(&options);
    return err;
}

static void note_arrival(struct demuxer *demuxer, AVPacket *packet)
{
    int64_t now = av_gettime_relative();
    packet->time_base = demuxer->context->streams[packet->stream_index]->time_base;
    if (demuxer->times_arrivals) {
        /* The frames of a burst still need times that a container can tell apart. */
        now = FFMAX(now, demuxer->last_arrival + 2 * MILLISECOND);
        packet->time_base = AV_TIME_BASE_Q;
        packet->dts = now;
        packet->pts = AV_NOPTS_VALUE;
        packet->duration = 0;
    }
    demuxer->last_arrival = now;
    demuxer->reach.position = packet->pos + packet->size;
    demuxer->reach.time = FFMAX(demuxer->reach.time, packet_end(packet));
}

int demuxer_read(struct demuxer *demuxer, AVPacket *packet)
{
    AVFormatContext *context = demuxer->context;
    int err;
    start_timeout(demuxer);
    report_forget_log();
    while ((err = av_read_frame(context, packet)) == AVERROR(EAGAIN) && !should_give_up(demuxer))
        av_usleep(POLL_INTERVAL);
    /* After an interruption, demuxers may hand out half a packet. */
    if (should_give_up(demuxer)) {
        av_packet_unref(packet);
        err = AVERROR_EXIT;
    }
    if (err >= 0)
        note_arrival(demuxer, packet);
    if (err == AVERROR_EOF && context->pb && context->pb->error < 0)
        err = context->pb->error;
    if (err == AVERROR_EOF && is_cut_short(context, demuxer->reach))
        demuxer->damaged = true;
    return end_timeout(demuxer, err);
}

void demuxer_close(struct demuxer *demuxer)
{
    avformat_close_input(&demuxer->context);
}
