/* Frames that a GPU filters where they lie, many to a launch, come out as they do on the CPU. */
#include <stdlib.h>
#include <string.h>

#include <libavutil/common.h>

#include "core/planner.h"
#include "gpu/program.h"
#include "tests/unit/support/testing.h"

static constexpr int FRAMES = 41;
static constexpr int NEVER = INT_MAX;

struct setting {
    const char *pixel_format, *filters;
    int shared_bytes; /* that a device needs to stack its frames */
};

static const struct setting settings[] = {
    { "grayf32le", "box=2:frames=2:border=clamp", MIN_SHARED_BYTES },
    { "grayf32le", "box=5:frames=3:border=zero", MIN_SHARED_BYTES },
    { "gray", "kernel=1 2 3;4 -5 6;7 8 10,temporal=weights=1 2 5:causal", MIN_SHARED_BYTES },
    { "yuv420p", "box=4:frames=3", MIN_SHARED_BYTES },
    { "p010le", "box=7:frames=2", MIN_SHARED_BYTES },
    { "gray16le", "gaussian=0.8,temporal", MIN_SHARED_BYTES },
    { "grayf32le", "box=6:frames=6", 53'120 },
    { "nv12", "box=3:frames=8", 67'136 },
    { "gray", "box=3:frames=9", NEVER },
    { "gray", "box=3:frames=3:to=1", NEVER },
    { "yuva420p", "box=3:frames=3", NEVER },
    { "bgr0", "gaussian=1", NEVER },
};

/* Frames one after another, laid out as on the device, with what the CPU makes of them. */
struct scene {
    struct halo_chain_params params;
    struct halo_filters *filters;
    struct plan plan;
    struct program program;
    struct gpu *gpu;
    void *queue;
    size_t frame_size, size;
    uint8_t *input, *expected, *found;
    void *inputs, *outputs; /* on the device */
    int order[FRAMES];      /* the place of each frame of the stream */
    AVLFG *random;
};

static struct halo_frame frame_at(const struct scene *s, void *memory, int number)
{
    struct halo_frame frame = { .on_device = memory == s->inputs || memory == s->outputs };
    for (int i = 0; i < s->plan.input.data_count; i++) {
        frame.data[i] =
            (uint8_t *)memory + s->order[number] * s->frame_size + s->program.input.offsets[i];
        frame.stride[i] = s->program.input.pitches[i];
    }
    return frame;
}

/* Now and then it receives a job before it has to. */
static void run_chain(struct scene *s, struct halo_chain *chain, void *input, void *output)
{
    struct halo_error error;
    struct halo_job done;
    int received = 0;
    for (int sent = 0; sent < FRAMES;) {
        struct halo_job job = { frame_at(s, input, sent), frame_at(s, output, sent),
                                .time = sent / 10.0 };
        int status = halo_chain_send(chain, &job, &error);
        sent += status == HALO_OK;
        if (status == HALO_AGAIN || !random_between(s->random, 0, 15))
            received += (status = halo_chain_receive(chain, &done, &error)) == HALO_OK;
        assert_ok(status == HALO_AGAIN ? HALO_OK : status, &error);
    }
    assert_ok(halo_chain_send(chain, nullptr, &error), &error);
    for (; received < FRAMES; received++)
        assert_ok(halo_chain_receive(chain, &done, &error), &error);
}

static void move(struct scene *s, bool to_device, uint8_t *host, int first, int frames)
{
    struct halo_error error;
    struct transfer run =
        transfer_of_run(to_device, host + first * s->frame_size, to_device ? s->inputs : s->outputs,
                        frames * s->frame_size);
    assert_ok(s->gpu->driver->copy(s->gpu, s->queue, run, &error), &error);
    assert_ok(gpu_finish(s->gpu, s->queue, &error), &error);
}

static void expect_from_cpu(struct scene *s)
{
    struct halo_error error;
    struct halo_chain *chain;
    struct halo_chain_params params = s->params;
    assert_ok(
        halo_device_open(&params.device, &(struct halo_device_params){ .backend = "cpu" }, &error),
        &error);
    assert_ok(halo_chain_open(&chain, &params, &error), &error);
    run_chain(s, chain, s->input, s->expected);
    halo_chain_close(&chain);
    halo_device_close(&params.device);
}

static void open_scene(struct scene *s, struct halo_device *device, struct setting setting,
                       int width, AVLFG *random)
{
    struct halo_error error;
    *s = (struct scene){ .gpu = (struct gpu *)device, .random = random };
    assert_ok(halo_filters_parse(&s->filters, setting.filters, &error), &error);
    s->params = (struct halo_chain_params){
        device,
        s->filters,
        .format = { setting.pixel_format, width, .height = random_between(random, 1, 70) },
    };
    assert_ok(plan_chain(&s->plan, &s->params, &error), &error);
    assert_ok(s->gpu->driver->open_queue(s->gpu, &s->queue, &error), &error);
    assert_ok(program_open(&s->program, s->gpu, &s->plan, s->queue, FRAMES, &error), &error);
    s->frame_size = s->program.input.size;
    s->size = FRAMES * s->frame_size;
    assert_ok(s->gpu->driver->alloc(s->gpu, &s->inputs, s->size, &error), &error);
    assert_ok(s->gpu->driver->alloc(s->gpu, &s->outputs, s->size, &error), &error);

    s->input = allocate(s->size, 1);
    s->expected = allocate(s->size, 1);
    s->found = allocate(s->size, 1);
    bool floats = s->plan.input.components[0].samples.type == SAMPLE_F32;
    for (size_t i = 0; i < s->size; i++)
        s->input[i] = floats && i % 4 == 3 ? 0x3F : av_lfg_get(random);
    for (int i = 0; i < FRAMES; i++)
        s->order[i] = i;
}

static void assert_found_expected(const struct scene *s, struct setting setting)
{
    for (size_t i = 0; i < s->size; i++)
        if (s->found[i] != s->expected[i])
            fail_msg("byte %zu of frame %zu differs: %s on %dx%d %s", i % s->frame_size,
                     i / s->frame_size, setting.filters, s->params.format.width,
                     s->params.format.height, setting.pixel_format);
}

static void close_scene(struct scene *s)
{
    s->gpu->driver->close_queue(s->gpu, s->queue);
    s->gpu->driver->free(s->gpu, s->inputs);
    s->gpu->driver->free(s->gpu, s->outputs);
    program_close(&s->program);
    plan_free(&s->plan);
    halo_filters_free(&s->filters);
    free(s->input);
    free(s->expected);
    free(s->found);
}

/* Returns how many ticks it ran: a stack of any length where that is allowed, or else one. */
static int run_some_ticks(struct scene *s, int number)
{
    struct halo_error error;
    struct tick tick = { .number = number, .last_frame = FFMIN(number, FRAMES - 1) };
    int shown = number - s->plan.delay, ticks = 1;
    if (shown >= 0 && number < FRAMES && program_can_stack(&s->program, &tick))
        ticks = random_between(s->random, 1, FFMIN(FRAMES - number, 12));
    struct stack stack = { ticks, number, s->inputs, s->outputs, s->frame_size, s->frame_size };

    move(s, true, s->input, (int)tick.last_frame, ticks);
    assert_ok(ticks > 1 ? program_run_stack(&s->program, s->queue, &stack, &error)
                        : program_run(&s->program, s->queue, &tick, s->inputs, s->outputs, &error),
              &error);
    if (shown >= 0)
        move(s, false, s->found, shown, ticks);
    return ticks;
}

/* Below the library, since only there can OpenCL run these kernels too. */
static void stacks_and_single_ticks_mix(struct halo_device *device)
{
    if (!strcmp(halo_device_info(device)->backend, "cpu"))
        skip();
    AVLFG random;
    av_lfg_init(&random, 1);
    for (size_t i = 0; i < FF_ARRAY_ELEMS(settings); i++) {
        struct scene s;
        struct halo_error error;
        open_scene(&s, device, settings[i], random_between(&random, 130, 420), &random);
        assert_ok(program_allow_stacks(&s.program, &error), &error);
        if (s.program.stacks != (s.gpu->limits.shared_bytes >= settings[i].shared_bytes))
            fail_msg("%s on %s is misjudged", settings[i].filters, settings[i].pixel_format);
        if (s.program.stacks) {
            expect_from_cpu(&s);
            for (int number = 0; number < FRAMES + s.plan.delay;)
                number += run_some_ticks(&s, number);
            assert_found_expected(&s, settings[i]);
        }
        close_scene(&s);
    }
}

static void assert_filtered_in_place(struct halo_device *device, struct setting setting,
                                     int frames_in_flight, AVLFG *random)
{
    struct scene s;
    open_scene(&s, device, setting, 64 * random_between(random, 1, 7), random);
    for (int i = random_between(random, 0, FRAMES), j = FRAMES - 1; i < j; i++, j--)
        FFSWAP(int, s.order[i], s.order[j]);
    expect_from_cpu(&s);
    move(&s, true, s.input, 0, FRAMES);

    struct halo_error error;
    struct halo_chain *chain;
    s.params.frames_in_flight = frames_in_flight;
    assert_ok(halo_chain_open(&chain, &s.params, &error), &error);
    for (int stream = 0; stream < 2; stream++) {
        run_chain(&s, chain, s.inputs, s.outputs);
        move(&s, false, s.found, 0, FRAMES);
        assert_found_expected(&s, setting);
    }
    halo_chain_close(&chain);
    close_scene(&s);
}

static void frames_on_the_device_may_be_spaced_in_any_way(struct halo_device *device)
{
    static const int in_flight[] = { 1, 4, 8, 13, 64 };
    if (strcmp(halo_device_info(device)->backend, "cuda") != 0)
        skip();
    AVLFG random;
    av_lfg_init(&random, 2);
    for (size_t i = 0; i < FF_ARRAY_ELEMS(settings); i++)
        for (size_t j = 0; j < FF_ARRAY_ELEMS(in_flight); j++)
            assert_filtered_in_place(device, settings[i], in_flight[j], &random);
}

int main()
{
    static const struct device_test tests[] = {
        DEVICE_TEST(stacks_and_single_ticks_mix),
        DEVICE_TEST(frames_on_the_device_may_be_spaced_in_any_way),
    };
    return run_on_every_device("stacks", tests, FF_ARRAY_ELEMS(tests)) != 0;
}
