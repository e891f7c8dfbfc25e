/* Chooses and opens what a job runs on: the device that filters, and any that decodes. */
#ifndef HALO_CLI_HARDWARE_H
#define HALO_CLI_HARDWARE_H

#include <pthread.h>

#include <libavformat/avformat.h>

#include "cli/options.h"
#include "halo.h"
#include "io/location.h"

/* Zero-initialise it, and do not move it. */
struct hardware {
    const struct options *options;
    struct halo_device *_Atomic device; /* filters; any thread may read this */

    pthread_t opener;
    bool opening;
    int status;
    struct halo_error error;
};

/* CUDA takes 0.2 s to start, so this begins what it can while the input is opened. */
int hardware_start(struct hardware *hardware, const struct options *options,
                   const struct location *input);

/* Completes the choice, now that the work is known, and waits for the device. */
int hardware_settle(struct hardware *hardware, const struct halo_filters *filters,
                    const AVFormatContext *catalog);

void hardware_close(struct hardware *hardware);

#endif
