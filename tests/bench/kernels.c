/* halo's kernels beside NPP's, and beside the hardware's floor. */
#include <string.h>

#include "tests/bench/npp.h"

static const struct plane_kind {
    const char *name;
    struct halo_format format;
} floats = { "float, 8192x8192", { "grayf32le", 8192, 8192, .full_range = true } },
  uhd = { "8-bit, 3840x2160", { "gray", 3840, 2160, .full_range = true } },
  deep_uhd = { "10-bit, 3840x2160", { "gray10le", 3840, 2160, .full_range = true } },
  hd = { "8-bit, 1920x1080", { "gray", 1920, 1080, .full_range = true } },
  laptop = { "8-bit, 1366x768", { "gray", 1366, 768, .full_range = true } },
  small = { "8-bit, 640x360", { "gray", 640, 360, .full_range = true } };

static const char *const operation_names[] = {
    [OPERATION_DENSE] = "dense",   [OPERATION_GAUSSIAN] = "Gaussian",   [OPERATION_BOX] = "box",
    [OPERATION_MEDIAN] = "median", [OPERATION_BILATERAL] = "bilateral",
};

struct window {
    int size;
    int height;   /* if it is not `size` */
    double sigma; /* instead of a size and seeded weights */
};

/* Nothing was tuned for these windows. */
static const struct window oblong = { .size = 11, .height = 6 }, gaussian = { .sigma = 3.7 };

static const struct group {
    enum operation operation;
    const struct plane_kind *plane;
    int sizes[10];
    const struct window *untuned;
} groups[] = {
    { OPERATION_DENSE, &floats, { 3, 5, 7, 9, 11, 13, 15, 31 }, nullptr },
    { OPERATION_DENSE, &uhd, { 3, 5, 7, 9, 15, 31 }, &oblong },
    { OPERATION_GAUSSIAN, &uhd, { 3, 5, 7, 9, 15, 31 }, &gaussian },
    { OPERATION_BOX, &uhd, { 3, 5, 7, 9, 15, 31 }, nullptr },
    { OPERATION_MEDIAN, &uhd, { 3, 5, 9 }, nullptr },
    { OPERATION_BILATERAL, &uhd, { 3, 5, 9 }, nullptr },
    { OPERATION_DENSE, &deep_uhd, { 3, 7 }, nullptr },
    { OPERATION_GAUSSIAN, &deep_uhd, { 3 }, &gaussian },
    { OPERATION_DENSE, &hd, { 3, 7 }, nullptr },
    { OPERATION_GAUSSIAN, &hd, { 3 }, &gaussian },
    { OPERATION_DENSE, &laptop, { 3 }, &oblong },
    { OPERATION_GAUSSIAN, &laptop, { 3 }, &gaussian },
    { OPERATION_DENSE, &small, { 3, 7 }, nullptr },
    { OPERATION_GAUSSIAN, &small, { 3 }, &gaussian },
};

/* The speed to reach, as a multiple of NPP's. Planes that nothing was tuned for need only match it.
 */
static double speedup_wanted(const struct group *group, int size)
{
    if (group->plane != &uhd)
        return 1;
    if (group->operation >= OPERATION_MEDIAN)
        return 2;
    if (group->operation == OPERATION_DENSE)
        return size <= 5 ? 1.5 : 6;
    return size == 3 ? 1.5 : size <= 7 ? 2 : 6;
}

static void make_mask(struct mask *mask, enum operation operation, struct window window)
{
    int size = mask->width = mask->height = window.size;
    if (operation == OPERATION_DENSE)
        mask_make_dense(mask, size, window.height ? window.height : size);
    else if (window.sigma)
        mask_make_gaussian(mask, window.sigma);
    else if (operation == OPERATION_GAUSSIAN)
        mask_make_separable(mask, size);
    else if (operation == OPERATION_BOX)
        mask_make_box(mask, size);
    else if (operation == OPERATION_MEDIAN)
        snprintf(mask->filter, sizeof mask->filter, "median=%d:border=clamp", size);
    else
        snprintf(mask->filter, sizeof mask->filter, "bilateral=%g:range=%d:border=clamp",
                 (size - 1) / 4.0, BILATERAL_RANGE);
}

/* halo's own output is checked first, so it can stand as the reference. */
static double share_unlike_halo(struct rig *rig, int levels)
{
    uint8_t *theirs = frames_at(&rig->host, SHARED_SPARE).data[0];
    memcpy(theirs, rig_output(rig), rig->host.size);
    rig_run(rig, rig->buffer_count);
    const uint8_t *ours = rig_output(rig);
    double unlike = 0;
    for (size_t i = 0; i < rig->host.size; i++)
        unlike += abs(ours[i] - theirs[i]) > levels;
    return unlike / rig->host.size;
}

static void print_row(const struct bench *bench, const struct group *group, struct window window)
{
    static struct mask mask;
    make_mask(&mask, group->operation, window);
    char sigma[32] = "";
    if (window.sigma)
        snprintf(sigma, sizeof sigma, " (sigma %g)", window.sigma);
    if (!begin_row(bench, "%s %dx%d%s, %s", operation_names[group->operation], mask.width,
                   mask.height, sigma, group->plane->name))
        return;

    struct halo_format format = group->plane->format;
    bool linear = group->operation < OPERATION_MEDIAN;
    struct rig rig;
    rig_open(&rig, bench->cuda, format, mask.filter);
    double cuda = measure(rig_run, &rig);
    check_against_cpu(bench->cpu, format, mask.filter, rig_output(&rig));
    if (linear)
        check_correlation(&rig, &mask, "halo");
    double npp = time_npp(&rig, group->operation, &mask);
    double npp_wrong = 0;
    if (!isnan(npp)) /* It truncates where halo rounds, after each axis. */
        npp_wrong = linear ? share_incorrect(&rig, &mask, 2)
                           : share_unlike_halo(&rig, 2 * (group->operation == OPERATION_BILATERAL));

    /* For the others, the floor counts only their bytes. */
    double fmas = (double)format.width * format.height * mask.width *
                  (group->operation == OPERATION_DENSE ? mask.height : 2 * linear);
    double floor =
        fmax(2 * rig.host.size / bench->bytes_a_microsecond, fmas / bench->fmas_a_microsecond);
    rig_close(&rig);
    double opencl = time_halo(bench, bench->opencl, format, mask.filter);

    print_time(cuda);
    print_time(opencl);
    if (npp_wrong > 0)
        printf(" (%.2g%% differs)", 100 * npp_wrong);
    print_time(npp);
    print_time(floor);
    print_ratio(npp / cuda);
    print_ratio(cuda / floor);
    print_opencl_ratio(opencl, cuda);
    if (group->plane == &floats)
        print_verdict((struct target){ 1.2, true, "floor" }, cuda / floor);
    else
        print_verdict((struct target){ speedup_wanted(group, mask.width), false, "NPP" },
                      npp / cuda);
}

void bench_kernels(const struct bench *bench)
{
    printf("\n| Kernel, µs | CUDA | OpenCL | NPP | Floor | NPP / CUDA | CUDA / floor |"
           " OpenCL / CUDA | Target | Met |\n|---|--:|--:|--:|--:|--:|--:|--:|---|---|\n");
    for (const struct group *group = groups; group < groups + FF_ARRAY_ELEMS(groups); group++) {
        for (const int *size = group->sizes; *size; size++)
            print_row(bench, group, (struct window){ .size = *size });
        if (group->untuned)
            print_row(bench, group, *group->untuned);
    }
}
