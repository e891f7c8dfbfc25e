/* Decides which frame is on screen: paces a file by its timestamps, pauses, steps and seeks. */
#ifndef HALO_CLI_PLAYBACK_H
#define HALO_CLI_PLAYBACK_H

#include "cli/queue.h"

/* The owner sets the first group of fields, and zeroes the rest. */
struct playback {
    struct queue *frames;
    struct queue *seeks;   /* nullptr if the input cannot seek */
    struct queue *packets; /* emptied by a seek, so that it takes effect at once */
    bool live;             /* show each frame as soon as it comes */

    struct item current, next; /* either may have no frame */
    int64_t origin;            /* the wall-clock time at which the position was zero, or 0 */
    bool paused, stepping;     /* when stepping, the next frame is due even if paused */
    bool drained;              /* no frame follows `next` */
    unsigned seek_serial;
    int64_t seek_target;
    bool seeking; /* the frames in the queue are from before the seek */
};

/* Makes the next frame current if it is due, and returns whether it did. */
bool playback_advance(struct playback *playback);

/* Microseconds until playback_advance has something to do, unless a frame arrives sooner. */
int64_t playback_time_to_next(const struct playback *playback);

/* The position that is being played now, or AV_NOPTS_VALUE if the clock is not running. */
int64_t playback_position(const struct playback *playback);

/* Whether the last frame has had its time. */
bool playback_has_ended(const struct playback *playback);

void playback_set_paused(struct playback *playback, bool paused);
void playback_step(struct playback *playback);

/* Moves by `offset`, but not past `last`, which may be AV_NOPTS_VALUE. */
int playback_seek(struct playback *playback, int64_t offset, int64_t last);

void playback_close(struct playback *playback);

#endif
