/* Writes one image, or a numbered image for each frame. */

#include "io/input/catalog.h"
#include "io/output/sink.h"
#include "io/output/video_encoder.h"
#include "io/report.h"

struct image_writer {
    struct sink sink;
    struct sink_params params;
    struct video_encoder *encoder;
    AVBPrint losses;
    int frames_taken, images_written;
};

static bool is_sequence(const struct image_writer *writer)
{
    return writer->params.file.location->kind == LOCATION_PATTERN;
}

static int write_image(void *opaque, AVPacket *packet)
{
    struct image_writer *writer = opaque;
    struct output_file_params params = writer->params.file;
    struct location image = { .kind = LOCATION_FILE, .name = image.label };
    params.in_place = false;
    if (is_sequence(writer)) {
        if (!location_numbered(params.location, ++writer->images_written, image.label))
            return output_file_failure(params.location, AVERROR(ENAMETOOLONG));
        params.location = &image;
    }
    struct output_file file = {};
    int err = output_file_open(&file, &params);
    if (err < 0)
        return err;
    avio_write(file.io, packet->data, packet->size);
    av_packet_unref(packet);
    return output_file_close(&file, OUTCOME_COMPLETE);
}

static enum AVPixelFormat negotiate(struct sink *sink, [[maybe_unused]] int track,
                                    const AVFrame *frame, enum AVPixelFormat native)
{
    return video_encoder_negotiate(((struct image_writer *)sink)->encoder, frame, native);
}

static int write_frame(struct sink *sink, [[maybe_unused]] int track, const AVFrame *frame)
{
    struct image_writer *writer = (struct image_writer *)sink;
    if (writer->frames_taken++ && !is_sequence(writer)) {
        list_add(&writer->losses, "any frame but the first (a name such as %s writes them all)",
                 "frame%04d.png");
        return SINK_FULL;
    }
    return video_encoder_write(writer->encoder, frame);
}

static int close_writer(struct sink *sink, enum outcome outcome)
{
    struct image_writer *writer = (struct image_writer *)sink;
    int err = outcome == OUTCOME_FAILED ? 0 : video_encoder_write(writer->encoder, nullptr);
    if (outcome != OUTCOME_FAILED && writer->losses.len)
        note("%s cannot carry: %s", writer->params.file.location->label, writer->losses.str);
    video_encoder_close(&writer->encoder);
    av_free(writer);
    return err;
}

int image_writer_open(struct sink **sink, const struct sink_params *params)
{
    struct image_writer *writer = av_mallocz(sizeof *writer);
    if (!writer)
        return AVERROR(ENOMEM);
    writer->sink =
        (struct sink){ .negotiate = negotiate, .write_frame = write_frame, .close = close_writer };
    writer->params = *params;
    av_bprint_init(&writer->losses, 0, AV_BPRINT_SIZE_AUTOMATIC);
    *sink = &writer->sink;

    const AVOutputFormat *format = av_guess_format("image2", nullptr, nullptr);
    struct video_encoder_params encoder = {
        .user = &writer->params.encoder,
        .output = format,
        .usual = av_guess_codec(format, nullptr, params->file.location->name, nullptr,
                                AVMEDIA_TYPE_VIDEO),
        .track = params->catalog->streams[catalog_main_track(params->catalog)],
        .losses = &writer->losses,
        .deliver = write_image,
        .opaque = writer,
    };
    return video_encoder_create(&writer->encoder, &encoder);
}

int image_save(const char *path, const AVFrame *frame, const AVFormatContext *catalog)
{
    struct location location;
    location_parse(&location, path, true);
    struct sink *sink = nullptr;
    int err = image_writer_open(
        &sink, &(struct sink_params){ .file.location = &location, .catalog = catalog });
    if (err >= 0) {
        negotiate(sink, 0, frame, frame->format);
        err = write_frame(sink, 0, frame);
    }
    int close_error = sink ? close_writer(sink, err < 0 ? OUTCOME_FAILED : OUTCOME_COMPLETE) : 0;
    return err < 0 ? err : close_error;
}
