#include "io/output/cadence.h"

#include "io/compat.h"
#include "io/input/catalog.h"
#include "io/output/container.h"
#include "io/timing.h"

enum {
    MPEG4_MAX_TIME_BASE = 65535
};

/* Returns nullptr if the source's rate will do, whatever it is. */
static const AVRational *offered_rates(const AVCodec *codec, AVRational own_rate)
{
    /* Players show a frame of a GIF for 100 ms if it asks for less than 20. */
    static const AVRational fastest_gif[] = { { 50, 1 }, {} };
    /* The encoder also lists slower ones, which are outside the standard, and then refuses them. */
    static const AVRational slowest_mpeg1[] = { { 24000, 1001 }, {} };
    if (codec->id == AV_CODEC_ID_GIF && av_cmp_q(own_rate, fastest_gif[0]) > 0)
        return fastest_gif;
    if (codec->id == AV_CODEC_ID_MPEG1VIDEO && av_cmp_q(own_rate, slowest_mpeg1[0]) < 0)
        return slowest_mpeg1;
    return codec_frame_rates(codec);
}

void cadence_start(struct cadence *cadence, AVCodecContext *context, const AVStream *track,
                   const AVOutputFormat *output, bool needs_fixed_rate)
{
    AVRational own_rate = track->avg_frame_rate;
    const AVRational *rates = offered_rates(context->codec, own_rate);
    bool is_fixed = needs_fixed_rate || rates || container_of(output)->features & HAS_FIXED_RATE;
    context->framerate = rates ? rates[av_find_nearest_q_idx(own_rate, rates)] : own_rate;
    context->time_base = is_fixed ? av_inv_q(context->framerate) : track->time_base;
    if (context->codec_id == AV_CODEC_ID_MPEG4 && context->time_base.den > MPEG4_MAX_TIME_BASE)
        context->time_base = (AVRational){ 1, 60000 };
    int order = av_cmp_q(context->framerate, own_rate);
    *cadence = (struct cadence){
        .time_base = context->time_base,
        .source_period = track_period(track),
        .is_fixed = is_fixed,
        .is_timeless =
            output->flags & AVFMT_NOTIMESTAMPS || context->codec_id == AV_CODEC_ID_WRAPPED_AVFRAME,
        .drops = order < 0,
        .repeats = order > 0,
    };
}

static int64_t last_pts(const struct cadence *cadence)
{
    return cadence->sent[(cadence->sent_count - 1) % MAX_HELD_FRAMES].pts;
}

bool cadence_is_surplus(const struct cadence *cadence, const AVFrame *frame)
{
    return cadence->drops && cadence->sent_count &&
           av_rescale_q(frame->pts, frame->time_base, cadence->time_base) <= last_pts(cadence);
}

static void record(struct cadence *cadence, AVFrame *frame, int64_t pts, int64_t duration)
{
    cadence->sent[cadence->sent_count % MAX_HELD_FRAMES].pts = pts;
    cadence->sent[cadence->sent_count++ % MAX_HELD_FRAMES].duration = duration;
    frame->pts = pts;
    frame->time_base = cadence->time_base;
    FRAME_DURATION(frame) = duration;
}

bool cadence_stamp(struct cadence *cadence, AVFrame *frame)
{
    AVRational time_base = cadence->time_base;
    int64_t pts = av_rescale_q(frame->pts, frame->time_base, time_base);
    int64_t duration = FFMAX(1, av_rescale_q(FRAME_DURATION(frame), frame->time_base, time_base));
    bool is_moved = false;
    if (cadence->sent_count) {
        int64_t last = last_pts(cadence);
        is_moved = cadence->is_fixed && (pts < last || (cadence->is_timeless && pts > last + 2));
        /* Rounded times can leave one tick that the last frame's repeats did not reach. */
        bool closes_gap = cadence->repeats && pts == last + 2;
        pts = closes_gap ? last + 1 : FFMAX(pts, last + 1);
    }
    record(cadence, frame, pts, cadence->repeats ? 1 : duration);
    return !is_moved;
}

bool cadence_repeat(struct cadence *cadence, const AVFrame *source, AVFrame *stamped)
{
    if (!cadence->repeats)
        return false;
    int64_t next_due =
        av_sat_add64(to_microseconds(source->pts, source->time_base), cadence->source_period);
    if (stamped->pts + 1 >= av_rescale_q(next_due, AV_TIME_BASE_Q, cadence->time_base))
        return false;
    av_frame_remove_side_data(stamped, AV_FRAME_DATA_A53_CC); /* or its letters would double */
    record(cadence, stamped, stamped->pts + 1, 1);
    return true;
}

int64_t cadence_duration(const struct cadence *cadence, int64_t pts)
{
    int64_t oldest = FFMAX(0, cadence->sent_count - MAX_HELD_FRAMES);
    for (int64_t i = cadence->sent_count - 1; i >= oldest; i--)
        if (cadence->sent[i % MAX_HELD_FRAMES].pts == pts)
            return cadence->sent[i % MAX_HELD_FRAMES].duration;
    return 0;
}
