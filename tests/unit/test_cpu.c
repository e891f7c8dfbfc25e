/* What the CPU's shortcuts could break: exactness, and the edges of the caller's memory. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/unit/support/trial.h"

/* Changes no value, but the next filter then meets floats, for which there are no shortcuts. */
#define TO_FLOATS "kernel=1:scale=2,kernel=1:scale=0.5,"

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
    static const char *const borders[] = { "mirror", "clamp", "zero", "wrap" };
    static const char *const names[] = { "box", "median", "kernel", "separable" };
    av_bprintf(text, "%s=border=%s", names[kind], RANDOM_ELEMENT(random, borders));
    int end = random_between(random, 1, 40), middle = random_between(random, 1, 40);
    if (kind == 0)
        av_bprintf(text, ":size=%d:height=%d", end % 33 + 1, middle % 33 + 1);
    else if (kind == 1)
        av_bprintf(text, ":size=%d", end % 9 * 2 + 3);
    else if (kind == 2)
        free(add_whole_taps(text, random, 2 << end % 15).values);
    else
        av_bprintf(text, ":row=%1$d %2$d %2$d %2$d %2$d %2$d %2$d %1$d", end, middle * middle);
    /* Magnifies a difference in a float's last bit until it shows in the codes. */
    av_bprintf(text, ",kernel=1 -1:scale=%d:bias=100", kind == 1 ? 1 : 50);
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
    for (int i = 0; i < 120; i++) {
        struct halo_format format = { formats[i % FF_ARRAY_ELEMS(formats)],
                                      .width = random_between(&random, 1, 500),
                                      .height = random_between(&random, 1, 40) };
        AVBPrint text;
        av_bprint_init(&text, 0, AV_BPRINT_SIZE_UNLIMITED);
        av_bprintf(&text, TO_FLOATS);
        add_exact_filter(&text, &random, i % 4);

        struct clip clips[3];
        for (int c = 0; c < 3; c++)
            clips[c] = clip_make(format, 1, NULL, &random);
        clip_fill_noise(&clips[0], &random);
        clip_filter(&clips[1], &clips[0], device, text.str + strlen(TO_FLOATS));
        clip_filter(&clips[2], &clips[0], device, text.str);
        assert_clips_equal(&clips[1], &clips[2], text.str);
        for (int c = 0; c < 3; c++)
            clip_free(&clips[c]);
        av_bprint_finalize(&text, NULL);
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
    fenced.memory = mmap(NULL, fenced.size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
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
    struct clip input = clip_make(format, 1, NULL, random);
    struct clip output = clip_make(format, 1, NULL, random);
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
    static const char *const chains[] = {
        "identity", "gaussian=2:planes=yuva", "box=15", "median", "sobel", "temporal", "box=75"
    };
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

int main(void)
{
    static const struct device_test tests[] = {
        DEVICE_TEST(whole_taps_on_wide_frames),
        DEVICE_TEST(shortcuts_keep_the_bits),
        DEVICE_TEST(only_the_picture_is_touched),
    };
    return run_on_every_device("cpu", tests, FF_ARRAY_ELEMS(tests)) != 0;
}
