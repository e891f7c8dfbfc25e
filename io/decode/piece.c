#include "io/decode/piece.h"

#include <stdlib.h>

#include <libavutil/mem.h>

struct piece *piece_alloc(int64_t begin)
{
    struct piece *piece = av_mallocz(sizeof *piece);
    if (piece)
        *piece = (struct piece){ .begin = begin, .end = INT64_MAX, .last_pts = AV_NOPTS_VALUE };
    return piece;
}

void piece_free(struct piece **piece)
{
    struct piece *freed = *piece;
    if (!freed)
        return;
    for (int i = 0; i < freed->packet_count; i++)
        av_packet_free(&freed->packets[i]);
    for (int i = 0; i < freed->frame_count; i++)
        av_frame_free(&freed->frames[i].frame);
    av_free(freed->packets);
    av_free(freed->frames);
    av_freep(piece);
}

int piece_add_packet(struct piece *piece, const AVPacket *packet)
{
    AVPacket *copy = av_packet_clone(packet);
    if (!copy || av_dynarray_add_nofree(&piece->packets, &piece->packet_count, copy) < 0) {
        av_packet_free(&copy);
        return AVERROR(ENOMEM);
    }
    piece->own_packets = piece->packet_count;
    piece->packet_bytes += packet->size;
    return 0;
}

static int compare_times(const void *a, const void *b)
{
    const struct expected_frame *x = a, *y = b;
    return FFDIFFSIGN(x->pts, y->pts);
}

int piece_seal(struct piece *piece)
{
    piece->frames = av_calloc(piece->packet_count, sizeof *piece->frames);
    if (!piece->frames)
        return AVERROR(ENOMEM);
    int64_t latest = INT64_MIN;
    for (int i = 0; i < piece->packet_count; i++) {
        const AVPacket *packet = piece->packets[i];
        latest = FFMAX(latest, packet->pts);
        if (packet->pts >= piece->begin && packet->pts < piece->end)
            piece->frames[piece->frame_count++] = (struct expected_frame){
                .pts = packet->pts,
                .settled_at = latest,
                .hidden = packet->flags & AV_PKT_FLAG_DISCARD,
            };
    }
    qsort(piece->frames, piece->frame_count, sizeof *piece->frames, compare_times);
    return 0;
}

/* Passes over the frames before `pts` that a lone decoder would not give either. */
static void excuse_missing(struct piece *piece, int64_t pts)
{
    bool leads_in = piece->first && piece->last_pts == AV_NOPTS_VALUE;
    while (piece->decoded < piece->frame_count && piece->frames[piece->decoded].pts < pts &&
           (leads_in || piece->frames[piece->decoded].hidden))
        piece->decoded++;
}

static void settle(struct piece *piece, int64_t pts)
{
    while (piece->settled < piece->decoded && piece->frames[piece->settled].settled_at <= pts)
        piece->ready += piece->frames[piece->settled++].frame != nullptr;
}

const AVFrame *piece_accept(struct piece *piece, AVFrame **frame)
{
    int64_t pts = (*frame)->pts;
    if (pts == AV_NOPTS_VALUE)
        return nullptr;
    excuse_missing(piece, pts);
    struct expected_frame *next = &piece->frames[piece->decoded];
    bool is_own = pts >= piece->begin && pts < piece->end;
    /* A film grain model lasts from picture to picture, across key frames too. */
    if (pts <= piece->last_pts || av_frame_get_side_data(*frame, AV_FRAME_DATA_FILM_GRAIN_PARAMS) ||
        (is_own && (piece->decoded == piece->frame_count || next->pts != pts))) {
        piece->is_irregular = true;
        return nullptr;
    }
    piece->last_pts = pts;
    if (is_own) {
        (*frame)->best_effort_timestamp = pts;
        FFSWAP(AVFrame *, next->frame, *frame);
        piece->decoded++;
    }
    settle(piece, pts);
    return is_own ? next->frame : nullptr;
}

void piece_conclude(struct piece *piece, bool decoded_well)
{
    excuse_missing(piece, INT64_MAX);
    bool whole = !piece->is_irregular && piece->decoded == piece->frame_count;
    piece->state = !decoded_well ? PIECE_SPOILT : whole ? PIECE_FINISHED : PIECE_IRREGULAR;
    if (piece->state == PIECE_FINISHED)
        settle(piece, INT64_MAX);
}

AVFrame *piece_deliver(struct piece *piece)
{
    AVFrame *frame = nullptr;
    for (; !frame && piece->delivered < piece->settled; piece->delivered++)
        FFSWAP(AVFrame *, frame, piece->frames[piece->delivered].frame);
    piece->ready -= frame != nullptr;
    return frame;
}

bool piece_hides_frames(const struct piece *piece)
{
    for (int i = 0; i < piece->packet_count; i++)
        if (piece->packets[i]->flags & AV_PKT_FLAG_DISCARD)
            return true;
    return false;
}
