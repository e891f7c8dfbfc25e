#include "io/input/catalog.h"

#include <libavutil/avstring.h>

#include "io/compat.h"
#include "io/timing.h"

bool track_is_cover(const AVStream *track)
{
    return track->disposition & AV_DISPOSITION_ATTACHED_PIC;
}

bool track_is_video(const AVStream *track)
{
    return track->codecpar->codec_type == AVMEDIA_TYPE_VIDEO && !track_is_cover(track);
}

bool track_is_sparse(const AVStream *track)
{
    return !track_is_video(track) && track->codecpar->codec_type != AVMEDIA_TYPE_AUDIO;
}

int64_t track_period(const AVStream *track)
{
    return FFMAX(to_microseconds(1, av_inv_q(track->avg_frame_rate)), 1);
}

int pcm_sample_bytes(const AVCodecParameters *track)
{
    const char *name = avcodec_get_name(track->codec_id);
    if (!av_strstart(name, "pcm_", nullptr) || strstr(name, "planar") || track->sample_rate <= 0)
        return 0;
    return av_get_exact_bits_per_sample(track->codec_id) / 8 * track->ch_layout.nb_channels;
}

int copy_track_format(AVStream *to, const AVStream *from)
{
    to->time_base = from->time_base;
    to->sample_aspect_ratio = from->sample_aspect_ratio;
    int count, err = avcodec_parameters_copy(to->codecpar, from->codecpar);
    const AVPacketSideData *side_data = stream_side_data_list(from, &count);
    for (int i = 0; i < count && err >= 0; i++)
        err = stream_set_side_data(to, side_data[i].type, side_data[i].data, side_data[i].size);
    return err;
}

int copy_chapters(AVFormatContext *to, const AVFormatContext *from, int64_t begin, int64_t end)
{
    to->chapters = av_calloc(from->nb_chapters + 1, sizeof *to->chapters);
    if (!to->chapters)
        return AVERROR(ENOMEM);
    for (unsigned i = 0; i < from->nb_chapters; i++) {
        const AVChapter *chapter = from->chapters[i];
        int64_t first = to_ticks(begin, chapter->time_base);
        int64_t last = end == INT64_MAX ? end : to_ticks(end, chapter->time_base);
        if (chapter->start >= last || (chapter->start < first && chapter->end <= first))
            continue;
        AVChapter *copy = av_mallocz(sizeof *copy);
        if (!copy)
            return AVERROR(ENOMEM);
        to->chapters[to->nb_chapters++] = copy;
        copy->id = chapter->id;
        copy->time_base = chapter->time_base;
        copy->start = av_sat_sub64(FFMAX(chapter->start, first), first);
        copy->end = FFMAX(av_sat_sub64(FFMIN(chapter->end, last), first), copy->start);
        if (av_dict_copy(&copy->metadata, chapter->metadata, 0) < 0)
            return AVERROR(ENOMEM);
    }
    return 0;
}

static AVRational nominal_rate(AVFormatContext *input, AVStream *stream)
{
    /* A rate this high is the time base, which FFmpeg falls back on when it has no idea. */
    const AVRational implausible = { 1000, 1 };
    AVRational guess = av_guess_frame_rate(input, stream, nullptr);
    if (guess.num > 0 && guess.den > 0 && av_cmp_q(guess, implausible) < 0)
        return guess;
    AVRational average = stream->avg_frame_rate;
    return average.num > 0 && average.den > 0 ? average : (AVRational){ 25, 1 };
}

static int add_track(AVFormatContext *catalog, AVFormatContext *input, AVStream *stream)
{
    AVStream *track = avformat_new_stream(catalog, nullptr);
    if (!track)
        return AVERROR(ENOMEM);
    track->start_time = stream->start_time;
    track->duration = stream->duration;
    track->disposition = stream->disposition;
    if (track_is_video(stream))
        track->avg_frame_rate = nominal_rate(input, stream);
    int err = copy_track_format(track, stream);
    if (err >= 0 && stream->attached_pic.size)
        err = av_packet_ref(&track->attached_pic, &stream->attached_pic);
    return err < 0 ? err : av_dict_copy(&track->metadata, stream->metadata, 0);
}

int catalog_make(AVFormatContext **made, AVFormatContext *input)
{
    AVFormatContext *catalog = *made = avformat_alloc_context();
    if (!catalog)
        return AVERROR(ENOMEM);
    catalog->duration = input->duration;
    catalog->duration_estimation_method = input->duration_estimation_method;
    int err = av_dict_copy(&catalog->metadata, input->metadata, 0);
    for (unsigned i = 0; i < input->nb_streams && err >= 0; i++)
        err = add_track(catalog, input, input->streams[i]);
    return err < 0 ? err : copy_chapters(catalog, input, 0, INT64_MAX);
}

int catalog_main_track(const AVFormatContext *catalog)
{
    int fallback = -1;
    for (int i = 0; i < (int)catalog->nb_streams; i++) {
        if (!track_is_video(catalog->streams[i]))
            continue;
        /* A transport stream may announce a track that never carries a picture. */
        if (catalog->streams[i]->codecpar->width)
            return i;
        if (fallback < 0)
            fallback = i;
    }
    return fallback;
}
