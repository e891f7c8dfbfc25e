#include "io/decode/cutter.h"

#include "io/decode/landmarks.h"

enum {
    MIN_PACKETS = 24, /* each piece costs its decoder a pause */
    MAX_PACKETS = 1000,
    MAX_BYTES = 128 << 20,
};

static bool allows_cutting(const struct cutter *cutter, const AVPacket *packet,
                           struct landmarks marks)
{
    const struct piece *open = cutter->open;
    bool headers_known =
        !marks.headers || (cutter->primer ? marks.headers == cutter->headers : marks.restarts);
    return headers_known && !marks.ends_sequence && packet->pts >= open->begin &&
           open->packet_count < MAX_PACKETS && open->packet_bytes < MAX_BYTES;
}

/* The open piece holds the key packet at `cut` and the leading pictures after it, if any. */
static int make_cut(struct cutter *cutter, struct piece **finished)
{
    struct piece *piece = cutter->open;
    piece->end = piece->packets[cutter->cut]->pts;
    struct piece *next = piece_alloc(piece->end);
    int err = next ? 0 : AVERROR(ENOMEM);
    for (int i = cutter->cut; i < piece->packet_count && err >= 0; i++)
        err = piece_add_packet(next, piece->packets[i]);
    piece->own_packets = cutter->cut;
    if (piece->packet_count == cutter->cut + 1)
        av_packet_free(&piece->packets[--piece->packet_count]);
    *finished = piece;
    cutter->open = next;
    cutter->cut = 0;
    return err < 0 ? err : piece_seal(piece);
}

static int finish(struct cutter *cutter, struct piece **finished)
{
    FFSWAP(struct piece *, *finished, cutter->open);
    cutter->cut = 0;
    cutter->joins_midway = true;
    return *finished ? piece_seal(*finished) : 0;
}

static int begin(struct cutter *cutter)
{
    cutter->open = piece_alloc(AV_NOPTS_VALUE + 1);
    if (!cutter->open)
        return AVERROR(ENOMEM);
    cutter->open->first = true;
    cutter->open->joins_midway = cutter->joins_midway;
    cutter->latest_pts = AV_NOPTS_VALUE;
    return 0;
}

int cutter_add(struct cutter *cutter, const AVPacket *packet, struct piece **finished)
{
    *finished = nullptr;
    if (!packet)
        return finish(cutter, finished);
    int err = cutter->open ? 0 : begin(cutter);
    if (err < 0)
        return err;
    struct landmarks marks = landmarks_find(cutter->stream, packet);
    cutter->has_given_up |= !allows_cutting(cutter, packet, marks);
    if (cutter->has_given_up)
        return piece_add_packet(cutter->open, packet);

    if (marks.restarts && !cutter->primer) {
        cutter->headers = marks.headers;
        if (!(cutter->primer = av_packet_clone(packet)))
            return AVERROR(ENOMEM);
    }
    bool trails_key = cutter->cut && packet->pts > cutter->open->packets[cutter->cut]->pts;
    if (trails_key && (err = make_cut(cutter, finished)) < 0)
        return err;
    if (marks.restarts && !cutter->cut && packet->pts > cutter->latest_pts &&
        cutter->open->packet_count >= MIN_PACKETS)
        cutter->cut = cutter->open->packet_count;
    cutter->latest_pts = FFMAX(cutter->latest_pts, packet->pts);
    return piece_add_packet(cutter->open, packet);
}

void cutter_close(struct cutter *cutter)
{
    piece_free(&cutter->open);
    av_packet_free(&cutter->primer);
}
