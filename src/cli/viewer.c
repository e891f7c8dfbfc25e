#include "cli/viewer.h"

#include <unistd.h>

#include <libavutil/avstring.h>
#include <libavutil/time.h>

#include "cli/playback.h"
#include "cli/screen.h"
#include "cli/soundtrack.h"
#include "cli/tuner.h"
#include "io/timing.h"

static constexpr int64_t SEEK_STEP = 5 * SECOND;
static constexpr int64_t NOTICE_TIME = 2 * SECOND;

struct viewer {
    struct viewer_params params;
    struct playback playback;
    struct screen screen;
    struct soundtrack sound;
    struct tuner tuner;

    bool muted, bypass, split, shows_keys, shows_overlay;
    double split_at;
    struct window_event pointer;
    char notice[256];
    int64_t notice_until;

    bool uploaded[LAYER_COUNT], needs_drawing;
    int64_t frames_shown, shown_at;
    double interval, delay; /* smoothed, in microseconds */
};

[[gnu::format(printf, 2, 3)]] static void announce(struct viewer *viewer, const char *format, ...);

static void announce(struct viewer *viewer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(viewer->notice, sizeof viewer->notice, format, arguments);
    va_end(arguments);
    viewer->notice_until = av_gettime_relative() + NOTICE_TIME;
}

static void forget_pictures(struct viewer *viewer)
{
    memset(viewer->uploaded, 0, sizeof viewer->uploaded);
    viewer->needs_drawing = true;
}

/* While playing, the frames that went through earlier settings are soon gone anyway. */
static int refresh_if_paused(struct viewer *viewer)
{
    struct item *current = &viewer->playback.current;
    if (!viewer->playback.paused || current->serial == viewer->tuner.serial)
        return 0;
    forget_pictures(viewer);
    return tuner_refresh(&viewer->tuner, current);
}

/* ---- Keys ---- */

static int toggle_pause(struct viewer *viewer, [[maybe_unused]] int direction)
{
    playback_set_paused(&viewer->playback, !viewer->playback.paused);
    soundtrack_hush(&viewer->sound);
    return 0;
}

static int step(struct viewer *viewer, [[maybe_unused]] int direction)
{
    playback_step(&viewer->playback);
    soundtrack_hush(&viewer->sound);
    return 0;
}

static int seek(struct viewer *viewer, int direction)
{
    const struct job *job = viewer->params.job;
    if (!job->seekable) {
        announce(viewer, job->writes ? "cannot seek while writing" : "this input cannot seek");
        return 0;
    }
    bool has_end = job->catalog->duration > 0 && !job->options->loop;
    soundtrack_hush(&viewer->sound);
    return playback_seek(&viewer->playback, direction * SEEK_STEP,
                         has_end ? job->catalog->duration - SECOND / 2 : AV_NOPTS_VALUE);
}

static int choose_setting(struct viewer *viewer, int direction)
{
    tuner_select(&viewer->tuner, direction);
    viewer->shows_overlay = true;
    return 0;
}

static int step_setting(struct viewer *viewer, int direction)
{
    struct halo_error why;
    if (!tuner_step(&viewer->tuner, direction, &viewer->playback.current, &why))
        announce(viewer, "%s", why.message);
    viewer->shows_overlay = true;
    return refresh_if_paused(viewer);
}

static int toggle_full_screen(struct viewer *viewer, [[maybe_unused]] int direction)
{
    window_toggle_full_screen(viewer->screen.window);
    return 0;
}

static int toggle_mute(struct viewer *viewer, [[maybe_unused]] int direction)
{
    viewer->muted = !viewer->muted;
    soundtrack_hush(&viewer->sound);
    announce(viewer, viewer->muted ? "sound off" : "sound on");
    return 0;
}

static int toggle_bypass(struct viewer *viewer, [[maybe_unused]] int direction)
{
    viewer->bypass = !viewer->bypass;
    return 0;
}

static int toggle_split(struct viewer *viewer, [[maybe_unused]] int direction)
{
    viewer->split = !viewer->split;
    viewer->bypass = false;
    return 0;
}

static int toggle_overlay(struct viewer *viewer, [[maybe_unused]] int direction)
{
    viewer->shows_overlay = !viewer->shows_overlay;
    return 0;
}

static int toggle_keys(struct viewer *viewer, [[maybe_unused]] int direction)
{
    viewer->shows_keys = !viewer->shows_keys;
    return 0;
}

/* Always the filtered frame, whatever the window shows. A failure here does not end the job. */
static int save_frame(struct viewer *viewer, [[maybe_unused]] int direction)
{
    char name[32];
    int number = 0;
    do
        snprintf(name, sizeof name, "halo-%04d.png", ++number);
    while (access(name, F_OK) == 0);
    int err = image_save(name, viewer->playback.current.frame, viewer->params.job->catalog);
    if (err < 0) {
        report_print_failure(err);
        announce(viewer, "cannot save %s: %s", name, av_err2str(err));
    } else {
        note("saved %s", name);
        announce(viewer, "saved %s", name);
    }
    return 0;
}

static int quit([[maybe_unused]] struct viewer *viewer, [[maybe_unused]] int direction)
{
    return VIEWER_QUIT;
}

/* The first key of a pair has the direction 1, and the second -1. */
static const struct binding {
    int keys[2];
    const char *label, *help;
    int (*act)(struct viewer *viewer, int direction);
} bindings[] = {
    { { ' ' }, "space", "pause or play", toggle_pause },
    { { '.' }, ".", "step one frame", step },
    { { KEY_RIGHT, KEY_LEFT }, "left, right", "seek 5 s", seek },
    { { KEY_TAB, KEY_BACK_TAB }, "tab", "choose a filter's option", choose_setting },
    { { KEY_UP, KEY_DOWN }, "up, down", "step that option", step_setting },
    { { 'b' }, "b", "bypass the filters, in the window only", toggle_bypass },
    { { 's' }, "s", "split before | after; drag to move it", toggle_split },
    { { 'i' }, "i", "chain, rate, delay, drops and pointer", toggle_overlay },
    { { 'p' }, "p", "save the filtered frame as PNG", save_frame },
    { { 'f' }, "f", "full screen", toggle_full_screen },
    { { 'm' }, "m", "mute", toggle_mute },
    { { '?' }, "?", "these keys", toggle_keys },
    { { 'q', KEY_ESCAPE }, "q, escape", "quit", quit },
};

static int handle(struct viewer *viewer, const struct window_event *event)
{
    viewer->needs_drawing |=
        event->kind != EVENT_POINTER || viewer->shows_overlay || event->pressed;
    if (event->kind == EVENT_CLOSED)
        return VIEWER_QUIT;
    if (event->kind == EVENT_RESIZED)
        forget_pictures(viewer);
    if (event->kind == EVENT_POINTER) {
        viewer->pointer = *event;
        if (event->pressed && viewer->split)
            viewer->split_at = av_clipd(event->x, 0, 1);
    }
    for (size_t i = 0; i < FF_ARRAY_ELEMS(bindings) && event->kind == EVENT_KEY && event->key; i++)
        if (event->key == bindings[i].keys[0] || event->key == bindings[i].keys[1])
            return bindings[i].act(viewer, event->key == bindings[i].keys[0] ? 1 : -1);
    return 0;
}

/* ---- Drawing ---- */

static void describe_state(const struct viewer *viewer, AVBPrint *text)
{
    const struct job *job = viewer->params.job;
    const struct item *current = &viewer->playback.current;
    av_bprintf(text, "%.300s\n", tuner_chain(&viewer->tuner));
    if (viewer->tuner.active)
        tuner_describe(&viewer->tuner, text);
    av_bprintf(text, "%.2f s  %.1f fps", (double)current->time / SECOND,
               viewer->interval > 0 ? SECOND / viewer->interval : 0);
    if (job->live)
        av_bprintf(text, "  delay %.0f ms", viewer->delay / MILLISECOND);
    av_bprintf(text, "  %" PRId64 " dropped\n", viewer->params.stats->dropped);
    double x = viewer->pointer.x, y = viewer->pointer.y;
    if (viewer->pointer.kind == EVENT_POINTER && x >= 0 && x < 1 && y >= 0 && y < 1)
        av_bprintf(text, "x %d  y %d\n", (int)(x * current->region_width),
                   (int)(y * current->region_height));
}

static int upload(struct viewer *viewer, enum layer layer, const AVFrame *frame)
{
    bool was_uploaded = viewer->uploaded[layer];
    viewer->uploaded[layer] = true;
    return was_uploaded ? 0 : screen_show(&viewer->screen, layer, frame);
}

static int draw(struct viewer *viewer)
{
    const struct item *current = &viewer->playback.current;
    struct scene scene = { .split = viewer->bypass ? 1 : viewer->split ? viewer->split_at : 0 };
    int err = scene.split < 1 ? upload(viewer, LAYER_FILTERED, current->frame) : 0;
    if (err >= 0 && scene.split > 0)
        err = upload(viewer, LAYER_ORIGINAL, current->original);

    AVBPrint top;
    av_bprint_init(&top, 0, AV_BPRINT_SIZE_AUTOMATIC);
    for (size_t i = 0; i < FF_ARRAY_ELEMS(bindings) && viewer->shows_keys; i++)
        av_bprintf(&top, "%-12s%s\n", bindings[i].label, bindings[i].help);
    if (viewer->shows_overlay && !viewer->shows_keys)
        describe_state(viewer, &top);
    scene.top_text = top.str;
    scene.bottom_text = viewer->notice_until ? viewer->notice : viewer->bypass ? "bypass" : nullptr;
    window_draw(viewer->screen.window, &scene);
    viewer->needs_drawing = false;
    return err;
}

/* ---- Playing ---- */

static void smooth(double *average, int64_t sample)
{
    *average = *average > 0 ? *average + ((double)sample - *average) / 16 : (double)sample;
}

static void count_frame(struct viewer *viewer)
{
    const struct item *current = &viewer->playback.current;
    int64_t now = av_gettime_relative();
    if (viewer->shown_at && !viewer->playback.paused)
        smooth(&viewer->interval, now - viewer->shown_at);
    smooth(&viewer->delay, now - current->read_at);
    viewer->shown_at = viewer->playback.paused ? 0 : now;
    viewer->frames_shown++;
    if (!viewer->params.job->writes) {
        viewer->params.stats->frames++;
        viewer->params.stats->progress = current->time - viewer->params.job->options->start;
    }
}

static int play_sound(struct viewer *viewer)
{
    const struct playback *playback = &viewer->playback;
    int64_t position = playback_position(playback);
    if (position == AV_NOPTS_VALUE)
        return 0;
    return soundtrack_play(&viewer->sound, playback->live ? AV_NOPTS_VALUE : position,
                           playback->seek_serial, viewer->muted);
}

static int handle_events(struct viewer *viewer, int64_t timeout)
{
    int result = 0;
    struct window_event event;
    for (int milliseconds = (int)((timeout + MILLISECOND - 1) / MILLISECOND);
         result == 0 && window_next_event(viewer->screen.window, &event, milliseconds);
         milliseconds = 0)
        result = handle(viewer, &event);
    return result;
}

static int update_picture(struct viewer *viewer)
{
    struct playback *playback = &viewer->playback;
    if (playback_advance(playback)) {
        count_frame(viewer);
        forget_pictures(viewer);
    }
    if (viewer->notice_until && av_gettime_relative() > viewer->notice_until) {
        viewer->notice_until = 0;
        viewer->needs_drawing = true;
    }
    if (!playback->current.frame)
        return 0;
    int err = refresh_if_paused(viewer);
    return err >= 0 && viewer->needs_drawing ? draw(viewer) : err;
}

int viewer_step(struct viewer *viewer, int64_t timeout)
{
    struct playback *playback = &viewer->playback;
    int result = handle_events(viewer, FFMIN(timeout, playback_time_to_next(playback)));
    if (result == 0)
        result = update_picture(viewer);
    if (result == 0)
        result = play_sound(viewer);
    if (result != 0 || !playback_has_ended(playback))
        return result;
    if (viewer->frames_shown != 1 || viewer->params.job->writes)
        return VIEWER_ENDED;
    playback_set_paused(playback, true); /* a single picture stays until it is dismissed */
    return 0;
}

int viewer_open(struct viewer **opened, const struct viewer_params *params)
{
    struct viewer *viewer = *opened = av_mallocz(sizeof *viewer);
    if (!viewer)
        return AVERROR(ENOMEM);
    struct job *job = params->job;
    viewer->params = *params;
    viewer->playback = (struct playback){
        .frames = params->frames,
        .seeks = params->seeks,
        .packets = params->packets,
        .live = job->live,
    };
    viewer->screen.window = job->window;
    viewer->tuner = (struct tuner){ .job = job, .filter_input = params->filter_input };
    viewer->split_at = 0.5;
    if (job->sound_track >= 0)
        soundtrack_open(&viewer->sound, params->sound, job->catalog->streams[job->sound_track]);
    return 0;
}

void viewer_close(struct viewer **closed)
{
    struct viewer *viewer = *closed;
    if (!viewer)
        return;
    tuner_close(&viewer->tuner);
    soundtrack_close(&viewer->sound);
    screen_close(&viewer->screen);
    playback_close(&viewer->playback);
    av_freep(closed);
}
