/* A run of packets that decodes on its own, and the frames that must come of it.
 *
 * In an open GOP, some pictures follow a key packet but are shown before it, and need the pictures
 * before the cut. They belong to the earlier piece, which therefore overlaps the next. */
#ifndef HALO_IO_DECODE_PIECE_H
#define HALO_IO_DECODE_PIECE_H

#include <libavcodec/packet.h>
#include <libavutil/frame.h>

enum piece_state {
    PIECE_UNFINISHED,
    PIECE_FINISHED,
    PIECE_SPOILT,    /* damaged, or its decoder failed: the rest must be decoded again */
    PIECE_IRREGULAR, /* its frames are not those of its packets, so the stream cannot be cut */
};

struct expected_frame {
    int64_t pts;
    int64_t settled_at; /* once the frame with this pts is out, so is all that this one refers to */
    bool hidden;        /* by an edit list, so the decoder may drop it */
    AVFrame *frame;
};

struct piece {
    struct piece *next;
    AVPacket **packets;
    int packet_count, own_packets; /* the rest are the overlap */
    size_t packet_bytes;
    int64_t begin, end; /* it shows the frames with a pts from `begin`, and below `end` */
    bool first;         /* of the stream, so it may begin anywhere */
    bool joins_midway;

    struct expected_frame *frames; /* in the order shown */
    int frame_count;
    int decoded, settled, delivered; /* each counts from the start of `frames` */
    int ready;        /* frames that are settled, were not dropped, and wait to be delivered */
    int64_t last_pts; /* that came out of the decoder */
    bool is_irregular;
    enum piece_state state; /* stays unfinished while a lane has the piece */
};

struct piece *piece_alloc(int64_t begin);
void piece_free(struct piece **piece);

int piece_add_packet(struct piece *piece, const AVPacket *packet);

/* Lists the frames, once the packets and `end` are final. */
int piece_seal(struct piece *piece);

/* Takes the decoder's next frame, and keeps it unless it is another piece's. Returns the frame
 * kept, or nullptr; sets `is_irregular` if the frame was not the one that had to come. */
const AVFrame *piece_accept(struct piece *piece, AVFrame **frame);

/* Sets the state, once the decoder has given all that it will, or has come to grief. */
void piece_conclude(struct piece *piece, bool decoded_well);

/* Hands over the next frame that is settled, or returns nullptr. */
AVFrame *piece_deliver(struct piece *piece);

bool piece_hides_frames(const struct piece *piece);

#endif
