/* Frames from host to host through the library, beside bare copies both ways at once. */
#include "tests/bench/rival.h"

enum {
    FRAMES = 8,
    TURN_FRAMES = 128, /* so that filling and draining the ring count for little */
};

static const char filters[] = "gaussian=2";

struct copies {
    struct frames from, to;
    void *buffers[2];
    cudaStream_t streams[2];
};

static void run_copies(void *opaque, int count)
{
    struct copies *c = opaque;
    size_t size = c->from.size;
    for (int i = 0; i < count * TURN_FRAMES; i++) {
        must_cuda(cudaMemcpyAsync(c->buffers[0], c->from.memory + i % FRAMES * size, size,
                                  cudaMemcpyHostToDevice, c->streams[0]));
        must_cuda(cudaMemcpyAsync(c->to.memory + i % FRAMES * size, c->buffers[1], size,
                                  cudaMemcpyDeviceToHost, c->streams[1]));
    }
    must_cuda(cudaDeviceSynchronize());
}

static double time_copies(struct halo_device *cuda, struct halo_format format)
{
    struct copies c = { .from = frames_make(cuda, format, FRAMES),
                        .to = frames_make(cuda, format, FRAMES) };
    for (int i = 0; i < 2; i++) {
        must_cuda(cudaMalloc(&c.buffers[i], c.from.size));
        must_cuda(cudaStreamCreateWithFlags(&c.streams[i], cudaStreamNonBlocking));
    }
    double time = measure(run_copies, &c) / TURN_FRAMES;
    for (int i = 0; i < 2; i++) {
        must_cuda(cudaStreamDestroy(c.streams[i]));
        must_cuda(cudaFree(c.buffers[i]));
    }
    frames_free(&c.from);
    frames_free(&c.to);
    return time;
}

static void run_turns(void *stream, int count)
{
    stream_run(stream, count * TURN_FRAMES);
}

static double time_ring(const struct bench *bench, struct halo_device *device,
                        struct halo_format format, int frames_in_flight)
{
    if (!device)
        return NAN;
    struct stream stream = stream_open(device, format, filters, FRAMES, frames_in_flight);
    double time = measure(run_turns, &stream) / TURN_FRAMES;
    check_against_cpu(bench->cpu, format, filters, stream.output.memory);
    stream_close(&stream);
    return time;
}

void bench_transfers(const struct bench *bench)
{
    static const struct halo_format formats[] = {
        { "yuv420p", 3840, 2160, .full_range = false },
        { "yuv420p", 1920, 1080, .full_range = false },
        { "yuv420p", 1366, 768, .full_range = false },
        { "yuv420p10le", 3840, 2160, .full_range = false },
        { "bgr24", 3840, 2160, .full_range = true },
    };
    printf("\n| Host to host, `%s`, µs a frame | Bare copies | CUDA | CUDA, no overlap | OpenCL |"
           " Share of the copies' rate | OpenCL / CUDA | Target | Met "
           "|\n|---|--:|--:|--:|--:|--:|--:|---|---|\n",
           filters);
    for (const struct halo_format *f = formats; f < formats + FF_ARRAY_ELEMS(formats); f++) {
        if (!begin_row(bench, "%dx%d %s", f->width, f->height, f->pixel_format))
            continue;
        double copies = time_copies(bench->cuda, *f), cuda = time_ring(bench, bench->cuda, *f, 0);
        double opencl = time_ring(bench, bench->opencl, *f, 0);
        print_time(copies);
        print_time(cuda);
        print_time(time_ring(bench, bench->cuda, *f, 1));
        print_time(opencl);
        print_ratio(copies / cuda);
        print_opencl_ratio(opencl, cuda);
        print_verdict((struct target){ 0.9, false, "the copies' rate" }, copies / cuda);
    }
}
