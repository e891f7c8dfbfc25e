/* Boxes that are wide enough to be running sums, whose time should not grow with their size. NPP's
 * grows with the square of it, and is not timed. */
#include "tests/bench/rig.h"

void bench_boxes(const struct bench *bench)
{
    static const int sizes[] = { 35, 63, 101, 255, 1023 };
    const struct halo_format format = { "gray", 3840, 2160, .full_range = true };
    const struct target flat = { 1.25, true, "the first row" };
    double floor = 2.0 * format.width * format.height / bench->bytes_a_microsecond, first = NAN;

    printf("\n| Wide box, µs | CUDA | OpenCL | Floor | CUDA / first row | CUDA / floor |"
           " OpenCL / CUDA | Target | Met |\n|---|--:|--:|--:|--:|--:|--:|---|---|\n");
    for (const int *size = sizes; size < sizes + FF_ARRAY_ELEMS(sizes); size++) {
        if (!begin_row(bench, "box %dx%d, 8-bit, %dx%d", *size, *size, format.width, format.height))
            continue;
        char filter[32];
        snprintf(filter, sizeof filter, "box=%d", *size);
        double cuda = time_halo(bench, bench->cuda, format, filter);
        double opencl = time_halo(bench, bench->opencl, format, filter);
        first = isnan(first) ? cuda : first;
        print_time(cuda);
        print_time(opencl);
        print_time(floor);
        print_ratio(cuda / first);
        print_ratio(cuda / floor);
        print_opencl_ratio(opencl, cuda);
        print_verdict(flat, cuda / first);
    }
}
