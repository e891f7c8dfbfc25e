#include "cli/pipeline.h"

#include <semaphore.h>

#include <libavutil/time.h>

#include "cli/other_tracks.h"
#include "cli/stages.h"
#include "cli/stop.h"
#include "cli/viewer.h"
#include "io/timing.h"

static constexpr int64_t TICK = 20 * MILLISECOND;
static constexpr int64_t PROGRESS_INTERVAL = 200 * MILLISECOND;
static constexpr int64_t RECORDING_BACKLOG = 3 * SECOND;
static constexpr int64_t WATCHING_BACKLOG = SECOND / 2;
static constexpr int64_t TIME_TO_DRAIN =
    250 * MILLISECOND; /* for a recording, once it is told to stop */

enum {
    FRAMES_AHEAD = 3,
    PACKETS_AHEAD = 256,
    SOUND_PACKETS_AHEAD = 4096,
};

enum queue_name {
    PACKETS,
    DECODED,
    FILTERED,
    SHOWN,
    SOUND,
    SEEKS,
    QUEUE_COUNT
};

/* The stages at the ends of each queue. It is closed when any of them is done. */
static const unsigned users[QUEUE_COUNT] = {
    [PACKETS] = 1 << STAGE_READ | 1 << STAGE_DECODE,
    [DECODED] = 1 << STAGE_DECODE | 1 << STAGE_FILTER,
    [FILTERED] = 1 << STAGE_FILTER | 1 << STAGE_WRITE,
    [SHOWN] = 1 << STAGE_FILTER,
    [SOUND] = 1 << STAGE_READ,
    [SEEKS] = 1 << STAGE_DECODE,
};

struct pipeline;

struct worker {
    struct pipeline *pipeline;
    int (*run)(struct pipeline *pipeline);
    pthread_t thread;
    bool running;
    atomic_bool done;
};

struct pipeline {
    struct job *job;
    struct stats *stats;
    struct queue queues[QUEUE_COUNT];
    struct worker workers[STAGE_COUNT];
    sem_t worker_done;
    atomic_int error; /* the first */
    bool interrupted;
    int64_t queue_drops, progress_shown_at, deadline;
};

static void init_queues(struct pipeline *pipeline)
{
    const struct job *job = pipeline->job;
    double rate = fmin(av_q2d(job->catalog->streams[job->main_track]->avg_frame_rate), 120);
    int backlog = job->records ? FRAMES_AHEAD + (int)(rate * RECORDING_BACKLOG / SECOND) : 1;
    struct queue_params frames = {
        .max_frames = job->live ? backlog : FRAMES_AHEAD,
        .max_packets = job->live ? SOUND_PACKETS_AHEAD : PACKETS_AHEAD,
        .drop_oldest = job->live,
    };
    struct queue_params params[QUEUE_COUNT] = {
        [PACKETS] = { .max_packets = frames.max_packets },
        [DECODED] = frames,
        [FILTERED] = frames,
        [SHOWN] = { job->live ? 1 : FRAMES_AHEAD, .drop_oldest = job->live, .wake = window_wake },
        [SOUND] = { .max_packets = SOUND_PACKETS_AHEAD, .drop_oldest = true },
    };
    for (int i = 0; i < QUEUE_COUNT; i++)
        queue_init(&pipeline->queues[i], params[i]);
}

static struct queue *queue_if(struct pipeline *pipeline, enum queue_name name, bool used)
{
    return used ? &pipeline->queues[name] : nullptr;
}

static void cancel(struct pipeline *pipeline)
{
    pipeline->job->input_unwanted = true;
    for (int i = 0; i < QUEUE_COUNT; i++) {
        queue_close(&pipeline->queues[i]);
        int frames = queue_flush(&pipeline->queues[i]);
        if (pipeline->job->live && pipeline->job->records && i != SHOWN)
            pipeline->stats->dropped += frames;
    }
}

/* ---- The stages ---- */

static int read_input(struct pipeline *pipeline)
{
    const struct job *job = pipeline->job;
    return run_read_stage(&(struct read_stage){
        .source = job->source,
        .output = &pipeline->queues[PACKETS],
        .seeks = queue_if(pipeline, SEEKS, job->seekable),
        .sound = queue_if(pipeline, SOUND, job->sound_track >= 0),
        .sound_track = job->sound_track,
        .paced = job->live && source_outruns_time(job->source),
    });
}

static int decode(struct pipeline *pipeline)
{
    struct job *job = pipeline->job;
    int wanted_tracks = 0;
    for (unsigned i = 0; i < job->catalog->nb_streams; i++)
        wanted_tracks += job->wanted[i];
    int64_t lag = job->live ? SECOND / 2 : LONGEST_LAG;
    struct span span = {
        .catalog = job->catalog,
        .main_track = job->main_track,
        .start = job->options->start,
        .duration = job->options->duration,
        .frames = job->options->frames,
        .first_frame = job->first_frame,
        .rebase = job->options->start || job->live,
        .slice = job->options->part.count ? &job->slice : nullptr,
        .cut = &job->cut,
        .output = &pipeline->queues[DECODED],
    };
    int err = span_open(&span);
    if (err < 0)
        return err;
    return run_decode_stage(&(struct decode_stage){
        .input = &pipeline->queues[PACKETS],
        .span = &span,
        .label = job->input.label,
        .stats = pipeline->stats,
        .hardware = &job->hardware,
        .may_split = !job->live && !job->window && source_is_seekable(job->source),
        .live = job->live,
        .joins_midway = job->joins_midway,
        .seekable = job->seekable,
        .newest_wins = !job->records && wanted_tracks == 1,
        .max_age = job->records ? RECORDING_BACKLOG : WATCHING_BACKLOG,
        .lag = wanted_tracks > 1 && !span.slice ? lag : 0,
    });
}

static int filter(struct pipeline *pipeline)
{
    struct job *job = pipeline->job;
    return run_filter_stage(&(struct filter_stage){
        .input = &pipeline->queues[DECODED],
        .output = queue_if(pipeline, FILTERED, job->writes),
        .window = queue_if(pipeline, SHOWN, job->window),
        .track_count = (int)job->catalog->nb_streams,
        .main_track = job->main_track,
        .hardware = &job->hardware,
        .filters = job->filters,
        .sink = job->sink ? job->sink : job->checker,
        .stats = pipeline->stats,
        .ingest_bgr = job->ingest_bgr,
        .live = job->live,
    });
}

static int write_output(struct pipeline *pipeline)
{
    const struct job *job = pipeline->job;
    return run_write_stage(&(struct write_stage){
        .input = &pipeline->queues[FILTERED],
        .output = job->sink,
        .checker = job->checker,
        .main_track = job->main_track,
        .stats = pipeline->stats,
        .paced = job->streams && !job->live,
    });
}

static int complete_last_part(struct pipeline *pipeline)
{
    struct job *job = pipeline->job;
    struct survey survey = job_survey(job);
    return copy_other_tracks(&survey, job->options->start, &job->cut, job->sink);
}

/* On a thread, like a stage, so that a write to a pipe that nobody reads can be broken off. */
static int finish_output(struct pipeline *pipeline)
{
    enum outcome outcome = pipeline->interrupted ? OUTCOME_INTERRUPTED : OUTCOME_COMPLETE;
    if (pipeline->error && !pipeline->job->live) /* a recording cannot be made again */
        outcome = OUTCOME_FAILED;
    return job_close_sinks(pipeline->job, outcome);
}

/* ---- Threads ---- */

static void settle(struct pipeline *pipeline, enum stage stage, int result)
{
    int none = 0;
    bool failed = result < 0 && result != AVERROR_EXIT;
    if (failed)
        atomic_compare_exchange_strong(&pipeline->error, &none, result);
    /* When a camera is unplugged, what was read from it is still recorded. */
    if (result == SINK_FULL || (failed && !(stage == STAGE_READ && pipeline->job->live)))
        cancel(pipeline);
    if (stage == STAGE_DECODE)
        pipeline->job->input_unwanted = true;

    for (int i = 0; i < QUEUE_COUNT; i++)
        if (users[i] & 1u << stage)
            queue_close(&pipeline->queues[i]);
}

static void *work(void *opaque)
{
    struct worker *worker = opaque;
    struct pipeline *pipeline = worker->pipeline;
    enum stage stage = worker - pipeline->workers;
    int64_t began = av_gettime_relative();
    settle(pipeline, stage, worker->run(pipeline));
    pipeline->stats->busy[stage] += av_gettime_relative() - began - queue_time_waited();
    worker->done = true;
    sem_post(&pipeline->worker_done);
    return nullptr;
}

static void start(struct pipeline *pipeline, enum stage stage, int (*run)(struct pipeline *))
{
    struct worker *worker = &pipeline->workers[stage];
    *worker = (struct worker){ .pipeline = pipeline, .run = run };
    int err = AVERROR(pthread_create(&worker->thread, nullptr, work, worker));
    worker->running = err >= 0;
    if (err < 0)
        settle(pipeline, stage, err);
}

/* Joins the workers that are done, and returns whether any is left. */
static bool reap(struct pipeline *pipeline)
{
    bool any = false;
    for (int stage = 0; stage < STAGE_COUNT; stage++) {
        struct worker *worker = &pipeline->workers[stage];
        if (worker->running && worker->done) {
            pthread_join(worker->thread, nullptr);
            worker->running = false;
        }
        bool blocks = stage == STAGE_WRITE ? stop_requested()
                                           : stage == STAGE_READ && pipeline->job->input_unwanted;
        if (worker->running && blocks)
            stop_nudge(worker->thread);
        any |= worker->running;
    }
    return any;
}

/* ---- The main thread ---- */

static void update_progress(struct pipeline *pipeline)
{
    const struct job *job = pipeline->job;
    const struct options *options = job->options;
    struct stats *stats = pipeline->stats;
    int64_t drops = queue_dropped_frames(&pipeline->queues[DECODED]) +
                    queue_dropped_frames(&pipeline->queues[job->writes ? FILTERED : SHOWN]);
    stats->dropped += drops - pipeline->queue_drops;
    pipeline->queue_drops = drops;

    int64_t now = av_gettime_relative();
    if (!job->shows_progress || now - pipeline->progress_shown_at < PROGRESS_INTERVAL)
        return;
    pipeline->progress_shown_at = now;
    bool has_end = job->catalog->duration > 0 && !job->live && !options->loop;
    int64_t total = has_end ? job->catalog->duration - options->start : 0;
    if (options->duration && (!has_end || options->duration < total))
        total = options->duration;
    if (options->part.count)
        stats_show_progress(stats, job->slice.offset, job->slice.length, 0);
    else
        stats_show_progress(stats, 0, total, options->frames);
}

static void obey_stop(struct pipeline *pipeline)
{
    struct job *job = pipeline->job;
    /* A live source that has gone away sends no frame to mark the end of --duration. */
    int64_t now = av_gettime_relative(), duration = job->options->duration;
    if (job->live && duration && pipeline->stats->frames && !pipeline->deadline)
        pipeline->deadline = now + duration + RECORDING_BACKLOG;
    if (pipeline->deadline && now > pipeline->deadline)
        job->input_unwanted = true;

    if (!stop_requested())
        return;
    job->input_unwanted = true;
    if (!job->live || stop_age() > TIME_TO_DRAIN)
        cancel(pipeline);
}

static void sleep_until_news(struct pipeline *pipeline)
{
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    int64_t wait = stop_requested() || pipeline->job->input_unwanted ? TICK : PROGRESS_INTERVAL / 2;
    int64_t nanoseconds = until.tv_nsec + wait * 1000;
    until.tv_sec += nanoseconds / 1000000000;
    until.tv_nsec = nanoseconds % 1000000000;
    sem_clockwait(&pipeline->worker_done, CLOCK_MONOTONIC, &until);
}

static void supervise(struct pipeline *pipeline)
{
    while (reap(pipeline)) {
        sleep_until_news(pipeline);
        obey_stop(pipeline);
        update_progress(pipeline);
    }
}

static void watch(struct pipeline *pipeline)
{
    struct job *job = pipeline->job;
    struct viewer *viewer;
    int result = viewer_open(&viewer, &(struct viewer_params){
                                          .job = job,
                                          .stats = pipeline->stats,
                                          .frames = &pipeline->queues[SHOWN],
                                          .sound = &pipeline->queues[SOUND],
                                          .seeks = queue_if(pipeline, SEEKS, job->seekable),
                                          .packets = &pipeline->queues[PACKETS],
                                          .filter_input = &pipeline->queues[DECODED],
                                      });
    while (result == 0 && !stop_requested() && !pipeline->error) {
        result = viewer_step(viewer, TICK);
        reap(pipeline);
        obey_stop(pipeline);
        update_progress(pipeline);
    }
    viewer_close(&viewer);
    if (result < 0)
        settle(pipeline, STAGE_FILTER, result);
    if (result == VIEWER_QUIT || !job->writes)
        stop_request();
}

int pipeline_run(struct job *job, struct stats *stats)
{
    struct pipeline pipeline = { .job = job, .stats = stats };
    pipeline.progress_shown_at = av_gettime_relative();
    sem_init(&pipeline.worker_done, 0, 0);
    init_queues(&pipeline);

    start(&pipeline, STAGE_READ, read_input);
    start(&pipeline, STAGE_DECODE, decode);
    start(&pipeline, STAGE_FILTER, filter);
    if (job->writes)
        start(&pipeline, STAGE_WRITE, write_output);
    if (job->window)
        watch(&pipeline);
    supervise(&pipeline);
    if (job->writes_part && job->slice.part.number == job->slice.part.count && !pipeline.error &&
        !stop_requested()) {
        job->input_unwanted = false;
        start(&pipeline, STAGE_READ, complete_last_part);
        supervise(&pipeline);
    }

    /* A live source has no end but a stop, and neither has a window. */
    pipeline.interrupted = !job->live && (job->writes ? stop_requested() : stop_was_signalled());
    start(&pipeline, STAGE_WRITE, finish_output);
    supervise(&pipeline);
    report_status(nullptr);

    for (int i = 0; i < QUEUE_COUNT; i++)
        queue_destroy(&pipeline.queues[i]);
    sem_destroy(&pipeline.worker_done);
    return pipeline.error ? pipeline.error : pipeline.interrupted ? AVERROR_EXIT : 0;
}
