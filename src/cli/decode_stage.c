#include "cli/stages.h"

#include <libavutil/fifo.h>
#include <libavutil/time.h>

#include "cli/stop.h"
#include "io/decoder.h"
#include "io/timing.h"

/* Sound that goes on while the picture rests must not pile up behind it. */
enum {
    MAX_DEFERRED = 1 << 16,
    MAX_DEFERRED_BYTES = 128 << 20,
};

/* An item that waits for the main track's frames, so that the tracks stay in step however far its
 * decoder reads ahead. */
struct deferred {
    struct item item;
    int64_t main_packets; /* that came before it */
};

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

    AVFifo *deferred;
    int64_t deferred_bytes, main_packets;
};

static int take_due_items(struct decoding *decoding);

/* With no seek to come, what the main decoder still holds is of no use. */
static bool is_finished(const struct decoding *decoding, int track)
{
    const struct span *span = decoding->span;
    return track == span->main_track && span->over && !decoding->stage->seekable;
}

static int take_frames(struct decoding *decoding, int track)
{
    struct decoder *decoder = decoding->tracks[track].decoder;
    int err = 0;
    while (err >= 0 && !is_finished(decoding, track)) {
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
        if (err >= 0 && track == decoding->span->main_track)
            err = take_due_items(decoding);
    }
    return err == AVERROR(EAGAIN) ? 0 : err;
}

static int drain(struct decoding *decoding, int track)
{
    struct decoder *decoder = decoding->tracks[track].decoder;
    if (!decoder || is_finished(decoding, track))
        return 0;
    int err = decoder_send(decoder, NULL);
    if (err >= 0)
        err = take_frames(decoding, track);
    decoder_reset(decoder, false);
    return err;
}

static int drain_all(struct decoding *decoding)
{
    int main_track = decoding->span->main_track;
    int err = drain(decoding, main_track);
    if (err >= 0)
        err = take_due_items(decoding);
    for (int track = 0; track < (int)decoding->span->catalog->nb_streams && err >= 0; track++)
        err = track == main_track ? 0 : drain(decoding, track);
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
            .means.pool = stage->hardware->decoding.pool,
        };
        if (item->track == span->main_track) {
            params.means = stage->hardware->decoding;
            params.means.splits = stage->may_split;
        }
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

static int take_packet_or_damage(struct decoding *decoding, struct item *item)
{
    struct span *span = decoding->span;
    if (item->kind == ITEM_PACKET)
        return track_is_video(span->catalog->streams[item->track]) ? decode_packet(decoding, item)
                                                                   : span_add(span, item);
    if (!decoding->stage->live && !span->over)
        report_damage();
    return 0;
}

static int take_due_items(struct decoding *decoding)
{
    int main_track = decoding->span->main_track, err = 0;
    const struct decoder *decoder = decoding->tracks[main_track].decoder;
    int64_t backlog = decoder && !is_finished(decoding, main_track) ? decoder_backlog(decoder) : 0;
    for (struct deferred next; err >= 0 && av_fifo_peek(decoding->deferred, &next, 1, 0) >= 0 &&
                               next.main_packets <= decoding->main_packets - backlog;) {
        av_fifo_drain2(decoding->deferred, 1);
        decoding->deferred_bytes -= next.item.packet ? next.item.packet->size : 0;
        err = take_packet_or_damage(decoding, &next.item);
        item_free(&next.item);
    }
    return err;
}

static int defer(struct decoding *decoding, struct item *item)
{
    int err =
        av_fifo_write(decoding->deferred, &(struct deferred){ *item, decoding->main_packets }, 1);
    if (err < 0)
        return err;
    decoding->deferred_bytes += item->packet ? item->packet->size : 0;
    *item = (struct item){ 0 };
    int main_track = decoding->span->main_track;
    struct decoder *decoder = decoding->tracks[main_track].decoder;
    if (!decoder || (av_fifo_can_read(decoding->deferred) < MAX_DEFERRED &&
                     decoding->deferred_bytes < MAX_DEFERRED_BYTES))
        return 0;
    decoder_stop_reading_ahead(decoder);
    return take_frames(decoding, main_track);
}

static int take_in_step(struct decoding *decoding, struct item *item)
{
    struct span *span = decoding->span;
    bool is_packet = item->kind == ITEM_PACKET,
         is_main = is_packet && item->track == span->main_track;
    int64_t position = item->position, lag = decoding->stage->lag;
    decoding->main_packets += is_main;
    int err = is_main ? decode_packet(decoding, item) : defer(decoding, item);
    if (err >= 0)
        err = take_due_items(decoding);
    bool complete = is_packet && span->over &&
                    (!lag || position == AV_NOPTS_VALUE || position > span->cut->end + lag);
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

static void close_decoding(struct decoding *decoding)
{
    for (struct deferred left;
         decoding->deferred && av_fifo_read(decoding->deferred, &left, 1) >= 0;)
        item_free(&left.item);
    av_fifo_freep2(&decoding->deferred);
    for (unsigned i = 0; decoding->tracks && i < decoding->span->catalog->nb_streams; i++)
        decoder_close(&decoding->tracks[i].decoder);
    av_free(decoding->tracks);
    span_close(decoding->span);
}

int run_decode_stage(const struct decode_stage *stage)
{
    unsigned track_count = stage->span->catalog->nb_streams;
    struct decoding decoding = {
        .stage = stage,
        .span = stage->span,
        .tracks = av_calloc(track_count, sizeof *decoding.tracks),
        .seek_target = INT64_MIN,
        .deferred = av_fifo_alloc2(16, sizeof(struct deferred), AV_FIFO_FLAG_AUTO_GROW),
    };
    int err = decoding.tracks && decoding.deferred ? 0 : AVERROR(ENOMEM);
    if (err >= 0)
        av_fifo_auto_grow_limit(decoding.deferred, 2 * MAX_DEFERRED);
    for (struct item item; err >= 0 && (!decoding.ended || stage->seekable) &&
                           queue_pop(stage->input, &item, true) >= 0;) {
        err = take(&decoding, &item);
        item_free(&item);
    }
    if (err >= 0 && !decoding.ended)
        err = end(&decoding);
    close_decoding(&decoding);
    if (stage->hardware->options->stats)
        print_tally(stage->hardware->decoding.tally);
    return err;
}
