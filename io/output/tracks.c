#include "io/output/tracks.h"

#include <libavutil/avstring.h>

#include "io/input/catalog.h"
#include "io/output/container.h"
#include "io/output/tags.h"
#include "io/report.h"

static void name_as_lost(const struct tracks *tracks, const AVStream *source)
{
    const AVCodecParameters *codec = source->codecpar;
    const char *type = av_get_media_type_string(codec->codec_type);
    const AVDictionaryEntry *file = av_dict_get(source->metadata, "filename", nullptr, 0);
    bool has_name = codec->codec_id != AV_CODEC_ID_NONE && codec->codec_id != AV_CODEC_ID_BIN_DATA;
    if (track_is_cover(source))
        list_add(tracks->losses, "cover art");
    else if (file)
        list_add(tracks->losses, "the attachment %s", file->value);
    else
        list_add(tracks->losses, "track %d (%s, %s)", source->index, type ? type : "unknown",
                 has_name ? avcodec_get_name(codec->codec_id) : av_fourcc2str(codec->codec_tag));
}

static bool is_concealed(const struct tracks *tracks, const AVStream *source)
{
    return tracks->params->conceals && track_is_revealing(source);
}

/* Whether the output may want a track's packets. Only the header will tell for sure. */
static bool may_hold(const struct tracks *tracks, const AVStream *source)
{
    const AVOutputFormat *format = tracks->output->oformat;
    int main_track = catalog_main_track(tracks->params->catalog);
    if (source->discard == AVDISCARD_ALL) /* a part has no packets of it */
        return false;
    if (track_is_video(source))
        return source->index == main_track ||
               (tracks->features & HOLDS_VIDEO_TRACKS && source->codecpar->width);
    return format->audio_codec != AV_CODEC_ID_NONE && strcmp(format->name, "null") != 0 &&
           !track_is_rebuilt(source, tracks->params->catalog) && !is_concealed(tracks, source);
}

int tracks_open(struct tracks *tracks)
{
    const struct sink_params *params = tracks->params;
    tracks->all = av_calloc(params->catalog->nb_streams, sizeof *tracks->all);
    if (!tracks->all)
        return AVERROR(ENOMEM);
    tracks->features = container_of(tracks->output->oformat)->features;
    tracks->count = (int)params->catalog->nb_streams;
    int err = 0;
    for (int i = 0; i < tracks->count && err >= 0; i++) {
        struct track *track = &tracks->all[i];
        track->source = params->catalog->streams[i];
        track->taken = may_hold(tracks, track->source);
        track->last_dts = AV_NOPTS_VALUE;
        struct video_encoder_params encoder = {
            .user = &params->encoder,
            .output = tracks->output->oformat,
            .usual = tracks->output->oformat->video_codec,
            .track = track->source,
            .live = params->live,
            .losses = tracks->losses,
            .deliver = tracks->deliver,
            .opaque = tracks->opaque,
        };
        if (track->taken && track_is_video(track->source) && !params->copies_video)
            err = video_encoder_create(&track->video, &encoder);
    }
    return err;
}

void tracks_close(struct tracks *tracks)
{
    for (int i = 0; i < tracks->count; i++) {
        video_encoder_close(&tracks->all[i].video);
        recoder_close(&tracks->all[i].recoder);
        avcodec_parameters_free(&tracks->all[i].format);
    }
    av_freep(&tracks->all);
}

int tracks_count_video(const struct tracks *tracks, bool begun)
{
    int count = 0;
    for (int i = 0; i < tracks->count; i++)
        count += tracks->all[i].video && video_encoder_is_open(tracks->all[i].video) == begun;
    return count;
}

/* ---- Deciding ---- */

/* The formats of the tracks that the container has agreed to so far. */
struct accepted {
    AVCodecParameters **formats;
    int count;
};

/* Keeps `track->format` if the container holds it beside those accepted, and frees it if not. */
static bool offer(const struct tracks *tracks, struct accepted *accepted, struct track *track)
{
    if (!track_is_video(track->source))
        container_fit_track(tracks->output->oformat, track->format);
    accepted->formats[accepted->count] = track->format;
    bool held = container_holds(tracks->output->oformat, accepted->formats, accepted->count + 1);
    accepted->count += held;
    if (!held)
        avcodec_parameters_free(&track->format);
    return held;
}

static int set_format(struct track *track, const AVCodecContext *encoder)
{
    track->format = avcodec_parameters_alloc();
    if (!track->format)
        return AVERROR(ENOMEM);
    return encoder ? avcodec_parameters_from_context(track->format, encoder)
                   : avcodec_parameters_copy(track->format, track->source->codecpar);
}

static int offer_video(struct tracks *tracks, struct accepted *accepted, struct track *track)
{
    const AVCodecContext *encoder = track->video ? video_encoder_context(track->video) : nullptr;
    int err = set_format(track, encoder);
    report_forget_log();
    if (err < 0 || offer(tracks, accepted, track))
        return err;
    if (!encoder)
        return fail(WRONG_USAGE,
                    "%s cannot hold the parts' %s (%s); join them into the container that they "
                    "were made for",
                    tracks->params->file.location->label,
                    avcodec_get_name(track->source->codecpar->codec_id),
                    report_reason(AVERROR(EINVAL)));
    return fail(WRONG_USAGE, "%s cannot hold this video as %s (%s); try .mkv, or another -c",
                tracks->params->file.location->label, encoder->codec->name,
                report_reason(AVERROR(EINVAL)));
}

static int offer_converted(struct tracks *tracks, struct accepted *accepted, struct track *track,
                           const AVCodec *codec)
{
    struct recoder_params params = {
        .track = track->source,
        .codec = codec,
        .global_header = tracks->output->oformat->flags & AVFMT_GLOBALHEADER,
        .deliver = tracks->deliver,
        .opaque = tracks->opaque,
    };
    int err = codec ? recoder_open(&track->recoder, &params) : AVERROR_ENCODER_NOT_FOUND;
    if (err < 0)
        return err == AVERROR(ENOMEM) ? err : 0;
    if ((err = set_format(track, track->recoder->encoder)) >= 0 && !offer(tracks, accepted, track))
        recoder_close(&track->recoder);
    return err;
}

static int offer_other(struct tracks *tracks, struct accepted *accepted, struct track *track)
{
    const AVOutputFormat *format = tracks->output->oformat;
    const struct container *container = container_of(format);
    enum AVMediaType type = track->source->codecpar->codec_type;
    int err = set_format(track, nullptr);
    if (err < 0 || offer(tracks, accepted, track))
        return err;
    if (type != AVMEDIA_TYPE_AUDIO && type != AVMEDIA_TYPE_SUBTITLE)
        return 0;

    bool audio = type == AVMEDIA_TYPE_AUDIO;
    const char *lists[] = {
        audio && tracks->params->encoder.lossless ? container->lossless_audio : nullptr,
        audio ? container->audio : container->subtitles,
    };
    for (size_t i = 0; i < FF_ARRAY_ELEMS(lists); i++)
        for (const AVCodec *codec; err >= 0 && !track->format && (codec = next_encoder(&lists[i]));)
            err = offer_converted(tracks, accepted, track, codec);
    if (err >= 0 && !track->format)
        err = offer_converted(
            tracks, accepted, track,
            avcodec_find_encoder(audio ? format->audio_codec : format->subtitle_codec));
    return err;
}

static bool is_attachment(const AVStream *source)
{
    return source->codecpar->codec_type == AVMEDIA_TYPE_ATTACHMENT || track_is_cover(source);
}

/* Video goes first, since some muxers judge the other tracks by it. */
int tracks_decide(struct tracks *tracks)
{
    struct accepted accepted = { av_calloc(tracks->count, sizeof *accepted.formats), 0 };
    int err = accepted.formats ? 0 : AVERROR(ENOMEM);
    struct track *end = tracks->all + tracks->count;
    for (struct track *track = tracks->all; track < end && err >= 0; track++)
        if (track->video ? video_encoder_is_open(track->video)
                         : track->taken && track_is_video(track->source))
            err = offer_video(tracks, &accepted, track);
    for (struct track *track = tracks->all; track < end && err >= 0; track++)
        if (track->taken && !track_is_video(track->source) && !is_attachment(track->source))
            err = offer_other(tracks, &accepted, track);
    av_free(accepted.formats);
    return err;
}

/* ---- Streams ---- */

int tracks_describe_video(const struct tracks *tracks, const struct track *track, AVStream *stream)
{
    int err = video_encoder_describe(track->video, stream);
    if (err >= 0)
        err = set_timecode(stream, track->source, tracks->params);
    return err < 0 ? err : copy_track_tags(stream, track->source, tracks->params);
}

/* Video that comes encoded has been described already. */
static int copy_video_description(AVStream *to, const AVStream *from)
{
    to->avg_frame_rate = from->avg_frame_rate;
    int err = copy_track_format(to, from);
    return err < 0 ? err : av_dict_copy(&to->metadata, from->metadata, 0);
}

static int describe_other(const struct tracks *tracks, const struct track *track, AVStream *stream)
{
    int err;
    if (track->recoder) {
        err = avcodec_parameters_copy(stream->codecpar, track->format);
        stream->time_base = track->recoder->encoder->time_base;
    } else {
        err = copy_track_format(stream, track->source);
        stream->codecpar->codec_tag = track->format->codec_tag;
        stream->codecpar->block_align = track->format->block_align;
    }
    return err < 0 ? err : copy_track_tags(stream, track->source, tracks->params);
}

static int add_stream(struct tracks *tracks, struct track *track)
{
    AVStream *stream = track->stream = avformat_new_stream(tracks->output, nullptr);
    if (!stream)
        return AVERROR(ENOMEM);
    stream->disposition = track->source->disposition;
    int err = track->video                    ? tracks_describe_video(tracks, track, stream)
              : track_is_video(track->source) ? copy_video_description(stream, track->source)
                                              : describe_other(tracks, track, stream);
    container_tag_video(tracks->output->oformat, stream->codecpar);
    /* Most readers of MP4 look for a track's title in its handler's name. */
    const AVDictionaryEntry *title = av_dict_get(stream->metadata, "title", nullptr, 0);
    if (err >= 0 && title && tracks->features & IS_QUICKTIME)
        err = av_dict_set(&stream->metadata, "handler_name", title->value, 0);
    return err;
}

/* Matroska keeps cover art as an attached file, and its demuxer turns that back into a picture. */
static int turn_into_attachment(AVStream *stream, const AVPacket *picture)
{
    AVCodecParameters *codec = stream->codecpar;
    const AVCodecDescriptor *kind = avcodec_descriptor_get(codec->codec_id);
    av_freep(&codec->extradata);
    codec->extradata = av_mallocz(picture->size + AV_INPUT_BUFFER_PADDING_SIZE);
    if (!codec->extradata)
        return AVERROR(ENOMEM);
    memcpy(codec->extradata, picture->data, picture->size);
    codec->extradata_size = picture->size;
    codec->codec_type = AVMEDIA_TYPE_ATTACHMENT;
    stream->disposition = 0;

    char name[32];
    snprintf(name, sizeof name, "cover.%s", kind->id == AV_CODEC_ID_MJPEG ? "jpg" : kind->name);
    av_dict_set(&stream->metadata, "filename", name, AV_DICT_DONT_OVERWRITE);
    return av_dict_set(&stream->metadata, "mimetype",
                       kind->mime_types ? kind->mime_types[0] : "application/octet-stream",
                       AV_DICT_DONT_OVERWRITE);
}

static int add_attachment(struct tracks *tracks, struct track *track)
{
    const AVStream *source = track->source;
    bool cover = track_is_cover(source);
    bool as_track = cover && tracks->features & HOLDS_COVER_TRACK && source->codecpar->width &&
                    av_match_name(avcodec_get_name(source->codecpar->codec_id), "mjpeg,png,bmp");
    if (!as_track && !(tracks->features & HOLDS_ATTACHMENTS))
        return 0;
    if (cover && (!source->attached_pic.size || source->codecpar->codec_id == AV_CODEC_ID_NONE))
        return 0;
    int err = set_format(track, nullptr);
    if (err < 0)
        return err;
    track->format->codec_tag = 0;
    if ((err = add_stream(tracks, track)) < 0 || !cover)
        return err;
    if (!as_track)
        return turn_into_attachment(track->stream, &source->attached_pic);
    track->stream->disposition = AV_DISPOSITION_ATTACHED_PIC; /* any other bit makes it a video */
    tracks->has_cover_track = true;
    return 0;
}

int tracks_add_streams(struct tracks *tracks)
{
    struct track *end = tracks->all + tracks->count;
    int err = tracks_decide(tracks);
    for (struct track *track = tracks->all; track < end && err >= 0; track++)
        if (track->format)
            err = add_stream(tracks, track);
    for (struct track *track = tracks->all; track < end && err >= 0; track++) {
        if (is_concealed(tracks, track->source))
            continue;
        if (is_attachment(track->source))
            err = add_attachment(tracks, track);
        if (!track->stream && !track_is_rebuilt(track->source, tracks->params->catalog))
            name_as_lost(tracks, track->source);
    }
    return err;
}
