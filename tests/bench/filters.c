/* The CPU back end through the library, on one thread. */
#include "tests/bench/bench.h"

static const struct row {
    const char *pixel_format, *filters;
    int dense_size; /* instead of the filters */
} rows[] = {
    { "yuv420p", "gaussian=1", 0 },     { "yuv420p", "gaussian=2", 0 },
    { "yuv420p", "gaussian=5", 0 },     { "yuv420p10le", "gaussian=2", 0 },
    { "bgr24", "gaussian=2", 0 },       { "yuv420p", "box=15", 0 },
    { "yuv420p", "unsharp", 0 },        { "yuv420p", "kernel, 3x3", 3 },
    { "yuv420p", "kernel, 7x7", 7 },    { "yuv420p", "kernel, 15x15", 15 },
    { "yuv420p", "kernel, 31x31", 31 },
};

static double time_on(const struct bench *bench, const char *isa, const struct row *row)
{
    struct halo_device *device;
    struct halo_device_params params = { .backend = "cpu", .threads = 1, .isa = isa };
    if (halo_device_open(&device, &params, NULL) < 0)
        return NAN;

    static struct mask mask;
    if (row->dense_size)
        mask_make(&mask, row->dense_size, false);
    const char *filters = row->dense_size ? mask.filter : row->filters;
    struct halo_format format = { row->pixel_format, 1920, 1080, false, false };
    struct stream stream = stream_open(device, format, filters, 8, 0);
    double time = measure(stream_run, &stream);
    stream_run(&stream, 1);
    check_against_cpu(bench->cpu, format, filters, stream.output.memory);
    stream_close(&stream);
    halo_device_close(&device);
    return time;
}

void bench_cpu(const struct bench *bench)
{
    printf("\n| 1920x1080, one thread, ms | Format | AVX2 | AVX-512 |\n|---|---|--:|--:|\n");
    for (const struct row *row = rows; row < rows + FF_ARRAY_ELEMS(rows); row++) {
        printf("| `%s` | %s |", row->filters, row->pixel_format);
        print_time(time_on(bench, "avx2", row) / 1000);
        print_time(time_on(bench, "avx512", row) / 1000);
        printf("\n");
    }
}
