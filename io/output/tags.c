#include "io/output/tags.h"

#include <libavutil/avstring.h>
#include <libavutil/timecode.h>

#include "io/input/catalog.h"
#include "io/report.h"
#include "io/timing.h"

/* These describe the source's container or bit stream, not its content. */
static bool is_stale(const char *key, bool encoded)
{
    static const char *const of_bit_stream[] = {
        "BPS", "NUMBER_OF_", "_STATISTICS_", "encoder", "alpha_mode", "rotate", "vendor_id",
    };
    if (av_match_name(key,
                      "major_brand,minor_version,compatible_brands,variant_bitrate,timecode") ||
        av_stristart(key, "DURATION", nullptr))
        return true;
    for (size_t i = 0; i < FF_ARRAY_ELEMS(of_bit_stream) && encoded; i++)
        if (av_stristart(key, of_bit_stream[i], nullptr))
            return true;
    return false;
}

static bool is_location(const char *key)
{
    return av_stristr(key, "location") || av_stristr(key, "gps") || av_stristr(key, "xyz");
}

static int copy_tags(AVDictionary **to, const AVDictionary *from, bool encoded,
                     const struct sink_params *params)
{
    int err = 0;
    for (const AVDictionaryEntry *tag = nullptr;
         err >= 0 && (tag = av_dict_get(from, "", tag, AV_DICT_IGNORE_SUFFIX));) {
        bool stripped =
            params->strip_tags && !av_match_name(tag->key, "language,filename,mimetype");
        bool revealing =
            (params->conceals && is_location(tag->key)) || report_has_secret(tag->value);
        if (!stripped && !revealing && !is_stale(tag->key, encoded))
            err = av_dict_set(to, tag->key, tag->value, 0);
    }
    return err;
}

int copy_file_tags(AVFormatContext *output, const struct sink_params *params)
{
    return copy_tags(&output->metadata, params->catalog->metadata, true, params);
}

int copy_unconcealed_tags(AVDictionary **to, const AVDictionary *from,
                          const struct sink_params *params)
{
    return copy_tags(to, from, false, params);
}

int copy_track_tags(AVStream *to, const AVStream *from, const struct sink_params *params)
{
    bool changed = track_is_video(from) || params->cut->partial ||
                   to->codecpar->codec_id != from->codecpar->codec_id;
    return copy_tags(&to->metadata, from->metadata, changed, params);
}

bool track_is_revealing(const AVStream *track)
{
    return track_is_cover(track) || track->codecpar->codec_tag == MKTAG('g', 'p', 'm', 'd');
}

static void list_locations(AVBPrint *list, const AVDictionary *tags)
{
    for (const AVDictionaryEntry *tag = nullptr;
         (tag = av_dict_get(tags, "", tag, AV_DICT_IGNORE_SUFFIX));)
        if (is_location(tag->key))
            list_add(list, "location tags");
}

void note_concealed(const AVFormatContext *catalog)
{
    AVBPrint list;
    av_bprint_init(&list, 0, AV_BPRINT_SIZE_AUTOMATIC);
    list_locations(&list, catalog->metadata);
    for (unsigned i = 0; i < catalog->nb_streams; i++) {
        const AVStream *track = catalog->streams[i];
        list_locations(&list, track->metadata);
        if (track_is_revealing(track))
            list_add(&list, track_is_cover(track) ? "cover art" : "GoPro telemetry, which has GPS");
    }
    if (list.len)
        note("left out, since a region may be hiding something: %s", list.str);
}

static const char *timecode_in(const AVDictionary *tags)
{
    const AVDictionaryEntry *tag = av_dict_get(tags, "timecode", nullptr, 0);
    return tag ? tag->value : nullptr;
}

int set_timecode(AVStream *to, const AVStream *from, const struct sink_params *params)
{
    const AVFormatContext *catalog = params->catalog;
    if (params->strip_tags)
        return av_dict_set(&to->metadata, "timecode", nullptr, 0);
    const char *text = timecode_in(from->metadata);
    if (!text)
        text = timecode_in(catalog->metadata);
    for (unsigned i = 0; i < catalog->nb_streams && !text; i++)
        if (track_is_rebuilt(catalog->streams[i], catalog))
            text = timecode_in(catalog->streams[i]->metadata);
    if (!text)
        return 0;

    AVTimecode timecode;
    char moved[AV_TIMECODE_STR_SIZE];
    if (params->cut->begin > 0 &&
        av_timecode_init_from_string(&timecode, from->avg_frame_rate, text, nullptr) == 0) {
        int64_t first_frame =
            from->start_time == AV_NOPTS_VALUE
                ? 0
                : to_microseconds(from->start_time, from->time_base) - catalog->start_time;
        int64_t skipped = to_ticks(params->cut->begin - first_frame, av_inv_q(timecode.rate));
        text = av_timecode_make_string(&timecode, moved, (int)skipped);
    }
    return av_dict_set(&to->metadata, "timecode", text, 0);
}

bool track_is_rebuilt(const AVStream *track, const AVFormatContext *catalog)
{
    const AVCodecParameters *codec = track->codecpar;
    return codec->codec_type == AVMEDIA_TYPE_DATA &&
           (codec->codec_tag == MKTAG('t', 'm', 'c', 'd') ||
            (codec->codec_tag == MKTAG('t', 'e', 'x', 't') && catalog->nb_chapters));
}

void list_custom_tags(AVBPrint *list, const AVFormatContext *output)
{
    const char *shared = "title,artist,album,date,comment,genre,copyright,location,creation_time,"
                         "keywords";
    const char *own = strcmp(output->oformat->name, "mov")
                          ? "album_artist,composer,grouping,lyrics,description,synopsis,show,"
                            "episode_id,network,episode_sort,season_number,media_type,hd_video,"
                            "gapless_playback,compilation,track,disc"
                          : "make,model";
    for (const AVDictionaryEntry *tag = nullptr;
         (tag = av_dict_get(output->metadata, "", tag, AV_DICT_IGNORE_SUFFIX));) {
        /* The demuxer repeats some tags with their language, as in "location-eng". */
        char key[64];
        av_strlcpy(key, tag->key, FFMIN(sizeof key, strcspn(tag->key, "-") + 1));
        if (!av_match_name(key, shared) && !av_match_name(key, own))
            list_add(list, "the tag %s", tag->key);
    }
}
