#include <stdio.h>
#include <stdlib.h>

#include <libavutil/time.h>

#include "cli/join.h"
#include "cli/pipeline.h"
#include "cli/stop.h"
#include "io/input/camera.h"

enum exit_status {
    EXIT_DONE = 0,
    EXIT_FAILED = 1,
    EXIT_WRONG_USAGE = 2,
    EXIT_DAMAGED = 3,
    EXIT_INTERRUPTED = 130,
};

static void print_device([[maybe_unused]] void *opaque, const struct halo_device_info *device)
{
    if (device->index < 0)
        printf("%-7s -  %s\n", device->backend, device->problem);
    else
        printf("%-7s %d  %s%s%s\n", device->backend, device->index, device->name,
               device->problem[0] ? ": " : "", device->problem);
}

/* nullptr lists them all. */
static int print_filter_help(const char *name)
{
    char *text;
    struct halo_error error;
    int status = halo_filters_help(&text, name, &error);
    if (status != HALO_OK)
        return fail_engine(status, &error);
    fputs(text, stdout);
    free(text);
    return 0;
}

static int inform(const struct options *options)
{
    if (options->list_filters || (options->help && options->input))
        return print_filter_help(options->help ? options->input : nullptr);
    if (options->help) {
        options_print_help();
    } else if (options->version) {
        printf("halo %s\nFFmpeg %s\n", HALO_VERSION, av_version_info());
    } else {
        halo_device_list(print_device, nullptr);
        camera_print_all();
    }
    return 0;
}

static int filter_video(const struct options *options)
{
    struct stats stats = { .began = av_gettime_relative() };
    struct job job;
    stop_install_handlers();
    int err = job_open(&job, options);
    if (err >= 0)
        err = pipeline_run(&job, &stats);
    else if (stop_requested())
        err = job.live ? 0 : AVERROR_EXIT;

    if (err >= 0 && report_has_damage())
        alert("%s is damaged or cut short; all that could be decoded was kept", job.input.label);
    if (job.writes_part) /* a scheduler would run it again in vain, so --join gives the status */
        report_forget_damage();
    if (err >= 0 && job.hardware.device) {
        if (options->stats)
            stats_print_stages(&stats, job.live);
        stats_print_summary(&stats, options->check ? " checked" : "",
                            halo_device_info(job.hardware.device));
    }
    job_close(&job);
    return err;
}

static enum exit_status conclude(int err)
{
    if (err == AVERROR_EXIT)
        return EXIT_INTERRUPTED;
    if (err >= 0 && fflush(stdout) != 0)
        err = AVERROR(errno);
    if (err >= 0)
        return report_has_damage() ? EXIT_DAMAGED : EXIT_DONE;
    report_print_failure(err);
    return err == WRONG_USAGE ? EXIT_WRONG_USAGE : EXIT_FAILED;
}

int main(int argc, char **argv)
{
    struct options options;
    int err = options_parse(&options, argc, argv);
    report_init(options.verbose ? VERBOSITY_VERBOSE
                : options.quiet ? VERBOSITY_QUIET
                                : VERBOSITY_NORMAL);
    if (err >= 0)
        err = options_ask_for_information(&options) ? inform(&options)
              : options.join                        ? join_parts(&options)
                                                    : filter_video(&options);
    options_free(&options);
    return conclude(err);
}
