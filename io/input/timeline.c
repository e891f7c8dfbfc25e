#include "io/input/timeline.h"

#include "io/input/catalog.h"
#include "io/timing.h"

/* A smaller step forward is a gap in the recording; a smaller step back is jitter. */
static constexpr int64_t LONGEST_GAP = 10 * SECOND;
static constexpr int64_t LONGEST_OVERLAP = SECOND / 2;

int timeline_init(struct timeline *timeline, int track_count, int64_t origin, bool may_jump)
{
    *timeline = (struct timeline){
        .may_jump = may_jump,
        .last = INT64_MAX,
        .resume_at = origin == AV_NOPTS_VALUE ? 0 : AV_NOPTS_VALUE,
        .track_count = track_count,
        .tracks = av_calloc(track_count, sizeof *timeline->tracks),
    };
    if (!timeline->tracks)
        return AVERROR(ENOMEM);
    timeline_restart(timeline, origin == AV_NOPTS_VALUE ? 0 : -origin);
    return 0;
}

void timeline_close(struct timeline *timeline)
{
    av_freep(&timeline->tracks);
}

void timeline_restart(struct timeline *timeline, int64_t offset)
{
    timeline->offset = offset;
    for (int i = 0; i < timeline->track_count; i++)
        timeline->tracks[i] = (struct track_clock){ offset, AV_NOPTS_VALUE };
}

void timeline_resume(struct timeline *timeline, int64_t gap)
{
    timeline->resume_at = timeline->end + gap;
}

static bool follows(const struct track_clock *track, int64_t time, int64_t offset)
{
    int64_t step = av_sat_sub64(av_sat_add64(time, offset), track->expected);
    return step >= -LONGEST_OVERLAP && step <= LONGEST_GAP;
}

/* Tracks cross a splice one by one. The first finds the new offset, and the others adopt it. */
static void follow_jump(struct timeline *timeline, struct track_clock *track, int64_t time)
{
    if (follows(track, time, track->offset))
        return;
    if (!follows(track, time, timeline->offset)) {
        bool was_silent = llabs(av_sat_add64(time, track->offset) - timeline->end) < 2 * SECOND &&
                          timeline->end - track->expected > LONGEST_GAP / 2;
        if (!was_silent)
            timeline->offset = av_sat_sub64(timeline->end, time);
    }
    track->offset = timeline->offset;
}

/* A transport stream may time only the first of several frames of AAC. FFmpeg times the rest only
 * once it has probed far enough, which on a live stream it does late or never. */
static void time_sound(const struct track_clock *track, AVPacket *packet, AVCodecParameters *codec)
{
    if (!packet->duration && codec->sample_rate > 0)
        packet->duration = av_rescale_q(av_get_audio_frame_duration2(codec, packet->size),
                                        (AVRational){ 1, codec->sample_rate }, packet->time_base);
    if (packet_start(packet) == AV_NOPTS_VALUE && track->expected != AV_NOPTS_VALUE)
        packet->pts = packet->dts =
            to_ticks(av_sat_sub64(track->expected, track->offset), packet->time_base);
}

void timeline_place(struct timeline *timeline, AVPacket *packet, const AVStream *stream)
{
    struct track_clock *track = &timeline->tracks[packet->stream_index];
    bool sparse = track_is_sparse(stream);
    if (stream->codecpar->codec_type == AVMEDIA_TYPE_AUDIO)
        time_sound(track, packet, stream->codecpar);
    int64_t ticks = packet->dts != AV_NOPTS_VALUE ? packet->dts : packet->pts;
    int64_t time = to_microseconds(ticks, packet->time_base);
    if (time == AV_NOPTS_VALUE)
        return;

    if (timeline->resume_at != AV_NOPTS_VALUE) {
        timeline_restart(timeline, av_sat_sub64(timeline->resume_at, time));
        timeline->resume_at = AV_NOPTS_VALUE;
    }
    if (sparse || track->expected == AV_NOPTS_VALUE) {
        track->offset = timeline->offset;
    } else if (timeline->may_jump) {
        follow_jump(timeline, track, time);
    } else if (av_sat_sub64(time, LONGEST_GAP) > timeline->last &&
               !follows(track, time, track->offset)) {
        /* One wild timestamp would drag all that follows after it. */
        packet->pts = packet->dts = AV_NOPTS_VALUE;
        return;
    }

    packet_shift(packet, track->offset);
    track->expected = av_sat_add64(av_sat_add64(time, track->offset),
                                   to_microseconds(packet->duration, packet->time_base));
    int64_t unstated = track_is_video(stream) && !packet->duration ? track_period(stream) : 0;
    if (!sparse)
        timeline->end = FFMAX(timeline->end, av_sat_add64(packet_end(packet), unstated));
}
