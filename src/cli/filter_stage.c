#include "cli/stages.h"

#include <libavutil/time.h>

#include "cli/track_filter.h"
#include "io/picture/orient.h"

struct filtering {
    const struct filter_stage *stage;
    struct track_filter **tracks;  /* opened by each one's first frame */
    struct halo_filters *replaced; /* from the window, in place of the stage's own */
    unsigned serial;
    int first_width, first_height; /* of the first frame, upright */
};

/* The original goes to the window alone, so that it has no way into an output. */
static int emit(void *opaque, struct item *item)
{
    const struct filtering *filtering = opaque;
    const struct filter_stage *stage = filtering->stage;
    bool is_main = item->track == stage->main_track;
    item->serial = filtering->serial;
    if (is_main)
        stats_add_delay(stage->stats, av_gettime_relative() - item->read_at);

    struct item shown = *item;
    item->original = nullptr;
    shown.frame = is_main && stage->window ? av_frame_clone(item->frame) : nullptr;
    int err = stage->output ? queue_push(stage->output, item) : 0;
    if (err >= 0 && is_main && stage->window)
        err = shown.frame ? queue_push(stage->window, &shown) : AVERROR(ENOMEM);
    item_free(&shown);
    return err;
}

/* Regions are measured on the first frame, and scaled to any other size, in any track. */
static void set_region_size(struct filtering *filtering, struct item *item)
{
    if (!filtering->first_width) {
        bool turned = frame_orientation(item->frame).transpose;
        filtering->first_width = turned ? item->frame->height : item->frame->width;
        filtering->first_height = turned ? item->frame->width : item->frame->height;
    }
    item->region_width = filtering->first_width;
    item->region_height = filtering->first_height;
}

static int take_frame(struct filtering *filtering, struct item *item)
{
    const struct filter_stage *stage = filtering->stage;
    struct track_filter **track = &filtering->tracks[item->track];
    set_region_size(filtering, item);
    int err = 0;
    if (!*track) {
        struct track_filter_params params = {
            .hardware = stage->hardware,
            .ingest_bgr = stage->ingest_bgr,
            .keep_original = stage->window,
            .sink = stage->sink,
            .emit = emit,
            .opaque = filtering,
        };
        err = track_filter_open(track, &params);
    }
    if (err >= 0)
        err = track_filter_send(*track, item,
                                filtering->replaced ? filtering->replaced : stage->filters);
    return err >= 0 && stage->live ? track_filter_emit_one(*track) : err;
}

/* Returns the sum of the results. */
static int for_each_track(struct filtering *filtering, int (*step)(struct track_filter *filter))
{
    int total = 0;
    for (int i = 0; i < filtering->stage->track_count; i++) {
        int result = filtering->tracks[i] ? step(filtering->tracks[i]) : 0;
        if (result < 0)
            return result;
        total += result;
    }
    return total;
}

static int take(struct filtering *filtering, struct item *item)
{
    const struct filter_stage *stage = filtering->stage;
    if (item->kind == ITEM_FRAME)
        return take_frame(filtering, item);
    if (item->kind == ITEM_PACKET) {
        const struct sink *sink = stage->sink;
        bool wanted = sink && sink->takes && sink->takes(sink, item->track);
        return wanted ? queue_push(stage->output, item) : 0;
    }

    int err = for_each_track(filtering, track_filter_finish);
    if (err < 0)
        return err;
    if (item->kind == ITEM_FILTERS) {
        FFSWAP(struct halo_filters *, filtering->replaced, item->filters);
        filtering->serial = item->serial;
        return 0;
    }
    return stage->window ? queue_push(stage->window, item) : 0;
}

/* Keeps the device full while frames are waiting, and finishes what it has when none is. */
static int next_item(struct filtering *filtering, struct item *item)
{
    int err;
    while ((err = queue_pop(filtering->stage->input, item, false)) == AVERROR(EAGAIN)) {
        int emitted = for_each_track(filtering, track_filter_emit_one);
        if (emitted <= 0)
            return emitted < 0 ? emitted : queue_pop(filtering->stage->input, item, true);
    }
    return err;
}

int run_filter_stage(const struct filter_stage *stage)
{
    struct filtering filtering = {
        .stage = stage,
        .tracks = av_calloc(stage->track_count, sizeof *filtering.tracks),
    };
    if (!filtering.tracks)
        return AVERROR(ENOMEM);
    int err = 0;
    for (struct item item; err >= 0 && (err = next_item(&filtering, &item)) >= 0;) {
        err = take(&filtering, &item);
        item_free(&item);
    }
    for (int i = 0; i < stage->track_count; i++)
        track_filter_close(&filtering.tracks[i]);
    av_free(filtering.tracks);
    halo_filters_free(&filtering.replaced);
    return err == AVERROR_EOF ? 0 : err;
}
