#include "cli/options.h"

#include <getopt.h>
#include <stddef.h>

#include <libavutil/avstring.h>
#include <libavutil/eval.h>
#include <libavutil/parseutils.h>
#include <libavutil/pixdesc.h>

#include "io/output/part.h"
#include "io/report.h"
#include "io/timing.h"

struct option_spec {
    const char *heading; /* of the group that this option begins */
    char letter;
    const char *name;
    const char *value; /* what --help calls it; nullptr for a flag */
    const char *help;

    /* Stores `text` in the field, or returns what was expected instead. */
    const char *(*parse)(const struct option_spec *spec, void *field, const char *text);
    size_t offset;
    int64_t min, max;
};

static const char *const out_of_memory = "something shorter";

static const char *parse_flag([[maybe_unused]] const struct option_spec *spec, void *field,
                              [[maybe_unused]] const char *text)
{
    *(bool *)field = true;
    return nullptr;
}

static const char *parse_text([[maybe_unused]] const struct option_spec *spec, void *field,
                              const char *text)
{
    const char **stored = field;
    if (*stored)
        return "one value, and was given another";
    *stored = text;
    return *text ? nullptr : "a value";
}

/* The choices are those that --help shows. */
static const char *parse_choice(const struct option_spec *spec, void *field, const char *text)
{
    for (const char *choice = spec->value; *choice; choice += *choice == '|') {
        size_t length = strcspn(choice, "|");
        if (length == strlen(text) && !strncmp(choice, text, length))
            return parse_text(spec, field, text);
        choice += length;
    }
    return spec->value;
}

static const char *parse_number(const struct option_spec *spec, void *field, const char *text)
{
    static char expected[64];
    char *end;
    int64_t number = *(int64_t *)field = strtoll(text, &end, 10);
    snprintf(expected, sizeof expected, "a whole number from %" PRId64 " to %" PRId64, spec->min,
             spec->max);
    return end == text || *end || number < spec->min || number > spec->max ? expected : nullptr;
}

static const char *parse_time(const struct option_spec *spec, void *field, const char *text)
{
    /* FFmpeg's parser wants a digit before the point. */
    char clean[64];
    snprintf(clean, sizeof clean, "%s%s", *text == '.' ? "0" : "", text);
    int64_t *time = field;
    if (av_parse_time(time, clean, true) < 0 || *time < spec->min || *time > INT32_MAX * SECOND)
        return spec->min ? "a time above zero, such as 2.5 or 1:30" : "a time such as 2.5 or 1:30";
    return nullptr;
}

static const char *parse_bytes([[maybe_unused]] const struct option_spec *spec, void *field,
                               const char *text)
{
    /* FFmpeg's parser takes "m" for a thousandth, and "B" for eight bits. */
    char clean[32] = "", *end;
    for (size_t i = 0; text[i] && i < sizeof clean - 1 && av_toupper(text[i]) != 'B'; i++)
        clean[i] = (char)(text[i] == 'i' ? 'i' : av_toupper(text[i]));
    double bytes = av_strtod(clean, &end);
    if (*end || strlen(text) > strlen(clean) + 1 || !(bytes >= 1e6 && bytes <= 1e15))
        return "a size from 1M up, such as 500M or 4G";
    *(int64_t *)field = (int64_t)bytes;
    return nullptr;
}

static const char *parse_part([[maybe_unused]] const struct option_spec *spec, void *field,
                              const char *text)
{
    char *slash, *end = nullptr;
    long number = strtol(text, &slash, 10), count = *slash == '/' ? strtol(slash + 1, &end, 10) : 0;
    if (number < 1 || number > count || count > MAX_PARTS || *end)
        return "K/N such as 2/8, with K from 1 to N, and N up to " AV_STRINGIFY(MAX_PARTS);
    *(struct fraction *)field = (struct fraction){ (int)number, (int)count };
    return nullptr;
}

static const char *parse_size(const struct option_spec *spec, void *field, const char *text)
{
    int width, height;
    if (av_parse_video_size(&width, &height, text) < 0 || FFMAX(width, height) > HALO_MAX_SIZE)
        return "a size such as 1280x720, up to the limit of " AV_STRINGIFY(
            HALO_MAX_SIZE) "x" AV_STRINGIFY(HALO_MAX_SIZE);
    return parse_text(spec, field, text);
}

static const char *parse_rate(const struct option_spec *spec, void *field, const char *text)
{
    AVRational rate;
    if (av_parse_video_rate(&rate, text) < 0)
        return "a frame rate such as 30 or 30000/1001";
    return parse_text(spec, field, text);
}

static const char *parse_pixel_format(const struct option_spec *spec, void *field, const char *text)
{
    if (av_get_pix_fmt(text) == AV_PIX_FMT_NONE && strcmp(text, "mjpeg") != 0)
        return "a name from `ffmpeg -pix_fmts`, such as bgr24";
    return parse_text(spec, field, text);
}

static const char *parse_chain([[maybe_unused]] const struct option_spec *spec, void *field,
                               const char *text)
{
    char **chain = field;
    if (!*text)
        return nullptr;
    char *joined = *chain ? av_asprintf("%s,%s", *chain, text) : av_strdup(text);
    av_free(*chain);
    *chain = joined;
    return joined ? nullptr : out_of_memory;
}

static const char *parse_pair([[maybe_unused]] const struct option_spec *spec, void *field,
                              const char *text)
{
    const char *equals = strchr(text, '=');
    if (!equals || equals == text)
        return "KEY=VALUE";
    char *key = av_strndup(text, equals - text);
    return !key || av_dict_set(field, key, equals + 1, AV_DICT_DONT_STRDUP_KEY) < 0 ? out_of_memory
                                                                                    : nullptr;
}

/* Short for -E NAME=VALUE. */
static const char *parse_encoder_option(const struct option_spec *spec, void *field,
                                        const char *text)
{
    return av_dict_set(field, spec->name, text, 0) < 0 ? out_of_memory : nullptr;
}

#define INTO(field, parser) .offset = offsetof(struct options, field), .parse = (parser)

// clang-format off
static const struct option_spec specs[] = {
    { "Filters", 'f', "filter", "CHAIN", "filters to apply, as name=first:key=value,next; may repeat",
      INTO(filters, parse_chain) },

    { "Output", 'o', "output", "OUTPUT", "a file, an image pattern, a V4L2 device, a URL, or - for Y4M",
      INTO(output, parse_text) },
    { nullptr, 'y', "overwrite", nullptr, "replace the output if it exists",
      INTO(overwrite, parse_flag) },
    { nullptr, 0, "format", "NAME", "the FFmpeg muxer, if the name does not say; null discards",
      INTO(format, parse_text) },
    { nullptr, 0, "check", "FILE", "compare each frame with the checksums from -o FILE.framemd5",
      INTO(check, parse_text) },
    { nullptr, 0, "preview", nullptr, "show the window as well as writing the output",
      INTO(preview, parse_flag) },
    { nullptr, 0, "no-metadata", nullptr, "leave out the source's tags",
      INTO(no_metadata, parse_flag) },

    { "Encoder", 'c', "codec", "NAME", "any FFmpeg video encoder (default: to suit the output)",
      INTO(codec, parse_text) },
    { nullptr, 0, "crf", "N", "quality: lower is better and larger",
      INTO(encoder_options, parse_encoder_option) },
    { nullptr, 0, "preset", "NAME", "speed against size, such as veryfast or slow",
      INTO(encoder_options, parse_encoder_option) },
    { nullptr, 0, "lossless", nullptr, "keep every filtered sample exactly",
      INTO(lossless, parse_flag) },
    { nullptr, 'E', "encoder-option", "KEY=VALUE", "any other option of the encoder; may repeat",
      INTO(encoder_options, parse_pair) },

    { "Input", 0, "start", "TIME", "begin this long after the first frame, as 2.5 or 1:30",
      INTO(start, parse_time) },
    { nullptr, 0, "duration", "TIME", "stop after this long",
      INTO(duration, parse_time), .min = 1 },
    { nullptr, 0, "frames", "N", "stop after this many frames",
      INTO(frames, parse_number), .min = 1, .max = INT32_MAX },
    { nullptr, 0, "loop", nullptr, "repeat a file",
      INTO(loop, parse_flag) },
    { nullptr, 0, "live", nullptr, "treat the input as live: drop frames rather than fall behind",
      INTO(live, parse_flag) },
    { nullptr, 0, "input-format", "NAME", "the FFmpeg demuxer, such as rawvideo",
      INTO(input_format, parse_text) },
    { nullptr, 0, "size", "WxH", "frame size of a camera or raw input",
      INTO(size, parse_size) },
    { nullptr, 0, "rate", "FPS", "frame rate of a camera, raw input or images",
      INTO(rate, parse_rate) },
    { nullptr, 0, "pixel-format", "NAME", "pixel format of a camera or raw input",
      INTO(pixel_format, parse_pixel_format) },
    { nullptr, 'I', "input-option", "KEY=VALUE", "any other option of the demuxer or protocol; may repeat",
      INTO(input_options, parse_pair) },

    { "Hardware", 0, "backend", "auto|cuda|opencl|cpu", "where to filter; the result is the same on each",
      INTO(backend, parse_choice) },
    { nullptr, 0, "device", "N", "which of the back end's devices, as --list-devices has them",
      INTO(device, parse_number), .max = 1023 },
    { nullptr, 0, "threads", "N", "threads of the CPU back end (default: one for each core)",
      INTO(threads, parse_number), .max = 1024 },
    { nullptr, 0, "isa", "NAME", "the CPU's instruction set: baseline, avx2 or avx512",
      INTO(isa, parse_text) },
    { nullptr, 0, "ingest", "auto|bgr", "bgr sends any source through 8-bit BGR, as RGB sources go",
      INTO(ingest, parse_choice) },
    { nullptr, 0, "decoder", "auto|software|nvdec", "what decodes; auto uses NVDEC where the frames are the same",
      INTO(decoder, parse_choice) },
    { nullptr, 0, "decoders", "N", "decoders to run side by side (default: as many as help)",
      INTO(decoders, parse_number), .min = 1, .max = 64 },
    { nullptr, 0, "decode-memory", "SIZE", "what they may use (default: 2G, and a quarter of the GPU's)",
      INTO(decode_memory, parse_bytes) },

    { "Many machines", 0, "part", "K/N", "do the Kth of N slices of the job, and write it as a part",
      INTO(part, parse_part) },
    { nullptr, 0, "join", nullptr, "the inputs are all the parts of a job: put them together",
      INTO(join, parse_flag) },

    { "Information", 0, "stats", nullptr, "print the time spent in each stage",
      INTO(stats, parse_flag) },
    { nullptr, 'q', "quiet", nullptr, "print only errors",
      INTO(quiet, parse_flag) },
    { nullptr, 'v', "verbose", nullptr, "print FFmpeg's log as well",
      INTO(verbose, parse_flag) },
    { nullptr, 'h', "help", nullptr, "print this; --help FILTER prints a filter's options",
      INTO(help, parse_flag) },
    { nullptr, 0, "list-filters", nullptr, "print the filters",
      INTO(list_filters, parse_flag) },
    { nullptr, 0, "list-devices", nullptr, "print the back ends' devices, and the cameras",
      INTO(list_devices, parse_flag) },
    { nullptr, 0, "version", nullptr, "print the version",
      INTO(version, parse_flag) },
};
// clang-format on

enum {
    SPEC_COUNT = FF_ARRAY_ELEMS(specs),
    FIRST_LONG_CODE = 256, /* getopt's code for an option with no letter, less its index */
    HELP_COLUMN = 32,
};

void options_print_help()
{
    puts("usage: halo INPUT [-f CHAIN] [-o OUTPUT] [OPTION...]\n"
         "       halo --join PART... -o OUTPUT\n"
         "\n"
         "Filters video on the GPU or the CPU. INPUT is a file, an image pattern, a URL, camera,\n"
         "/dev/videoN, or - for standard input. With no output, a window shows the result.\n"
         "\n"
         "  halo clip.mp4 -f gaussian=2\n"
         "  halo clip.mov -f unsharp=0.8 -o sharp.mp4\n"
         "  halo clip.mp4 -f 'kernel=0 -1 0;-1 5 -1;0 -1 0' -o clip.framemd5");
    for (const struct option_spec *spec = specs; spec < specs + SPEC_COUNT; spec++) {
        if (spec->heading)
            printf("\n%s:\n", spec->heading);
        int column = spec->letter ? printf("  -%c, ", spec->letter) : printf("      ");
        column +=
            printf("--%s%s%s", spec->name, spec->value ? " " : "", spec->value ? spec->value : "");
        if (column >= HELP_COLUMN) {
            putchar('\n');
            column = 0;
        }
        printf("%*s%s\n", HELP_COLUMN - column, "", spec->help);
    }
    puts("\nExit status: 0 done; 1 failed, or --check found a difference; 2 wrong usage;\n"
         "3 done, but the input was damaged; 130 interrupted.");
}

static int code_of(const struct option_spec *spec)
{
    return spec->letter ? spec->letter : FIRST_LONG_CODE + (int)(spec - specs);
}

static const struct option_spec *find_spec(int code)
{
    for (const struct option_spec *spec = specs; spec < specs + SPEC_COUNT; spec++)
        if (code_of(spec) == code)
            return spec;
    return nullptr;
}

/* `code` and `optarg` are as getopt has just left them, and `word` is what it read. */
static int take(struct options *options, int code, const char *word)
{
    const int positional = 1;
    if (code == positional) {
        options->inputs[options->input_count++] = optarg;
        options->input = options->inputs[0];
        return 0;
    }
    const struct option_spec *spec = find_spec(code == ':' ? optopt : code);
    if (!spec)
        return fail(WRONG_USAGE, "there is no option %.*s; halo --help lists them",
                    (int)strcspn(word, "="), word);
    if (code == ':')
        return fail(WRONG_USAGE, "%s needs %s after it", word, spec->value);
    if (!options->job_option &&
        !av_match_name(spec->name, "join,output,overwrite,format,quiet,verbose"))
        options->job_option = spec->name;
    const char *expected = spec->parse(spec, (char *)options + spec->offset, optarg);
    if (!expected)
        return 0;
    if (spec->letter) /* their values may be URLs or passwords, so they are not repeated */
        return fail(WRONG_USAGE, "-%c takes %s", spec->letter, expected);
    return fail(WRONG_USAGE, "--%s takes %s, not '%s'", spec->name, expected, optarg);
}

bool options_ask_for_information(const struct options *options)
{
    return options->help || options->version || options->list_filters || options->list_devices;
}

static int check_join(const struct options *options)
{
    if (options->job_option)
        return fail(WRONG_USAGE,
                    "--join only puts parts together; --%s belongs where they are made",
                    options->job_option);
    if (!options->input || !options->output)
        return fail(WRONG_USAGE,
                    "--join needs parts and an output, as in --join *.part -o out.mp4");
    return 0;
}

static int check_part(const struct options *options)
{
    if (options->loop || options->live || options->preview)
        return fail(WRONG_USAGE, "--part cannot go with --loop, --live or --preview; drop one");
    if (!options->output && !options->format && !options->check)
        return fail(WRONG_USAGE, "--part needs an output, such as -o %d.mp4." PART_EXTENSION,
                    options->part.number);
    return 0;
}

static int check_combination(const struct options *options)
{
    bool encodes = options->codec || options->encoder_options || options->lossless;
    if (options->input_count > 1 && !options->join)
        return fail(WRONG_USAGE, "there is more than one input; an output follows -o, and a chain "
                                 "that has spaces needs quotes");
    if (options_ask_for_information(options))
        return 0;
    if (options->join)
        return check_join(options);
    if (!options->input)
        return fail(WRONG_USAGE, "there is no input; try halo clip.mp4 -f gaussian=2, or --help");
    if (options->format && !options->output && strcmp(options->format, "null") != 0)
        return fail(WRONG_USAGE, "--format %s needs -o; -o - is standard output", options->format);
    if (encodes && !options->output && !options->format)
        return fail(WRONG_USAGE, "there is nothing to encode to; add -o OUTPUT");
    return options->part.count ? check_part(options) : 0;
}

int options_parse(struct options *options, int argc, char **argv)
{
    /* "-" keeps the arguments in order, and ":" tells a missing value from an unknown option. */
    char letters[3 + 2 * SPEC_COUNT] = "-:";
    struct option long_options[SPEC_COUNT + 1] = {};
    for (const struct option_spec *spec = specs; spec < specs + SPEC_COUNT; spec++) {
        long_options[spec - specs] =
            (struct option){ spec->name, spec->value ? required_argument : no_argument, nullptr,
                             code_of(spec) };
        if (spec->letter)
            av_strlcatf(letters, sizeof letters, "%c%s", spec->letter, spec->value ? ":" : "");
    }

    *options = (struct options){ .inputs = av_calloc(argc, sizeof *options->inputs) };
    int err = options->inputs ? 0 : AVERROR(ENOMEM);
    for (int word = 1, code;
         err >= 0 && (code = getopt_long(argc, argv, letters, long_options, nullptr)) >= 0;
         word = optind)
        err = take(options, code, argv[word]);
    for (; err >= 0 && optind < argc; optind++) { /* what follows "--" */
        optarg = argv[optind];
        err = take(options, 1, optarg);
    }
    return err < 0 ? err : check_combination(options);
}

void options_free(struct options *options)
{
    av_freep(&options->inputs);
    av_freep(&options->filters);
    av_dict_free(&options->encoder_options);
    av_dict_free(&options->input_options);
}
