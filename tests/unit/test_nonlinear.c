/* Ranks, range-weighted means and blocks, against brute force. */
#include <math.h>
#include <stdlib.h>

#include <libavutil/common.h>

#include "tests/unit/support/trial.h"

static int compare_doubles(const void *a, const void *b)
{
    return FFDIFFSIGN(*(const double *)a, *(const double *)b);
}

/* `place` is 0 for the least, and 1 for the greatest. */
static void rank_volume(struct volume *v, int size, double place)
{
    struct volume source = volume_copy(v);
    int radius_x = AV_CEIL_RSHIFT(size / 2, v->shift_x),
        radius_y = AV_CEIL_RSHIFT(size / 2, v->shift_y);
    FOR_EACH_SAMPLE (v, x, y, t) {
        double window[31 * 31];
        int count = 0;
        for (int j = -radius_y; j <= radius_y; j++)
            for (int i = -radius_x; i <= radius_x; i++)
                window[count++] = volume_at(&source, x + i, y + j, t);
        qsort(window, count, sizeof *window, compare_doubles);
        *volume_cell(v, x, y, t) = window[(int)(place * (count - 1))];
    }
    free(source.values);
}

static void add_rank_of(struct trial *trial, int size)
{
    static const char *const names[] = { "erode", "median", "median", "dilate" };
    int kind = random_between(&trial->random, 0, 3);
    trial_add_filter(trial, names[kind], "yuv");
    av_bprintf(&trial->filters, ":size=%d", size);
    FOR_EACH_VOLUME (trial, v)
        rank_volume(v, size, kind == 0 ? 0 : kind == 3 ? 1 : 0.5);
}

/* Some follow a filter, so that they rank floats, and some are followed by one. */
static void add_rank(struct trial *trial)
{
    for (int turn = 0; turn < 3; turn++) {
        if (turn == 1) {
            add_rank_of(trial,
                        random_between(&trial->random, 0, 6) / 2 * 2 + 1 + trial->number % 2 * 2);
        } else if (!random_between(&trial->random, 0, 3)) {
            trial_add_filter(trial, "box", "yuv");
            FOR_EACH_VOLUME (trial, v)
                volume_box(v, 3, 3, 1);
        }
    }
}

static void add_large_rank(struct trial *trial)
{
    add_rank_of(trial, 31 - 2 * trial->number);
}

/* The formula of docs/filters.md. */
struct mean {
    int radius_x, radius_y, spacing, past_frames, patch_radius;
    double sigma, noise, tolerance;
};

static double weigh(const struct volume *v, struct mean m, int x, int y, int t, const int offset[3])
{
    double squares = 0, patch = 2 * m.patch_radius + 1;
    for (int j = y - m.patch_radius; j <= y + m.patch_radius; j++)
        for (int i = x - m.patch_radius; i <= x + m.patch_radius; i++) {
            double step =
                volume_at(v, i + offset[0], j + offset[1], t + offset[2]) - volume_at(v, i, j, t);
            squares += step * step;
        }
    double distance = squares / (patch * patch * v->level * v->level);
    double reach = hypot(ldexp(offset[0], v->shift_x), ldexp(offset[1], v->shift_y));
    double near = m.sigma ? exp(-reach * reach / (32 * m.sigma * m.sigma)) : 1;
    return pow(av_clipd(near - (distance - m.noise) / (16 * m.tolerance), 0, 1), 16);
}

static void average_volume(struct volume *v, struct mean m)
{
    struct volume source = volume_copy(v);
    FOR_EACH_SAMPLE (v, x, y, t) {
        double sum = 0, weights = 0;
        for (int n = -m.past_frames; n <= 0; n++)
            for (int j = n ? 0 : -m.radius_y; j <= (n ? 0 : m.radius_y); j += m.spacing)
                for (int i = n ? 0 : -m.radius_x; i <= (n ? 0 : m.radius_x); i += m.spacing) {
                    double weight = weigh(&source, m, x, y, t, (int[]){ i, j, n });
                    sum += weight * volume_at(&source, x + i, y + j, t + n);
                    weights += weight;
                }
        *volume_cell(v, x, y, t) = sum / weights;
    }
    free(source.values);
}

static struct mean square_mean(const struct volume *v, int radius, double tolerance)
{
    return (struct mean){ AV_CEIL_RSHIFT(radius, v->shift_x), AV_CEIL_RSHIFT(radius, v->shift_y), 1,
                          .tolerance = tolerance };
}

static void add_bilateral(struct trial *trial)
{
    double sigma = trial->number ? random_between(&trial->random, 3, 25) / 10.0 : 10;
    int range = random_between(&trial->random, 5, 80);
    trial_add_filter(trial, "bilateral", "yuv");
    av_bprintf(&trial->filters, ":sigma=%g:range=%d", sigma, range);
    FOR_EACH_VOLUME (trial, v) {
        struct mean m = square_mean(v, (int)ceil(2 * sigma), 2.0 * range * range);
        m.sigma = sigma;
        average_volume(v, m);
    }
}

static void add_nlmeans(struct trial *trial)
{
    int patch_radius = trial->number % 6,
        radius = trial->number == 1 ? 15 : random_between(&trial->random, 0, 3);
    int strength = random_between(&trial->random, 10, 70);
    trial_add_filter(trial, "nlmeans", "yuv");
    av_bprintf(&trial->filters, ":strength=%d:patch=%d:search=%d", strength, 2 * patch_radius + 1,
               2 * radius + 1);
    FOR_EACH_VOLUME (trial, v) {
        struct mean m = square_mean(v, radius, 0.6 * strength * strength);
        m.noise = 2.25 * strength * strength;
        m.patch_radius = AV_CEIL_RSHIFT(patch_radius, FFMIN(v->shift_x, v->shift_y));
        average_volume(v, m);
        average_volume(
            v, (struct mean){ radius > 0, radius > 0, 1, 0, 1, 0, 0, 0.06 * strength * strength });
    }
}

static void add_denoise(struct trial *trial)
{
    int strength = random_between(&trial->random, 10, 70);
    double variance = strength * strength;
    trial_add_filter(trial, "denoise", "yuv");
    av_bprintf(&trial->filters, ":strength=%d", strength);
    FOR_EACH_VOLUME (trial, v) {
        average_volume(v, (struct mean){ 0, 0, 1, 3, 2, 0, 1.3 * variance, 0.8 * variance });
        average_volume(v, (struct mean){ 1, 1, 1, 0, 1, 0, 0.7 * variance, 2.2 * variance });
        average_volume(v, (struct mean){ 3, 3, 3, 0, 1, 0, 0.1 * variance, 0.2 * variance });
    }
}

static void pixelate_volume(struct volume *v, int size)
{
    if (size < 2)
        return;
    struct volume source = volume_copy(v);
    FOR_EACH_SAMPLE (v, x, y, t) {
        double sum = 0, count = 0;
        for (int j = FFMAX(y - size, 0); j < FFMIN(y + size, v->height); j++)
            for (int i = FFMAX(x - size, 0); i < FFMIN(x + size, v->width); i++)
                if ((i << v->shift_x) / size == (x << v->shift_x) / size &&
                    (j << v->shift_y) / size == (y << v->shift_y) / size) {
                    sum += *volume_cell(&source, i, j, t);
                    count++;
                }
        *volume_cell(v, x, y, t) = sum / count;
    }
    free(source.values);
}

static void add_pixelate(struct trial *trial)
{
    trial_add_filter(trial, "pixelate", "yuva");
    av_bprintf(&trial->filters, ":size=%d", 1 + trial->number);
    FOR_EACH_VOLUME (trial, v)
        pixelate_volume(v, 1 + trial->number);
}

static void ranks(struct halo_device *device)
{
    run_trials(device, add_rank, (struct trial_params){ 80, 80, .max_height = 30 });
    run_trials(device, add_rank, (struct trial_params){ 12, 200, 90, .pixel_format = "yuv420p" });
    run_trials(device, add_large_rank, (struct trial_params){ 11, 40, .max_height = 20 });
}

static void bilateral(struct halo_device *device)
{
    run_trials(device, add_bilateral, (struct trial_params){ 20, 50, .max_height = 20 });
    run_trials(device, add_bilateral, (struct trial_params){ 1, 300, 80, .pixel_format = "gray" });
}

static void nlmeans(struct halo_device *device)
{
    run_trials(device, add_nlmeans, (struct trial_params){ 18, 40, .max_height = 20 });
}

static void denoise(struct halo_device *device)
{
    run_trials(device, add_denoise, (struct trial_params){ 16, 40, 20, .max_frames = 7 });
}

static void pixelate(struct halo_device *device)
{
    run_trials(device, add_pixelate, (struct trial_params){ 20, 100, .max_height = 50 });
}

int main()
{
    static const struct device_test tests[] = { DEVICE_TEST(ranks), DEVICE_TEST(bilateral),
                                                DEVICE_TEST(nlmeans), DEVICE_TEST(denoise),
                                                DEVICE_TEST(pixelate) };
    return run_on_every_device("nonlinear", tests, FF_ARRAY_ELEMS(tests)) != 0;
}
