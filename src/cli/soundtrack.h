/* Plays a sound track in step with the picture. The picture's clock leads: sound that is early
 * waits and sound that is late is skipped, so a machine with no sound device plays at the same
 * pace. */
#ifndef HALO_CLI_SOUNDTRACK_H
#define HALO_CLI_SOUNDTRACK_H

#include "cli/queue.h"
#include "display/speaker.h"
#include "io/decode/audio_decoder.h"

/* Zero-initialise it. */
struct soundtrack {
    struct queue *packets; /* nullptr if there is nothing to play */
    struct audio_decoder decoder;
    struct speaker speaker;
    unsigned serial; /* of the last seek to have come through */
    bool correcting; /* drift has been found, and is not yet gone */
};

/* If the track cannot be played, this says so and leaves the soundtrack silent. */
void soundtrack_open(struct soundtrack *sound, struct queue *packets, const AVStream *track);
void soundtrack_close(struct soundtrack *sound);

/* Call every few milliseconds. `position` is the picture's, or AV_NOPTS_VALUE to play a live source
 * as it comes. `serial` is that of the latest seek. */
int soundtrack_play(struct soundtrack *sound, int64_t position, unsigned serial, bool muted);

/* Stops at once what is playing. */
void soundtrack_hush(struct soundtrack *sound);

#endif
