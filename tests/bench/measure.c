/* Timing, and the inputs that are timed. */
#include <stdarg.h>
#include <string.h>

#include <libavutil/imgutils.h>
#include <libavutil/mem.h>
#include <libavutil/pixdesc.h>
#include <libavutil/time.h>

#include "tests/bench/bench.h"

enum {
    BATCHES = 7,
    SLOW_BATCHES = 3,
    BATCH_MICROSECONDS = 10000,
    SLOW_MICROSECONDS = 30000, /* for one turn */
};

void stop(const char *what, const char *why)
{
    fprintf(stderr, "\nhalo-bench: %.100s: %s\n", what, why);
    exit(1);
}

void must(int status, const struct halo_error *error)
{
    if (status != HALO_OK)
        stop("halo", error->message);
}

static double time_batch(workload *run, void *opaque, int count)
{
    int64_t start = av_gettime_relative();
    run(opaque, count);
    return (double)(av_gettime_relative() - start) / count;
}

static int compare_times(const void *a, const void *b)
{
    return FFDIFFSIGN(*(const double *)a, *(const double *)b);
}

double measure(workload *run, void *opaque)
{
    run(opaque, 1);
    int count = 1;
    double turn;
    while ((turn = time_batch(run, opaque, count)) * count < BATCH_MICROSECONDS / 2.0)
        count *= 2;
    count = ceil(BATCH_MICROSECONDS / turn);

    double times[BATCHES];
    int batches = turn < SLOW_MICROSECONDS ? BATCHES : SLOW_BATCHES;
    for (int i = 0; i < batches; i++)
        times[i] = time_batch(run, opaque, count);
    qsort(times, batches, sizeof *times, compare_times);
    return times[batches / 2];
}

bool begin_row(const struct bench *bench, const char *format, ...)
{
    char name[128];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name, sizeof name, format, arguments);
    va_end(arguments);
    bool wanted = !regexec(&bench->rows, name, 0, nullptr, 0);
    if (wanted)
        printf("| %s |", name);
    return wanted;
}

void print_time(double time)
{
    if (isnan(time))
        printf(" absent |");
    else
        printf(" %.*f |", time < 10 ? 2 : time < 100 ? 1 : 0, time);
}

void print_ratio(double ratio)
{
    printf(isnan(ratio) ? " |" : " %.2f |", ratio);
}

void print_verdict(struct target target, double ratio)
{
    bool met = target.at_most ? ratio <= target.ratio : ratio >= target.ratio;
    printf(" %s %gx %s | %s |\n", target.at_most ? "within" : "at least", target.ratio, target.of,
           isnan(ratio) ? "unknown"
           : met        ? "yes"
                        : "**no**");
}

void print_opencl_ratio(double opencl, double cuda)
{
    if (opencl / cuda > OPENCL_TARGET)
        printf(" **%.2f** |", opencl / cuda);
    else
        print_ratio(opencl / cuda);
}

struct frames frames_make(struct halo_device *device, struct halo_format format, int count)
{
    enum AVPixelFormat id = av_get_pix_fmt(format.pixel_format);
    struct frames frames = { device, format,
                             av_image_get_buffer_size(id, format.width, format.height, 1), count,
                             .memory = nullptr };
    frames.memory =
        device ? halo_host_alloc(device, frames.size * count) : av_malloc(frames.size * count);
    if (!frames.memory)
        stop("frames", "out of memory");

    AVComponentDescriptor first = av_pix_fmt_desc_get(id)->comp[0];
    int depth = first.depth;
    uint32_t state = 1;
    for (size_t i = 0; i < frames.size / ((depth + 7) / 8); i++) {
        state = state * 1664525 + 1013904223;
        if (depth == 32)
            ((float *)frames.memory)[i] = state / 0x1p32f;
        else if (depth > 8)
            ((uint16_t *)frames.memory)[i] = state >> (32 - depth) << first.shift;
        else
            frames.memory[i] = state >> 24;
    }
    for (int i = 1; i < count; i++)
        memcpy(frames.memory + i * frames.size, frames.memory, frames.size);
    return frames;
}

struct halo_frame frames_at(const struct frames *frames, int index)
{
    uint8_t *data[4];
    int strides[4];
    av_image_fill_arrays(data, strides, frames->memory + index % frames->count * frames->size,
                         av_get_pix_fmt(frames->format.pixel_format), frames->format.width,
                         frames->format.height, 1);
    return (struct halo_frame){ .data = { data[0], data[1], data[2], data[3] },
                                .stride = { strides[0], strides[1], strides[2], strides[3] },
                                .on_device = frames->on_device };
}

void frames_free(struct frames *frames)
{
    if (frames->device)
        halo_host_free(frames->device, frames->memory);
    else
        av_free(frames->memory);
}

struct frames shared_frames(struct halo_format format)
{
    static struct frames last;
    if (!last.memory || strcmp(last.format.pixel_format, format.pixel_format) != 0 ||
        last.format.width != format.width || last.format.height != format.height) {
        frames_free(&last);
        last = frames_make(nullptr, format, SHARED_FRAMES);
    }
    last.format = format;
    return last;
}

void stream_open_chain(struct stream *stream, struct halo_device *device, const char *filters,
                       int frames_in_flight)
{
    struct halo_error error;
    must(halo_filters_parse(&stream->filters, filters, &error), &error);
    struct halo_chain_params params = { device, stream->filters, stream->input.format,
                                        .frames_in_flight = frames_in_flight };
    must(halo_chain_open(&stream->chain, &params, &error), &error);
}

void stream_close_chain(struct stream *stream)
{
    halo_chain_close(&stream->chain);
    halo_filters_free(&stream->filters);
}

struct stream stream_open(struct halo_device *device, struct halo_format format,
                          const char *filters, int frames, int frames_in_flight)
{
    struct stream stream = { .input = frames_make(device, format, frames),
                             .output = frames_make(device, format, frames) };
    stream_open_chain(&stream, device, filters, frames_in_flight);
    return stream;
}

void stream_run(void *opaque, int count)
{
    struct stream *stream = opaque;
    struct halo_error error;
    struct halo_job done;
    for (int i = 0; i < count; i++) {
        struct halo_job job = { .input = frames_at(&stream->input, i),
                                .output = frames_at(&stream->output, i) };
        int status;
        while ((status = halo_chain_send(stream->chain, &job, &error)) == HALO_AGAIN)
            must(halo_chain_receive(stream->chain, &done, &error), &error);
        must(status, &error);
    }
    int status = halo_chain_send(stream->chain, nullptr, &error);
    while (status == HALO_OK)
        status = halo_chain_receive(stream->chain, &done, &error);
    must(status == HALO_AGAIN ? HALO_OK : status, &error);
}

void stream_close(struct stream *stream)
{
    stream_close_chain(stream);
    frames_free(&stream->input);
    frames_free(&stream->output);
}

void check_against_cpu(struct halo_device *cpu, struct halo_format format, const char *filters,
                       const void *output)
{
    struct stream stream = { .input = shared_frames(format), .output = shared_frames(format) };
    stream.output.memory += SHARED_SPARE * stream.output.size;
    stream_open_chain(&stream, cpu, filters, 1);
    stream_run(&stream, 1);
    stream_close_chain(&stream);
    if (memcmp(output, stream.output.memory, stream.output.size) != 0)
        stop(filters, "the output is not the CPU's");
}
