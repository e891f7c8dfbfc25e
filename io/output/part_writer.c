/* Writes a part. Its tracks are chosen, and its video is encoded, as for the final container. */

#include <libavutil/avstring.h>

#include "io/input/catalog.h"
#include "io/output/part.h"
#include "io/output/record_media.h"
#include "io/output/tags.h"
#include "io/output/tracks.h"
#include "io/report.h"

struct part_writer {
    struct sink sink;
    struct sink_params params;
    struct part *part;
    struct output_file file;
    struct record record;
    struct tracks tracks;
    struct track *main;
    AVBPrint losses;
    int64_t first_pts, recent_pts[MAX_REORDER_DEPTH], packets;
};

static int write_record(struct part_writer *writer)
{
    report_forget_log();
    int err = record_write(&writer->record, writer->file.io);
    return err < 0 ? output_file_failure(writer->params.file.location, err) : 0;
}

static int store_packet(struct part_writer *writer, AVPacket *packet)
{
    record_packet(&writer->record, packet);
    av_packet_unref(packet);
    return write_record(writer);
}

/* What encoders say of their reordering is unreliable, so this measures it. */
static int store_video(void *opaque, AVPacket *packet)
{
    struct part_writer *writer = opaque;
    if (!writer->packets)
        writer->first_pts = packet->pts;
    int depth = 0;
    for (int i = 0; i < FFMIN(writer->packets, MAX_REORDER_DEPTH); i++)
        depth += writer->recent_pts[i] > packet->pts;
    if (packet->dts < writer->first_pts && packet->dts != AV_NOPTS_VALUE)
        depth = (int)FFMIN(writer->packets + 1, MAX_REORDER_DEPTH);
    writer->part->reorder_depth = FFMAX(writer->part->reorder_depth, depth);
    writer->recent_pts[writer->packets++ % MAX_REORDER_DEPTH] = packet->pts;
    return store_packet(writer, packet);
}

/* A track has one header, which must suit the packets of every part. */
static int digest_stream_header(struct part *part, const AVCodecContext *encoder)
{
    struct AVSHA *digest = digest_open();
    if (!digest)
        return AVERROR(ENOMEM);
    digest_text(digest, encoder->codec->name);
    digest_number(digest, encoder->pix_fmt);
    digest_number(digest, encoder->width);
    digest_number(digest, encoder->height);
    digest_bytes(digest, encoder->extradata, encoder->extradata_size);
    digest_close(digest, part->digests[TRAIT_STREAM_HEADER]);
    return 0;
}

static int prime(struct sink *sink, const AVFrame *frame)
{
    struct part_writer *writer = (struct part_writer *)sink;
    if (writer->file.io)
        return 0;
    int err = video_encoder_open(writer->main->video, frame);
    if (err >= 0) /* a container's refusal should not wait for the join */
        err = tracks_decide(&writer->tracks);
    if (err < 0)
        return err;
    const AVCodecContext *encoder = video_encoder_context(writer->main->video);
    if (av_match_name(avcodec_get_name(encoder->codec_id), "gif,apng,webp"))
        return fail(WRONG_USAGE,
                    "animations in %s cannot be joined; make --lossless parts of a .mkv, "
                    "and convert the joined file",
                    encoder->codec->name);
    err = digest_stream_header(writer->part, encoder);
    if (err >= 0)
        err = output_file_open(&writer->file, &writer->params.file);
    if (err >= 0)
        part_write_head(writer->file.io);
    return err;
}

static bool takes(const struct sink *sink, int track)
{
    return ((const struct part_writer *)sink)->tracks.all[track].taken;
}

static enum AVPixelFormat negotiate(struct sink *sink, [[maybe_unused]] int track,
                                    const AVFrame *frame, enum AVPixelFormat native)
{
    return video_encoder_negotiate(((struct part_writer *)sink)->main->video, frame, native);
}

static int write_frame(struct sink *sink, [[maybe_unused]] int track, const AVFrame *frame)
{
    struct part_writer *writer = (struct part_writer *)sink;
    int err = prime(sink, frame);
    writer->part->frames++;
    return err < 0 ? err : video_encoder_write(writer->main->video, frame);
}

static int end_video(struct part_writer *writer)
{
    if (writer->part->others_at)
        return 0;
    int err = video_encoder_write(writer->main->video, nullptr);
    writer->part->others_at = avio_tell(writer->file.io);
    return err;
}

/* The other tracks come after all frames. */
static int write_packet(struct sink *sink, AVPacket *packet)
{
    struct part_writer *writer = (struct part_writer *)sink;
    int err = end_video(writer);
    return err < 0 ? err : store_packet(writer, packet);
}

/* Of a track that is left out, only enough is kept to name it. */
static int describe_track(struct part_writer *writer, const struct track *track, AVStream *stream)
{
    const AVStream *source = track->source;
    stream->disposition = source->disposition;
    if (track->video)
        return tracks_describe_video(&writer->tracks, track, stream);
    int err = copy_track_format(stream, source);
    if (!track->taken)
        stream->discard = AVDISCARD_ALL;
    if (err >= 0 && track->taken)
        err = copy_unconcealed_tags(&stream->metadata, source->metadata, &writer->params);
    if (err >= 0 && track->taken && source->attached_pic.size)
        err = av_packet_ref(&stream->attached_pic, &source->attached_pic);
    return err;
}

static int write_catalog(struct part_writer *writer)
{
    const struct sink_params *params = &writer->params;
    AVFormatContext *catalog = writer->tracks.output;
    int err = copy_file_tags(catalog, params);
    if (err >= 0)
        err = copy_chapters(catalog, params->catalog, 0, INT64_MAX);
    for (int i = 0; i < writer->tracks.count && err >= 0; i++) {
        AVStream *stream = avformat_new_stream(catalog, nullptr);
        err = stream ? describe_track(writer, &writer->tracks.all[i], stream) : AVERROR(ENOMEM);
    }
    if (err < 0)
        return err;
    if (params->conceals)
        note_concealed(params->catalog);
    catalog->start_time = params->catalog->start_time;
    record_catalog(&writer->record, catalog);
    return write_record(writer);
}

static int finish(struct part_writer *writer)
{
    const struct sink_params *params = &writer->params;
    struct part *part = writer->part;
    int err = end_video(writer);
    part->catalog_at = avio_tell(writer->file.io);
    if (err >= 0 && part->number == part->count)
        err = write_catalog(writer);
    if (err < 0)
        return err;
    if (writer->losses.len)
        note("%s cannot carry: %s", params->file.location->label, writer->losses.str);
    const struct location *output = params->file.location;
    if (output->kind == LOCATION_FILE && !av_match_ext(output->name, PART_EXTENSION))
        note("%s is a part, which only --join can read", output->label);
    part->source_damaged = report_has_damage();
    part->lossless = params->encoder.lossless;
    part->conceals = params->conceals;
    part->cut = *params->cut;
    return part_write_summary(part, writer->file.io);
}

/* Half a part is of no use, so none is kept. */
static int close_writer(struct sink *sink, enum outcome outcome)
{
    struct part_writer *writer = (struct part_writer *)sink;
    int err = outcome == OUTCOME_COMPLETE && writer->file.io ? finish(writer) : 0;
    bool complete = outcome == OUTCOME_COMPLETE && err >= 0;
    int close_error = output_file_close(&writer->file, complete ? outcome : OUTCOME_FAILED);
    tracks_close(&writer->tracks);
    avformat_free_context(writer->tracks.output);
    record_close(&writer->record);
    av_bprint_finalize(&writer->losses, nullptr);
    av_free(writer);
    return err < 0 ? err : close_error;
}

int part_writer_open(struct sink **sink, const struct sink_params *params,
                     const AVOutputFormat *format)
{
    struct part_writer *writer = av_mallocz(sizeof *writer);
    if (!writer)
        return AVERROR(ENOMEM);
    writer->sink =
        (struct sink){ takes, negotiate, write_frame, write_packet, close_writer, prime };
    writer->params = *params;
    writer->params.encoder.joinable = true;
    writer->part = params->part;
    record_init(&writer->record, false);
    av_bprint_init(&writer->losses, 0, AV_BPRINT_SIZE_UNLIMITED);
    writer->tracks = (struct tracks){
        .params = &writer->params,
        .losses = &writer->losses,
        .deliver = store_video,
        .opaque = writer,
    };
    *sink = &writer->sink;

    int err = avformat_alloc_output_context2(&writer->tracks.output, format, nullptr, nullptr);
    if (err < 0 || (err = tracks_open(&writer->tracks)) < 0)
        return err;
    writer->main = &writer->tracks.all[catalog_main_track(params->catalog)];
    if (tracks_count_video(&writer->tracks, false) > 1)
        return fail(AVERROR(ENOSYS), "--part takes a source with one video track; split this one "
                                     "first, as with `ffmpeg -i IN -map 0:v:0 -map 0:a -c copy`");
    return 0;
}
