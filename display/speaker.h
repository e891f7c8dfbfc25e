/* Plays interleaved 16-bit stereo on the default sound device. */
#ifndef HALO_DISPLAY_SPEAKER_H
#define HALO_DISPLAY_SPEAKER_H

#include <stdint.h>

#include "halo.h"

enum {
    SPEAKER_RATE = 48000,
    SPEAKER_CHANNELS = 2,
};

/* Zero-initialise it. Open it after the window, and close it before. */
struct speaker {
    uint32_t device;
};

int speaker_open(struct speaker *speaker, struct halo_error *error);
void speaker_close(struct speaker *speaker);

/* Counts are of sample frames. */
void speaker_play(struct speaker *speaker, const int16_t *samples, int count);

/* How many have yet to be heard. */
int speaker_backlog(const struct speaker *speaker);

void speaker_clear(struct speaker *speaker);

#endif
