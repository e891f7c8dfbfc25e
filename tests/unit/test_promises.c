/* Faults that video filters are known for, and the chain's own contract. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "tests/unit/support/clip.h"

static AVLFG random_source;

static struct clip blank(const char *pixel_format, int width, int height, int frames)
{
    struct halo_format format = { pixel_format, width, height, .full_range = false };
    return clip_make(format, frames, nullptr, &random_source);
}

static struct clip filtered(const struct clip *input, struct halo_device *device,
                            const char *filters)
{
    struct clip output = clip_make(input->format, input->frame_count, nullptr, &random_source);
    clip_filter(&output, input, device, filters);
    return output;
}

static void assert_unchanged(const struct clip *input, struct halo_device *device,
                             const char *filters)
{
    struct clip output = filtered(input, device, filters);
    assert_clips_equal(&output, input, filters);
    clip_free(&output);
}

#define FOR_EACH_PIXEL(clip, x, y)                                                                 \
    for (int(y) = 0; (y) < (clip)->format.height; (y)++)                                           \
        for (int(x) = 0; (x) < (clip)->format.width; (x)++)

static void flat_pictures_stay_flat(struct halo_device *device)
{
    static const char *const filters[] = {
        "gaussian=2.3",  "gaussian=250", "box=15",  "box=1023",           "box=6:frames=6",
        "unsharp=5",     "disc=7",       "disc=31", "motion=15:angle=30", "emboss",
        "temporal=7",    "median=15",    "median",  "erode=15",           "dilate=15",
        "bilateral=3.5", "nlmeans",      "denoise", "pixelate=15",
    };
    static const struct {
        const char *format;
        int code;
    } flats[] = {
        { "yuv420p", 0 },       { "yuv420p", 128 },      { "yuv420p", 255 },    { "bgr24", 255 },
        { "yuv420p10le", 943 }, { "yuv420p10le", 1023 }, { "gray16le", 65535 },
    };
    for (size_t i = 0; i < FF_ARRAY_ELEMS(flats); i++) {
        struct clip input = blank(flats[i].format, 16, 16, 2);
        clip_fill_flat(&input, flats[i].code);
        for (size_t f = 0; f < FF_ARRAY_ELEMS(filters); f++)
            assert_unchanged(&input, device, filters[f]);
        clip_free(&input);
    }
}

/* Junk lies between the rows and after the last one. */
static void edges_grow_no_lines(struct halo_device *device)
{
    for (int width = 686; width <= 691; width++) {
        struct clip input =
            width < 691 ? blank("yuv420p", width, 9, 1) : blank("yuv420p", 1920, 1080, 1);
        clip_fill_flat(&input, 128);
        assert_unchanged(&input, device, "gaussian=2,disc=3,median");
        assert_unchanged(&input, device,
                         "gaussian=2:border=zero:planes=uv,kernel=1 -2 1:planes=uv");
        clip_free(&input);
    }
}

static void assert_within_a_level(struct halo_device *device, const char *typed, const char *meant)
{
    struct clip input = blank("gray", 113, 67, 1);
    clip_fill_noise(&input, &random_source);
    struct clip a = filtered(&input, device, typed), b = filtered(&input, device, meant);
    FOR_EACH_PIXEL (&input, x, y)
        assert_true(fabs(clip_get(&a, 0, 0, x, y) - clip_get(&b, 0, 0, x, y)) <= 1);
    clip_free(&b);
    clip_free(&a);
    clip_free(&input);
}

static void rounded_taps_mean_what_they_look_like(struct halo_device *device)
{
    assert_within_a_level(device, "kernel=.111 .111 .111;.111 .111 .111;.111 .111 .111", "box=3");
    assert_within_a_level(device, "kernel=.1 .2 -.3", "kernel=1 2 -3:scale=0.1");
    assert_within_a_level(device, "kernel=.1667 .6667 .1667;.6667 -3.3333 .6667;.1667 .6667 .1667",
                          "kernel=1 4 1;4 -20 4;1 4 1:scale=1/6");
}

static struct clip turned(const struct clip *clip)
{
    int width = clip->format.width, height = clip->format.height;
    struct clip result = blank(clip->format.pixel_format, width, height, 1);
    FOR_EACH_PIXEL (clip, x, y)
        clip_set(&result, 0, 0, width - 1 - x, height - 1 - y, clip_get(clip, 0, 0, x, y));
    return result;
}

static void flipping_the_input_flips_the_output(struct halo_device *device)
{
    static const char *const filters[] = { "gaussian=3", "box=7",    "box=41",
                                           "unsharp",    "median=5", "kernel=1 3 1;2 9 2;1 3 1" };
    struct clip input = blank("gray", 113, 67, 1);
    clip_fill_noise(&input, &random_source);
    struct clip flipped = turned(&input);
    for (size_t i = 0; i < FF_ARRAY_ELEMS(filters); i++) {
        struct clip output = filtered(&input, device, filters[i]), expected = turned(&output);
        clip_filter(&output, &flipped, device, filters[i]);
        assert_clips_equal(&output, &expected, filters[i]);
        clip_free(&expected);
        clip_free(&output);
    }
    clip_free(&flipped);
    clip_free(&input);
}

/* A bright square crosses a dark frame, and then the scene cuts to mid-grey. */
static void denoising_leaves_no_ghosts(struct halo_device *device)
{
    struct clip input = blank("gray", 96, 40, 8);
    for (int f = 0; f < 8; f++)
        FOR_EACH_PIXEL (&input, x, y) {
            bool square = x >= 12 * f && x < 12 * f + 16 && y >= 12 && y < 28;
            clip_set(&input, f, 0, x, y, f >= 5 ? 110 : square ? 200 : 60);
        }
    assert_unchanged(&input, device, "denoise");
    clip_free(&input);
}

static void a_polygon_hides_all_that_it_touches(struct halo_device *device)
{
    struct clip input = blank("yuv420p", 64, 48, 1);
    clip_fill_flat(&input, 200);
    struct clip output = filtered(&input, device, "fill:polygon=7 5;55 5;7 41");
    for (int c = 0; c < 3; c++) {
        int step = c ? 2 : 1;
        FOR_EACH_PIXEL (&input, x, y) {
            /* The sample's corner nearest the right angle, once it is moved into the box. */
            int left = x / step * step, top = y / step * step;
            bool touched = left + step > 7 && top + step > 5 &&
                           3 * (FFMAX(left, 7) - 7) + 4 * (FFMAX(top, 5) - 5) < 3 * 48;
            assert_int_equal(clip_get(&output, 0, c, x / step, y / step),
                             touched ? (c ? 128 : 16) : 200);
        }
    }
    clip_free(&output);
    clip_free(&input);
}

static int open_chain(struct halo_chain **chain, struct halo_filters **filters,
                      struct halo_device *device, struct halo_format format, const char *text,
                      struct halo_error *error)
{
    assert_ok(halo_filters_parse(filters, text, error), error);
    return halo_chain_open(chain, &(struct halo_chain_params){ device, *filters, .format = format },
                           error);
}

static void assert_refused(struct halo_device *device, struct halo_format format, const char *text,
                           int status, const char *cause)
{
    struct halo_chain *chain;
    struct halo_filters *filters;
    struct halo_error error;
    assert_int_equal(open_chain(&chain, &filters, device, format, text, &error), status);
    assert_null(chain);
    assert_non_null(strstr(error.message, cause));
    halo_filters_free(&filters);
}

static void what_cannot_work_is_refused_at_once(struct halo_device *device)
{
    struct halo_format format = { "yuv444p", 64, 48, .full_range = false };
    assert_refused(device, format, "fill:rect=9x9+0+0;9x9+64+0", HALO_INVALID, "wholly outside");
    format.width = format.height = HALO_MAX_SIZE;
    assert_refused(device, format,
                   "box=frames=64,box=frames=64,box=frames=64,box=frames=64,box=frames=64,"
                   "box=frames=64,box=frames=64,box=frames=64",
                   HALO_NO_MEMORY, "the chain needs");
    format.width++;
    assert_refused(device, format, "", HALO_INVALID, "16384x16384");
    assert_refused(device, (struct halo_format){ "pal8", 8, 8, .full_range = false }, "",
                   HALO_INVALID, "pal8");
}

/* How many frames go in before the first comes out; then again, as a second stream. */
static void assert_delay(struct halo_device *device, const char *text, int delay)
{
    struct clip input = blank("gray", 8, 8, delay + 1), output = blank("gray", 8, 8, delay + 1);
    struct halo_chain *chain;
    struct halo_filters *filters;
    struct halo_error error;
    assert_ok(open_chain(&chain, &filters, device, input.format, text, &error), &error);
    for (int code = 50; code <= 100; code += 50) {
        struct halo_job job;
        clip_fill_flat(&input, code);
        for (int f = 0; f <= delay; f++) {
            job = (struct halo_job){ input.frames[f], output.frames[f], .time = f };
            assert_ok(halo_chain_send(chain, &job, &error), &error);
            assert_int_equal(halo_chain_receive(chain, &job, &error),
                             f < delay ? HALO_AGAIN : HALO_OK);
        }
        assert_ok(halo_chain_send(chain, nullptr, &error), &error);
        for (int f = 1; f <= delay + 1; f++)
            assert_int_equal(halo_chain_receive(chain, &job, &error),
                             f <= delay ? HALO_OK : HALO_AGAIN);
        assert_clips_equal(&output, &input, text);
    }
    halo_chain_close(&chain);
    halo_filters_free(&filters);
    clip_free(&output);
    clip_free(&input);
}

static void only_looking_ahead_adds_delay(struct halo_device *device)
{
    assert_delay(device, "denoise,temporal=5:causal,box=frames=2", 0);
    assert_delay(device, "temporal=5,box=frames=4", 3);
}

int main()
{
    static const struct device_test tests[] = {
        DEVICE_TEST(flat_pictures_stay_flat),
        DEVICE_TEST(edges_grow_no_lines),
        DEVICE_TEST(rounded_taps_mean_what_they_look_like),
        DEVICE_TEST(flipping_the_input_flips_the_output),
        DEVICE_TEST(denoising_leaves_no_ghosts),
        DEVICE_TEST(a_polygon_hides_all_that_it_touches),
        DEVICE_TEST(what_cannot_work_is_refused_at_once),
        DEVICE_TEST(only_looking_ahead_adds_delay),
    };
    av_lfg_init(&random_source, 1);
    return run_on_every_device("promises", tests, FF_ARRAY_ELEMS(tests)) != 0;
}
