/* The packets of the tracks that tracks.c has laid out. */

#include "io/compat.h"
#include "io/input/catalog.h"
#include "io/output/container.h"
#include "io/output/tracks.h"
#include "io/timing.h"

int tracks_write_covers(struct tracks *tracks)
{
    int err = 0;
    for (int i = 0; i < tracks->count && err >= 0; i++) {
        const struct track *track = &tracks->all[i];
        if (!track->stream || !track_is_cover(track->stream))
            continue;
        AVPacket *picture = av_packet_clone(&track->source->attached_pic);
        if (!picture)
            return AVERROR(ENOMEM);
        picture->stream_index = i;
        picture->time_base = track->stream->time_base;
        picture->pts = picture->dts = 0;
        err = tracks->deliver(tracks->opaque, picture);
        av_packet_free(&picture);
    }
    return err;
}

/* Sound from before zero primes the decoder, and an edit list hides it. Other containers would
 * play it and delay the picture, which is fair only for the priming that the source began with. */
static bool is_unwanted_preroll(const struct tracks *tracks, const AVPacket *packet)
{
    int64_t start = packet_start(packet);
    return start != AV_NOPTS_VALUE && start < 0 && tracks->params->cut->begin > 0 &&
           (!(tracks->features & IS_QUICKTIME) || tracks->params->live);
}

/* QuickTime and AVI lay PCM end to end, whatever its timestamps, so a gap must be filled. */
static int fill_gap(struct tracks *tracks, const struct track *track, const AVPacket *next)
{
    int sample_bytes = pcm_sample_bytes(track->format);
    if (!sample_bytes || track->last_dts == AV_NOPTS_VALUE || next->pts == AV_NOPTS_VALUE ||
        !(tracks->features & (IS_QUICKTIME | HAS_FIXED_RATE)))
        return 0;
    AVRational sample = { 1, track->format->sample_rate };
    int64_t end =
        av_rescale_q(track->last_dts + track->last_duration, track->stream->time_base, sample);
    int64_t gap = av_rescale_q(next->pts, next->time_base, sample) - end;
    if (gap < to_ticks(AUDIO_JITTER, sample) || gap > to_ticks(LONGEST_SILENCE, sample) ||
        gap > INT_MAX / 2 / sample_bytes)
        return 0;

    AVPacket *silence = av_packet_alloc();
    int err = silence ? av_new_packet(silence, (int)gap * sample_bytes) : AVERROR(ENOMEM);
    if (err >= 0) {
        enum AVCodecID codec = track->format->codec_id;
        memset(silence->data,
               codec == AV_CODEC_ID_PCM_U8      ? 0x80
               : codec == AV_CODEC_ID_PCM_ALAW  ? 0xD5
               : codec == AV_CODEC_ID_PCM_MULAW ? 0xFF
                                                : 0,
               silence->size);
        silence->stream_index = next->stream_index;
        silence->flags = AV_PKT_FLAG_KEY;
        silence->time_base = sample;
        silence->pts = end;
        silence->duration = gap;
        err = tracks->deliver(tracks->opaque, silence);
    }
    av_packet_free(&silence);
    return err;
}

int tracks_write(struct tracks *tracks, AVPacket *packet)
{
    struct track *track = &tracks->all[packet->stream_index];
    if (track->recoder)
        return track->recoder->write(track->recoder, packet);
    if (!track->stream || (!track_is_video(track->source) && is_unwanted_preroll(tracks, packet)))
        return 0;
    int err = fill_gap(tracks, track, packet);
    return err < 0 ? err : tracks->deliver(tracks->opaque, packet);
}

void tracks_retime(struct tracks *tracks, AVPacket *packet)
{
    struct track *track = &tracks->all[packet->stream_index];
    packet_shift(packet, muxer_missing_delay(tracks->output->oformat, track->format));
    av_packet_rescale_ts(packet, packet->time_base, track->stream->time_base);
    packet->time_base = track->stream->time_base;
    packet->stream_index = track->stream->index;
    packet->pos = -1;
    packet->flags &= ~AV_PKT_FLAG_DISCARD;

    bool first = track->last_dts == AV_NOPTS_VALUE;
    if (!track_is_video(track->source) || packet->dts == AV_NOPTS_VALUE)
        packet->dts = packet->pts != AV_NOPTS_VALUE ? packet->pts : packet->dts;
    if (packet->dts == AV_NOPTS_VALUE)
        packet->dts = first ? 0 : track->last_dts + track->last_duration;
    bool may_repeat = tracks->output->oformat->flags & AVFMT_TS_NONSTRICT;
    if (!first && packet->dts < track->last_dts + !may_repeat) {
        /* After a reset of the clock, sound goes on at its own pace. Otherwise it catches up. */
        bool reset = track->last_dts - packet->dts > to_ticks(SECOND / 2, packet->time_base);
        packet->dts = track->last_dts + FFMAX(1, reset ? track->last_duration : 0);
    }
    if (packet->pts < packet->dts)
        packet->pts = packet->dts;
    track->last_dts = packet->dts;
    track->last_duration = packet->duration;
}

int tracks_flush(struct tracks *tracks)
{
    int err = 0;
    for (struct track *track = tracks->all; track < tracks->all + tracks->count && err >= 0;
         track++)
        if (track->video)
            err = video_encoder_write(track->video, nullptr);
        else if (track->recoder)
            err = track->recoder->write(track->recoder, nullptr);
    return err;
}
