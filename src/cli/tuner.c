#include "cli/tuner.h"

#include <libavutil/avstring.h>

#include "cli/track_filter.h"
#include "filters/tune.h"

static const struct halo_filters *current_filters(const struct tuner *tuner)
{
    return tuner->filters ? tuner->filters : tuner->job->filters;
}

const char *tuner_chain(const struct tuner *tuner)
{
    const char *given = tuner->job->options->filters;
    return tuner->text ? tuner->text : given ? given : "identity";
}

void tuner_select(struct tuner *tuner, int direction)
{
    int count = 0;
    for (struct halo_setting setting;
         halo_filters_setting(current_filters(tuner), count, &setting);)
        count++;
    if (tuner->active && count)
        tuner->selected = (tuner->selected + direction + count) % count;
    tuner->active = true;
}

void tuner_describe(const struct tuner *tuner, AVBPrint *text)
{
    struct halo_setting setting;
    if (!halo_filters_setting(current_filters(tuner), tuner->selected, &setting))
        av_bprintf(text, "this chain has no number to tune\n");
    else
        av_bprintf(text, "> %s %s %g  (up, down; tab for the next)\n", setting.filter,
                   setting.option, setting.value);
}

static int keep_frame(void *frame, struct item *filtered)
{
    FFSWAP(AVFrame *, *(AVFrame **)frame, filtered->frame);
    return 0;
}

/* Replaces `*frame` with the item's original, filtered as a clip of its own. */
static int filter_alone(const struct tuner *tuner, const struct halo_filters *filters,
                        const struct item *shown, AVFrame **frame)
{
    struct track_filter *filter = nullptr;
    struct track_filter_params params = {
        .hardware = &tuner->job->hardware,
        .emit = keep_frame,
        .opaque = frame,
    };
    struct item item = {
        .frame = av_frame_clone(shown->original),
        .time = shown->time,
        .region_width = shown->region_width,
        .region_height = shown->region_height,
    };
    int err = item.frame ? track_filter_open(&filter, &params) : AVERROR(ENOMEM);
    if (err >= 0)
        err = track_filter_send(filter, &item, filters);
    if (err >= 0)
        err = track_filter_finish(filter);
    item_free(&item);
    track_filter_close(&filter);
    return err;
}

int tuner_refresh(const struct tuner *tuner, struct item *shown)
{
    shown->serial = tuner->serial;
    return filter_alone(tuner, current_filters(tuner), shown, &shown->frame);
}

static bool can_work(const struct tuner *tuner, const struct halo_filters *filters,
                     const struct item *shown, struct halo_error *why)
{
    AVFrame *trial = nullptr;
    int err = filter_alone(tuner, filters, shown, &trial);
    av_frame_free(&trial);
    if (err < 0)
        report_take_cause(err, why->message, sizeof why->message);
    return err >= 0;
}

bool tuner_step(struct tuner *tuner, int direction, const struct item *shown,
                struct halo_error *why)
{
    char *text = nullptr;
    struct halo_filters *filters = nullptr;
    struct item change = { .kind = ITEM_FILTERS, .serial = tuner->serial + 1 };
    tuner->active = true;
    bool changes = halo_filters_step(&text, current_filters(tuner), tuner->selected, direction,
                                     why) == HALO_OK &&
                   halo_filters_parse(&filters, text, why) == HALO_OK &&
                   halo_filters_parse(&change.filters, text, why) == HALO_OK &&
                   can_work(tuner, filters, shown, why);
    if (changes) {
        FFSWAP(char *, tuner->text, text);
        FFSWAP(struct halo_filters *, tuner->filters, filters);
        tuner->serial = change.serial;
        queue_push(tuner->filter_input, &change); /* fails only if no frame is left to change */
    }
    free(text);
    halo_filters_free(&filters);
    item_free(&change);
    return changes;
}

void tuner_close(struct tuner *tuner)
{
    char *quoted;
    bool worth_saying = tuner->text || (tuner->job && !tuner->job->options->quiet);
    if (worth_saying &&
        av_escape(&quoted, tuner_chain(tuner), nullptr, AV_ESCAPE_MODE_QUOTE, 0) >= 0) {
        report_status(nullptr);
        fprintf(stderr, "halo: -f %s\n", quoted); /* whole and unaltered, to be pasted */
        av_free(quoted);
    }
    free(tuner->text);
    halo_filters_free(&tuner->filters);
}
