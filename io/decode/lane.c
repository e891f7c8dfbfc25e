#include "io/decode/lane.h"

#include "io/decode/end_check.h"

enum {
    MAX_HELD_PICTURES = 16, /* by an H.264 decoder, to put them in order */
};

/* A stream that cannot be checked is better refused before a piece depends on it. */
static int open_codec(struct lane *lane)
{
    bool is_unfit = lane->primer && codec_needs_rehearsal(&lane->params) &&
                    !end_check_takes(lane->params.track->codecpar, lane->primer);
    return is_unfit ? AVERROR(ENOSYS) : codec_open(&lane->codec, &lane->params);
}

int lane_prepare(struct lane *lane)
{
    int err = lane->codec ? 0 : open_codec(lane);
    if (err >= 0 && !lane->primed && lane->primer)
        err = codec_prime(lane->codec, lane->primer);
    lane->primed = true;
    return err;
}

/* The first piece is decoded just as a lone decoder would begin: knowing nothing. */
static int prepare_for_first(struct lane *lane, const struct piece *piece)
{
    int err = lane->codec ? 0 : codec_open(&lane->codec, &lane->params);
    if (err >= 0 && (piece->joins_midway || !codec_keeps_going(lane->codec)))
        codec_reset(lane->codec, piece->joins_midway);
    lane->primed |= lane->primer && piece->packets[0]->data == lane->primer->data;
    return err;
}

/* Damage shows before any frame that it spoils comes out. */
static int collect(struct lane *lane, struct piece *piece)
{
    int err = 0;
    while (err >= 0) {
        AVFrame *frame = av_frame_alloc();
        err = frame ? codec_receive(lane->codec, frame) : AVERROR(ENOMEM);
        if ((err >= 0 || err == AVERROR(EAGAIN)) && codec_take_damage(lane->codec))
            err = AVERROR_INVALIDDATA;
        if (err >= 0 && !lane->hand_in(lane, piece, &frame))
            err = AVERROR_EXIT;
        av_frame_free(&frame);
    }
    return err == AVERROR(EAGAIN) ? 0 : err;
}

static int drain(struct lane *lane, struct piece *piece)
{
    int err = codec_send(lane->codec, nullptr);
    if (err >= 0)
        err = collect(lane, piece);
    codec_reset(lane->codec, false);
    return err;
}

/* Further key frames push out the last pictures, as the next piece would have. */
static int push_out(struct lane *lane, struct piece *piece)
{
    const AVPacket *key = piece->first ? lane->primer : piece->packets[0];
    int err = 0;
    for (int i = 0; i <= MAX_HELD_PICTURES && piece->settled < piece->frame_count && err >= 0; i++)
        if ((err = codec_send_unseen(lane->codec, key)) >= 0)
            err = collect(lane, piece);
    return err;
}

static int feed(struct lane *lane, struct piece *piece,
                int (*send)(struct codec *, const AVPacket *))
{
    int err = 0;
    for (int i = 0; i < piece->packet_count && err >= 0; i++)
        if ((err = send(lane->codec, piece->packets[i])) >= 0)
            err = collect(lane, piece);
    return err;
}

int lane_decode(struct lane *lane, struct piece *piece)
{
    int err = piece->first ? prepare_for_first(lane, piece) : lane_prepare(lane);
    if (err >= 0 && codec_needs_rehearsal(&lane->params))
        err = feed(lane, piece, codec_rehearse);
    if (err >= 0)
        err = feed(lane, piece, codec_send);
    if (err >= 0)
        err = codec_keeps_going(lane->codec) && lane->primer ? push_out(lane, piece)
                                                             : drain(lane, piece);
    if (err < 0)
        lane_close(lane);
    return err == AVERROR_EXIT ? 0 : err;
}

void lane_close(struct lane *lane)
{
    codec_close(&lane->codec);
    lane->primed = false;
}
