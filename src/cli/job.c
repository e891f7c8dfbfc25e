#include "cli/job.h"

#include <unistd.h>

#include "cli/fingerprint.h"
#include "cli/stop.h"
#include "io/input/camera.h"
#include "io/input/network.h"
#include "io/timing.h"

/* How long a reader that has stopped reading may hold up the end. */
static constexpr int64_t PATIENCE_WITH_READER = 300 * MILLISECOND;

static int input_should_stop(void *opaque)
{
    const struct job *job = opaque;
    return stop_requested() || job->input_unwanted;
}

/* A file is always finished, however long that takes. */
static int output_should_stop(void *opaque)
{
    const struct location *output = opaque;
    return output->kind != LOCATION_FILE && output->kind != LOCATION_PATTERN &&
           stop_age() > PATIENCE_WITH_READER;
}

static int locate(struct job *job)
{
    const struct options *options = job->options;
    location_parse(&job->input, options->input, false);
    location_parse(&job->output, options->output ? options->output : "/dev/null", true);
    job->live = options->live || job->input.kind == LOCATION_CAMERA || network_is_live(&job->input);
    job->writes = options->output || options->format || options->check;
    job->streams = job->output.kind == LOCATION_CAMERA || network_is_live(&job->output) ||
                   location_has_scheme(&job->output, "tcp");
    int err = camera_find(&job->input);
    if (err < 0)
        return err;

    if (job->input.kind == LOCATION_STDIO && isatty(STDIN_FILENO))
        return fail(WRONG_USAGE, "standard input is a terminal; pipe video in, or name a file");
    if (job->output.kind == LOCATION_STDIO && isatty(STDOUT_FILENO) &&
        !(options->format && strstr(options->format, "md5")))
        return fail(WRONG_USAGE, "standard output is a terminal; pipe it on, or name a file");
    if (file_is_part(&job->input))
        return fail(WRONG_USAGE, "%s is a part; put it together with the others by --join",
                    job->input.label);
    if (options->part.count && (job->live || job->streams))
        return fail(WRONG_USAGE, "--part is for files, and cannot slice a live input or output");
    if (options->output && location_overwrites(&job->output, &job->input))
        return fail(AVERROR(EEXIST), "%s is the input itself; write to another name",
                    job->output.label);
    return 0;
}

static int open_source(struct job *job)
{
    const struct options *options = job->options;
    job->input_params = (struct input_params){
        .location = &job->input,
        .format = options->input_format,
        .size = options->size,
        .rate = options->rate,
        .pixel_format = options->pixel_format,
        .options = options->input_options,
        .live = job->live,
        .loop = options->loop,
        .interrupt = { input_should_stop, job },
    };
    int err = source_open(&job->source, &job->input_params);
    if (err < 0)
        return err;
    if (options->part.count && !source_is_seekable(job->source))
        return fail(WRONG_USAGE, "--part needs a file; %s cannot be read twice", job->input.label);
    job->catalog = source_catalog(job->source);
    job->main_track = catalog_main_track(job->catalog);
    job->seekable = !job->writes && !job->live && source_is_seekable(job->source);
    job->joins_midway = options->start || source_may_begin_midway(job->source);
    return 0;
}

static int open_sinks(struct job *job)
{
    const struct options *options = job->options;
    job->cut = (struct cut){
        .partial = options->start || options->duration || options->frames,
        .end = INT64_MAX,
    };
    struct sink_params params = {
        .file = {
            .location = &job->output,
            .overwrite = options->overwrite,
            .in_place = job->live,
            .interrupt = { output_should_stop, &job->output },
        },
        .format = options->format,
        .encoder = {
            .codec = options->codec,
            .options = options->encoder_options,
            .lossless = options->lossless,
            .subsample = job->streams || job->input.kind == LOCATION_CAMERA,
        },
        .strip_tags = options->no_metadata,
        .conceals = halo_filters_have_region(job->filters),
        .live = job->live || job->streams,
        .catalog = job->catalog,
        .cut = &job->cut,
        .part = options->part.count ? &job->slice.part : nullptr,
    };
    int err = options->check ? checksum_checker_open(&job->checker, options->check, job->live) : 0;
    if (err >= 0 && (options->output || options->format))
        err = sink_open(&job->sink, &params);
    job->writes_part = job->sink && job->sink->prime;
    job->records = job->checker || (job->sink && job->output.kind != LOCATION_CAMERA);
    return err;
}

/* The default sound track, or else the first. */
static int find_sound_track(const AVFormatContext *catalog)
{
    int found = -1;
    for (int i = (int)catalog->nb_streams - 1; i >= 0; i--)
        if (catalog->streams[i]->codecpar->codec_type == AVMEDIA_TYPE_AUDIO &&
            (found < 0 || catalog->streams[i]->disposition & AV_DISPOSITION_DEFAULT ||
             !(catalog->streams[found]->disposition & AV_DISPOSITION_DEFAULT)))
            found = i;
    return found;
}

static int select_tracks(struct job *job)
{
    job->wanted = av_calloc(job->catalog->nb_streams, sizeof *job->wanted);
    if (!job->wanted)
        return AVERROR(ENOMEM);
    job->sound_track = job->window ? find_sound_track(job->catalog) : -1;
    for (int i = 0; i < (int)job->catalog->nb_streams; i++)
        job->wanted[i] = i == job->main_track || i == job->sound_track ||
                         (job->sink && job->sink->takes && job->sink->takes(job->sink, i));
    return source_select(job->source, job->wanted);
}

struct survey job_survey(const struct job *job)
{
    return (struct survey){ &job->input_params, job->catalog, job->wanted, job->first_frame };
}

static int plan_part(struct job *job)
{
    struct survey survey = job_survey(job);
    int err = slice_plan(&job->slice, &survey, job->options, job->filters);
    job->joins_midway |= job->slice.skip > 0;
    return err >= 0 && job->writes_part ? fingerprint_job(job) : err;
}

static int go_to_start(struct job *job)
{
    const struct options *options = job->options;
    int err = options->part.count ? plan_part(job) : 0;
    int64_t skip = options->part.count ? job->slice.skip : options->start;
    if (err >= 0 && skip && !job->live && !options->loop)
        err = source_skip(job->source, skip, &job->first_frame);
    return err;
}

int job_open(struct job *job, const struct options *options)
{
    *job = (struct job){
        .options = options,
        .first_frame = AV_NOPTS_VALUE,
        .ingest_bgr = options->ingest && !strcmp(options->ingest, "bgr"),
        .shows_progress = !options->quiet && isatty(STDERR_FILENO),
    };
    struct halo_error error;
    int status = halo_filters_parse(&job->filters, options->filters, &error);
    if (status != HALO_OK)
        return fail_engine(status, &error);
    int err = locate(job);
    if (err >= 0)
        err = hardware_start(&job->hardware, options, &job->input);
    if (err >= 0)
        err = open_source(job);
    if (err >= 0)
        err = hardware_settle(&job->hardware, job->filters, job->catalog);
    if (err >= 0)
        err = open_sinks(job);
    if (err >= 0 && (options->preview || !job->writes) &&
        window_open(&job->window, job->input.label, &error) != HALO_OK)
        err = fail(AVERROR_EXTERNAL, "%s; %s", error.message,
                   job->writes ? "leave out --preview" : "to write a file instead, add -o out.mp4");
    if (err >= 0)
        err = select_tracks(job);
    return err < 0 ? err : go_to_start(job);
}

static int close_sink(struct sink **sink, enum outcome outcome)
{
    int err = *sink ? (*sink)->close(*sink, outcome) : 0;
    *sink = nullptr;
    return err;
}

int job_close_sinks(struct job *job, enum outcome outcome)
{
    int check_error = close_sink(&job->checker, outcome);
    int err = close_sink(&job->sink, check_error < 0 ? OUTCOME_FAILED : outcome);
    return check_error < 0 ? check_error : err;
}

void job_close(struct job *job)
{
    job_close_sinks(job, OUTCOME_FAILED);
    window_close(&job->window);
    slice_close(&job->slice);
    source_close(&job->source);
    av_freep(&job->wanted);
    hardware_close(&job->hardware);
    halo_filters_free(&job->filters);
}
