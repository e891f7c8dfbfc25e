#include "cli/forecast.h"

#include <math.h>

#include <libavutil/cpu.h>
#include <libavutil/pixdesc.h>
#include <libavutil/time.h>

#include "io/decode/staffing.h"
#include "io/input/catalog.h"
#include "io/picture/frame_pool.h"
#include "io/timing.h"

/* Seconds, as measured on a server with an H100. */
static constexpr double GPU_START_AND_END = 0.35;

/* How much slower the filters are on cores that they share with the decoder. */
static constexpr double CROWDING = 1.5;

enum {
    SAMPLE_WIDTH = 256,
    SAMPLE_HEIGHT = 128,
    TRIALS = 2, /* the first warms the caches */
};

double forecast_frames(const struct options *options, const AVFormatContext *catalog)
{
    const AVStream *track = catalog->streams[catalog_main_track(catalog)];
    bool has_end = catalog->duration > 0 && !options->loop;
    double length = has_end ? (double)(catalog->duration - options->start) : INFINITY;
    if (options->duration)
        length = fmin(length, (double)options->duration);
    double frames = length / SECOND * av_q2d(track->avg_frame_rate);
    if (options->frames)
        frames = fmin(frames, (double)options->frames);
    return frames / FFMAX(options->part.count, 1);
}

/* Returns the seconds that a frame takes, or INFINITY. */
static double time_frame(struct halo_chain *chain, enum AVPixelFormat format, int width, int height)
{
    struct frame_pool pool = {};
    AVFrame *blank = av_frame_alloc(), *input = nullptr, *output = nullptr;
    double seconds = INFINITY;
    bool works = blank && frame_pool_get(&pool, &input, blank, format, width, height) >= 0 &&
                 frame_pool_get(&pool, &output, blank, format, width, height) >= 0;
    for (int trial = 0; trial < TRIALS && works; trial++) {
        struct halo_job job = { .input = frame_planes(input), .output = frame_planes(output) };
        int64_t began = av_gettime_relative();
        works = halo_chain_send(chain, &job, nullptr) == HALO_OK &&
                halo_chain_send(chain, nullptr, nullptr) == HALO_OK &&
                halo_chain_receive(chain, &job, nullptr) == HALO_OK;
        seconds = fmin(seconds, (double)(av_gettime_relative() - began) / SECOND);
    }
    av_frame_free(&output);
    av_frame_free(&input);
    av_frame_free(&blank);
    frame_pool_close(&pool);
    return works ? seconds : INFINITY;
}

/* On one core. */
static double time_pixel(const struct options *options, const struct halo_filters *filters,
                         const AVCodecParameters *stream)
{
    bool as_bgr = options->ingest && !strcmp(options->ingest, "bgr");
    enum AVPixelFormat format = stream->format;
    if (as_bgr || !halo_pixel_format_supported(av_get_pix_fmt_name(format)))
        format = AV_PIX_FMT_BGR24;
    int width = FFMIN(stream->width, SAMPLE_WIDTH), height = FFMIN(stream->height, SAMPLE_HEIGHT);
    struct halo_device_params one_core = { .backend = "cpu", .threads = 1, .isa = options->isa };
    struct halo_chain_params params = {
        .filters = filters,
        .format = { .pixel_format = av_get_pix_fmt_name(format), .width = width, .height = height },
        .region_width = FFMAX(stream->width, stream->height), /* it may be turned either way */
        .region_height = FFMAX(stream->width, stream->height),

    };
    struct halo_chain *chain = nullptr;
    double seconds = INFINITY;
    if (halo_device_open(&params.device, &one_core, nullptr) == HALO_OK &&
        halo_chain_open(&chain, &params, nullptr) == HALO_OK)
        seconds = time_frame(chain, format, width, height) / (width * height);
    halo_chain_close(&chain);
    halo_device_close(&params.device);
    return seconds;
}

bool forecast_favours_gpu(const struct options *options, const struct halo_filters *filters,
                          const AVFormatContext *catalog, bool with_nvdec)
{
    const AVCodecParameters *stream = catalog->streams[catalog_main_track(catalog)]->codecpar;
    double frames = forecast_frames(options, catalog),
           pixels = frames * stream->width * stream->height;
    int cores = av_cpu_count(), threads = options->threads ? (int)options->threads : cores;
    double filtering = CROWDING * time_pixel(options, filters, stream) / FFMIN(threads, cores);
    double decoding = with_nvdec ? staffing_nvdec_saves(stream, frames) : 0;
    return !(pixels * filtering + decoding < GPU_START_AND_END);
}
