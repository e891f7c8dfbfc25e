#include "io/input/reconnect.h"

#include <libavutil/time.h>

#include "io/timing.h"

static constexpr int64_t FIRST_PAUSE = 100 * MILLISECOND;
static constexpr int64_t LONGEST_PAUSE = 3 * SECOND;
static constexpr int64_t NAP = 20 * MILLISECOND;

static int pause_unless_stopped(int64_t pause, const AVIOInterruptCB *interrupt)
{
    int64_t until = av_gettime_relative() + pause;
    while (!interrupt->callback(interrupt->opaque)) {
        if (av_gettime_relative() >= until)
            return 0;
        av_usleep(NAP);
    }
    return AVERROR_EXIT;
}

int reconnect(struct reconnection *state, struct demuxer *demuxer, int reason)
{
    const struct input_params *params = demuxer->params;
    if (!state->lost_at) {
        note("%s %s; reconnecting", params->location->label,
             reason == AVERROR(ETIMEDOUT) ? "has stalled" : "has dropped");
        state->lost_at = demuxer->last_arrival;
    }
    demuxer_close(demuxer);
    int err;
    do {
        /* The pause goes on growing until a packet arrives, in case a server only hangs up. */
        err = pause_unless_stopped(state->pause, &params->interrupt);
        state->pause = av_clip64(2 * state->pause, FIRST_PAUSE, LONGEST_PAUSE);
        if (err >= 0)
            err = demuxer_reopen(demuxer);
    } while (err < 0 && err != AVERROR_EXIT && err != AVERROR(ENOMEM));
    return err;
}

int64_t reconnection_succeeded(struct reconnection *state, const struct demuxer *demuxer)
{
    if (!state->lost_at)
        return 0;
    int64_t downtime = FFMAX(demuxer->last_arrival - state->lost_at, 1);
    note("%s is back after %.1f s", demuxer->params->location->label, (double)downtime / SECOND);
    *state = (struct reconnection){};
    return downtime;
}

/* Without probing, streams may be numbered in the order that their packets happen to come. */
int matching_track(const AVFormatContext *catalog, const AVFormatContext *input, int stream)
{
    enum AVMediaType type = input->streams[stream]->codecpar->codec_type;
    int earlier = 0;
    for (int i = 0; i < stream; i++)
        earlier += input->streams[i]->codecpar->codec_type == type;
    for (int i = 0; i < (int)catalog->nb_streams; i++)
        if (catalog->streams[i]->codecpar->codec_type == type && earlier-- == 0)
            return i;
    return -1;
}

int attach_new_extradata(AVPacket *packet, const AVStream *stream)
{
    const AVCodecParameters *codec = stream->codecpar;
    if (!codec->extradata_size)
        return 0;
    uint8_t *copy =
        av_packet_new_side_data(packet, AV_PKT_DATA_NEW_EXTRADATA, codec->extradata_size);
    if (!copy)
        return AVERROR(ENOMEM);
    memcpy(copy, codec->extradata, codec->extradata_size);
    return 0;
}
