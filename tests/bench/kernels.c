/* halo's kernels beside NPP's, and beside the hardware's floor. */
#include <string.h>

#include "tests/bench/npp.h"

static const struct group {
    const char *name;
    enum operation operation;
    struct halo_format format;
    int sizes[8];
} groups[] = {
    { "dense, float, 8192x8192",
      OPERATION_DENSE,
      { "grayf32le", 8192, 8192, .full_range = true },
      { 3, 5, 7, 9, 11, 13, 15, 31 } },
    { "dense, 8-bit, 3840x2160",
      OPERATION_DENSE,
      { "gray", 3840, 2160, .full_range = true },
      { 3, 5, 7, 9, 15, 31 } },
    { "Gaussian, 8-bit, 3840x2160",
      OPERATION_GAUSSIAN,
      { "gray", 3840, 2160, .full_range = true },
      { 3, 5, 7, 9, 15, 31 } },
    { "box, 8-bit, 3840x2160",
      OPERATION_BOX,
      { "gray", 3840, 2160, .full_range = true },
      { 3, 5, 7, 9, 15, 31 } },
    { "median, 8-bit, 3840x2160",
      OPERATION_MEDIAN,
      { "gray", 3840, 2160, .full_range = true },
      { 3, 5, 9 } },
    { "bilateral, 8-bit, 3840x2160",
      OPERATION_BILATERAL,
      { "gray", 3840, 2160, .full_range = true },
      { 3, 5, 9 } },
};

static void make_mask(struct mask *mask, enum operation operation, int size)
{
    mask_make(mask, size, operation != OPERATION_DENSE);
    if (operation == OPERATION_BOX) {
        for (int i = 0; i < size * size; i++)
            mask->weights[i] = 1.0f / (size * size);
        snprintf(mask->filter, sizeof mask->filter, "box=%d:border=clamp", size);
    } else if (operation == OPERATION_MEDIAN) {
        snprintf(mask->filter, sizeof mask->filter, "median=%d:border=clamp", size);
    } else if (operation == OPERATION_BILATERAL) {
        snprintf(mask->filter, sizeof mask->filter, "bilateral=%g:range=%d:border=clamp",
                 (size - 1) / 4.0, BILATERAL_RANGE);
    }
}

/* halo's own output is checked first, so it can stand as the reference. */
static double share_unlike_halo(struct rig *rig, int levels)
{
    const uint8_t *theirs = rig_output(rig);
    memcpy(rig->host.memory, theirs, rig->host.size);
    rig_run(rig, rig->buffer_count);
    const uint8_t *ours = rig_output(rig);
    double unlike = 0;
    for (size_t i = 0; i < rig->host.size; i++)
        unlike += abs(ours[i] - rig->host.memory[i]) > levels;
    return unlike / rig->host.size;
}

static void print_row(const struct bench *bench, const struct group *group, int size)
{
    static struct mask mask;
    make_mask(&mask, group->operation, size);
    bool linear = group->operation < OPERATION_MEDIAN;
    struct rig rig;
    rig_open(&rig, bench->cuda, group->format, mask.filter);
    double cuda = measure(rig_run, &rig);
    check_against_cpu(bench->cpu, group->format, mask.filter, rig_output(&rig));
    if (linear)
        check_correlation(&rig, &mask, "halo");
    double npp = time_npp(&rig, group->operation, &mask);
    double npp_wrong = 0;
    if (!isnan(npp)) /* It truncates where halo rounds, after each axis. */
        npp_wrong = linear ? share_incorrect(&rig, &mask, 2)
                           : share_unlike_halo(&rig, 2 * (group->operation == OPERATION_BILATERAL));

    /* For the others, the floor counts only their bytes. */
    double fmas = (double)group->format.width * group->format.height * size *
                  (group->operation == OPERATION_DENSE ? size : 2 * linear);
    double floor =
        fmax(2 * rig.host.size / bench->bytes_a_microsecond, fmas / bench->fmas_a_microsecond);
    rig_close(&rig);
    double opencl = time_halo(bench, bench->opencl, group->format, mask.filter);

    printf("| %s | %d", group->name, size);
    printf(npp_wrong > 0 ? " (%.2g%% of NPP's output differs) |" : " |", 100 * npp_wrong);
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
