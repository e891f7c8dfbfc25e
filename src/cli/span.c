#include "cli/span.h"

#include "io/compat.h"
#include "io/input/catalog.h"
#include "io/timing.h"

static constexpr int64_t LONGEST_SNAP = 100 * MILLISECOND;

/* These bound memory when the main track starts long after the others, or ends long before. */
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

bool cut_packet(const struct cut *cut, bool rebase, const AVCodecParameters *codec,
                AVPacket *packet)
{
    int64_t start = packet_start(packet), end = packet_end(packet);
    int64_t begin = cut->begin;
    if (start == AV_NOPTS_VALUE)
        return true;
    int64_t preroll = codec->codec_type == AVMEDIA_TYPE_AUDIO ? AUDIO_PREROLL : 0;
    /* A subtitle with no duration lasts until the next, so an early one may well be seen. */
    bool is_past = start < begin && end <= begin - preroll && (rebase || end > start);
    if (start >= cut->end || is_past)
        return false;
    if (start < begin || end > cut->end)
        trim(packet, codec, FFMAX(begin - start, 0), end > cut->end ? end - cut->end : 0);
    packet_shift(packet, -begin);
    return packet->size || end == start;
}

static bool fit_frame(const struct span *span, struct item *item)
{
    item->time = span->first_frame == AV_NOPTS_VALUE ? 0 : item->position - span->first_frame;
    int64_t left = span->cut->end - FFMAX(item->position, 0);
    if (to_microseconds(FRAME_DURATION(item->frame), item->frame->time_base) - LONGEST_SNAP > left)
        FRAME_DURATION(item->frame) = FFMAX(to_ticks(left, item->frame->time_base), 1);
    shift_frame(item->frame, -span->cut->begin);
    return (!span->rebase || item->position >= span->cut->begin - TIME_TOLERANCE) &&
           item->position < span->cut->end - TIME_TOLERANCE;
}

static int settle(struct span *span, struct item *item)
{
    const AVCodecParameters *codec = span->catalog->streams[item->track]->codecpar;
    if (span->begun && (item->frame ? fit_frame(span, item)
                                    : cut_packet(span->cut, span->rebase, codec, item->packet)))
        return queue_push(span->output, item);
    item_free(item);
    return 0;
}

static bool is_decided(const struct span *span, const struct item *item)
{
    if (!span->begun) {
        int64_t end = item->packet ? packet_end(item->packet) : item->position;
        return span->rebase && end < span->horizon - AUDIO_PREROLL;
    }
    if (span->over || (!span->duration && !span->frames))
        return true;
    return (item->packet ? packet_end(item->packet) : item->position) <= span->horizon;
}

/* Settles what is decided, and the oldest `overdue` items in any case. */
static int release(struct span *span, int overdue)
{
    int kept = 0, err = 0;
    for (int i = 0; i < span->held_count; i++) {
        struct item *item = &span->held[i];
        if (err >= 0 && (i < overdue || is_decided(span, item))) {
            span->held_frames -= item->kind == ITEM_FRAME;
            err = settle(span, item);
        } else {
            span->held[kept++] = *item;
        }
    }
    span->held_count = kept;
    return err;
}

/* A cut falls on a frame, unless the picture rests there so long that sound would be gained or
 * lost, as in a screen recording. */
static int64_t cut_near(int64_t asked, int64_t frame)
{
    return frame - asked > LONGEST_SNAP ? asked : frame;
}

static void begin(struct span *span, int64_t position)
{
    int64_t asked = span->first_frame + span->start;
    span->cut->begin = span->rebase ? cut_near(asked, position) : FFMIN(position, 0);
    span->begun = true;
    if (span->duration) /* until a frame marks it */
        span->cut->end = asked + span->duration;
}

static int settle_in_slice(struct span *span, struct item *item)
{
    int place = slice_place(span->slice, item->position);
    item->is_context = place == PLACE_CONTEXT;
    if (place == PLACE_CONTEXT || place == PLACE_INSIDE)
        return settle(span, item);
    if (place == PLACE_LATE) {
        span->over = true;
        span->cut->end = item->position;
    }
    item_free(item);
    return FFMIN(place, 0);
}

static int add_main_frame(struct span *span, struct item *item)
{
    if (span->first_frame == AV_NOPTS_VALUE)
        span->first_frame = item->position;
    int64_t time = item->position - span->first_frame;
    bool early = span->start && time < span->start - TIME_TOLERANCE;
    bool late = (span->frames && span->frames_kept == span->frames) ||
                (span->duration && time >= span->start + span->duration - TIME_TOLERANCE);
    span->horizon = item->position;
    if (late && !span->over) {
        span->over = true;
        span->cut->end = span->duration ? cut_near(span->cut->end, item->position) : item->position;
    }
    if (early || span->over) {
        item_free(item);
        return release(span, 0);
    }
    if (!span->frames_kept++)
        begin(span, item->position);
    int err = span->slice ? settle_in_slice(span, item) : settle(span, item);
    return err < 0 ? err : release(span, 0);
}

int span_open(struct span *span)
{
    if (!span->slice || !span->slice->opening)
        return 0;
    struct item item = { .kind = ITEM_FRAME, .track = span->main_track };
    FFSWAP(AVFrame *, item.frame, span->slice->opening);
    item.position = to_microseconds(item.frame->pts, item.frame->time_base);
    return add_main_frame(span, &item);
}

int span_add(struct span *span, struct item *item)
{
    if (item->kind == ITEM_FRAME && item->track == span->main_track)
        return add_main_frame(span, item);
    if (span->slice) {
        item_free(item);
        return 0;
    }
    if (is_decided(span, item))
        return settle(span, item);
    if (!av_dynarray2_add((void **)&span->held, &span->held_count, sizeof *item,
                          (const uint8_t *)item)) {
        item_free(item);
        return AVERROR(ENOMEM);
    }
    span->held_frames += item->kind == ITEM_FRAME;
    *item = (struct item){};
    if (span->held_count <= MAX_HELD && span->held_frames <= MAX_HELD_FRAMES)
        return 0;
    span->begun |= !span->rebase; /* a main track that is this late cannot begin before zero */
    return span->begun || span->held_frames > MAX_HELD_FRAMES ? release(span, span->held_count / 2)
                                                              : 0;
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
