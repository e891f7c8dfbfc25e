#include "io/output/record_media.h"

#include <libavutil/dovi_meta.h>
#include <libavutil/mastering_display_metadata.h>
#include <libavutil/replaygain.h>
#include <libavutil/spherical.h>
#include <libavutil/stereo3d.h>

#include "io/compat.h"

static void record_ratio(struct record *record, AVRational *ratio)
{
    RECORD_FIELD(record, ratio->num);
    RECORD_FIELD(record, ratio->den);
}

static void record_time_base(struct record *record, AVRational *time_base)
{
    record_ratio(record, time_base);
    if (record->reading && (time_base->num <= 0 || time_base->den <= 0))
        record_check(record, AVERROR_INVALIDDATA);
}

/* Muxers take these for structs, whatever their size. */
static size_t least_size(enum AVPacketSideDataType type)
{
    static const size_t sizes[] = {
        [AV_PKT_DATA_REPLAYGAIN] = sizeof(AVReplayGain),
        [AV_PKT_DATA_DISPLAYMATRIX] = sizeof(int32_t[3][3]),
        [AV_PKT_DATA_STEREO3D] = offsetof(AVStereo3D, view),
        [AV_PKT_DATA_AUDIO_SERVICE_TYPE] = sizeof(enum AVAudioServiceType),
        [AV_PKT_DATA_CPB_PROPERTIES] = sizeof(AVCPBProperties),
        [AV_PKT_DATA_MASTERING_DISPLAY_METADATA] = sizeof(AVMasteringDisplayMetadata),
        [AV_PKT_DATA_SPHERICAL] = sizeof(AVSphericalMapping),
        [AV_PKT_DATA_CONTENT_LIGHT_LEVEL] = sizeof(AVContentLightMetadata),
        [AV_PKT_DATA_DOVI_CONF] = offsetof(AVDOVIDecoderConfigurationRecord, bl_present_flag),
    };
    return (size_t)type < FF_ARRAY_ELEMS(sizes) ? sizes[type] : 0;
}

/* Transfers one entry of a list. Returns whether it was read, and so is to be added. */
static bool record_side_data(struct record *record, const AVPacketSideData *list, int index,
                             AVPacketSideData *entry)
{
    *entry = record->reading ? (AVPacketSideData){} : list[index];
    int size = (int)entry->size;
    RECORD_FIELD(record, entry->type);
    entry->data = (uint8_t *)record_bytes(record, entry->data, &size);
    entry->size = size;
    return record->reading && !record->error && entry->size >= least_size(entry->type);
}

void record_packet(struct record *record, AVPacket *packet)
{
    int size = packet->size;
    const uint8_t *data = record_bytes(record, packet->data, &size);
    if (record->reading && size && record_check(record, av_new_packet(packet, size)))
        memcpy(packet->data, data, size);
    RECORD_FIELD(record, packet->stream_index);
    RECORD_FIELD(record, packet->flags);
    record_ratio(record, &packet->time_base);
    RECORD_FIELD(record, packet->pts);
    RECORD_FIELD(record, packet->dts);
    RECORD_FIELD(record, packet->duration);

    for (int i = 0, count = record_count(record, packet->side_data_elems); i < count; i++) {
        AVPacketSideData entry;
        if (!record_side_data(record, packet->side_data, i, &entry))
            continue;
        uint8_t *copy = av_packet_new_side_data(packet, entry.type, entry.size);
        if (copy)
            memcpy(copy, entry.data, entry.size);
        record_check(record, copy ? 0 : AVERROR(ENOMEM));
    }
}

static void record_tags(struct record *record, AVDictionary **tags)
{
    const AVDictionaryEntry *tag = nullptr;
    for (int left = record_count(record, av_dict_count(*tags)); left && !record->error; left--) {
        if (!record->reading)
            tag = av_dict_get(*tags, "", tag, AV_DICT_IGNORE_SUFFIX);
        const char *key = record_text(record, tag ? tag->key : nullptr);
        const char *value = record_text(record, tag ? tag->value : nullptr);
        if (record->reading)
            record_check(record, av_dict_set(tags, key, value, 0));
    }
}

static void record_extradata(struct record *record, AVCodecParameters *codec)
{
    const uint8_t *data = record_bytes(record, codec->extradata, &codec->extradata_size);
    if (!record->reading || !codec->extradata_size)
        return;
    codec->extradata = av_mallocz((size_t)codec->extradata_size + AV_INPUT_BUFFER_PADDING_SIZE);
    if (codec->extradata)
        memcpy(codec->extradata, data, codec->extradata_size);
    record_check(record, codec->extradata ? 0 : AVERROR(ENOMEM));
}

static void record_channels(struct record *record, AVChannelLayout *layout)
{
    char description[1024] = "";
    if (layout->nb_channels)
        av_channel_layout_describe(layout, description, sizeof description);
    int count = (int)record_number(record, layout->nb_channels);
    const char *stored = record_text(record, description);
    if (record->reading && count && av_channel_layout_from_string(layout, stored) < 0)
        *layout = (AVChannelLayout){ .order = AV_CHANNEL_ORDER_UNSPEC, .nb_channels = count };
}

static void record_codec(struct record *record, AVCodecParameters *codec)
{
    RECORD_FIELD(record, codec->codec_type);
    RECORD_FIELD(record, codec->codec_id);
    RECORD_FIELD(record, codec->codec_tag);
    record_extradata(record, codec);
    RECORD_FIELD(record, codec->format);
    RECORD_FIELD(record, codec->bit_rate);
    RECORD_FIELD(record, codec->bits_per_coded_sample);
    RECORD_FIELD(record, codec->bits_per_raw_sample);
    RECORD_FIELD(record, codec->profile);
    RECORD_FIELD(record, codec->level);

    RECORD_FIELD(record, codec->width);
    RECORD_FIELD(record, codec->height);
    record_ratio(record, &codec->sample_aspect_ratio);
    RECORD_FIELD(record, codec->field_order);
    RECORD_FIELD(record, codec->color_range);
    RECORD_FIELD(record, codec->color_primaries);
    RECORD_FIELD(record, codec->color_trc);
    RECORD_FIELD(record, codec->color_space);
    RECORD_FIELD(record, codec->chroma_location);
    RECORD_FIELD(record, codec->video_delay);

    record_channels(record, &codec->ch_layout);
    RECORD_FIELD(record, codec->sample_rate);
    RECORD_FIELD(record, codec->block_align);
    RECORD_FIELD(record, codec->frame_size);
    RECORD_FIELD(record, codec->initial_padding);
    RECORD_FIELD(record, codec->trailing_padding);
    RECORD_FIELD(record, codec->seek_preroll);
    if (codec->codec_id == AV_CODEC_ID_WRAPPED_AVFRAME) /* its packets are pointers */
        record_check(record, AVERROR_INVALIDDATA);
}

static void record_track(struct record *record, AVStream *track)
{
    record_codec(record, track->codecpar);
    record_time_base(record, &track->time_base);
    record_ratio(record, &track->avg_frame_rate);
    record_ratio(record, &track->sample_aspect_ratio);
    RECORD_FIELD(record, track->disposition);
    RECORD_FIELD(record, track->discard);
    record_tags(record, &track->metadata);
    record_packet(record, &track->attached_pic);

    int count;
    const AVPacketSideData *list = stream_side_data_list(track, &count);
    count = record_count(record, count);
    for (int i = 0; i < count; i++) {
        AVPacketSideData entry;
        if (record_side_data(record, list, i, &entry))
            record_check(record, stream_set_side_data(track, entry.type, entry.data, entry.size));
    }
}

static AVChapter *add_chapter(AVFormatContext *catalog)
{
    AVChapter *chapter = av_mallocz(sizeof *chapter);
    int count = (int)catalog->nb_chapters;
    if (chapter && av_dynarray_add_nofree(&catalog->chapters, &count, chapter) < 0)
        av_freep(&chapter);
    catalog->nb_chapters = count;
    return chapter;
}

static void record_chapter(struct record *record, AVChapter *chapter)
{
    RECORD_FIELD(record, chapter->id);
    record_time_base(record, &chapter->time_base);
    RECORD_FIELD(record, chapter->start);
    RECORD_FIELD(record, chapter->end);
    record_tags(record, &chapter->metadata);
}

static void record_chapters(struct record *record, AVFormatContext *catalog)
{
    int count = record_count(record, (int)catalog->nb_chapters);
    for (int i = 0; i < count && !record->error; i++) {
        AVChapter *chapter = record->reading ? add_chapter(catalog) : catalog->chapters[i];
        if (chapter)
            record_chapter(record, chapter);
        record_check(record, chapter ? 0 : AVERROR(ENOMEM));
    }
}

void record_catalog(struct record *record, AVFormatContext *catalog)
{
    RECORD_FIELD(record, catalog->start_time);
    record_tags(record, &catalog->metadata);
    record_chapters(record, catalog);
    int count = record_count(record, (int)catalog->nb_streams);
    for (int i = 0; i < count && !record->error; i++) {
        AVStream *track =
            record->reading ? avformat_new_stream(catalog, nullptr) : catalog->streams[i];
        if (track)
            record_track(record, track);
        record_check(record, track ? 0 : AVERROR(ENOMEM));
    }
}
