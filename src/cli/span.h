/* Applies --start, --duration and --frames. The main video track's frames decide where the cut
 * falls, and the other tracks are cut to match, so their items wait until the frames catch up. */
#ifndef HALO_CLI_SPAN_H
#define HALO_CLI_SPAN_H

#include "cli/queue.h"
#include "cli/slice.h"

/* The owner sets the first group of fields, and zeroes the rest. */
struct span {
    const AVFormatContext *catalog;
    int main_track;
    int64_t start, duration, frames; /* 0 for no limit */
    int64_t first_frame;             /* its position, or AV_NOPTS_VALUE if not known yet */
    bool rebase;                     /* count the output's time from the first frame kept */
    struct slice *slice; /* optional; narrows the span to a part's frames, with no other track */
    struct cut *cut;
    struct queue *output;

    struct item *held;
    int held_count, held_frames;
    int64_t frames_kept;
    int64_t horizon; /* all up to here has been decided */
    bool begun;      /* cut->begin is final */
    bool over;       /* the main track has passed the end, so cut->end is final */
};

/* Takes the span's first frame from the slice, if decoding begins after it. */
int span_open(struct span *span);

/* Takes a frame or a packet, and passes it on, holds it or frees it. */
int span_add(struct span *span, struct item *item);

/* Settles what is held, at the end of the input. */
int span_flush(struct span *span);

void span_close(struct span *span);

/* Cuts a packet of another track as a span does, and counts its time from the cut's beginning.
 * Returns false if nothing of it is wanted. */
bool cut_packet(const struct cut *cut, bool rebase, const AVCodecParameters *codec,
                AVPacket *packet);

#endif
