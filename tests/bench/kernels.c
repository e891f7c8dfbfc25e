/* halo's kernels beside NPP's, and beside the hardware's floor. */
#include "tests/bench/npp.h"

static const struct group {
    const char *name;
    enum operation operation;
    struct halo_format format;
    int sizes[8];
} groups[] = {
    { "dense, float, 8192x8192",
      OPERATION_DENSE,
      { "grayf32le", 8192, 8192, true, false },
      { 3, 5, 7, 9, 11, 13, 15, 31 } },
    { "dense, 8-bit, 3840x2160",
      OPERATION_DENSE,
      { "gray", 3840, 2160, true, false },
      { 3, 5, 7, 9, 15, 31 } },
    { "Gaussian, 8-bit, 3840x2160",
      OPERATION_GAUSSIAN,
      { "gray", 3840, 2160, true, false },
      { 3, 5, 7, 9, 15, 31 } },
    { "box, 8-bit, 3840x2160",
      OPERATION_BOX,
      { "gray", 3840, 2160, true, false },
      { 3, 5, 7, 9, 15, 31 } },
};

static void make_mask(struct mask *mask, enum operation operation, int size)
{
    mask_make(mask, size, operation != OPERATION_DENSE);
    if (operation != OPERATION_BOX)
        return;
    for (int i = 0; i < size * size; i++)
        mask->weights[i] = 1.0f / (size * size);
    snprintf(mask->filter, sizeof mask->filter, "box=%d:border=clamp", size);
}

static void print_row(const struct bench *bench, const struct group *group, int size)
{
    static struct mask mask;
    make_mask(&mask, group->operation, size);
    struct rig rig;
    rig_open(&rig, bench->cuda, group->format, mask.filter);
    double cuda = measure(rig_run, &rig);
    check_against_cpu(bench->cpu, group->format, mask.filter, rig_output(&rig));
    check_correlation(&rig, &mask, 0.501, "halo");
    double npp = time_npp(&rig, group->operation, &mask);
    if (!isnan(npp))
        check_correlation(&rig, &mask, 2, "NPP"); /* it truncates, after each axis */

    double fmas = (double)group->format.width * group->format.height * size *
                  (group->operation == OPERATION_DENSE ? size : 2);
    double floor =
        fmax(2 * rig.host.size / bench->bytes_a_microsecond, fmas / bench->fmas_a_microsecond);
    rig_close(&rig);
    double opencl = time_halo(bench, bench->opencl, group->format, mask.filter);

    printf("| %s | %d |", group->name, size);
    print_time(cuda);
    print_time(opencl);
    print_time(npp);
    print_time(floor);
    print_ratio(npp / cuda);
    print_ratio(cuda / floor);
    print_ratio(opencl / cuda);
    printf("\n");
}

void bench_kernels(const struct bench *bench)
{
    printf("\n| Kernel, µs | Size | CUDA | OpenCL | NPP | Floor | NPP / CUDA | CUDA / floor |"
           " OpenCL / CUDA |\n|---|--:|--:|--:|--:|--:|--:|--:|--:|\n");
    for (const struct group *group = groups; group < groups + FF_ARRAY_ELEMS(groups); group++)
        for (size_t i = 0; i < FF_ARRAY_ELEMS(group->sizes) && group->sizes[i]; i++)
            print_row(bench, group, group->sizes[i]);
}
