/* Every filter on a 1080p frame: on one thread of the CPU through the library, and on the GPU with
 * the frames already there. */
#include "tests/bench/rig.h"

static const struct row {
    const char *pixel_format, *filters;
    int dense_size; /* instead of the filters */
} rows[] = {
    { "yuv420p", "gaussian=1", 0 },
    { "yuv420p", "gaussian=2", 0 },
    { "yuv420p", "gaussian=5", 0 },
    { "yuv420p10le", "gaussian=2", 0 },
    { "bgr24", "gaussian=2", 0 },
    { "yuv420p", "box=15", 0 },
    { "yuv420p", "unsharp", 0 },
    { "yuv420p", "kernel, 3x3", 3 },
    { "yuv420p", "kernel, 7x7", 7 },
    { "yuv420p", "kernel, 15x15", 15 },
    { "yuv420p", "kernel, 31x31", 31 },
    { "yuv420p", "gaussian=10", 0 },
    { "yuv420p", "gaussian=256", 0 },
    { "yuv420p", "box=101", 0 },
    { "yuv420p", "box=1023", 0 },
    { "yuv420p", "box=3:frames=3", 0 },
    { "yuv420p", "separable=1 4 6 4 1", 0 },
    { "yuv420p", "sobel", 0 },
    { "yuv420p", "scharr", 0 },
    { "yuv420p", "prewitt", 0 },
    { "yuv420p", "laplacian", 0 },
    { "yuv420p", "emboss", 0 },
    { "yuv420p", "motion=15:angle=30", 0 },
    { "yuv420p", "disc=5", 0 },
    { "yuv420p", "temporal", 0 },
    { "yuv420p", "denoise", 0 },
    { "yuv420p", "median=3", 0 },
    { "yuv420p", "median=5", 0 },
    { "yuv420p", "median=9", 0 },
    { "yuv420p", "erode=3", 0 },
    { "yuv420p", "dilate=15", 0 },
    { "yuv420p", "bilateral", 0 },
    { "yuv420p", "nlmeans", 0 },
    { "yuv420p", "pixelate", 0 },
    { "yuv420p", "fill", 0 },
    { "yuv420p", "gaussian=20:rect=320x240+600+80", 0 },
};

static double time_cpu(const struct bench *bench, const char *isa, struct halo_format format,
                       const char *filters)
{
    struct halo_device *device;
    struct halo_device_params params = { .backend = "cpu", .threads = 1, .isa = isa };
    if (halo_device_open(&device, &params, nullptr) < 0)
        return NAN;
    struct stream stream = stream_open(device, format, filters, 8, 0);
    double time = measure(stream_run, &stream);
    check_against_cpu(bench->cpu, format, filters, stream.output.memory);
    stream_close(&stream);
    halo_device_close(&device);
    return time;
}

void bench_filters(const struct bench *bench)
{
    static struct mask mask;
    bool real_opencl = bench->opencl && !bench->opencl->emulated;
    printf("\n| 1920x1080 | Format | AVX2, ms | AVX-512, ms | CUDA, µs | OpenCL, µs |\n"
           "|---|---|--:|--:|--:|--:|\n");
    for (const struct row *row = rows; row < rows + FF_ARRAY_ELEMS(rows); row++) {
        if (!begin_row(bench, "`%s` | %s", row->filters, row->pixel_format))
            continue;
        if (row->dense_size)
            mask_make_dense(&mask, row->dense_size, row->dense_size);
        const char *filters = row->dense_size ? mask.filter : row->filters;
        struct halo_format format = { row->pixel_format, 1920, 1080, .full_range = false };
        print_time(time_cpu(bench, "avx2", format, filters) / 1000);
        print_time(time_cpu(bench, "avx512", format, filters) / 1000);
        print_time(time_halo(bench, bench->cuda, format, filters));
        print_time(time_halo(bench, real_opencl ? bench->opencl : nullptr, format, filters));
        printf("\n");
    }
}
