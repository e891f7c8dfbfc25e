#include "cli/slice.h"

#include "io/timing.h"

enum {
    PACKETS_A_FRAME = 2, /* at most: a field may have a packet of its own */
    SPARE_PACKETS = 4,   /* for those that have only a decoding time */
};

/* Only the balance depends on this being right, since the last part has no end of its own. */
static int estimate_end(struct survey *survey, const struct options *options, int64_t begin,
                        int64_t *end)
{
    const AVFormatContext *catalog = survey->catalog;
    const AVStream *track = catalog->streams[catalog_main_track(catalog)];
    struct stretch span = {
        .begin = begin,
        .end = options->duration ? survey->first_frame + options->start + options->duration
                                 : INT64_MAX,
        .packets = options->frames ? options->frames : INT64_MAX,
    };
    int64_t declared =
        track->duration > 0
            ? av_sat_add64(survey->first_frame, to_microseconds(track->duration, track->time_base))
            : catalog->duration;
    bool is_known = declared > begin && !options->frames &&
                    catalog->duration_estimation_method != AVFMT_DURATION_FROM_BITRATE;
    int64_t asked = span.end;
    int err = is_known ? 0 : survey_stretch(survey, &span);
    *end = FFMAX(begin, FFMIN(asked, is_known ? declared : span.end));
    return err;
}

/* Frames may be any distance apart, so this looks ever further back until it has counted enough. */
static int find_lead_in(struct slice *slice, struct survey *survey, int64_t span_begin)
{
    slice->lead_in = slice->begin;
    if (!slice->reach.before || slice->begin <= span_begin)
        return 0;
    int64_t needed = PACKETS_A_FRAME * slice->reach.before + SPARE_PACKETS;
    int64_t period = track_period(survey->catalog->streams[catalog_main_track(survey->catalog)]);
    for (int64_t distance = 2 * needed * period;; distance = av_sat_add64(distance, distance)) {
        slice->lead_in = av_sat_sub64(slice->begin, distance);
        if (slice->lead_in <= span_begin)
            return 0;
        struct stretch stretch = { slice->lead_in, slice->begin, needed };
        int err = survey_stretch(survey, &stretch);
        if (err < 0 || stretch.packets == needed)
            return err;
    }
}

/* Only counting frames from the span's first tells where --frames ends. There are no more frames
 * than packets, so a slice that ends enough packets before `span_end` need not count. */
static int must_count_frames(const struct slice *slice, struct survey *survey, int64_t span_end)
{
    if (slice->end >= span_end)
        return true;
    int64_t needed = PACKETS_A_FRAME * (slice->reach.after + 1) + MAX_REORDER_DEPTH;
    struct stretch stretch = { slice->end, span_end, needed };
    int err = survey_stretch(survey, &stretch);
    return err < 0 ? err : stretch.packets < needed;
}

static int divide(struct slice *slice, struct survey *survey, const struct options *options)
{
    int number = slice->part.number, count = slice->part.count;
    int64_t end, begin = to_microseconds(slice->opening->pts, slice->opening->time_base);
    int err = estimate_end(survey, options, begin, &end);
    if (err < 0)
        return err;
    int64_t length = av_sat_sub64(end, begin);
    slice->offset = av_rescale(length, number - 1, count);
    slice->length = length / count;
    if (number > 1)
        slice->begin = begin + slice->offset - TIME_TOLERANCE;
    if (number < count)
        slice->end = begin + av_rescale(length, number, count) - TIME_TOLERANCE;
    err = find_lead_in(slice, survey, begin);
    if (err < 0 || slice->lead_in <= begin)
        return err;
    int must_count = options->frames ? must_count_frames(slice, survey, end) : false;
    if (!must_count)
        slice->skip = slice->lead_in - survey->first_frame;
    return FFMIN(must_count, 0);
}

int slice_plan(struct slice *slice, struct survey *survey, const struct options *options,
               const struct halo_filters *filters)
{
    slice->part.number = options->part.number;
    slice->part.count = options->part.count;
    slice->part.first_frame = slice->part.next_frame = slice->end = INT64_MAX;
    slice->lead_in = slice->begin = INT64_MIN;
    struct halo_error error;
    int status = halo_filters_reach(filters, &slice->reach, &error);
    if (status != HALO_OK)
        return fail_engine(status, &error);

    slice->opening = av_frame_alloc();
    int err =
        slice->opening ? survey_frame(survey, options->start, slice->opening) : AVERROR(ENOMEM);
    if (err >= 0)
        err = divide(slice, survey, options);
    slice->has_skipped = slice->skip;
    if (!slice->skip) {
        slice->skip = options->start;
        av_frame_free(&slice->opening);
    }
    return err == AVERROR_EOF ? 0 : err; /* the job itself explains why a span is empty */
}

void slice_close(struct slice *slice)
{
    av_frame_free(&slice->opening);
}

int slice_place(struct slice *slice, int64_t position)
{
    struct part *part = &slice->part;
    bool is_opening = !slice->has_begun;
    slice->has_begun = true;
    if (position < slice->lead_in) {
        slice->has_skipped |= !is_opening;
        return is_opening ? PLACE_CONTEXT : PLACE_EARLY;
    }
    if (position < slice->begin) {
        slice->frames_before++;
        return PLACE_CONTEXT;
    }
    part->first_frame = FFMIN(part->first_frame, position);
    if (position >= slice->end) {
        part->next_frame = FFMIN(part->next_frame, position);
        return is_opening || slice->frames_after++ < slice->reach.after ? PLACE_CONTEXT
                                                                        : PLACE_LATE;
    }
    if (slice->has_skipped && slice->frames_before < slice->reach.before && !report_has_damage())
        return fail(AVERROR_INVALIDDATA, "the frames that lead up to this part cannot be found by "
                                         "their times; run this job in one piece");
    return PLACE_INSIDE;
}
