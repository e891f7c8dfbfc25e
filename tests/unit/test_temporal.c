/* Time as a third axis, against float64. */
#include <stdlib.h>
#include <string.h>

#include "tests/unit/support/trial.h"

static void add_temporal(struct trial *trial)
{
    int frames = random_between(&trial->random, 1, trial->number % 10 ? 7 : 64);
    bool causal = random_between(&trial->random, 0, 1),
         weighted = random_between(&trial->random, 0, 1);
    trial_add_filter(trial, "temporal", "yuv");
    av_bprintf(&trial->filters, "%s", causal ? ":causal" : "");

    /* A causal window is the first half of a centred one. */
    double values[127] = {};
    for (int i = 0; i < frames; i++)
        values[i] = 1;
    if (weighted) {
        struct weights given = trial_add_weights(trial, "weights", frames, 1, 1, false);
        memcpy(values, given.values, frames * sizeof *values);
        free(given.values);
    } else {
        av_bprintf(&trial->filters, ":frames=%d", frames);
    }
    struct weights k = { values, 1, 1, causal ? 2 * frames - 1 : frames };
    FOR_EACH_VOLUME (trial, v)
        volume_correlate(v, k, weights_scale(k), 0);
}

static void add_kernel(struct trial *trial)
{
    int width = random_between(&trial->random, 1, 4), height = random_between(&trial->random, 1, 4);
    int frames = random_between(&trial->random, 2, 6);
    trial_add_filter(trial, "kernel", "yuv");
    struct weights k = trial_add_weights(trial, "taps", width, height, frames, false);
    av_bprintf(&trial->filters, ":frames=%d:bias=3", frames);
    FOR_EACH_VOLUME (trial, v)
        volume_correlate(v, k, weights_scale(k), v->component == 'y' ? 3 * v->level : 0);
    free(k.values);
}

static void add_kernel_of_like_slices(struct trial *trial)
{
    struct weights k = { (double[]){ 1, 2, 0, 3, 2, 4, 0, 6, -1, -2, 0, -3 }, 2, 2, 3 };
    trial_add_filter(trial, "kernel", "yuv");
    av_bprintf(&trial->filters, ":taps=1 2;0 3;2 4;0 6;-1 -2;0 -3:frames=3");
    FOR_EACH_VOLUME (trial, v)
        volume_correlate(v, k, weights_scale(k), 0);
}

static void add_separable(struct trial *trial)
{
    int size = random_between(&trial->random, 1, 5), frames = random_between(&trial->random, 1, 6);
    trial_add_filter(trial, "separable", "yuv");
    struct weights row = trial_add_weights(trial, "row", size, 1, 1, false);
    struct weights time = trial_add_weights(trial, "time", 1, 1, frames, false);
    FOR_EACH_VOLUME (trial, v) {
        volume_correlate(v, row, weights_scale(row), 0);
        volume_correlate(v, (struct weights){ row.values, 1, size, 1 }, weights_scale(row), 0);
        volume_correlate(v, time, weights_scale(time), 0);
    }
    free(row.values);
    free(time.values);
}

static void add_chain(struct trial *trial)
{
    static recipe *const recipes[] = { add_temporal, add_kernel, add_separable,
                                       add_kernel_of_like_slices };
    for (int i = 0; i < 3; i++)
        RANDOM_ELEMENT(&trial->random, recipes)(trial);
}

/* A GPU does a small spatial pass and its sum over frames in one launch, unless that would write
 * over the pass's input. */
static void add_boxes(struct trial *trial)
{
    for (int i = 0; i < 3; i++) {
        int size = random_between(&trial->random, 2, 7), frames = i == 1 ? size : 1;
        frames = trial->number % 2 ? frames : size;
        trial_add_filter(trial, "box", "yuv");
        av_bprintf(&trial->filters, ":size=%d:frames=%d", size, frames);
        FOR_EACH_VOLUME (trial, v)
            volume_box(v, size, size, frames);
    }
}

static const struct trial_params params = { 30, 70, 24, .max_frames = 12 };

static void temporal(struct halo_device *device)
{
    run_trials(device, add_temporal, params);
}

static void kernel(struct halo_device *device)
{
    run_trials(device, add_kernel, params);
    run_trials(device, add_kernel_of_like_slices, params);
}

static void separable(struct halo_device *device)
{
    run_trials(device, add_separable, params);
}

static void chains(struct halo_device *device)
{
    run_trials(device, add_chain, params);
    run_trials(device, add_boxes, (struct trial_params){ 12, 300, 60, .max_frames = 9 });
}

int main()
{
    static const struct device_test tests[] = { DEVICE_TEST(temporal), DEVICE_TEST(kernel),
                                                DEVICE_TEST(separable), DEVICE_TEST(chains) };
    return run_on_every_device("temporal", tests, FF_ARRAY_ELEMS(tests)) != 0;
}
