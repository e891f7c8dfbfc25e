/* Runs a schedule's bands on the pool. A tick is finished by the time that submit returns. */
#include <limits.h>
#include <sys/mman.h>
#include <unistd.h>

#include <libavutil/common.h>
#include <libavutil/mem.h>

#include "core/error.h"
#include "cpu/cpu.h"
#include "cpu/merge.h"
#include "cpu/schedule.h"

struct cpu_runner {
    struct runner base;
    struct plan plan;
    struct schedule schedule;

    uint8_t *memory; /* the shared planes, then each thread's rings */
    size_t memory_bytes;
    struct strip *strips; /* for each thread, one for each pass */

    const struct tick *tick;
    const struct band *bands; /* of the stage that is running */
};

static struct row_ring ring_at(float *memory, struct ring_place place)
{
    return (struct row_ring){ memory + place.origin, place.stride, place.rows };
}

static struct view view_of(const struct cpu_runner *runner, float *thread_memory, int index)
{
    const struct plane *plane = &runner->plan.planes[index];
    struct view view = {
        .rows = plane->height,
        .width = plane->width,
        .height = plane->height,
        .step = plane->step,
        .samples = plane->samples,
    };
    if (plane->home != PLANE_SCRATCH) {
        const struct tick *tick = runner->tick;
        const struct halo_frame *frame = plane->home == PLANE_INPUT ? tick->input : tick->output;
        ptrdiff_t stride = frame->stride[plane->data_index];
        view.data =
            (uint8_t *)frame->data[plane->data_index] + plane->first_row * stride + plane->offset;
        view.stride = stride * plane->row_step;
    } else if (runner->schedule.whole[index]) {
        struct placement place = runner->schedule.placements[index];
        view.data = runner->memory + place.offset;
        view.stride = place.pitch;
        view.slot_bytes = place.slot_bytes;
        view.own_floats = plane->samples.type == SAMPLE_F32;
    } else {
        struct ring_place ring = runner->schedule.rings[index];
        view.data = (uint8_t *)(thread_memory + ring.origin);
        view.stride = ring.stride * sizeof(float);
        view.rows = ring.rows;
        view.own_floats = true;
    }
    return view;
}

/* As planes_match, but both may be interleaved alike. */
static bool same_layout(struct plane a, struct plane b)
{
    bool same_step = a.step == b.step;
    a.step = b.step = 1;
    return same_step && planes_match(&a, &b);
}

static void begin_band(struct strip *strip, const struct cpu_runner *runner, float *thread_memory,
                       int p, struct band band)
{
    const struct pass *pass = &runner->plan.passes[p];
    const struct scheduled_pass *scheduled = &runner->schedule.passes[p];
    strip->pass = pass;
    strip->method = &scheduled->method;
    for (int i = 0; i < pass->input_count; i++) {
        struct view *view = &strip->inputs[i];
        *view = view_of(runner, thread_memory, pass->inputs[i]);
        view->history = tick_history(runner->tick, pass, &runner->plan.planes[pass->inputs[i]]);
        view->data += view->history.first_slot * view->slot_bytes;
    }
    for (int i = 0; i < pass->output_count; i++) {
        struct view *view = &strip->outputs[i];
        *view = view_of(runner, thread_memory, pass->outputs[i]);
        view->data += view->slot_bytes *
                      tick_output_slot(runner->tick, pass, &runner->plan.planes[pass->outputs[i]]);
    }
    strip->copies_bytes = pass->input_count && same_layout(runner->plan.planes[pass->inputs[0]],
                                                           runner->plan.planes[pass->outputs[0]]);
    if (pass->primitive == PRIMITIVE_BLEND)
        strip->inside = tick_blend_inside(runner->tick, pass);
    strip->area = pass->area;
    strip->area.y1 = FFMAX(band.y0 - scheduled->lead, pass->area.y0);
    strip->spare = ring_at(thread_memory, runner->schedule.spare);
    strip->window = ring_at(thread_memory, scheduled->window);
    strip->window_end = INT_MIN;
}

static void run_band(void *opaque, int task, int thread)
{
    const struct cpu_runner *runner = opaque;
    const struct plan *plan = &runner->plan;
    const struct schedule *schedule = &runner->schedule;
    const struct cpu_device *cpu = (const struct cpu_device *)runner->base.device;
    struct band band = runner->bands[task];
    float *memory =
        (float *)(runner->memory + schedule->shared_bytes + thread * schedule->thread_bytes);

    struct strip *strips = runner->strips + thread * plan->pass_count;
    int count = 0;
    for (int p = band.stream; p < plan->pass_count; p++)
        if (schedule->passes[p].stream == band.stream &&
            tick_runs_pass(runner->tick, &plan->passes[p]))
            begin_band(&strips[count++], runner, memory, p, band);

    for (int y = band.y0; y < band.y1; y += STRIP_ROWS) {
        for (struct strip *strip = strips; strip < strips + count; strip++) {
            const struct pass *pass = strip->pass;
            int lead = schedule->passes[pass - plan->passes].lead;
            int last = FFMIN(band.y1 + lead, pass->area.y1);
            int end = FFMIN(y + STRIP_ROWS + lead, last);
            if (end <= strip->area.y1)
                continue;
            int tile_rows = strip->method->tile_rows;
            strip->area.y0 = strip->area.y1;
            strip->area.y1 = tile_rows ? FFMIN(strip->area.y0 + tile_rows, last) : end;
            cpu->kernels[strip->method->kernel](strip);
        }
    }
}

int cpu_submit(struct runner *base, const struct tick *tick,
               [[maybe_unused]] struct halo_error *error)
{
    struct cpu_runner *runner = (struct cpu_runner *)base;
    const struct schedule *schedule = &runner->schedule;
    runner->tick = tick;
    for (int stage = 0, first = 0; stage < schedule->stage_count; stage++) {
        runner->bands = schedule->bands + first;
        pool_run(((struct cpu_device *)base->device)->pool, run_band, runner,
                 schedule->stage_ends[stage] - first);
        first = schedule->stage_ends[stage];
    }
    return HALO_OK;
}

int cpu_wait([[maybe_unused]] struct runner *runner, [[maybe_unused]] struct halo_error *error)
{
    return HALO_OK;
}

int cpu_open_runner(struct runner **base, struct halo_device *device, const struct plan *plan,
                    [[maybe_unused]] int frames_in_flight, struct halo_error *error)
{
    struct machine machine = ((struct cpu_device *)device)->machine;
    int threads = machine.threads;
    struct cpu_runner *runner = av_mallocz(sizeof *runner);
    if (!runner)
        return OUT_OF_MEMORY(error);
    *base = &runner->base;
    runner->base = (struct runner){ .device = device, .capacity = 1 };
    if (!merge_passes(&runner->plan, plan))
        return OUT_OF_MEMORY(error);
    plan = &runner->plan;
    runner->strips = av_calloc(threads, plan->pass_count * sizeof *runner->strips);
    if (!runner->strips || !schedule_make(&runner->schedule, plan, machine))
        return OUT_OF_MEMORY(error);

    size_t needed = runner->schedule.shared_bytes + threads * runner->schedule.thread_bytes;
    size_t installed = (size_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    /* The kernel would promise more than it has, and kill the process partway through. */
    void *memory = needed > installed ? MAP_FAILED
                                      : mmap(nullptr, needed, PROT_READ | PROT_WRITE,
                                             MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return FAILURE(error, HALO_NO_MEMORY,
                       "the chain needs %zu MiB at this frame size, and the machine has %zu MiB; "
                       "use fewer filters, or fewer frames in them",
                       needed >> 20, installed >> 20);
    runner->memory = memory;
    runner->memory_bytes = needed;
    return HALO_OK;
}

void cpu_close_runner(struct runner *base)
{
    struct cpu_runner *runner = (struct cpu_runner *)base;
    if (runner->memory)
        munmap(runner->memory, runner->memory_bytes);
    schedule_free(&runner->schedule);
    plan_free(&runner->plan);
    av_free(runner->strips);
    av_free(runner);
}
