/* Times that several tracks share are in microseconds, FFmpeg's AV_TIME_BASE. */
#ifndef HALO_IO_TIMING_H
#define HALO_IO_TIMING_H

#include <libavcodec/packet.h>
#include <libavutil/avutil.h>

constexpr int64_t SECOND = 1'000'000;
constexpr int64_t MILLISECOND = 1000;

/* Containers round times to the millisecond, and so do people. */
constexpr int64_t TIME_TOLERANCE = MILLISECOND / 2;

/* How much sound before a cut a decoder may need, to be right from the cut onwards. */
constexpr int64_t AUDIO_PREROLL = 250 * MILLISECOND;

/* How far the other tracks of a file may trail its video. */
constexpr int64_t LONGEST_LAG = 2 * SECOND;

/* A smaller gap in sound is a container's rounding, which may be to whole video frames. */
constexpr int64_t AUDIO_JITTER = 30 * MILLISECOND;

/* Filling a longer gap would take more memory than a broken timestamp deserves. */
constexpr int64_t LONGEST_SILENCE = 60 * SECOND;

static inline int64_t to_microseconds(int64_t ticks, AVRational time_base)
{
    return av_rescale_q_rnd(ticks, time_base, AV_TIME_BASE_Q,
                            AV_ROUND_NEAR_INF | AV_ROUND_PASS_MINMAX);
}

static inline int64_t to_ticks(int64_t microseconds, AVRational time_base)
{
    return av_rescale_q(microseconds, AV_TIME_BASE_Q, time_base);
}

/* These take a packet whose time_base is set, and may return AV_NOPTS_VALUE. */

static inline int64_t packet_start(const AVPacket *packet)
{
    int64_t ticks = packet->pts != AV_NOPTS_VALUE ? packet->pts : packet->dts;
    return to_microseconds(ticks, packet->time_base);
}

static inline int64_t packet_end(const AVPacket *packet)
{
    int64_t start = packet_start(packet);
    if (start == AV_NOPTS_VALUE)
        return start;
    return av_sat_add64(start, to_microseconds(packet->duration, packet->time_base));
}

static inline void packet_shift(AVPacket *packet, int64_t microseconds)
{
    int64_t ticks = to_ticks(microseconds, packet->time_base);
    if (packet->pts != AV_NOPTS_VALUE)
        packet->pts = av_sat_add64(packet->pts, ticks);
    if (packet->dts != AV_NOPTS_VALUE)
        packet->dts = av_sat_add64(packet->dts, ticks);
}

#endif
