/* Regions and spans of time, against brute force. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <libavutil/common.h>

#include "tests/unit/support/trial.h"

struct shape {
    bool ellipse, invert;
    int x, y, width, height, feather;
};

static bool holds_pixel(struct shape s, int x, int y)
{
    double half_x = s.width / 2.0, half_y = s.height / 2.0;
    double dx = (av_clipd(s.x + half_x, x, x + 1) - s.x - half_x) / half_x;
    double dy = (av_clipd(s.y + half_y, y, y + 1) - s.y - half_y) / half_y;
    return ((s.ellipse ? hypot(dx, dy) : fmax(fabs(dx), fabs(dy))) < 1 - 1e-9) != s.invert;
}

static double share_of_pixel(struct shape s, struct halo_format format, int x, int y)
{
    double nearest = INFINITY;
    for (int j = FFMAX(y - s.feather, 0); j <= FFMIN(y + s.feather, format.height - 1); j++)
        for (int i = FFMAX(x - s.feather, 0); i <= FFMIN(x + s.feather, format.width - 1); i++)
            if (holds_pixel(s, i, j))
                nearest = fmin(nearest, hypot(i - x, j - y));
    return nearest > s.feather ? 0 : rint(255 * (1 - nearest / (s.feather + 1))) / 255;
}

/* Each sample's share, as the first frame of a volume. */
static struct volume shares_for(const struct volume *v, struct shape s, struct halo_format format)
{
    struct volume shares = *v;
    shares.values = allocate(v->width * v->height, sizeof(double));
    for (int y = FFMAX(v->field, 0); y < format.height; y += v->field < 0 ? 1 : 2)
        for (int x = 0; x < format.width; x++) {
            double *share =
                volume_cell(&shares, x >> v->shift_x, FFMIN(y >> v->shift_y, v->height - 1), 0);
            *share = fmax(*share, share_of_pixel(s, format, x, y));
        }
    return shares;
}

static struct shape add_shape(struct trial *trial)
{
    AVLFG *random = &trial->random;
    struct shape s = { .ellipse = random_between(random, 0, 1),
                       .invert = !random_between(random, 0, 3) };
    s.width = random_between(random, 1, 40);
    s.height = random_between(random, 1, 30);
    s.x = random_between(random, 0, trial->input.format.width - 1) - s.width / 2;
    s.y = random_between(random, 0, trial->input.format.height - 1) - s.height / 2;
    s.feather = av_clip(random_between(random, -3, 4), 0, 4);
    av_bprintf(&trial->filters, ":%s=%dx%d%+d%+d:invert=%d:feather=%d",
               s.ellipse ? "ellipse" : "rect", s.width, s.height, s.x, s.y, s.invert, s.feather);
    return s;
}

/* Small and sliding boxes, with and without time, so that areas pass back through each. */
static void add_confined_box(struct trial *trial)
{
    AVLFG *random = &trial->random;
    int size = random_between(random, 1, 2) == 1 ? random_between(random, 2, 9) : 75;
    int frames = random_between(random, 1, 2), first = 0, end = trial->input.frame_count;
    trial_add_filter(trial, "box", "yuv");
    av_bprintf(&trial->filters, ":size=%d:frames=%d", size, 2 * frames - 1);
    if (!random_between(random, 0, 2)) {
        first = random_between(random, 0, 2);
        end = first + random_between(random, 1, 2);
        av_bprintf(&trial->filters, ":from=%g:to=%g", first / 10.0 + trial->number % 2 * 0.05,
                   end / 10.0);
    }
    struct shape shape = random_between(random, 0, 7)
                             ? add_shape(trial)
                             : (struct shape){ .width = 9999, .height = 9999 };

    FOR_EACH_VOLUME (trial, v) {
        struct volume filtered = volume_copy(v), shares = shares_for(v, shape, trial->input.format);
        volume_box(&filtered, size, size, 2 * frames - 1);
        FOR_EACH_SAMPLE (v, x, y, t)
            if (t >= first && t < end)
                *volume_cell(v, x, y, t) +=
                    *volume_cell(&shares, x, y, 0) *
                    (*volume_cell(&filtered, x, y, t) - *volume_cell(v, x, y, t));
        free(shares.values);
        free(filtered.values);
    }
}

static void add_two(struct trial *trial)
{
    add_confined_box(trial);
    add_confined_box(trial);
}

static void shapes_and_spans(struct halo_device *device)
{
    run_trials(device, add_confined_box, (struct trial_params){ 60, 120, 60, .max_frames = 5 });
    run_trials(device, add_two, (struct trial_params){ 20, 120, 60, .max_frames = 5 });
}

/* Only a region's own area is computed, which must not change what is in it. */
static void inside_is_the_whole_filter(struct halo_device *device)
{
    static const char *const filters[] = {
        "gaussian=2",
        "gaussian=25",
        "gaussian=9:border=wrap",
        "box=101:border=wrap",
        "disc=6",
        "pixelate=7",
        "median=7",
        "median=3",
        "erode=9",
        "bilateral",
        "nlmeans=40:search=5",
        "denoise=40",
        "sobel",
        "unsharp=sigma=8",
        "temporal",
        "fill=red",
    };
    static const struct {
        int x, y;
    } corners[] = { { 0, 0 }, { 154, 110 }, { 330, 230 } };
    AVLFG random;
    av_lfg_init(&random, 1);
    struct halo_format format = { "yuv420p", 360, 250, .full_range = false };
    struct clip input = clip_make(format, 2, nullptr, &random),
                whole = clip_make(format, 2, nullptr, &random);
    struct clip part = clip_make(format, 2, nullptr, &random);
    clip_fill_noise(&input, &random);

    for (size_t n = 0; n < FF_ARRAY_ELEMS(filters) * FF_ARRAY_ELEMS(corners); n++) {
        int left = corners[n % 3].x, top = corners[n % 3].y;
        char text[100];
        snprintf(text, sizeof text, "%s:rect=30x20+%d+%d", filters[n / 3], left, top);
        if (n % 3 == 0)
            clip_filter(&whole, &input, device, filters[n / 3]);
        clip_filter(&part, &input, device, text);
        for (int c = 0; c < 3; c++)
            for (int y = 0; y < clip_height(&part, c); y++)
                for (int x = 0; x < clip_width(&part, c); x++) {
                    int across = (x << !!c) - left, down = (y << !!c) - top;
                    bool inside = across >= 0 && across < 30 && down >= 0 && down < 20;
                    if (clip_get(&part, 1, c, x, y) !=
                        clip_get(inside ? &whole : &input, 1, c, x, y))
                        fail_msg("%s: plane %d at %d,%d", text, c, x, y);
                }
    }
    clip_free(&part);
    clip_free(&whole);
    clip_free(&input);
}

int main()
{
    static const struct device_test tests[] = { DEVICE_TEST(shapes_and_spans),
                                                DEVICE_TEST(inside_is_the_whole_filter) };
    return run_on_every_device("regions", tests, FF_ARRAY_ELEMS(tests)) != 0;
}
