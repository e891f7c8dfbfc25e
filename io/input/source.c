#include "io/input/source.h"

#include "io/compat.h"
#include "io/decode/decoder.h"
#include "io/decode/landmarks.h"
#include "io/input/camera.h"
#include "io/input/reconnect.h"
#include "io/input/timeline.h"
#include "io/packet_list.h"
#include "io/timing.h"

/* How far before a seek's target the packets of other tracks may lie. */
static constexpr int64_t INTERLEAVE_MARGIN = SECOND;
static constexpr int64_t SUBTITLE_MARGIN = 30 * SECOND;

static constexpr AVRational ARRIVAL_TIME_BASE = { 1, 90000 };

enum {
    MAX_BACKLOG_BYTES = 64 << 20,
    MAX_REORDERED_FRAMES = 16,
    MAX_READ_ERRORS = 100, /* in a row, before the rest of the input is given up */
};

struct source {
    const struct input_params *params;
    struct demuxer demuxer;
    AVFormatContext *catalog;
    int main_track;
    const bool *wanted;
    struct timeline timeline;
    int64_t pass_start; /* when the current loop began */
    AVPacket *scratch;
    struct decoder *scout; /* tries packets out, when seeking */
    AVFrame *scouted;
    /* Read while looking for a key frame, and not yet handed on. */
    struct packet_list video_backlog, other_backlog;
    struct reconnection reconnection;
    int end_reason; /* the code that ended the input, or 0 */
    bool seekable, reconnected, pass_has_video, noted_late_track;
};

int source_open(struct source **opened, const struct input_params *params)
{
    struct source *source = *opened = av_mallocz(sizeof *source);
    if (!source || !(source->scratch = av_packet_alloc()))
        return AVERROR(ENOMEM);
    source->params = params;
    int err = demuxer_open(&source->demuxer, params);
    if (err >= 0)
        err = catalog_make(&source->catalog, source->demuxer.context);
    if (err < 0)
        return err;

    const char *label = params->location->label;
    source->main_track = catalog_main_track(source->catalog);
    if (source->main_track < 0)
        return fail(AVERROR_STREAM_NOT_FOUND, "%s has no video to filter; name a file that has",
                    label);
    if (source->demuxer.times_arrivals) {
        source->catalog->streams[source->main_track]->time_base = ARRIVAL_TIME_BASE;
        source->catalog->streams[source->main_track]->start_time = AV_NOPTS_VALUE;
    }
    source->seekable = demuxer_is_seekable(&source->demuxer);
    if (params->loop && !source->seekable)
        return fail(WRONG_USAGE, "--loop needs a file; %s cannot be read twice", label);
    return 0;
}

static void clear_backlog(struct source *source)
{
    packet_list_clear(&source->video_backlog);
    packet_list_clear(&source->other_backlog);
}

void source_close(struct source **closed)
{
    struct source *source = *closed;
    if (!source)
        return;
    clear_backlog(source);
    av_packet_free(&source->scratch);
    av_frame_free(&source->scouted);
    decoder_close(&source->scout);
    timeline_close(&source->timeline);
    demuxer_close(&source->demuxer);
    avformat_free_context(source->catalog);
    av_freep(closed);
}

const AVFormatContext *source_catalog(const struct source *source)
{
    return source->catalog;
}

bool source_is_seekable(const struct source *source)
{
    return source->seekable;
}

bool source_outruns_time(const struct source *source)
{
    return source->seekable || demuxer_reads_segments(&source->demuxer);
}

static bool clock_may_jump(const struct source *source)
{
    return source->demuxer.format->flags & AVFMT_TS_DISCONT;
}

bool source_may_begin_midway(const struct source *source)
{
    return clock_may_jump(source) || source->params->live ||
           source->demuxer.format->flags & AVFMT_NOTIMESTAMPS;
}

/* A broadcast clock has no zero of its own, so it begins where the wanted tracks do. */
static int64_t find_origin(const struct source *source)
{
    if (source->demuxer.times_arrivals)
        return AV_NOPTS_VALUE;
    if (!clock_may_jump(source))
        return source->demuxer.context->start_time;
    int64_t origin = AV_NOPTS_VALUE;
    for (unsigned i = 0; i < source->catalog->nb_streams; i++) {
        const AVStream *track = source->catalog->streams[i];
        int64_t start = to_microseconds(track->start_time, track->time_base);
        if (source->wanted[i] && !track_is_sparse(track) && start != AV_NOPTS_VALUE &&
            (origin == AV_NOPTS_VALUE || start < origin))
            origin = start;
    }
    return origin;
}

int source_select(struct source *source, const bool *wanted)
{
    source->wanted = wanted;
    int64_t origin = find_origin(source);
    source->catalog->start_time = origin == AV_NOPTS_VALUE ? 0 : origin;
    int err = timeline_init(&source->timeline, (int)source->catalog->nb_streams, origin,
                            clock_may_jump(source) || source->params->live);
    if (source->catalog->duration > 0)
        source->timeline.last =
            av_sat_add64(source->catalog->start_time, source->catalog->duration);
    return err;
}

static int follow_new_connection(struct source *source, AVPacket *packet)
{
    const AVStream *stream = source->demuxer.context->streams[packet->stream_index];
    packet->stream_index = matching_track(source->catalog, source->demuxer.context, stream->index);
    if (packet->stream_index < 0)
        return 0;
    enum AVCodecID codec = stream->codecpar->codec_id;
    if (codec != source->catalog->streams[packet->stream_index]->codecpar->codec_id)
        return fail(AVERROR(ENOSYS), "%s came back as %s, which it was not before; start again",
                    source->params->location->label, avcodec_get_name(codec));
    int64_t downtime = reconnection_succeeded(&source->reconnection, &source->demuxer);
    if (downtime)
        timeline_resume(&source->timeline, downtime);
    bool first_picture = packet->stream_index == source->main_track && !source->pass_has_video;
    return first_picture ? attach_new_extradata(packet, stream) : 0;
}

/* Returns false for a packet that nobody wants. */
static bool adopt(struct source *source, AVPacket *packet)
{
    if (packet->stream_index < 0 || packet->stream_index >= (int)source->catalog->nb_streams) {
        if (!source->noted_late_track)
            note("a track that begins partway through %s is left out; to find it, add "
                 "-I analyzeduration=1G -I probesize=1G",
                 source->params->location->label);
        source->noted_late_track = true;
        return false;
    }
    const AVStream *track = source->catalog->streams[packet->stream_index];
    if (!source->wanted[track->index] || track_is_cover(track))
        return false;
    av_packet_rescale_ts(packet, packet->time_base, track->time_base);
    packet->time_base = track->time_base;
    timeline_place(&source->timeline, packet, track);
    source->pass_has_video |= track->index == source->main_track;
    return true;
}

/* An input that can no longer be read counts as one that was cut short. */
static int read_wanted(struct source *source, AVPacket *packet)
{
    for (int errors = 0; !source->end_reason;) {
        int err = demuxer_read(&source->demuxer, packet);
        if (err == AVERROR_EXIT || err == AVERROR(ENOMEM))
            return err;
        if (err < 0) {
            source->demuxer.damaged |= err != AVERROR_EOF;
            if (err != AVERROR_INVALIDDATA || ++errors == MAX_READ_ERRORS)
                source->end_reason = err;
            continue;
        }
        err = source->reconnected ? follow_new_connection(source, packet) : 0;
        if (err >= 0 && adopt(source, packet))
            return 0;
        av_packet_unref(packet);
        if (err < 0)
            return err;
    }
    return AVERROR_EOF;
}

/* ---- Seeking ---- */

static void restart(struct source *source)
{
    clear_backlog(source);
    timeline_restart(&source->timeline, source->pass_start - source->catalog->start_time);
    source->end_reason = 0;
    source->demuxer.damaged = false;
}

/* Not every demuxer can seek to its very first packet, but all can be opened again. */
static int rewind_input(struct source *source)
{
    int err = demuxer_reopen(&source->demuxer);
    if (err == AVERROR_EXIT)
        return err;
    if (err < 0)
        return fail(err, "cannot read %s again: %s", source->params->location->label,
                    report_reason(err));
    restart(source);
    return 0;
}

static int jump_near(struct source *source, int64_t time)
{
    AVRational time_base = source->catalog->streams[source->main_track]->time_base;
    int64_t ticks = to_ticks(time - source->pass_start + source->catalog->start_time, time_base);
    int err =
        av_seek_frame(source->demuxer.context, source->main_track, ticks, AVSEEK_FLAG_BACKWARD);
    restart(source);
    return err;
}

static int open_scout(struct source *source)
{
    if (source->scout)
        return 0;
    source->scouted = av_frame_alloc();
    struct decoder_params params = { source->catalog->streams[source->main_track],
                                     .low_delay = true };
    return source->scouted ? decoder_open(&source->scout, &params) : AVERROR(ENOMEM);
}

/* Containers flag some packets as key frames that are none, so this decodes it to be sure. */
static bool is_key_frame(struct source *source, const AVPacket *packet)
{
    const AVCodecParameters *track = source->catalog->streams[source->main_track]->codecpar;
    const AVCodecDescriptor *codec = avcodec_descriptor_get(track->codec_id);
    if (!(packet->flags & AV_PKT_FLAG_KEY) || (codec && codec->props & AV_CODEC_PROP_INTRA_ONLY))
        return packet->flags & AV_PKT_FLAG_KEY;
    decoder_reset(source->scout, true);
    decoder_send(source->scout, packet);
    decoder_send(source->scout, nullptr);
    return decoder_receive(source->scout, source->scouted) >= 0 &&
           (source->scouted->pict_type == AV_PICTURE_TYPE_I || frame_is_key(source->scouted));
}

/* After a key frame in an open GOP of H.264, FFmpeg drops the pictures that it still holds if the
 * stream ends before that key frame has come out. So decoding begins at one that is further back.
 */
static bool is_too_near(const struct source *source, const AVPacket *key, int64_t target)
{
    const AVStream *track = source->catalog->streams[source->main_track];
    int64_t lead = MAX_REORDERED_FRAMES * track_period(track);
    return track->codecpar->codec_id == AV_CODEC_ID_H264 && packet_start(key) > target - lead &&
           !landmarks_find(track->codecpar, key).restarts;
}

static bool backlog_has_room(const struct source *source)
{
    return source->video_backlog.bytes + source->other_backlog.bytes < MAX_BACKLOG_BYTES;
}

/* Reads on until the main track passes `target`, keeping in the backlog what follows the last key
 * frame before it. Returns whether it met one. */
static int scan(struct source *source, int64_t target)
{
    AVPacket *packet = source->scratch;
    bool found = false, passed = false;
    int err = open_scout(source);
    while (!passed && err >= 0 && backlog_has_room(source) &&
           (err = read_wanted(source, packet)) >= 0) {
        if (packet->stream_index != source->main_track) {
            if (packet_end(packet) > target - AUDIO_PREROLL)
                err = packet_list_push(&source->other_backlog, packet);
            av_packet_unref(packet);
            continue;
        }
        passed = packet_start(packet) > target;
        if (!passed && packet->pts != AV_NOPTS_VALUE && !is_too_near(source, packet, target) &&
            is_key_frame(source, packet)) {
            packet_list_clear(&source->video_backlog);
            source->demuxer.damaged = false;
            found = true;
        }
        err = packet_list_push(&source->video_backlog, packet);
    }
    return err < 0 && err != AVERROR_EOF ? err : found;
}

/* Only decoding tells whether the frames that lead up to the first key frame are shown. Keeps all
 * that it reads in the backlog, and leaves `time` alone if no frame comes out. */
static int find_first_frame(struct source *source, int64_t *time)
{
    AVPacket *packet = source->scratch;
    int err = open_scout(source);
    while (*time == AV_NOPTS_VALUE && err >= 0 && backlog_has_room(source) &&
           (err = read_wanted(source, packet)) >= 0) {
        bool is_main = packet->stream_index == source->main_track;
        if (is_main && decoder_send(source->scout, packet) >= 0 &&
            decoder_receive(source->scout, source->scouted) >= 0)
            *time = to_microseconds(source->scouted->pts, source->scouted->time_base);
        err = packet_list_push(is_main ? &source->video_backlog : &source->other_backlog, packet);
    }
    return err == AVERROR_EOF ? 0 : err;
}

static int count_wanted(const struct source *source, bool (*matches)(const AVStream *track))
{
    int count = 0;
    for (unsigned i = 0; i < source->catalog->nb_streams; i++)
        count += source->wanted[i] && matches(source->catalog->streams[i]);
    return count;
}

int source_seek(struct source *source, int64_t time)
{
    /* Without an index, a seek lands anywhere. Go further back until a key frame turns up. */
    int64_t margin = count_wanted(source, track_is_sparse) ? SUBTITLE_MARGIN : INTERLEAVE_MARGIN;
    int result = 0;
    for (; !result && time - margin > source->pass_start && jump_near(source, time - margin) >= 0;
         margin *= 4)
        result = scan(source, time);
    if (!result && (result = rewind_input(source)) >= 0)
        result = scan(source, time);
    return FFMIN(result, 0);
}

int source_skip(struct source *source, int64_t start, int64_t *first_frame)
{
    *first_frame = AV_NOPTS_VALUE;
    if (count_wanted(source, track_is_video) > 1) /* each has key frames of its own */
        return 0;
    int err = find_first_frame(source, first_frame);
    if (err < 0 || *first_frame == AV_NOPTS_VALUE ||
        source->demuxer.format->flags & AVFMT_NOTIMESTAMPS)
        return err;
    int64_t target = *first_frame + start;
    err = source->seekable && !clock_may_jump(source) ? source_seek(source, target)
                                                      : scan(source, target);
    return FFMIN(err, 0);
}

/* ---- Reading ---- */

/* What follows the end of the input: another pass, another connection, or nothing. */
static int go_on(struct source *source)
{
    const struct input_params *params = source->params;
    int reason = source->end_reason, err;
    if (params->location->kind == LOCATION_CAMERA)
        return camera_failure(params->location, reason);
    if (params->loop && source->pass_has_video) {
        source->pass_start = source->timeline.end;
        err = rewind_input(source);
    } else if (params->live && params->location->kind == LOCATION_NETWORK && !source->seekable) {
        source->reconnected = true;
        source->end_reason = 0;
        err = reconnect(&source->reconnection, &source->demuxer, reason);
    } else {
        return AVERROR_EOF;
    }
    source->pass_has_video = false;
    return err < 0 ? err : SOURCE_SEAM;
}

int source_read(struct source *source, AVPacket *packet)
{
    if (packet_list_pop(&source->video_backlog, packet) ||
        packet_list_pop(&source->other_backlog, packet))
        return 0;
    int err = source->demuxer.damaged ? AVERROR_EOF : read_wanted(source, packet);
    if (err != AVERROR_EOF)
        return err;
    if (source->demuxer.damaged) {
        source->demuxer.damaged = false;
        return SOURCE_DAMAGE;
    }
    return go_on(source);
}
