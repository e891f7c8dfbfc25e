#include "cli/span.h"

#include "io/catalog.h"
#include "io/timing.h"

/* Containers round times to the millisecond, and so do people. */
#define TOLERANCE (MILLISECOND / 2)

/* These bound memory when the main track ends long before the others. */
enum {
    MAX_HELD = 4096,
    MAX_HELD_FRAMES = 64,
};

static void shift_frame(AVFrame *frame, int64_t microseconds)
{
    frame->pts += to_ticks(microseconds, frame->time_base);
}

/* Shortens a packet by so much at each end. Compressed sound can only be told to stop early. */
static void trim(AVPacket *packet, const AVCodecParameters *codec, int64_t head, int64_t tail)
{
    int64_t sample_bytes = pcm_sample_bytes(codec);
    if (sample_bytes) {
        AVRational sample = { 1, codec->sample_rate };
        int skipped = (int)FFMIN(to_ticks(head, sample) * sample_bytes, packet->size);
        packet->data += skipped;
        packet->size -= skipped;
        packet->size -= (int)FFMIN(to_ticks(tail, sample) * sample_bytes, packet->size);
    } else if (codec->codec_type == AVMEDIA_TYPE_AUDIO) {
        head = 0;
    }
    packet_shift(packet, head);
    packet->duration = FFMAX(packet->duration - to_ticks(head + tail, packet->time_base), 0);
}

/* Cuts a packet to fit. Returns false if nothing of it is wanted. */
static bool fit_packet(const struct span *span, AVPacket *packet)
{
    const AVCodecParameters *codec = span->catalog->streams[packet->stream_index]->codecpar;
    int64_t start = packet_start(packet), end = packet_end(packet);
    int64_t begin = span->cut->begin;
    if (start == AV_NOPTS_VALUE)
        return true;
    int64_t preroll = codec->codec_type == AVMEDIA_TYPE_AUDIO ? AUDIO_PREROLL : 0;
    /* A subtitle with no duration lasts until the next, so an early one may well be seen. */
    bool is_past = start < begin && end <= begin - preroll && (span->rebase || end > start);
    if (start >= span->cut->end || is_past)
        return false;
    if (start < begin || end > span->cut->end)
        trim(packet, codec, FFMAX(begin - start, 0),
             end > span->cut->end ? end - span->cut->end : 0);
    packet_shift(packet, -begin);
    return packet->size || end == start;
}

static bool fit_frame(const struct span *span, struct item *item)
{
    item->time = item->position - span->first_frame;
    shift_frame(item->frame, -span->cut->begin);
    return (!span->rebase || item->position >= span->cut->begin - TOLERANCE) &&
           item->position < span->cut->end - TOLERANCE;
}

static int settle(struct span *span, struct item *item)
{
    if (span->frames_kept && (item->frame ? fit_frame(span, item) : fit_packet(span, item->packet)))
        return queue_push(span->output, item);
    item_free(item);
    return 0;
}

static bool is_decided(const struct span *span, const struct item *item)
{
    if (!span->frames_kept) {
        int64_t end = item->packet ? packet_end(item->packet) : item->position;
        return span->rebase && end < span->horizon - AUDIO_PREROLL;
    }
    if (span->over || (!span->duration && !span->frames))
        return true;
    return (item->packet ? packet_end(item->packet) : item->position) <= span->horizon;
}

static int release(struct span *span)
{
    int kept = 0, err = 0;
    bool frames_overflow = span->held_frames > MAX_HELD_FRAMES;
    for (int i = 0; i < span->held_count; i++) {
        struct item *item = &span->held[i];
        bool overdue =
            span->frames_kept && (item->frame ? frames_overflow : span->held_count - i > MAX_HELD);
        if (err >= 0 && (overdue || is_decided(span, item))) {
            span->held_frames -= item->kind == ITEM_FRAME;
            err = settle(span, item);
        } else {
            span->held[kept++] = *item;
        }
    }
    span->held_count = kept;
    return err;
}

static int add_main_frame(struct span *span, struct item *item)
{
    if (span->first_frame == AV_NOPTS_VALUE)
        span->first_frame = item->position;
    int64_t time = item->position - span->first_frame;
    bool early = span->start && time < span->start - TOLERANCE;
    bool late = (span->frames && span->frames_kept == span->frames) ||
                (span->duration && time >= span->start + span->duration - TOLERANCE);
    span->horizon = item->position;
    if (late && !span->over) {
        span->over = true;
        span->cut->end = item->position;
    }
    if (early || span->over) {
        item_free(item);
        return release(span);
    }

    if (!span->frames_kept++) {
        span->cut->begin = span->rebase ? item->position : FFMIN(item->position, 0);
        if (span->duration) /* in case the video ends first */
            span->cut->end = span->first_frame + span->start + span->duration;
    }
    int err = settle(span, item);
    return err < 0 ? err : release(span);
}

int span_add(struct span *span, struct item *item)
{
    if (item->kind == ITEM_FRAME && item->track == span->main_track)
        return add_main_frame(span, item);
    if (!av_dynarray2_add((void **)&span->held, &span->held_count, sizeof *item,
                          (const uint8_t *)item)) {
        item_free(item);
        return AVERROR(ENOMEM);
    }
    span->held_frames += item->kind == ITEM_FRAME;
    *item = (struct item){ 0 };
    return release(span);
}

int span_flush(struct span *span)
{
    int err = 0;
    for (int i = 0; i < span->held_count && err >= 0; i++)
        err = settle(span, &span->held[i]);
    span_close(span);
    return err;
}

void span_close(struct span *span)
{
    for (int i = 0; i < span->held_count; i++)
        item_free(&span->held[i]);
    av_freep(&span->held);
    span->held_count = span->held_frames = 0;
}
