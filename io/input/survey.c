#include "io/input/survey.h"

#include "io/decode/decoder.h"
#include "io/timing.h"

int survey_open(struct survey *survey, struct source **source, int64_t start)
{
    int err = source_open(source, survey->params);
    if (err < 0)
        return err;
    if (source_catalog(*source)->nb_streams != survey->catalog->nb_streams)
        return fail(AVERROR_INPUT_CHANGED, "%s changes as it is read; wait until it is complete",
                    survey->params->location->label);
    err = source_select(*source, survey->wanted);
    return err >= 0 && start > 0 ? source_skip(*source, start, &survey->first_frame) : err;
}

static int read_main(const struct survey *survey, struct source *source, AVPacket *packet)
{
    int result, main_track = catalog_main_track(survey->catalog);
    do
        av_packet_unref(packet);
    while ((result = source_read(source, packet)) > 0 ||
           (result == 0 && packet->stream_index != main_track));
    return result;
}

static int decode_next(const struct survey *survey, struct source *source, struct decoder *decoder,
                       AVFrame *frame)
{
    AVPacket *packet = av_packet_alloc();
    int err = packet ? decoder_receive(decoder, frame) : AVERROR(ENOMEM);
    for (bool ended = false; err == AVERROR(EAGAIN) && !ended;) {
        err = read_main(survey, source, packet);
        ended = err == AVERROR_EOF;
        if (err >= 0 || ended)
            err = decoder_send(decoder, ended ? nullptr : packet);
        if (err >= 0)
            err = decoder_receive(decoder, frame);
    }
    av_packet_free(&packet);
    return err == AVERROR(EAGAIN) ? AVERROR_EOF : err;
}

int survey_frame(struct survey *survey, int64_t start, AVFrame *frame)
{
    struct source *source = nullptr;
    struct decoder *decoder = nullptr;
    struct decoder_params params = {
        .track = survey->catalog->streams[catalog_main_track(survey->catalog)],
        .low_delay = !start, /* frame threads pay only on the way to a later frame */
    };
    survey->first_frame = AV_NOPTS_VALUE;
    int err = survey_open(survey, &source, start);
    if (err >= 0)
        err = decoder_open(&decoder, &params);
    while (err >= 0 && (err = decode_next(survey, source, decoder, frame)) >= 0) {
        int64_t position = to_microseconds(frame->pts, frame->time_base);
        if (survey->first_frame == AV_NOPTS_VALUE)
            survey->first_frame = position;
        if (position - survey->first_frame >= start - TIME_TOLERANCE)
            break;
    }
    decoder_close(&decoder);
    source_close(&source);
    return err;
}

int survey_stretch(struct survey *survey, struct stretch *stretch)
{
    const struct stretch limit = *stretch;
    int64_t period = track_period(survey->catalog->streams[catalog_main_track(survey->catalog)]);
    struct source *source = nullptr;
    AVPacket *packet = av_packet_alloc();
    int err =
        packet ? survey_open(survey, &source, limit.begin - survey->first_frame) : AVERROR(ENOMEM);
    *stretch = (struct stretch){ limit.begin, limit.begin, 0 };
    for (int64_t time = survey->first_frame - period;
         err >= 0 && stretch->packets < limit.packets && stretch->end < limit.end &&
         (err = read_main(survey, source, packet)) >= 0;) {
        time = packet_start(packet) == AV_NOPTS_VALUE ? time + period : packet_start(packet);
        stretch->packets += time >= limit.begin && time < limit.end && packet->size;
        stretch->end = FFMAX(stretch->end, av_sat_add64(time, period));
    }
    av_packet_free(&packet);
    source_close(&source);
    return err == AVERROR_EOF ? 0 : err;
}
