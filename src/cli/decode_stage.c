#include "cli/stages.h"

#include <libavutil/time.h>

#include "cli/deferral.h"
#include "cli/stop.h"
#include "io/decode/decoder.h"
#include "io/timing.h"

struct video_track {
    struct decoder *decoder; /* opened by the first packet */
    bool awaits_key;
};

struct decoding {
    const struct decode_stage *stage;
    struct span *span;
    struct video_track *tracks;
    struct deferral deferral;
    int64_t read_at;     /* of the latest packet */
    int64_t seek_target; /* earlier frames only lead up to it */
    bool has_decoded, ended;
};

/* Loss is a fact of life on a live stream, and a span is not spoilt by what follows it. */
static void note_damage(const struct decoding *decoding)
{
    if (!decoding->stage->live && !decoding->span->over)
        report_damage();
}

/* nullptr also when the span is over and no seek can come, as what it holds is then of no use. */
static struct decoder *decoder_of(const struct decoding *decoding, int track)
{
    const struct span *span = decoding->span;
    bool is_finished = track == span->main_track && span->over && !decoding->stage->seekable;
    return is_finished ? nullptr : decoding->tracks[track].decoder;
}

/* ---- One video track ---- */

/* Returns how many frames it took, 0 or 1. */
static int take_frame(struct decoding *decoding, int track)
{
    struct decoder *decoder = decoder_of(decoding, track);
    if (!decoder)
        return 0;
    struct item item = { .kind = ITEM_FRAME, .track = track, .read_at = decoding->read_at };
    item.frame = av_frame_alloc();
    int err = item.frame ? decoder_receive(decoder, item.frame) : AVERROR(ENOMEM);
    if (decoder_take_damage(decoder))
        note_damage(decoding);
    if (err >= 0) {
        decoding->has_decoded = true;
        item.position = to_microseconds(item.frame->pts, item.frame->time_base);
        if (item.position >= decoding->seek_target)
            err = span_add(decoding->span, &item);
    }
    item_free(&item);
    return err >= 0 ? 1 : err == AVERROR(EAGAIN) ? 0 : err;
}

static int take_frames(struct decoding *decoding, int track)
{
    int result;
    while ((result = take_frame(decoding, track)) > 0)
        continue;
    return result;
}

/* A live decoder that is behind skips packets, and then can only go on from a key frame. */
static bool should_skip(struct decoding *decoding, const struct item *item, const AVStream *stream)
{
    const struct decode_stage *stage = decoding->stage;
    struct video_track *track = &decoding->tracks[item->track];
    const AVCodecDescriptor *codec = avcodec_descriptor_get(stream->codecpar->codec_id);
    if (!stage->live)
        return false;
    bool stale = av_gettime_relative() - item->read_at > stage->max_age;
    if (codec && codec->props & AV_CODEC_PROP_INTRA_ONLY)
        return stale || (stage->newest_wins && queue_packet_count(stage->input));
    track->awaits_key = stale || (track->awaits_key && !(item->packet->flags & AV_PKT_FLAG_KEY));
    return track->awaits_key;
}

static int send_packet(struct decoding *decoding, const struct item *item)
{
    const struct decode_stage *stage = decoding->stage;
    const struct span *span = decoding->span;
    const AVStream *stream = span->catalog->streams[item->track];
    struct decoder **decoder = &decoding->tracks[item->track].decoder;
    if (span->over && (item->track == span->main_track ||
                       to_microseconds(item->packet->dts, stream->time_base) > span->cut->end))
        return 0;
    if (should_skip(decoding, item, stream)) {
        stage->stats->dropped += item->track == span->main_track;
        return 0;
    }

    int err = 0;
    if (!*decoder) {
        struct decoder_params params = {
            .track = stream,
            .low_delay = stage->live,
            .joins_midway = stage->joins_midway || !(item->packet->flags & AV_PKT_FLAG_KEY),
            .means.pool = stage->hardware->decoding.pool,
        };
        if (item->track == span->main_track) {
            params.means = stage->hardware->decoding;
            params.means.splits = stage->may_split;
        }
        err = decoder_open(decoder, &params);
    }
    decoding->read_at = item->read_at;
    return err < 0 ? err : decoder_send(*decoder, item->packet);
}

/* ---- The tracks in step ---- */

static int take_deferred(struct decoding *decoding, struct item *item)
{
    if (item->kind == ITEM_DAMAGE) {
        note_damage(decoding);
        return 0;
    }
    if (!track_is_video(decoding->span->catalog->streams[item->track]))
        return span_add(decoding->span, item);
    int err = send_packet(decoding, item);
    return err < 0 ? err : take_frames(decoding, item->track);
}

static int take_due_items(struct decoding *decoding)
{
    const struct decoder *decoder = decoder_of(decoding, decoding->span->main_track);
    int64_t backlog = decoder ? decoder_backlog(decoder) : 0;
    int err = 0;
    for (struct item item; err >= 0 && deferral_take_due(&decoding->deferral, backlog, &item);) {
        err = take_deferred(decoding, &item);
        item_free(&item);
    }
    return err;
}

/* Takes the main track's frames, each with the items that were waiting for it. */
static int catch_up(struct decoding *decoding)
{
    for (;;) {
        int taken = take_frame(decoding, decoding->span->main_track);
        int err = taken < 0 ? taken : take_due_items(decoding);
        if (err < 0 || !taken)
            return err;
    }
}

static int drain(struct decoding *decoding, int track)
{
    struct decoder *decoder = decoder_of(decoding, track);
    int err = decoder ? decoder_send(decoder, nullptr) : 0;
    if (err >= 0)
        err =
            track == decoding->span->main_track ? catch_up(decoding) : take_frames(decoding, track);
    if (decoder)
        decoder_reset(decoder, false);
    return err;
}

static int drain_all(struct decoding *decoding)
{
    int main_track = decoding->span->main_track;
    int err = drain(decoding, main_track);
    for (int track = 0; track < (int)decoding->span->catalog->nb_streams && err >= 0; track++)
        err = track == main_track ? 0 : drain(decoding, track);
    return err;
}

static int defer(struct decoding *decoding, struct item *item)
{
    struct decoder *decoder = decoder_of(decoding, decoding->span->main_track);
    int err = deferral_add(&decoding->deferral, item);
    if (err >= 0 && decoder && deferral_is_full(&decoding->deferral))
        decoder_stop_reading_ahead(decoder);
    return err;
}

/* ---- The stage ---- */

static int explain_emptiness(const struct decoding *decoding)
{
    const struct span *span = decoding->span;
    const char *label = decoding->stage->label;
    if (span->over)
        return fail(AVERROR_EOF, "%s has no frame in that span; lengthen --duration", label);
    if (span->start && (decoding->has_decoded || span->first_frame != AV_NOPTS_VALUE))
        return fail(AVERROR_EOF, "%s ends before --start %.3f; give an earlier time", label,
                    (double)span->start / SECOND);
    return fail(AVERROR_INVALIDDATA, "no frame of %s can be decoded; -v shows why", label);
}

static int end(struct decoding *decoding)
{
    int err = drain_all(decoding);
    if (err >= 0)
        err = span_flush(decoding->span);
    if (err >= 0 && !decoding->span->frames_kept && !stop_requested())
        return explain_emptiness(decoding);
    decoding->ended = true;
    return err < 0 ? err : queue_push(decoding->span->output, &(struct item){ .kind = ITEM_END });
}

static int take_in_step(struct decoding *decoding, struct item *item)
{
    struct span *span = decoding->span;
    bool is_packet = item->kind == ITEM_PACKET,
         is_main = is_packet && item->track == span->main_track;
    int64_t position = item->position, lag = decoding->stage->lag;
    decoding->deferral.main_packets += is_main;
    int err = is_main ? send_packet(decoding, item) : defer(decoding, item);
    if (err >= 0)
        err = catch_up(decoding);
    bool complete = is_packet && span->over && (!lag || position > span->cut->end + lag);
    return err >= 0 && complete ? end(decoding) : err;
}

static int take_seek(struct decoding *decoding, struct item *item)
{
    struct span *span = decoding->span;
    struct decoder *decoder = decoding->tracks[span->main_track].decoder;
    if (decoder)
        decoder_reset(decoder, true);
    decoding->seek_target = item->position;
    decoding->ended = span->over = false;
    return queue_push(span->output, item);
}

static int take(struct decoding *decoding, struct item *item)
{
    if (item->kind == ITEM_SEEK)
        return take_seek(decoding, item);
    if (decoding->ended)
        return 0;
    switch (item->kind) {
    case ITEM_PACKET:
    case ITEM_DAMAGE:
        return take_in_step(decoding, item);
    case ITEM_SEAM:
        return drain_all(decoding);
    default:
        return end(decoding);
    }
}

static void print_tally(const struct decoding_tally *tally)
{
    if (tally->most_lanes)
        alert("up to %d decoders took %d pieces in software and %d on NVDEC; %d were decoded again",
              tally->most_lanes, tally->in_software, tally->on_nvdec, tally->again);
}

int run_decode_stage(const struct decode_stage *stage)
{
    unsigned track_count = stage->span->catalog->nb_streams;
    struct decoding decoding = {
        .stage = stage,
        .span = stage->span,
        .tracks = av_calloc(track_count, sizeof *decoding.tracks),
        .seek_target = INT64_MIN,
    };
    if (!decoding.tracks)
        return AVERROR(ENOMEM);
    int err = 0;
    for (struct item item; err >= 0 && (!decoding.ended || stage->seekable) &&
                           queue_pop(stage->input, &item, true) >= 0;) {
        err = take(&decoding, &item);
        item_free(&item);
    }
    if (err >= 0 && !decoding.ended)
        err = end(&decoding);
    deferral_close(&decoding.deferral);
    for (unsigned track = 0; track < track_count; track++)
        decoder_close(&decoding.tracks[track].decoder);
    av_free(decoding.tracks);
    span_close(stage->span);
    if (stage->hardware->options->stats)
        print_tally(stage->hardware->decoding.tally);
    return err;
}
