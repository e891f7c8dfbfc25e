/* The command line. One table drives both parsing and --help. */
#ifndef HALO_CLI_OPTIONS_H
#define HALO_CLI_OPTIONS_H

#include <stdint.h>

#include <libavutil/dict.h>

/* Strings point into argv, but for `filters`. What was not given is nullptr, zero or false. */
struct options {
    const char *input;   /* the first of these */
    const char **inputs; /* only --join takes several */
    int input_count;
    char *filters;

    const char *output, *format, *check;
    bool overwrite, preview, no_metadata;

    const char *codec;
    AVDictionary *encoder_options; /* --crf and --preset too */
    bool lossless;

    const char *input_format, *size, *rate, *pixel_format;
    AVDictionary *input_options;
    int64_t start, duration; /* microseconds */
    int64_t frames;
    bool loop, live;

    const char *backend, *isa, *ingest, *decoder;
    int64_t device, threads, decoders;
    int64_t decode_memory; /* bytes */

    struct fraction {
        int number, count;
    } part;
    bool join;
    const char *job_option; /* the name of the first option that --join has no use for */

    bool stats, quiet, verbose;
    bool help, version, list_filters, list_devices;
};

/* The options are to be freed even if parsing fails. */
int options_parse(struct options *options, int argc, char **argv);
void options_free(struct options *options);

bool options_ask_for_information(const struct options *options);
void options_print_help();

#endif
