#include "io/decode/splitter.h"

#include "io/decode/crew.h"
#include "io/decode/cutter.h"
#include "io/packet_list.h"

/* Packets that are decoded on the caller's thread, after some of their frames have been given. */
struct replay {
    struct codec *codec;
    struct packet_list packets;
    int64_t given; /* the pts of the last frame not to give again; AV_NOPTS_VALUE once past it */
    int64_t end;
    bool is_last; /* it goes on with whatever is sent */
    bool drained;
};

struct splitter {
    struct codec_params lone;
    const struct decoding_means *means;
    struct cutter cutter;
    struct crew *crew;
    int crew_pieces;
    struct piece *previous; /* the last that the crew gave back */
    struct replay replay;
    int64_t last_pts;
    int64_t backlog, given_of_piece;
    bool draining, damaged;
};

struct splitter *splitter_open(const struct codec_params *lone, const struct decoding_means *means)
{
    struct splitter *splitter = av_malloc(sizeof *splitter);
    if (splitter)
        *splitter = (struct splitter){
            .lone = *lone,
            .means = means,
            .cutter = { .stream = lone->track->codecpar, .joins_midway = lone->joins_midway },
            .last_pts = AV_NOPTS_VALUE,
        };
    return splitter;
}

static void free_pieces(struct piece *piece)
{
    for (struct piece *next; piece; piece = next) {
        next = piece->next;
        piece_free(&piece);
    }
}

static void end_replay(struct replay *replay)
{
    codec_close(&replay->codec);
    packet_list_clear(&replay->packets);
}

void splitter_close(struct splitter **closed)
{
    struct splitter *splitter = *closed;
    if (!splitter)
        return;
    free_pieces(crew_dismiss(&splitter->crew));
    end_replay(&splitter->replay);
    piece_free(&splitter->previous);
    cutter_close(&splitter->cutter);
    av_freep(closed);
}

/* ---- Replays ---- */

static int queue_packets(struct replay *replay, const struct piece *piece, int count)
{
    int err = 0;
    for (int i = 0; i < count && err >= 0; i++) {
        AVPacket *copy = av_packet_clone(piece->packets[i]);
        err = copy ? packet_list_push(&replay->packets, copy) : AVERROR(ENOMEM);
        av_packet_free(&copy);
    }
    return err;
}

/* Opens the replay's decoder and queues what leads up to `piece`. */
static int begin_replay(struct splitter *splitter, const struct piece *piece,
                        struct codec_params params)
{
    const struct piece *from = piece->first ? piece : splitter->previous;
    struct replay *replay = &splitter->replay;
    bool repeats = !piece->first || splitter->given_of_piece;
    *replay =
        (struct replay){ .given = repeats ? splitter->last_pts : AV_NOPTS_VALUE, .end = INT64_MAX };
    params.joins_midway = from->joins_midway;
    int err = codec_open(&replay->codec, &params);
    if (err >= 0 && !from->first)
        err = codec_prime(replay->codec, splitter->cutter.primer);
    return err < 0 || from == piece ? err : queue_packets(replay, from, from->own_packets);
}

static int decode_again(struct splitter *splitter, const struct piece *piece)
{
    struct codec_params params = splitter->lone;
    params.nvdec = nullptr;
    params.repeatable = true;
    int err = begin_replay(splitter, piece, params);
    splitter->replay.end = piece->end;
    splitter->means->tally->again++;
    return err < 0 ? err : queue_packets(&splitter->replay, piece, piece->packet_count);
}

/* Frees `piece`, which may be nullptr, and all those after it. */
static int hand_over(struct splitter *splitter, struct piece *piece)
{
    struct piece **last = &piece;
    struct piece *rest[] = { crew_dismiss(&splitter->crew), splitter->cutter.open };
    splitter->cutter.open = nullptr;
    for (size_t i = 0; i < FF_ARRAY_ELEMS(rest); i++) {
        while (*last)
            last = &(*last)->next;
        *last = rest[i];
    }
    int err = piece ? begin_replay(splitter, piece, splitter->lone) : AVERROR_BUG;
    splitter->replay.is_last = true;
    for (const struct piece *next = piece; next && err >= 0; next = next->next)
        err = queue_packets(&splitter->replay, next, next->own_packets);
    free_pieces(piece);
    piece_free(&splitter->previous);
    return err;
}

static bool is_new(struct replay *replay, int64_t pts)
{
    bool was_given = replay->given != AV_NOPTS_VALUE && pts <= replay->given;
    if (!was_given || pts == replay->given)
        replay->given = AV_NOPTS_VALUE;
    return !was_given && pts < replay->end;
}

/* Returns AVERROR(EAGAIN) if there is nothing to send. */
static int feed_replay(struct splitter *splitter)
{
    struct replay *replay = &splitter->replay;
    if (splitter->means->should_stop())
        return AVERROR_EXIT;
    if (replay->packets.count) {
        AVPacket *packet = av_packet_alloc();
        if (!packet)
            return AVERROR(ENOMEM);
        packet_list_pop(&replay->packets, packet);
        int err = codec_send(replay->codec, packet);
        av_packet_free(&packet);
        return err;
    }
    if (replay->drained || (replay->is_last && !splitter->draining))
        return AVERROR(EAGAIN);
    replay->drained = true;
    return codec_send(replay->codec, nullptr);
}

static int receive_replayed(struct splitter *splitter, AVFrame *frame)
{
    struct replay *replay = &splitter->replay;
    for (;;) {
        int err = codec_receive(replay->codec, frame);
        splitter->damaged |= codec_take_damage(replay->codec);
        if (err >= 0 && is_new(replay, frame->pts))
            return 0;
        av_frame_unref(frame);
        if (err == AVERROR(EAGAIN))
            err = feed_replay(splitter);
        if (err < 0)
            return err;
    }
}

/* ---- Pieces ---- */

int splitter_send(struct splitter *splitter, const AVPacket *packet)
{
    splitter->draining |= !packet;
    if (splitter->replay.is_last)
        return packet ? codec_send(splitter->replay.codec, packet) : 0;
    struct piece *piece;
    splitter->backlog += packet != nullptr;
    int err = cutter_add(&splitter->cutter, packet, &piece);
    if (err >= 0 && piece && !splitter->crew) {
        splitter->crew = crew_open(splitter->means, splitter->lone.track, splitter->cutter.primer);
        err = splitter->crew ? 0 : AVERROR(ENOMEM);
    }
    if (err < 0 || !piece) {
        piece_free(&piece);
        return err;
    }
    crew_add(splitter->crew, piece);
    splitter->crew_pieces++;
    return 0;
}

/* Returns 0 with a frame, 1 after moving on from a piece, or a failure. */
static int receive_from_crew(struct splitter *splitter, AVFrame *frame)
{
    struct piece *spent;
    AVFrame *taken = crew_take_frame(splitter->crew, &spent);
    if (taken) {
        av_frame_move_ref(frame, taken);
        av_frame_free(&taken);
        splitter->given_of_piece++;
        return 0;
    }
    int err = 0;
    if (spent->state == PIECE_IRREGULAR) {
        err = hand_over(splitter, spent);
    } else {
        if (spent->state == PIECE_SPOILT)
            err = decode_again(splitter, spent);
        splitter->backlog -= spent->own_packets;
        piece_free(&splitter->previous);
        splitter->previous = spent;
    }
    splitter->crew_pieces--;
    splitter->given_of_piece = 0;
    return err < 0 ? err : 1;
}

static int receive_next(struct splitter *splitter, AVFrame *frame)
{
    struct replay *replay = &splitter->replay;
    if (replay->codec) {
        int err = receive_replayed(splitter, frame);
        if (err != AVERROR(EAGAIN) || replay->is_last)
            return err;
        end_replay(replay);
    }
    bool reads_on = !splitter->draining && !splitter->cutter.has_given_up;
    if (splitter->crew_pieces && !(reads_on && crew_has_room(splitter->crew)))
        return receive_from_crew(splitter, frame);
    if (!splitter->cutter.has_given_up || !splitter->cutter.open)
        return AVERROR(EAGAIN);
    int err = hand_over(splitter, nullptr);
    return err < 0 ? err : 1;
}

int splitter_receive(struct splitter *splitter, AVFrame *frame)
{
    int result;
    while ((result = receive_next(splitter, frame)) > 0)
        continue;
    if (result == 0)
        splitter->last_pts = frame->pts;
    return result;
}

void splitter_reset(struct splitter *splitter)
{
    splitter->draining = splitter->replay.drained = false;
    splitter->last_pts = AV_NOPTS_VALUE;
    if (splitter->replay.is_last)
        codec_reset(splitter->replay.codec, true);
}

bool splitter_take_damage(struct splitter *splitter)
{
    bool damaged = splitter->damaged;
    splitter->damaged = false;
    return damaged;
}

int64_t splitter_backlog(const struct splitter *splitter)
{
    const struct replay *replay = &splitter->replay;
    int64_t queued = (int64_t)replay->packets.count;
    return replay->is_last ? queued : splitter->backlog - splitter->given_of_piece + queued;
}

void splitter_give_up(struct splitter *splitter)
{
    splitter->cutter.has_given_up = true;
}
