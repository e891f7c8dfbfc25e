#include "cli/stages.h"

#include <libavutil/time.h>

#include "cli/stop.h"
#include "io/decoder.h"
#include "io/timing.h"

struct video_track {
    struct decoder *decoder; /* opened by the first packet */
    bool awaits_key;
};

struct decoding {
    const struct decode_stage *stage;
    struct span *span;
    struct video_track *tracks;
    int64_t read_at;     /* of the latest packet */
    int64_t seek_target; /* earlier frames only lead up to it */
    bool has_decoded, ended;
};

static int take_frames(struct decoding *decoding, int track)
{
    struct decoder *decoder = decoding->tracks[track].decoder;
    int err = 0;
    while (err >= 0) {
        struct item item = { .kind = ITEM_FRAME, .track = track, .read_at = decoding->read_at };
        item.frame = av_frame_alloc();
        err = item.frame ? decoder_receive(decoder, item.frame) : AVERROR(ENOMEM);
        /* Loss is a fact of life on a live stream, and a span is not spoilt by what follows it. */
        if (decoder_take_damage(decoder) && !decoding->stage->live && !decoding->span->over)
            report_damage();
        if (err >= 0) {
            decoding->has_decoded = true;
            item.position = to_microseconds(item.frame->pts, item.frame->time_base);
            if (item.position >= decoding->seek_target)
                err = span_add(decoding->span, &item);
        }
        item_free(&item);
    }
    return err == AVERROR(EAGAIN) ? 0 : err;
}

static int drain(struct decoding *decoding, int track)
{
    struct decoder *decoder = decoding->tracks[track].decoder;
    int err = decoder ? decoder_send(decoder, NULL) : 0;
    if (decoder && err >= 0) {
        err = take_frames(decoding, track);
        decoder_reset(decoder, false);
    }
    return err;
}

static int drain_all(struct decoding *decoding)
{
    int err = 0;
    for (int track = 0; track < (int)decoding->span->catalog->nb_streams && err >= 0; track++)
        err = drain(decoding, track);
    return err;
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

static int decode_packet(struct decoding *decoding, const struct item *item)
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
        };
        err = decoder_open(decoder, &params);
    }
    decoding->read_at = item->read_at;
    if (err >= 0)
        err = decoder_send(*decoder, item->packet);
    return err < 0 ? err : take_frames(decoding, item->track);
}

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

static int take_packet(struct decoding *decoding, struct item *item)
{
    struct span *span = decoding->span;
    int64_t position = item->position;
    int err = track_is_video(span->catalog->streams[item->track]) ? decode_packet(decoding, item)
                                                                  : span_add(span, item);
    int64_t lag = decoding->stage->lag;
    bool complete =
        span->over && (!lag || position == AV_NOPTS_VALUE || position > span->cut->end + lag);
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
        return take_packet(decoding, item);
    case ITEM_DAMAGE:
        if (!decoding->stage->live && !decoding->span->over)
            report_damage();
        return 0;
    case ITEM_SEAM:
        return drain_all(decoding);
    default:
        return end(decoding);
    }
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
    for (unsigned track = 0; track < track_count; track++)
        decoder_close(&decoding.tracks[track].decoder);
    av_free(decoding.tracks);
    span_close(stage->span);
    return err;
}
