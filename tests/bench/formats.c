/* Whole frames on the device, in the formats that software decoders and NVDEC give. */
#include "tests/bench/rig.h"

static const char *const pixel_formats[] = { "yuv420p", "nv12", "yuv420p10le", "p010le" };

static const struct row {
    const char *filters;
    int width, height;
} rows[] = {
    { "gaussian=2", 640, 360 },
    { "gaussian=2", 1366, 768 },
    { "gaussian=2", 1920, 1080 },
    { "gaussian=2", 3840, 2160 },
    { "gaussian=2,unsharp,temporal", 1920, 1080 },
    { "gaussian=10", 1920, 1080 },
    { "box=101", 1920, 1080 },
    { "denoise", 1920, 1080 },
    { "nlmeans", 1920, 1080 },
};

void bench_formats(const struct bench *bench)
{
    printf("\n| A frame on CUDA, µs |");
    for (size_t i = 0; i < FF_ARRAY_ELEMS(pixel_formats); i++)
        printf(" %s |", pixel_formats[i]);
    printf("\n|---|--:|--:|--:|--:|\n");
    for (const struct row *row = rows; row < rows + FF_ARRAY_ELEMS(rows); row++) {
        if (!begin_row(bench, "`%s`, %dx%d", row->filters, row->width, row->height))
            continue;
        for (size_t i = 0; i < FF_ARRAY_ELEMS(pixel_formats); i++) {
            struct halo_format format = { pixel_formats[i], row->width, row->height,
                                          .full_range = false };
            print_time(time_halo(bench, bench->cuda, format, row->filters));
        }
        printf("\n");
    }
}
