/* Chooses and opens what a job runs on: the device that filters, and the means of decoding. */
#ifndef HALO_CLI_HARDWARE_H
#define HALO_CLI_HARDWARE_H

#include "cli/options.h"
#include "io/decode/means.h"
#include "io/location.h"

/* Zero-initialise it, and do not move it. */
struct hardware {
    const struct options *options;
    struct halo_device *_Atomic device; /* filters; any thread may read this */
    struct decoding_means decoding;     /* for a track that may be split */

    struct halo_device *chosen, *stand_in; /* `device` is one of these */
    atomic_bool gave_way;
    struct halo_device *decoding_gpu; /* for NVDEC, if the filters run elsewhere */
    struct nvdec nvdec;
    struct frame_pool decoded;
    struct decoding_tally tally;

    pthread_t opener;
    bool opening, prefers_cpu, wants_nvdec;
    int status;
    struct halo_error error;
};

/* CUDA takes 0.3 s to start, so this begins it while the input is opened, unless the job may turn
 * out to be too small for that. */
int hardware_start(struct hardware *hardware, const struct options *options,
                   const struct location *input);

/* Completes the choice, now that the work is known, and waits for the device. */
int hardware_settle(struct hardware *hardware, const struct halo_filters *filters,
                    const AVFormatContext *catalog);

/* After a chain has failed to open: puts the CPU in place of a GPU that the user did not ask for,
 * and says so. Returns whether it did. */
bool hardware_give_way(struct hardware *hardware, int status, const struct halo_error *error);

void hardware_close(struct hardware *hardware);

#endif
