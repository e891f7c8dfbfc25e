#include "cli/other_tracks.h"

#include "cli/span.h"
#include "io/timing.h"

static bool wants_other_tracks(const struct survey *survey)
{
    for (unsigned i = 0; i < survey->catalog->nb_streams; i++)
        if (survey->wanted[i] && !track_is_video(survey->catalog->streams[i]))
            return true;
    return false;
}

int copy_other_tracks(struct survey *survey, int64_t start, const struct cut *cut,
                      struct sink *sink)
{
    if (!wants_other_tracks(survey))
        return 0;
    struct source *source = nullptr;
    AVPacket *packet = av_packet_alloc();
    int result = packet ? survey_open(survey, &source, start) : AVERROR(ENOMEM);
    int64_t position = INT64_MIN, last = av_sat_add64(cut->end, LONGEST_LAG);
    while (result >= 0 && position <= last && (result = source_read(source, packet)) >= 0) {
        if (result == SOURCE_DAMAGE && position < cut->end)
            report_damage();
        if (result > 0)
            continue;
        const AVStream *track = survey->catalog->streams[packet->stream_index];
        if (track_is_video(track))
            position = packet_start(packet);
        else if (cut_packet(cut, start > 0, track->codecpar, packet))
            result = sink->write_packet(sink, packet);
        av_packet_unref(packet);
    }
    av_packet_free(&packet);
    source_close(&source);
    return result == AVERROR_EOF ? 0 : FFMIN(result, 0);
}
