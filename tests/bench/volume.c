/* The 3-D boxcar over a volume of floats on the device: halo's kernels, and whole streams through
 * the library, beside CuPy and a naive kernel. */
#include <libavutil/common.h>
#include <libavutil/lfg.h>

#include "tests/bench/rival.h"
#include "tests/bench/rungs.h"

enum {
    SIDE = 1024,
    FRAMES = 64,
    SIZES = 3,
};

static const int sizes[SIZES] = { 2, 4, 6 };

struct volume {
    struct rig rig;
    struct stream stream;
    struct frames host; /* the input, then room for the output */
    float *input, *output;
    int size;
};

/* As the library runs it: the ticks at either end singly, and those between as a stack. */
static void run_kernels(void *opaque, int count)
{
    struct volume *v = opaque;
    const struct program *program = &v->rig.program;
    struct halo_error error;
    for (int delay = v->rig.plan.delay; count--;) {
        struct stack stack = {};
        for (int n = 0; n < FRAMES + delay; n++) {
            struct tick tick = { .number = n, .last_frame = FFMIN(n, FRAMES - 1) };
            float *input = v->input + tick.last_frame * SIDE * SIDE;
            float *output = v->output + FFMAX(n - delay, 0) * SIDE * SIDE;
            if (n >= delay && n < FRAMES && program_can_stack(program, &tick))
                stack_add(&stack, n, input, output);
            else
                must(program_run(program, v->rig.queue, &tick, input, output, &error), &error);
            if (stack.ticks == FRAMES / 2 || (stack.ticks && n == FRAMES - 1)) {
                must(program_run_stack(program, v->rig.queue, &stack, &error), &error);
                stack.ticks = 0;
            }
        }
    }
    must_cuda(cudaStreamSynchronize(v->rig.queue));
}

static void run_library(void *opaque, int count)
{
    struct volume *v = opaque;
    while (count--)
        stream_run(&v->stream, FRAMES);
}

static void run_naive(void *opaque, int count)
{
    struct volume *v = opaque;
    while (count--)
        launch_naive_box(v->input, v->output, SIDE, FRAMES, v->size, v->rig.queue);
    must_cuda(cudaStreamSynchronize(v->rig.queue));
}

static size_t index_of(int x, int y, int frame)
{
    return (av_clip(frame, 0, FRAMES - 1) * SIDE + av_clip(y, 0, SIDE - 1)) * SIDE +
           av_clip(x, 0, SIDE - 1);
}

static double time_and_check(struct volume *v, workload *run, const char *who)
{
    const float *input = (const float *)v->host.memory;
    float *output = (float *)(v->host.memory + v->host.size);
    must_cuda(cudaMemsetAsync(v->output, 0xFF, v->host.size, v->rig.queue));
    must_cuda(cudaStreamSynchronize(v->rig.queue));
    double time = measure(run, v);
    rig_copy(&v->rig, false, output, v->output, v->host.size);

    AVLFG random;
    av_lfg_init(&random, 1);
    for (int n = 0, size = v->size; n < 100 * FRAMES; n++) {
        int x = av_lfg_get(&random) % SIDE, y = av_lfg_get(&random) % SIDE, frame = n % FRAMES;
        double sum = 0;
        for (int i = 0; i < size * size * size; i++)
            sum += input[index_of(x + i % size - size / 2, y + i / size % size - size / 2,
                                  frame + i / size / size - size / 2)];
        if (!(fabs(output[index_of(x, y, frame)] - sum / (size * size * size)) < 1e-5))
            stop(who, "the volume is not the reference's");
    }
    return time;
}

/* NAN for each size where there is no CuPy. The script is found from the repository's root. */
static void time_cupy(double *times)
{
    char command[128], line[64];
    snprintf(command, sizeof command, "python3 tests/bench/cupy_box.py %d %d %d %d %d", SIDE,
             FRAMES, sizes[0], sizes[1], sizes[2]);
    // NOLINTNEXTLINE(bugprone-command-processor): the command is fixed, but for numbers
    FILE *script = popen(command, "r");
    for (int i = 0; i < SIZES; i++)
        times[i] = script && fgets(line, sizeof line, script) ? strtod(line, nullptr) : NAN;
    if (script)
        pclose(script);
}

static double time_library(struct volume *v, struct halo_device *cuda, const char *filter,
                           int frames_in_flight)
{
    struct frames frames = {
        .format = v->rig.host.format, .size = v->rig.host.size, .count = FRAMES, .on_device = true
    };
    v->stream = (struct stream){ .input = frames, .output = frames };
    v->stream.input.memory = (uint8_t *)v->input;
    v->stream.output.memory = (uint8_t *)v->output;
    stream_open_chain(&v->stream, cuda, filter, frames_in_flight);
    double time = time_and_check(v, run_library, "the library");
    stream_close_chain(&v->stream);
    return time;
}

void bench_volume(const struct bench *bench)
{
    struct halo_format frame = { "grayf32le", SIDE, SIDE, .full_range = true }, stack = frame;
    stack.height *= FRAMES;
    struct volume v = { .host = frames_make(bench->cuda, stack, 2) };
    must_cuda(cudaMalloc((void **)&v.input, v.host.size));
    must_cuda(cudaMalloc((void **)&v.output, v.host.size));

    double cupy[SIZES];
    time_cupy(cupy);

    printf("\n| 1024x1024x64 floats, µs | halo | Library, 64 in flight | Library, 4 | CuPy |"
           " Naive | Floor | CuPy / halo | halo / floor | Target | Met |\n"
           "|---|--:|--:|--:|--:|--:|--:|--:|--:|---|---|\n");
    double floor = 2 * v.host.size / bench->bytes_a_microsecond;
    for (int i = 0; i < SIZES; i++) {
        v.size = sizes[i];
        if (!begin_row(bench, "3-D box of %d", v.size))
            continue;
        char filter[64];
        snprintf(filter, sizeof filter, "box=%d:frames=%d:border=clamp", v.size, v.size);
        rig_open(&v.rig, bench->cuda, frame, filter);
        rig_copy(&v.rig, true, v.host.memory, v.input, v.host.size);
        struct halo_error error;
        must(program_allow_stacks(&v.rig.program, &error), &error);
        double halo = time_and_check(&v, run_kernels, "halo");
        print_time(halo);
        print_time(time_library(&v, bench->cuda, filter, FRAMES));
        print_time(time_library(&v, bench->cuda, filter, 0));
        print_time(cupy[i]);
        print_time(time_and_check(&v, run_naive, "naive"));
        print_time(floor);
        print_ratio(cupy[i] / halo);
        print_ratio(halo / floor);
        print_verdict((struct target){ 4, false, "CuPy" }, cupy[i] / halo);
        rig_close(&v.rig);
    }
    must_cuda(cudaFree(v.output));
    must_cuda(cudaFree(v.input));
    frames_free(&v.host);
}
