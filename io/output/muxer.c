/* Writes encoded video and the source's other tracks into a container.
 *
 * The header describes every track, and an encoder is opened by its first frame. So packets wait in
 * a backlog until each video track has begun. */

#include <libavutil/avstring.h>
#include <libavutil/opt.h>

#include "io/input/catalog.h"
#include "io/output/container.h"
#include "io/output/tags.h"
#include "io/output/tracks.h"
#include "io/packet_list.h"
#include "io/picture/pixels.h"
#include "io/report.h"
#include "io/timing.h"

enum {
    MAX_BACKLOG_BYTES = 512 << 20,
    FRAMES_TO_FIND_LOSSES =
        100, /* some show only in the frames, and one line should name them all */
};

static constexpr int64_t LIVE_FLUSH_INTERVAL = SECOND / 2;

struct muxer {
    struct sink sink;
    struct sink_params params;
    const struct container *container;
    AVFormatContext *context;
    struct output_file file;
    struct tracks tracks;
    struct packet_list backlog;
    bool header_tried, started, chapters_pending;
    int64_t frames;
    AVBPrint losses;
    unsigned losses_named; /* how much of that list has been printed */
};

static bool is_format(const struct muxer *muxer, const char *names)
{
    return av_match_name(muxer->context->oformat->name, names);
}

static void name_losses(struct muxer *muxer)
{
    const char *unnamed = muxer->losses.str + muxer->losses_named;
    if (*unnamed && !is_format(muxer, "null"))
        note("%s cannot carry: %s", muxer->params.file.location->label,
             unnamed + strspn(unnamed, ", "));
    muxer->losses_named = strlen(muxer->losses.str);
}

static int check_write(struct muxer *muxer, int err)
{
    if (err >= 0 && muxer->context->pb)
        err = muxer->context->pb->error;
    return err < 0 ? output_file_failure(muxer->params.file.location, err) : 0;
}

/* FFmpeg 5.1 drops a byte from each chroma row of a deep frame of odd width, so its muxer is
 * trusted only with the header. */
static int write_y4m_frame(struct muxer *muxer, AVPacket *packet)
{
    const AVFrame *frame = (const AVFrame *)packet->data;
    AVIOContext *io = muxer->context->pb;
    avio_printf(io, "FRAME\n");
    for (int plane = 0; plane < av_pix_fmt_count_planes(frame->format); plane++) {
        struct plane_size size = frame_plane_size(frame, plane);
        for (ptrdiff_t y = 0; y < size.rows; y++)
            avio_write(io, frame->data[plane] + y * frame->linesize[plane], size.row_bytes);
    }
    avio_flush(io);
    av_packet_unref(packet);
    return check_write(muxer, 0);
}

/* Takes a packet that is ready for the container, but still has the source's track index. */
static int deliver(void *opaque, AVPacket *packet)
{
    struct muxer *muxer = opaque;
    if (!muxer->started) {
        if (muxer->backlog.bytes < MAX_BACKLOG_BYTES)
            return packet_list_push(&muxer->backlog, packet);
        av_packet_unref(packet);
        return fail(AVERROR(ENOBUFS),
                    "a video track has no frame in the first %d MB, which is the "
                    "limit; skip ahead with --start",
                    MAX_BACKLOG_BYTES >> 20);
    }
    if (is_format(muxer, "yuv4mpegpipe"))
        return write_y4m_frame(muxer, packet);
    tracks_retime(&muxer->tracks, packet);
    if (is_format(muxer, "gif")) /* its muxer takes each delay from the next frame's time */
        av_opt_set_int(muxer->context->priv_data, "final_delay",
                       FFMIN(packet->duration, UINT16_MAX), 0);
    report_forget_log();
    return check_write(muxer, av_interleaved_write_frame(muxer->context, packet));
}

/* ---- The header ---- */

static int add_chapters(struct muxer *muxer)
{
    const struct sink_params *params = &muxer->params;
    int64_t origin = params->catalog->start_time;
    int64_t end = params->cut->partial ? params->cut->end : INT64_MAX;
    muxer->chapters_pending = false;
    return copy_chapters(muxer->context, params->catalog, origin + params->cut->begin,
                         end == INT64_MAX ? end : origin + end);
}

/* MP4 has two places for tags. One takes any key, but only the other takes cover art. */
static void choose_tag_style(struct muxer *muxer, AVDictionary **options)
{
    AVBPrint custom;
    av_bprint_init(&custom, 0, AV_BPRINT_SIZE_AUTOMATIC);
    list_custom_tags(&custom, muxer->context);
    if (custom.len && muxer->tracks.has_cover_track)
        list_add(&muxer->losses, "%s (beside cover art)", custom.str);
    else if (custom.len)
        av_dict_set(options, "movflags", "+use_metadata_tags", AV_DICT_APPEND);
}

static void choose_options(struct muxer *muxer, AVDictionary **options)
{
    AVFormatContext *context = muxer->context;
    bool seekable = context->pb && context->pb->seekable & AVIO_SEEKABLE_NORMAL;
    context->strict_std_compliance = FF_COMPLIANCE_EXPERIMENTAL; /* FLAC in MP4, deep Y4M */
    if (muxer->container->features & IS_QUICKTIME) {
        choose_tag_style(muxer, options);
        if (muxer->params.live || !seekable) {
            av_dict_set(options, "movflags", "+empty_moov+delay_moov+default_base_moof",
                        AV_DICT_APPEND);
            av_dict_set_int(options, "frag_duration", LIVE_FLUSH_INTERVAL, 0);
        }
    }
    if (muxer->params.live) {
        context->flush_packets = 1;
        context->max_interleave_delta = LIVE_FLUSH_INTERVAL;
        av_dict_set_int(options, "cluster_time_limit", LIVE_FLUSH_INTERVAL / MILLISECOND, 0);
        av_dict_set(options, "rtsp_transport", "tcp", 0);
    }
    av_dict_set(options, "hls_list_size", "0", 0); /* or the playlist forgets all but its end */
    /* Where a cut ends is not known yet, and these containers also take chapters at the end. */
    if (muxer->params.catalog->nb_chapters && !(muxer->container->features & HOLDS_CHAPTERS))
        list_add(&muxer->losses, "chapters");
    else
        muxer->chapters_pending = muxer->params.catalog->nb_chapters;
}

static int write_header(struct muxer *muxer)
{
    AVFormatContext *context = muxer->context;
    int err = tracks_add_streams(&muxer->tracks);
    if (err >= 0)
        err = copy_file_tags(context, &muxer->params);
    if (err >= 0 && !(context->oformat->flags & AVFMT_NOFILE))
        err = output_file_open(&muxer->file, &muxer->params.file);
    if (err < 0)
        return err;
    if (muxer->params.conceals && !is_format(muxer, "null"))
        note_concealed(muxer->params.catalog);
    context->pb = muxer->file.io;

    AVDictionary *options = nullptr;
    choose_options(muxer, &options);
    if (muxer->chapters_pending && !muxer->params.cut->partial)
        err = add_chapters(muxer);
    report_forget_log();
    if (err >= 0)
        err = avformat_write_header(context, &options);
    av_dict_free(&options);
    return check_write(muxer, err);
}

static int start(struct muxer *muxer)
{
    AVPacket *packet = av_packet_alloc();
    int err = packet ? write_header(muxer) : AVERROR(ENOMEM);
    muxer->header_tried = true;
    muxer->started = err >= 0;
    if (err >= 0)
        err = tracks_write_covers(&muxer->tracks);
    while (err >= 0 && packet_list_pop(&muxer->backlog, packet)) {
        err = tracks_write(&muxer->tracks, packet);
        av_packet_unref(packet);
    }
    av_packet_free(&packet);
    return err;
}

/* ---- The sink ---- */

static bool takes(const struct sink *sink, int track)
{
    return ((const struct muxer *)sink)->tracks.all[track].taken;
}

static enum AVPixelFormat negotiate(struct sink *sink, int track, const AVFrame *frame,
                                    enum AVPixelFormat native)
{
    return video_encoder_negotiate(((struct muxer *)sink)->tracks.all[track].video, frame, native);
}

static int write_frame(struct sink *sink, int track, const AVFrame *frame)
{
    struct muxer *muxer = (struct muxer *)sink;
    int err = video_encoder_write(muxer->tracks.all[track].video, frame);
    if (err >= 0 && !muxer->started && !tracks_count_video(&muxer->tracks, false))
        err = start(muxer);
    if (err >= 0 && muxer->started && ++muxer->frames >= FRAMES_TO_FIND_LOSSES)
        name_losses(muxer);
    return err;
}

static int write_packet(struct sink *sink, AVPacket *packet)
{
    struct muxer *muxer = (struct muxer *)sink;
    int err = muxer->params.copies_video && !muxer->started ? start(muxer) : 0;
    if (err < 0)
        return err;
    return muxer->started ? tracks_write(&muxer->tracks, packet) : deliver(muxer, packet);
}

static int finish(struct muxer *muxer)
{
    if (!muxer->started && (muxer->header_tried || !tracks_count_video(&muxer->tracks, true)))
        return 0;
    int err = muxer->started ? 0 : start(muxer);
    if (err >= 0)
        err = tracks_flush(&muxer->tracks);
    if (err >= 0 && muxer->chapters_pending)
        err = add_chapters(muxer);
    if (err < 0)
        return err;
    name_losses(muxer);
    report_forget_log();
    return check_write(muxer, av_write_trailer(muxer->context));
}

static int close_muxer(struct sink *sink, enum outcome outcome)
{
    struct muxer *muxer = (struct muxer *)sink;
    int err = outcome == OUTCOME_FAILED ? 0 : finish(muxer);
    tracks_close(&muxer->tracks);
    packet_list_clear(&muxer->backlog);
    avformat_free_context(muxer->context);
    int close_error = output_file_close(&muxer->file, err < 0 ? OUTCOME_FAILED : outcome);
    av_bprint_finalize(&muxer->losses, nullptr);
    av_free(muxer);
    return err < 0 ? err : close_error;
}

int muxer_open(struct sink **sink, const struct sink_params *params, const AVOutputFormat *format)
{
    struct muxer *muxer = av_mallocz(sizeof *muxer);
    if (!muxer)
        return AVERROR(ENOMEM);
    muxer->sink =
        (struct sink){ takes, negotiate, write_frame, write_packet, close_muxer, nullptr };
    muxer->params = *params;
    muxer->container = container_of(format);
    av_bprint_init(&muxer->losses, 0, AV_BPRINT_SIZE_UNLIMITED);
    *sink = &muxer->sink;

    char *url = location_url(params->file.location, true);
    int err = url ? avformat_alloc_output_context2(&muxer->context, format, nullptr, url)
                  : AVERROR(ENOMEM);
    av_free(url);
    if (err < 0)
        return err;
    muxer->context->interrupt_callback = params->file.interrupt;
    muxer->tracks = (struct tracks){
        .params = &muxer->params,
        .output = muxer->context,
        .losses = &muxer->losses,
        .deliver = deliver,
        .opaque = muxer,
    };
    return tracks_open(&muxer->tracks);
}
