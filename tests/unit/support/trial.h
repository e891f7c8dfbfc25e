/* A seeded random clip and chain, checked two ways: against the float64 reference, and bit for bit
 * against one thread of the CPU. */
#ifndef HALO_TESTS_TRIAL_H
#define HALO_TESTS_TRIAL_H

#include <libavutil/bprint.h>

#include "tests/unit/support/clip.h"
#include "tests/unit/support/volume.h"

struct trial {
    AVLFG random;
    int number;
    struct clip input;
    const char *output_pixel_format; /* a recipe may set it, for RGB input */
    AVBPrint filters;
    double tolerance; /* in 8-bit levels, beyond rounding; a recipe may raise it */

    struct volume volumes[8]; /* the expected result so far */
    int volume_count;
    const char *planes; /* of the filter begun last */
};

/* Zero means a default. */
struct trial_params {
    int count;
    int max_width, max_height, max_frames;
    const char *pixel_format; /* any, unless given */
    bool rgb;                 /* any RGB format */
};

/* A recipe adds filters to the text, and does to the volumes what those should do. */
typedef void recipe(struct trial *trial);

void run_trials(struct halo_device *device, recipe *add_filters, struct trial_params params);

/* Begins a filter with a random border, and sometimes other planes than its default. The recipe
 * appends ":key=value" for the rest. */
void trial_add_filter(struct trial *trial, const char *name, const char *default_planes);

/* The volumes that the filter begun last applies to. */
#define FOR_EACH_VOLUME(trial, v)                                                                  \
    for (struct volume *v = nullptr; ((v) = trial_next_volume(trial, v));) /* NOLINT */
struct volume *trial_next_volume(struct trial *trial, struct volume *previous);

/* Random weights whose sum is well away from zero. Appends them to the text as option `key`. */
struct weights trial_add_weights(struct trial *trial, const char *key, int width, int height,
                                 int frames, bool symmetric);

#endif
