/* halo-bench [--rows REGEX] [SECTION...] */
#include <string.h>

#include "tests/bench/bench.h"
#ifdef BENCH_CUDA
#include "tests/bench/rival.h"
#endif

static const struct section {
    const char *name;
    void (*run)(const struct bench *bench);
    bool needs_cuda;
} sections[] = {
#ifdef BENCH_CUDA
    { "kernels", bench_kernels, true },  { "boxes", bench_boxes, true },
    { "colour", bench_colour, true },    { "transfers", bench_transfers, true },
    { "volume", bench_volume, true },    { "ladder", bench_ladder, true },
    { "formats", bench_formats, true },
#endif
    { "filters", bench_filters, false },
};

static struct halo_device *open_device(const char *backend)
{
    struct halo_device *device;
    struct halo_error error;
    int status =
        halo_device_open(&device, &(struct halo_device_params){ .backend = backend }, &error);
    printf("- %s: %s\n", backend, status < 0 ? error.message : halo_device_info(device)->name);
    return device;
}

int main(int argc, char **argv)
{
    setlinebuf(stdout);
    struct bench bench = {};
    bool some_rows = argc > 2 && !strcmp(argv[1], "--rows");
    int first_section = some_rows ? 3 : 1;
    if (regcomp(&bench.rows, some_rows ? argv[2] : "", REG_EXTENDED | REG_NOSUB))
        stop("--rows", "give an extended regular expression");
    bench.cpu = open_device("cpu");
    bench.cuda = open_device("cuda");
    bench.opencl = open_device("opencl");
#ifdef BENCH_CUDA
    if (bench.cuda)
        measure_ceilings(&bench);
#endif
    for (size_t s = 0; s < FF_ARRAY_ELEMS(sections); s++) {
        bool wanted = argc == first_section;
        for (int i = first_section; i < argc; i++)
            wanted |= !strcmp(argv[i], sections[s].name);
        if (wanted && sections[s].needs_cuda && !bench.cuda)
            printf("\n%s: skipped, since CUDA is absent\n", sections[s].name);
        else if (wanted)
            sections[s].run(&bench);
    }
    halo_device_close(&bench.opencl);
    halo_device_close(&bench.cuda);
    halo_device_close(&bench.cpu);
    regfree(&bench.rows);
    return 0;
}
