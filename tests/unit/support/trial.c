#include "tests/unit/support/trial.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <libavutil/common.h>

static const char *const yuv_formats[] = {
    "yuv420p",     "yuv420p",     "yuv422p",     "yuv444p",    "yuv410p", "yuv411p",
    "yuv440p",     "yuvj420p",    "yuva420p",    "nv12",       "nv21",    "nv24",
    "yuv420p10le", "yuv422p12le", "yuv444p16le", "yuv420p9le", "p010le",  "p016le",
    "gray",        "gray10le",    "gray16le",    "grayf32le",  "ya8",     "yuva444p10le",
};

static const char *const rgb_formats[] = {
    "bgr24", "bgr24", "rgb24",    "bgra",      "argb",    "bgr0",     "0rgb",
    "gbrp",  "gbrap", "gbrp10le", "gbrap16le", "rgb48le", "bgra64le", "gbrpf32le",
};

static bool is_rgb(const struct clip *clip)
{
    return clip->pixels->flags & AV_PIX_FMT_FLAG_RGB;
}

static char component_letter(const struct clip *clip, int component)
{
    bool alpha =
        clip->pixels->flags & AV_PIX_FMT_FLAG_ALPHA && component == clip->pixels->nb_components - 1;
    return "yuva"[alpha ? 3 : component];
}

static bool is_full_range(const struct clip *clip, char letter)
{
    return clip->format.full_range || is_rgb(clip) || letter == 'a' || clip_top_code(clip) == 1 ||
           strstr(clip->pixels->name, "yuvj");
}

static double level_of(const struct clip *clip, char letter)
{
    return is_full_range(clip, letter) ? clip_top_code(clip) / 255
                                       : (clip_top_code(clip) + 1) / 256;
}

static double zero_of(const struct clip *clip, char letter)
{
    if (!is_rgb(clip) && strchr("uv", letter))
        return (clip_top_code(clip) + 1) / 2;
    return is_full_range(clip, letter) ? 0 : 16 * level_of(clip, letter);
}

static int row_of(const struct volume *volume, int y)
{
    return volume->field < 0 ? y : 2 * y + volume->field;
}

static struct volume read_volume(const struct clip *clip, int component, int field)
{
    char letter = component_letter(clip, component);
    bool chroma = strchr("uv", letter);
    int rows = clip_height(clip, component);
    struct volume v = {
        .width = clip_width(clip, component),
        .height = field < 0 ? rows : (rows + 1 - field) / 2,
        .frames = clip->frame_count,
        .component = letter,
        .shift_x = chroma ? clip->pixels->log2_chroma_w : 0,
        .shift_y = (chroma ? clip->pixels->log2_chroma_h : 0) + (field >= 0),
        .field = field,
        .level = level_of(clip, letter),
    };
    v.values = allocate((size_t)v.width * v.height * v.frames, sizeof(double));
    FOR_EACH_SAMPLE (&v, x, y, t)
        *volume_cell(&v, x, y, t) =
            clip_get(clip, t, component, x, row_of(&v, y)) - zero_of(clip, letter);
    return v;
}

static void convert_bt709(struct volume v[3], bool to_yuv)
{
    for (int i = 0; i < v->width * v->height * v->frames; i++) {
        double a = v[0].values[i], b = v[1].values[i], c = v[2].values[i];
        if (to_yuv) {
            double y = v[0].values[i] = 0.2126 * a + 0.7152 * b + 0.0722 * c;
            v[1].values[i] = (c - y) / 1.8556;
            v[2].values[i] = (a - y) / 1.5748;
        } else {
            double red = v[0].values[i] = a + 1.5748 * c, blue = v[2].values[i] = a + 1.8556 * b;
            v[1].values[i] = (a - 0.2126 * red - 0.0722 * blue) / 0.7152;
        }
    }
}

/* A 4:4:4 volume, sampled where a subsampled format sites its chroma. */
static double sited_sample(const struct volume *full, const struct volume *out, int x, int y, int t)
{
    struct volume clamped = *full;
    clamped.border = "clamp";
    double lower = out->shift_y == full->shift_y ? 0
                   : full->field < 0             ? .5
                                                 : .25 + full->field / 2.;
    double side = out->shift_x ? 0.25 : 0, sum = 0;
    for (int j = 0; j < 2; j++)
        for (int i = -1; i < 2; i++)
            sum += (j ? lower : 1 - lower) * (i ? side : 1 - 2 * side) *
                   volume_at(&clamped, (x << out->shift_x) + i, (lower > 0 ? 2 * y : y) + j, t);
    return sum;
}

static double expected_value(const struct trial *trial, const struct clip *output,
                             const struct volume *out, int x, int y, int t)
{
    const struct volume *v = trial->volumes, *end = v + trial->volume_count;
    while (v < end && (v->component != out->component || v->field != out->field))
        v++;
    if (v == end)
        return clip_top_code(output); /* alpha that the input lacks */
    if (!trial->output_pixel_format)
        return *volume_cell(v, x, y, t);
    double span = v->component == 'a' ? 255 : v->component == 'y' ? 219 : 224;
    return sited_sample(v, out, x, y, t) / v->level * span / 255 * out->level;
}

static void compare_volume(const struct trial *trial, const struct clip *output, int component,
                           int field, const char *what)
{
    struct volume out = read_volume(output, component, field);
    double zero = zero_of(output, out.component), top = clip_top_code(output);
    double allowed = trial->tolerance * out.level + (top == 1 ? 0 : 0.5);
    FOR_EACH_SAMPLE (&out, x, y, t) {
        double expected = expected_value(trial, output, &out, x, y, t);
        double actual = *volume_cell(&out, x, y, t);
        if (top != 1)
            expected = av_clipd(expected, -zero, top - zero);
        if (!(fabs(actual - expected) <= allowed))
            fail_msg("frame %d, plane %c, at %d,%d: %g is not %g; %s", t, out.component, x,
                     row_of(&out, y), actual, expected, what);
    }
    free(out.values);
}

static void check(struct trial *trial, struct halo_device *device, struct halo_device *cpu)
{
    struct halo_format format = trial->input.format;
    char what[400];
    snprintf(what, sizeof what, "trial %d: %s %dx%d%s, %d frames, -f '%.300s'", trial->number,
             format.pixel_format, format.width, format.height, format.interlaced ? "i" : "",
             trial->input.frame_count, trial->filters.str);
    if (trial->output_pixel_format) {
        format.pixel_format = trial->output_pixel_format;
        format.full_range = false;
    }
    int frames = trial->input.frame_count, fields = format.interlaced ? 2 : 1;
    struct clip output =
        clip_make(format, frames, trial->number & 2 ? device : nullptr, &trial->random);
    struct clip on_cpu = clip_make(format, frames, nullptr, &trial->random);
    clip_filter(&output, &trial->input, device, trial->filters.str);
    clip_filter(&on_cpu, &trial->input, cpu, trial->filters.str);

    for (int f = 0; f < fields; f++) {
        if (is_rgb(&output))
            convert_bt709(trial->volumes + f * trial->volume_count / fields, false);
        for (int c = 0; c < output.pixels->nb_components; c++)
            compare_volume(trial, &output, c, fields == 2 ? f : -1, what);
    }
    assert_clips_equal(&output, &on_cpu, what);
    clip_free(&on_cpu);
    clip_free(&output);
}

/* A third of the sizes are tiny, where windows overhang the whole frame. */
static int random_size(AVLFG *random, int limit)
{
    return random_between(random, 1, random_between(random, 0, 2) ? limit : FFMIN(limit, 6));
}

static void begin(struct trial *trial, struct halo_device *device, struct trial_params params)
{
    AVLFG *random = &trial->random;
    av_lfg_init(random, trial->number);
    struct halo_format format = { .pixel_format = params.pixel_format };
    if (!format.pixel_format)
        format.pixel_format = params.rgb || !random_between(random, 0, 3)
                                  ? RANDOM_ELEMENT(random, rgb_formats)
                                  : RANDOM_ELEMENT(random, yuv_formats);
    format.width = random_size(random, params.max_width ? params.max_width : 300);
    format.height = random_size(random, params.max_height ? params.max_height : 80);
    format.full_range = random_between(random, 0, 1);
    format.interlaced = format.height > 4 && !random_between(random, 0, 4);
    int frames = random_between(random, 1, params.max_frames ? params.max_frames : 1);
    trial->input = clip_make(format, frames, trial->number & 1 ? device : nullptr, random);
    clip_fill_noise(&trial->input, random);

    for (int field = format.interlaced ? 0 : -1; field < 2 * format.interlaced; field++) {
        struct volume *first = trial->volumes + trial->volume_count;
        for (int c = 0; c < trial->input.pixels->nb_components; c++)
            trial->volumes[trial->volume_count++] = read_volume(&trial->input, c, field);
        if (is_rgb(&trial->input))
            convert_bt709(first, true);
    }
    av_bprint_init(&trial->filters, 0, AV_BPRINT_SIZE_UNLIMITED);
}

void run_trials(struct halo_device *device, recipe *add_filters, struct trial_params params)
{
    struct halo_error error;
    struct halo_device *cpu;
    assert_ok(halo_device_open(&cpu, &(struct halo_device_params){ "cpu", .threads = 1 }, &error),
              &error);
    for (int number = 0; number < (params.count ? params.count : 60); number++) {
        struct trial trial = { .number = number, .tolerance = 0.005 };
        begin(&trial, device, params);
        add_filters(&trial);
        check(&trial, device, cpu);

        for (int i = 0; i < trial.volume_count; i++)
            free(trial.volumes[i].values);
        av_bprint_finalize(&trial.filters, nullptr);
        clip_free(&trial.input);
    }
    halo_device_close(&cpu);
}

void trial_add_filter(struct trial *trial, const char *name, const char *default_planes)
{
    static const char *const borders[] = { "mirror", "clamp", "zero", "wrap" };
    static const char *const planes[] = { "yuva", "y", "uv", "va" };
    const char *border = RANDOM_ELEMENT(&trial->random, borders);
    av_bprintf(&trial->filters, "%s%s=border=%s", trial->filters.len ? "," : "", name, border);
    trial->planes = default_planes;
    if (!random_between(&trial->random, 0, 3)) {
        trial->planes = RANDOM_ELEMENT(&trial->random, planes);
        av_bprintf(&trial->filters, ":planes=%s", trial->planes);
    }
    for (int i = 0; i < trial->volume_count; i++)
        trial->volumes[i].border = border;
}

struct volume *trial_next_volume(struct trial *trial, struct volume *previous)
{
    struct volume *end = trial->volumes + trial->volume_count;
    for (struct volume *v = previous ? previous + 1 : trial->volumes; v < end; v++)
        if (strchr(trial->planes, v->component))
            return v;
    return nullptr;
}

struct weights trial_add_weights(struct trial *trial, const char *key, int width, int height,
                                 int frames, bool symmetric)
{
    int count = width * height * frames;
    struct weights k = { allocate(count, sizeof(double)), width, height, frames };
    av_bprintf(&trial->filters, ":%s=", key);
    for (int i = 0; i < count; i++) {
        bool mirrored = symmetric && i >= (count + 1) / 2;
        k.values[i] = mirrored ? k.values[count - 1 - i]
                               : random_real(&trial->random, count > 4 ? -0.3 : 0.1, 1);
        av_bprintf(&trial->filters, "%.17g%c", k.values[i], (i + 1) % width ? ' ' : ';');
    }
    return k;
}
