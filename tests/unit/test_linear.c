/* The linear primitives, through the filters that use them, against float64. */
#include <math.h>
#include <stdlib.h>

#include "tests/unit/support/trial.h"

static void add_kernel(struct trial *trial, int width, int height)
{
    trial_add_filter(trial, "kernel", "yuv");
    struct weights k = trial_add_weights(trial, "taps", width, height, 1, false);
    int bias = random_between(&trial->random, -20, 20);
    av_bprintf(&trial->filters, ":bias=%d", bias);
    FOR_EACH_VOLUME (trial, v)
        volume_correlate(v, k, weights_scale(k), v->component == 'y' ? bias * v->level : 0);
    free(k.values);
}

static void add_small_kernel(struct trial *trial)
{
    int width = random_between(&trial->random, 1, 10);
    add_kernel(trial, width, trial->number % 2 ? width : random_between(&trial->random, 1, 10));
}

/* Every width in turn, since the GPU has kernels for particular ones. */
static void add_large_kernel(struct trial *trial)
{
    int width = 63 - trial->number;
    add_kernel(trial, width, width % 16 == 15 ? width : random_between(&trial->random, 2, 14));
}

static void add_tall_kernel(struct trial *trial)
{
    add_kernel(trial, 2 + trial->number, 63 - trial->number);
}

static void add_separable_of(struct trial *trial, int width, int height, bool symmetric)
{
    trial_add_filter(trial, "separable", "yuv");
    struct weights row = trial_add_weights(trial, "row", width, 1, 1, symmetric);
    struct weights column = trial_add_weights(trial, "column", 1, height, 1, symmetric);
    FOR_EACH_VOLUME (trial, v) {
        volume_correlate(v, row, weights_scale(row), 0);
        volume_correlate(v, column, weights_scale(column), 0);
    }
    free(row.values);
    free(column.values);
}

static void add_separable(struct trial *trial)
{
    int limit = trial->number % 4 ? 20 : 255, width = random_between(&trial->random, 1, limit);
    add_separable_of(trial, width, random_between(&trial->random, 1, limit), false);
}

static void add_symmetric(struct trial *trial)
{
    int width = 1 + trial->number % 20 * 2;
    int height = trial->number < 20 ? width : random_between(&trial->random, 0, 20) * 2 + 1;
    add_separable_of(trial, width, height, true);
}

/* Bytes are clamped unless the weights make a mean, and these do only for a box. */
static void add_small_window(struct trial *trial)
{
    int size = 3 + trial->number / 4 % 3 * 2;
    if (trial->number % 4 == 0) {
        add_kernel(trial, size, size);
    } else if (trial->number % 4 == 2) {
        add_separable_of(trial, size, size, true);
    } else {
        trial_add_filter(trial, "box", "yuv");
        av_bprintf(&trial->filters, ":size=%d", size - trial->number % 4 / 3);
        FOR_EACH_VOLUME (trial, v)
            volume_box(v, size - trial->number % 4 / 3, size - trial->number % 4 / 3, 1);
    }
}

static void add_square_window(struct trial *trial)
{
    int size = 9 + trial->number / 2 * 2;
    if (trial->number % 2)
        add_separable_of(trial, size, size, true);
    else
        add_kernel(trial, size, size);
}

static void add_gaussian(struct trial *trial)
{
    double sigma = random_between(&trial->random, 0, 50) / 10.0, sigma_y = sigma;
    trial_add_filter(trial, "gaussian", "yuv");
    av_bprintf(&trial->filters, ":sigma=%g", sigma);
    if (trial->number % 3 == 0)
        av_bprintf(&trial->filters, ":sigma_y=%g", sigma_y = trial->number % 5);
    FOR_EACH_VOLUME (trial, v)
        volume_gaussian(v, sigma, sigma_y);
}

static void add_box_up_to(struct trial *trial, int limit)
{
    int width = random_between(&trial->random, 1, limit), height = width;
    int frames = random_between(&trial->random, 1, trial->input.frame_count > 1 ? 6 : 1);
    trial_add_filter(trial, "box", "yuv");
    av_bprintf(&trial->filters, ":size=%d:frames=%d", width, frames);
    if (trial->number % 2)
        av_bprintf(&trial->filters, ":height=%d",
                   height = random_between(&trial->random, 1, limit));
    FOR_EACH_VOLUME (trial, v)
        volume_box(v, width, height, frames);
}

static void add_box(struct trial *trial)
{
    add_box_up_to(trial, 40);
}

static void add_wide_box(struct trial *trial)
{
    add_box_up_to(trial, trial->number % 3 ? 150 : 1023);
}

static void add_wide_gaussian(struct trial *trial)
{
    double sigma = trial->number ? 5 * pow(51, random_real(&trial->random, 0, 1)) : 256;
    double sigma_y = trial->number % 3 ? sigma : random_real(&trial->random, 0, 30);
    trial_add_filter(trial, "gaussian", "yuv");
    av_bprintf(&trial->filters, ":sigma=%.17g:sigma_y=%.17g", sigma, sigma_y);
    FOR_EACH_VOLUME (trial, v)
        volume_gaussian(v, sigma, sigma_y);
    trial->tolerance = 0.45;
}

static void add_unsharp_above(struct trial *trial, double threshold)
{
    double amount = random_between(&trial->random, -5, 15) / 10.0;
    double sigma = random_between(&trial->random, 3, 30) / 10.0;
    trial_add_filter(trial, "unsharp", "y");
    av_bprintf(&trial->filters, ":amount=%g:sigma=%g:threshold=%g", amount, sigma, threshold);
    FOR_EACH_VOLUME (trial, v) {
        struct volume blurred = volume_copy(v);
        volume_gaussian(&blurred, sigma, sigma);
        FOR_EACH_SAMPLE (v, x, y, t) {
            double detail = *volume_cell(v, x, y, t) - *volume_cell(&blurred, x, y, t);
            if (fabs(detail) >= threshold * v->level)
                *volume_cell(v, x, y, t) += amount * detail;
        }
        free(blurred.values);
    }
}

static void add_unsharp(struct trial *trial)
{
    add_unsharp_above(trial, trial->number % 2 * 7.3);
}

static void correlate_all(struct trial *trial, struct weights k, double scale)
{
    FOR_EACH_VOLUME (trial, v)
        volume_correlate(v, k, scale, 0);
}

static void add_emboss(struct trial *trial)
{
    double a = random_between(&trial->random, -20, 20) / 10.0;
    trial_add_filter(trial, "emboss", "y");
    av_bprintf(&trial->filters, ":amount=%g", a);
    correlate_all(
        trial, (struct weights){ (double[]){ -2 * a, -a, 0, -a, 1, a, 0, a, 2 * a }, 3, 3, 1 }, 1);
}

static void add_disc(struct trial *trial)
{
    double radius = trial->number ? random_between(&trial->random, 0, 60) / 10.0 : 31;
    int size = 2 * ceil(radius) + 1, middle = size / 2;
    struct weights k = { allocate(size * size, sizeof(double)), size, size, 1 };
    trial_add_filter(trial, "disc", "yuv");
    av_bprintf(&trial->filters, ":radius=%g", radius);
    FOR_EACH_SAMPLE (&k, x, y, t)
        k.values[y * size + x] = fmax(fmin(radius + 0.5 - hypot(x - middle, y - middle), 1), 0);
    correlate_all(trial, k, weights_scale(k));
    free(k.values);
}

static void add_motion(struct trial *trial)
{
    int length = random_between(&trial->random, 1, 20), size = length | 1, middle = size / 2;
    int angle =
        trial->number % 2 ? trial->number * 45 % 360 : random_between(&trial->random, -360, 360);
    double right = cos(angle * M_PI / 180), up = sin(angle * M_PI / 180);
    double longer = fmax(fabs(right), fabs(up));
    struct weights k = { allocate(size * size, sizeof(double)), size, size, 1 };
    trial_add_filter(trial, "motion", "yuv");
    av_bprintf(&trial->filters, ":length=%d:angle=%d", length, angle);
    FOR_EACH_SAMPLE (&k, x, y, t) {
        int along = abs((fabs(up) > fabs(right) ? y : x) - middle);
        double off_line = fabs((x - middle) * up + (y - middle) * right) / longer;
        k.values[y * size + x] =
            fmax(fmin(length * longer / 2 + 0.5 - along, 1), 0) * fmax(1 - off_line, 0);
    }
    correlate_all(trial, k, weights_scale(k));
    free(k.values);
    trial->tolerance = 0.05; /* halo rounds the direction to 16 bits */
}

static void add_edges(struct trial *trial)
{
    static const struct {
        const char *name;
        double side, centre;
    } kinds[] = {
        { "sobel", 1, 2 }, { "scharr", 3, 10 }, { "prewitt", 1, 1 }, { "laplacian", 0, 0 }
    };
    double s = kinds[trial->number % 4].side, c = kinds[trial->number % 4].centre;
    double scale = random_between(&trial->random, 1, 12) / 10.0;
    double across[] = { -s, 0, s, -c, 0, c, -s, 0, s }, down[] = { -s, -c, -s, 0, 0, 0, s, c, s };
    double second[] = { 0, 1, 0, 1, -4, 1, 0, 1, 0 };
    trial_add_filter(trial, kinds[trial->number % 4].name, "yuv");
    av_bprintf(&trial->filters, ":scale=%g", scale);
    FOR_EACH_VOLUME (trial, v) {
        struct volume other = volume_copy(v);
        volume_correlate(v, (struct weights){ s ? across : second, 3, 3, 1 }, scale, 0);
        volume_correlate(&other, (struct weights){ down, 3, 3, 1 }, scale, 0);
        bool chroma = v->component == 'u' || v->component == 'v';
        FOR_EACH_SAMPLE (v, x, y, t)
            *volume_cell(v, x, y, t) =
                chroma ? 0 : hypot(*volume_cell(v, x, y, t), *volume_cell(&other, x, y, t));
        free(other.values);
    }
}

static void add_chain(struct trial *trial)
{
    static recipe *const recipes[] = { add_small_kernel, add_symmetric, add_gaussian, add_box };
    for (int i = random_between(&trial->random, 2, 5); i > 0; i--) {
        if (random_between(&trial->random, 0, 2))
            RANDOM_ELEMENT(&trial->random, recipes)(trial);
        else
            add_unsharp_above(trial, 0);
    }
}

static void add_nothing(struct trial *trial)
{
    trial->tolerance = 1e-9;
}

static void add_video_output(struct trial *trial)
{
    static const char *const formats[] = { "yuv420p",  "yuv444p",     "yuv422p10le", "nv12",
                                           "yuva420p", "yuv420p10le", "yuv440p",     "gray" };
    trial->output_pixel_format = RANDOM_ELEMENT(&trial->random, formats);
    if (trial->number % 2)
        add_gaussian(trial);
}

static void identity(struct halo_device *device)
{
    run_trials(device, add_nothing, (struct trial_params){ .count = 150, .max_frames = 7 });
}

static void dense(struct halo_device *device)
{
    run_trials(device, add_small_kernel, (struct trial_params){});
    run_trials(device, add_large_kernel, (struct trial_params){ 56, 150, .max_height = 40 });
    run_trials(device, add_tall_kernel, (struct trial_params){ 10, 70, .max_height = 100 });
}

static void separable(struct halo_device *device)
{
    run_trials(device, add_separable, (struct trial_params){});
    run_trials(device, add_symmetric, (struct trial_params){});
}

/* Large enough that some of a GPU's tiles touch no border, in each layout that it reads whole. */
static void inner_tiles(struct halo_device *device)
{
    static const char *const formats[] = { "gray", "grayf32le", "nv12", "p010le" };
    for (size_t i = 0; i < FF_ARRAY_ELEMS(formats); i++)
        run_trials(device, add_small_window,
                   (struct trial_params){ i < 2 ? 36 : 8, 1100, 160, .pixel_format = formats[i] });
    run_trials(device, add_square_window,
               (struct trial_params){ 14, 400, 300, .pixel_format = "grayf32le" });
}

static void gaussian(struct halo_device *device)
{
    run_trials(device, add_gaussian, (struct trial_params){});
    run_trials(device, add_wide_gaussian, (struct trial_params){ 30, 200, .max_height = 100 });
}

static void box(struct halo_device *device)
{
    run_trials(device, add_box, (struct trial_params){ .max_width = 150, .max_frames = 4 });
    run_trials(device, add_wide_box, (struct trial_params){ 40, 200, .max_height = 100 });
    run_trials(device, add_wide_box, (struct trial_params){ 3, 400, 600, .pixel_format = "gray" });
}

static void unsharp(struct halo_device *device)
{
    run_trials(device, add_unsharp, (struct trial_params){ .count = 30, .max_width = 150 });
}

static void shaped_kernels(struct halo_device *device)
{
    struct trial_params params = { 24, 100, .max_height = 40 };
    run_trials(device, add_emboss, params);
    run_trials(device, add_disc, params);
    run_trials(device, add_motion, params);
    run_trials(device, add_edges, params);
}

static void chains(struct halo_device *device)
{
    run_trials(device, add_chain, (struct trial_params){ .count = 30, .max_frames = 2 });
    /* Large enough to be cut into bands and many tiles. */
    run_trials(device, add_chain, (struct trial_params){ 6, 500, 400, .pixel_format = "yuv420p" });
}

static void rgb(struct halo_device *device)
{
    run_trials(device, add_gaussian, (struct trial_params){ 30, 1200, 20, .rgb = true });
    run_trials(device, add_video_output, (struct trial_params){ .rgb = true });
}

int main()
{
    static const struct device_test tests[] = {
        DEVICE_TEST(identity),       DEVICE_TEST(dense),  DEVICE_TEST(separable),
        DEVICE_TEST(gaussian),       DEVICE_TEST(box),    DEVICE_TEST(unsharp),
        DEVICE_TEST(shaped_kernels), DEVICE_TEST(chains), DEVICE_TEST(rgb),
        DEVICE_TEST(inner_tiles),
    };
    return run_on_every_device("linear", tests, FF_ARRAY_ELEMS(tests)) != 0;
}
