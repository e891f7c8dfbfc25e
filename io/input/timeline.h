/* Puts the packets of all tracks on one clock that starts at zero and runs on across splices, loops
 * and reconnections. Every track is moved by the same amount, so sound stays in sync. */
#ifndef HALO_IO_INPUT_TIMELINE_H
#define HALO_IO_INPUT_TIMELINE_H

#include <libavformat/avformat.h>

struct timeline {
    bool may_jump;     /* the source's clock may be reset, as in a spliced transport stream */
    int64_t last;      /* the source's time at which it says that it ends; may be set after init */
    int64_t offset;    /* the latest one found */
    int64_t end;       /* of all that was placed so far */
    int64_t resume_at; /* if set, where the next packet belongs */
    int track_count;
    struct track_clock {
        int64_t offset, expected;
    } *tracks;
};

/* `origin` is the source's time that becomes zero, or AV_NOPTS_VALUE for the first packet's. */
int timeline_init(struct timeline *timeline, int track_count, int64_t origin, bool may_jump);
void timeline_close(struct timeline *timeline);

/* Shifts a packet's timestamps. Sound that has none is put after the packet before it. */
void timeline_place(struct timeline *timeline, AVPacket *packet, const AVStream *stream);

/* Announces a seek or a loop, after which `offset` is added to the source's times. */
void timeline_restart(struct timeline *timeline, int64_t offset);

/* Announces a new connection, whose first packet belongs `gap` after the last one. */
void timeline_resume(struct timeline *timeline, int64_t gap);

#endif
