/* What the CPU's shortcuts could break: exactness, and the edges of the caller's memory. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <libavutil/avstring.h>
#include <libavutil/mem.h>

#include "tests/unit/support/trial.h"

/* Changes no value, but the next filter then meets floats, for which there are no shortcuts. */
#define TO_FLOATS "kernel=1:scale=2,kernel=1:scale=0.5,"

static const char *const borders[] = { "mirror", "clamp", "zero", "wrap" };

/* Mostly positive and at most `greatest`, so that bright pictures give the largest sums. */
static struct weights add_whole_taps(AVBPrint *text, AVLFG *random, int greatest)
{
    int width = random_between(random, 4, 15), height = random_between(random, 2, 15);
    struct weights k = { allocate(width * height, sizeof(double)), width, height, 1 };
    av_bprintf(text, ":taps=");
    for (int i = 0; i < width * height; i++) {
        k.values[i] = i ? random_between(random, -greatest / 4, greatest) : greatest;
        av_bprintf(text, "%g%c", k.values[i], (i + 1) % width ? ' ' : ';');
    }
    return k;
}

static void add_whole_kernel(struct trial *trial)
{
    trial_add_filter(trial, "kernel", "yuv");
    struct weights k = add_whole_taps(&trial->filters, &trial->random, 20);
    FOR_EACH_VOLUME (trial, v)
        volume_correlate(v, k, weights_scale(k), 0);
    free(k.values);
}

static void whole_taps_on_wide_frames(struct halo_device *device)
{
    run_trials(device, add_whole_kernel, (struct trial_params){ 20, 900, .max_height = 20 });
}

static void add_exact_filter(AVBPrint *text, AVLFG *random, int kind)
{
    static const char *const names[] = { "box", "median", "kernel", "motion", "separable" };
    av_bprintf(text, "%s=border=%s", names[kind], RANDOM_ELEMENT(random, borders));
    int end = random_between(random, 1, 40), middle = random_between(random, 1, 40);
    if (kind == 0)
        av_bprintf(text, ":size=%d:height=%d", end % 33 + 1, middle % 33 + 1);
    else if (kind == 1)
        av_bprintf(text, ":size=%d", end % 9 * 2 + 3);
    else if (kind == 2)
        free(add_whole_taps(text, random, 2 << end % 15).values);
    else if (kind == 3)
        av_bprintf(text, ":length=%d:angle=%d", end + 3, 4 * middle + 5);
    else
        av_bprintf(text, ":row=%1$d %2$d %2$d %2$d %2$d %2$d %2$d %1$d", end, middle * middle);
    /* Magnifies a difference in a float's last bit until it shows in the codes. */
    av_bprintf(text, ",kernel=1 -1:scale=%d:bias=100", kind == 1 ? 1 : 50);
}

static void assert_same_results(struct halo_device *device, const struct clip *input,
                                const char *filters, const char *others, AVLFG *random)
{
    struct clip a = clip_make(input->format, input->frame_count, nullptr, random);
    struct clip b = clip_make(input->format, input->frame_count, nullptr, random);
    clip_filter(&a, input, device, filters);
    clip_filter(&b, input, device, others);
    assert_clips_equal(&a, &b, filters);
    clip_free(&a);
    clip_free(&b);
}

/* A GPU takes none of these shortcuts, and PoCL would be slow to show it. */
static void skip_unless_cpu(struct halo_device *device)
{
    if (strcmp(halo_device_info(device)->backend, "cpu") != 0)
        skip();
}

/* The sums of some of these filters fit in a float's 24 bits, and those of others do not. */
static void shortcuts_keep_the_bits(struct halo_device *device)
{
    static const char *const formats[] = { "yuv420p", "nv12", "p010le", "gray10le", "gray16le" };
    skip_unless_cpu(device);
    AVLFG random;
    av_lfg_init(&random, 1);
    for (int i = 0; i < 150; i++) {
        struct halo_format format = { formats[i / 5 % FF_ARRAY_ELEMS(formats)],
                                      .width = random_between(&random, 1, 500),
                                      .height = random_between(&random, 1, 40) };
        AVBPrint text;
        av_bprint_init(&text, 0, AV_BPRINT_SIZE_UNLIMITED);
        av_bprintf(&text, TO_FLOATS);
        add_exact_filter(&text, &random, i % 5);

        struct clip input = clip_make(format, 1, nullptr, &random);
        clip_fill_noise(&input, &random);
        assert_same_results(device, &input, text.str + strlen(TO_FLOATS), text.str, &random);
        clip_free(&input);
        av_bprint_finalize(&text, nullptr);
    }
}

/* After a filter, this changes no value but makes its results floats, which are never estimated. */
#define THEN_FLOATS ",kernel=1:scale=2,kernel=1:scale=0.5"

enum taps_kind {
    POSITIVE,
    SIGNED,
    ZERO_SUM,
    SPARSE,
    HALVING, /* whole taps, scaled so that a flat odd value gives a tie */
    TAPS_KINDS,
};

static void add_large_kernel(AVBPrint *text, AVLFG *random, enum taps_kind kind)
{
    int most = random_between(random, 0, 7) ? 33 : 63;
    int width = random_between(random, 11, most), height = random_between(random, 11, most);
    double sum = 0;
    av_bprintf(text, "kernel=");
    for (int i = 0; i < width * height; i++) {
        double tap = random_real(random, kind == SIGNED ? -0.6 : kind == ZERO_SUM ? -1 : 0, 1);
        if (kind == ZERO_SUM && i == width * height - 1)
            tap = -sum;
        else if (kind == SPARSE && i % 7)
            tap = 0;
        else if (kind == HALVING)
            tap = (int)(9 * tap);
        sum += tap;
        av_bprintf(text, "%.9g%c", tap, (i + 1) % width ? ' ' : ';');
    }
    if (kind == ZERO_SUM)
        av_bprintf(text, ":scale=0.02:bias=%g", random_between(random, 200, 203) / 2.0);
    else if (kind == HALVING)
        av_bprintf(text, ":scale=%.17g", 0.5 / sum);
    av_bprintf(text, ":border=%s", RANDOM_ELEMENT(random, borders));
}

enum picture_kind {
    NOISE,
    FLAT,
    NEAR_BLACK,
    NEAR_WHITE,
    CHECKERS, /* whose mean is a tie */
    PATCHES,  /* of noise and of flat, so that ties fill only parts of a tile */
    PICTURE_KINDS,
};

static int code_at(enum picture_kind kind, int x, int y, int top, AVLFG *random)
{
    if (kind == FLAT || (kind == PATCHES && (x / 150 + y / 70) % 2))
        return top / 2;
    if (kind == NEAR_BLACK || kind == NEAR_WHITE)
        return abs((kind == NEAR_WHITE) * top - random_between(random, 0, 1));
    return kind == CHECKERS ? (x + y) % 2 * top : random_between(random, 0, top);
}

static void fill_picture(struct clip *clip, enum picture_kind kind, AVLFG *random)
{
    for (int n = 0; n < clip->frame_count; n++)
        for (int c = 0; c < clip->pixels->nb_components; c++)
            for (int y = 0; y < clip_height(clip, c); y++)
                for (int x = 0; x < clip_width(clip, c); x++)
                    clip_set(clip, n, c, x, y, code_at(kind, x, y, clip_top_code(clip), random));
}

/* Frees the input and the text. */
static void compare_with_direct_sums(struct halo_device *device, struct clip *input, AVBPrint *text,
                                     AVLFG *random)
{
    char *direct = av_asprintf("%s" THEN_FLOATS, text->str);
    assert_same_results(device, input, text->str, direct, random);
    av_free(direct);
    clip_free(input);
    av_bprint_finalize(text, nullptr);
}

static void estimates_round_as_direct_sums_do(struct halo_device *device)
{
    static const char *const formats[] = { "gray", "yuv420p", "nv12", "p010le", "gray12le" };
    skip_unless_cpu(device);
    AVLFG random;
    av_lfg_init(&random, 1);
    for (int i = 0; i < 2 * TAPS_KINDS * PICTURE_KINDS; i++) {
        bool wide = i % 7 < 2;
        struct halo_format format = { RANDOM_ELEMENT(&random, formats),
                                      .width = random_between(&random, 1, wide ? 1100 : 200),
                                      .height = random_between(&random, 2, wide ? 100 : 400),
                                      .interlaced = !random_between(&random, 0, 3) };
        AVBPrint text;
        av_bprint_init(&text, 0, AV_BPRINT_SIZE_UNLIMITED);
        /* Floats go in, of which only a region's surroundings are ever computed. */
        if (!random_between(&random, 0, 2))
            av_bprintf(&text, "gaussian=0.6,");
        add_large_kernel(&text, &random, i % TAPS_KINDS);
        if (!random_between(&random, 0, 5))
            av_bprintf(&text, ":rect=%dx%d+0+1", format.width / 2 + 1, format.height / 2);

        struct clip input = clip_make(format, 1, nullptr, &random);
        fill_picture(&input, i / TAPS_KINDS % PICTURE_KINDS, &random);
        compare_with_direct_sums(device, &input, &text, &random);
    }
}

/* Samples that are huge, infinite or not numbers spoil whole transforms, but only their own sums.
 */
static void estimates_survive_any_floats(struct halo_device *device)
{
    skip_unless_cpu(device);
    AVLFG random;
    av_lfg_init(&random, 1);
    for (int overflows = 1; overflows <= 8; overflows++) {
        struct clip input = clip_make((struct halo_format){ "gray", 300, 120, .full_range = true },
                                      1, nullptr, &random);
        clip_fill_flat(&input, 0);
        for (int i = 0; i < 3; i++)
            clip_set(&input, 0, 0, random_between(&random, 0, 299), random_between(&random, 0, 119),
                     200);
        AVBPrint text;
        av_bprint_init(&text, 0, AV_BPRINT_SIZE_UNLIMITED);
        for (int i = 0; i < overflows; i++)
            av_bprintf(&text, "kernel=1 -1:scale=1e6,");
        av_bprintf(&text, "kernel=1:bias=90.3,");
        add_large_kernel(&text, &random, POSITIVE);
        compare_with_direct_sums(device, &input, &text, &random);
    }
}

/* Near white, the larger of these have sums that a float cannot hold, and must round as planned. */
static void merged_slides_keep_the_bits(struct halo_device *device)
{
    static const char *const formats[] = { "yuv420p", "nv12", "yuv410p", "p010le", "gray10le" };
    static const char *const extras[] = { "", "", ":frames=2", ":rect=20x2+0+0", ":from=0.1" };
    skip_unless_cpu(device);
    AVLFG random;
    av_lfg_init(&random, 1);
    for (int i = 0; i < 100; i++) {
        struct halo_format format = { RANDOM_ELEMENT(&random, formats),
                                      .width = random_between(&random, 1, 500),
                                      .height = random_between(&random, 2, 300),
                                      .interlaced = !random_between(&random, 0, 3) };
        int most = i % 4 ? 150 : 400;
        int width = random_between(&random, 30, most), height = random_between(&random, 30, most);
        char text[200];
        snprintf(text, sizeof text,
                 TO_FLOATS "box=%d:height=%d:border=%s%s,kernel=1 -1:scale=1e4:bias=100", width,
                 height, borders[i / 4 % 4], extras[i % FF_ARRAY_ELEMS(extras)]);

        struct clip input = clip_make(format, 2, nullptr, &random);
        fill_picture(&input, i % 3 ? NEAR_WHITE : NOISE, &random);
        assert_same_results(device, &input, text + strlen(TO_FLOATS), text, &random);
        clip_free(&input);
    }
}

static void fill_with_stray_bits(struct clip *clip, AVLFG *random)
{
    for (int i = 0; i < 4; i++)
        for (int y = 0; y < clip->rows[i]; y++)
            for (int x = 0; x < clip->row_bytes[i]; x++)
                ((uint8_t *)clip->frames->data[i])[y * clip->frames->stride[i] + x] =
                    av_lfg_get(random) >> random_between(random, 24, 31);
}

static void ranks_do_not_depend_on_their_lanes(struct halo_device *device)
{
    static const char *const formats[] = { "gray", "yuv420p", "nv12", "p010le", "gray10le" };
    static const char *const names[] = { "median", "erode", "dilate" };
    static const char *const extras[] = { "", "", "", ",box=3", ":rect=40x2+0+0", ":to=1" };
    skip_unless_cpu(device);
    AVLFG random;
    av_lfg_init(&random, 1);
    for (int i = 0; i < 150; i++) {
        struct halo_format format = { formats[i % FF_ARRAY_ELEMS(formats)],
                                      .width = random_between(&random, 1, 330),
                                      .height = random_between(&random, 2, i % 7 ? 20 : 250),
                                      .interlaced = !random_between(&random, 0, 3) };
        const char *extra = RANDOM_ELEMENT(&random, extras);
        char text[200];
        snprintf(text, sizeof text, TO_FLOATS "%s=%d:border=%s%s", names[i % FF_ARRAY_ELEMS(names)],
                 2 * random_between(&random, 1, 15) + 1, RANDOM_ELEMENT(&random, borders), extra);

        struct clip input = clip_make(format, 1, nullptr, &random);
        if (*extra || random_between(&random, 0, 1))
            fill_picture(&input, *extra ? NOISE : PATCHES, &random);
        else
            fill_with_stray_bits(&input, &random);
        assert_same_results(device, &input, text + strlen(TO_FLOATS), text, &random);
        clip_free(&input);
    }
}

/* A frame whose every row starts or ends at a page that may not be touched. */
struct fenced_frame {
    struct halo_frame frame;
    uint8_t *memory;
    size_t size;
};

static struct fenced_frame fence_copy(const struct clip *clip, bool at_end)
{
    size_t page = sysconf(_SC_PAGESIZE);
    int rows = clip->rows[0] + clip->rows[1] + clip->rows[2] + clip->rows[3];
    struct fenced_frame fenced = { .size = (2 * rows + 1) * page };
    fenced.memory = mmap(nullptr, fenced.size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_true(fenced.memory != MAP_FAILED);

    uint8_t *next = fenced.memory + page;
    for (int i = 0; i < 4 && clip->rows[i]; i++) {
        size_t offset = at_end ? page - clip->row_bytes[i] : 0;
        fenced.frame.data[i] = next + offset;
        fenced.frame.stride[i] = 2 * page;
        for (int y = 0; y < clip->rows[i]; y++, next += 2 * page) {
            assert_int_equal(mprotect(next, page, PROT_READ | PROT_WRITE), 0);
            memcpy(next + offset, (uint8_t *)clip->frames->data[i] + y * clip->frames->stride[i],
                   clip->row_bytes[i]);
        }
    }
    return fenced;
}

static void filter_fenced(struct halo_device *device, struct halo_format format,
                          const char *filters, AVLFG *random)
{
    struct clip input = clip_make(format, 1, nullptr, random);
    struct clip output = clip_make(format, 1, nullptr, random);
    clip_fill_noise(&input, random);
    clip_filter(&output, &input, device, filters);
    for (int at_end = 0; at_end < 2; at_end++) {
        struct fenced_frame from = fence_copy(&input, at_end), to = fence_copy(&input, at_end);
        struct clip fenced_input = input, fenced_output = output;
        fenced_input.frames = &from.frame;
        fenced_output.frames = &to.frame;
        /* There is no padding here to check for stray writes: they fault. */
        memset(fenced_output.rows, 0, sizeof fenced_output.rows);
        clip_filter(&fenced_output, &fenced_input, device, filters);
        assert_clips_equal(&output, &fenced_output, filters);
        munmap(from.memory, from.size);
        munmap(to.memory, to.size);
    }
    clip_free(&input);
    clip_free(&output);
}

static void only_the_picture_is_touched(struct halo_device *device)
{
    static const char *const formats[] = { "yuv420p", "nv12",  "nv21", "p010le", "yuv444p10le",
                                           "ya8",     "bgr24", "bgra", "argb",   "grayf32le" };
    static const char *const chains[] = { "identity", "gaussian=2:planes=yuva",
                                          "box=15",   "median",
                                          "sobel",    "temporal",
                                          "box=75",   "box=300",
                                          "disc=12",  "erode=9",
                                          "median=15" };
    static const int widths[] = { 1, 31, 64, 65, 128, 130, 255 };
    skip_unless_cpu(device);
    AVLFG random;
    av_lfg_init(&random, 1);
    for (size_t f = 0; f < FF_ARRAY_ELEMS(formats); f++)
        for (size_t c = 0; c < FF_ARRAY_ELEMS(chains); c++)
            for (size_t w = 0; w < FF_ARRAY_ELEMS(widths); w++)
                filter_fenced(device, (struct halo_format){ formats[f], widths[w], .height = 6 },
                              chains[c], &random);
}

int main()
{
    static const struct device_test tests[] = {
        DEVICE_TEST(whole_taps_on_wide_frames),
        DEVICE_TEST(shortcuts_keep_the_bits),
        DEVICE_TEST(estimates_round_as_direct_sums_do),
        DEVICE_TEST(estimates_survive_any_floats),
        DEVICE_TEST(merged_slides_keep_the_bits),
        DEVICE_TEST(ranks_do_not_depend_on_their_lanes),
        DEVICE_TEST(only_the_picture_is_touched),
    };
    return run_on_every_device("cpu", tests, FF_ARRAY_ELEMS(tests)) != 0;
}
