#include "io/input/mask.h"

#include <stdlib.h>

#include "io/decode/decoder.h"
#include "io/input/catalog.h"
#include "io/input/demuxer.h"
#include "io/picture/convert.h"
#include "io/picture/orient.h"

static int decode_first(AVFrame *frame, struct demuxer *demuxer, const AVStream *track)
{
    struct decoder *decoder = nullptr;
    AVPacket *packet = av_packet_alloc();
    int err = packet ? decoder_open(&decoder, &(struct decoder_params){ track, .low_delay = true })
                     : AVERROR(ENOMEM);
    if (err >= 0)
        err = demuxer_read(demuxer, packet);
    if (err >= 0)
        err = decoder_send(decoder, packet);
    if (err >= 0)
        err = decoder_send(decoder, nullptr);
    if (err >= 0)
        err = decoder_receive(decoder, frame);
    /* What a damaged image lacks might be the very part that it was to hide. */
    if (err == AVERROR(EAGAIN) || err == AVERROR_EOF || (err >= 0 && decoder_take_damage(decoder)))
        err = fail(AVERROR_INVALIDDATA, "the image is damaged");
    decoder_close(&decoder);
    av_packet_free(&packet);
    return err;
}

static int read_image(AVFrame *frame, const char *name)
{
    struct location location;
    location_parse(&location, name, false);
    if (location.kind != LOCATION_FILE)
        return fail(AVERROR(EINVAL), "it must be an image file");

    struct input_params params = { .location = &location };
    struct demuxer demuxer = {};
    AVFormatContext *catalog = nullptr;
    int err = demuxer_open(&demuxer, &params);
    if (err >= 0)
        err = catalog_make(&catalog, demuxer.context);
    if (err >= 0 && (catalog->nb_streams != 1 || catalog_main_track(catalog) != 0))
        err = fail(AVERROR(EINVAL), "it must be an image file");
    if (err >= 0)
        err = decode_first(frame, &demuxer, catalog->streams[0]);
    avformat_free_context(catalog);
    demuxer_close(&demuxer);
    return err;
}

static int extract(struct halo_mask *mask, const AVFrame *rgba)
{
    *mask =
        (struct halo_mask){ malloc((size_t)rgba->width * rgba->height), rgba->width, rgba->height };
    if (!mask->pixels)
        return AVERROR(ENOMEM);
    bool transparent = false;
    for (int y = 0; y < rgba->height; y++)
        for (int x = 0; x < rgba->width; x++)
            transparent |= rgba->data[0][y * rgba->linesize[0] + 4 * x + 3] < 128;

    /* The brightest of the three, so that a region painted in pure red or blue counts as light. */
    unsigned char *next = mask->pixels;
    for (int y = 0; y < rgba->height; y++) {
        const uint8_t *pixel = rgba->data[0] + y * rgba->linesize[0];
        for (int x = 0; x < rgba->width; x++, pixel += 4)
            *next++ = transparent ? pixel[3] : FFMAX3(pixel[0], pixel[1], pixel[2]);
    }
    return 0;
}

int mask_read(struct halo_mask *mask, const char *name, struct halo_error *error)
{
    struct converter converter = {};
    struct frame_pool upright = {};
    AVFrame *frame = av_frame_alloc();
    int err = frame ? read_image(frame, name) : AVERROR(ENOMEM);
    if (err >= 0)
        err = convert(&converter, &frame, picture_shape_as(frame, AV_PIX_FMT_RGBA));
    if (err >= 0)
        err = orient(&upright, &frame);
    if (err >= 0)
        err = extract(mask, frame);
    av_frame_free(&frame);
    frame_pool_close(&upright);
    converter_close(&converter);
    if (err < 0)
        report_take_cause(err, error->message, sizeof error->message);
    return err < 0 ? HALO_UNAVAILABLE : HALO_OK;
}
