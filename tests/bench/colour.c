/* BGR to planar float YUV: halo's coalesced kernel beside one that reads its pixels strided. */
#include "tests/bench/rival.h"
#include "tests/bench/rungs.h"

/* The first launch of any chain on BGR frames. Its planes land in the program's scratch memory. */
static void run_unpack(void *opaque, int count)
{
    struct rig *rig = opaque;
    struct halo_error error;
    for (int i = 0; i < count; i++) {
        struct kernel_buffers buffers = { rig->program.work, rig->inputs[i % rig->buffer_count],
                                          rig->outputs[0], rig->program.table };
        must(rig->gpu->driver->launch(rig->gpu, rig->queue, rig->program.launches, buffers, &error),
             &error);
    }
    must(gpu_finish(rig->gpu, rig->queue, &error), &error);
}

static void launch_strided(const struct rival *rival, void *input, [[maybe_unused]] void *output)
{
    const struct rig *rig = rival->rig;
    launch_strided_bgr(input, rig->program.work, rig->host.size / 3, rig->queue);
}

static void check_planes(struct rig *rig, const char *who)
{
    size_t pixels = rig->host.size / 3;
    float *planes = malloc(3 * pixels * sizeof *planes);
    if (!planes)
        stop(who, "out of memory");
    rig_copy(rig, false, planes, rig->program.work, 3 * pixels * sizeof *planes);
    for (size_t i = 0; i < pixels; i++) {
        const uint8_t *bgr = rig->host.memory + 3 * i;
        double y = 0.2126 * bgr[2] + 0.7152 * bgr[1] + 0.0722 * bgr[0];
        double yuv[] = { y, (bgr[0] - y) / 1.8556, (bgr[2] - y) / 1.5748 };
        for (int c = 0; c < 3; c++)
            if (!(fabs(planes[c * pixels + i] - yuv[c]) < 0.001))
                stop(who, "the planes are not the reference's");
    }
    free(planes);
}

static double time_unpack(struct halo_device *device, struct halo_format format, bool strided)
{
    if (!device)
        return NAN;
    struct rig rig;
    rig_open(&rig, device, format, "gaussian");
    double time = strided ? time_rival(&(struct rival){ .launch = launch_strided, .rig = &rig })
                          : measure(run_unpack, &rig);
    check_planes(&rig, strided ? "strided" : "halo");
    rig_close(&rig);
    return time;
}

void bench_colour(const struct bench *bench)
{
    static const struct halo_format formats[] = { { "bgr24", 3840, 2160, .full_range = true },
                                                  { "bgr24", 4096, 3072, .full_range = true } };
    printf(
        "\n| BGR to float YUV, µs | Strided | Coalesced, CUDA | Coalesced, OpenCL | Floor |"
        " CUDA / floor | OpenCL / CUDA | Target | Met |\n|---|--:|--:|--:|--:|--:|--:|---|---|\n");
    for (const struct halo_format *f = formats; f < formats + FF_ARRAY_ELEMS(formats); f++) {
        if (!begin_row(bench, "%dx%d, %.0f MiB", f->width, f->height,
                       3.0 * f->width * f->height / (1 << 20)))
            continue;
        double cuda = time_unpack(bench->cuda, *f, false);
        double opencl = time_unpack(bench->opencl, *f, false);
        double floor = 15.0 * f->width * f->height / bench->bytes_a_microsecond;
        print_time(time_unpack(bench->cuda, *f, true));
        print_time(cuda);
        print_time(opencl);
        print_time(floor);
        print_ratio(cuda / floor);
        print_opencl_ratio(opencl, cuda);
        print_verdict((struct target){ 1.15, true, "floor" }, cuda / floor);
    }
}
