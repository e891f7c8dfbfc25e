#include "core/sequencer.h"

#include <stdlib.h>

#include <libavutil/mem.h>

#include "core/error.h"
#include "core/planner.h"

enum {
    DEFAULT_FRAMES_IN_FLIGHT = 4,
    MAX_FRAMES_IN_FLIGHT = 64,
};

int sequencer_open(struct sequencer *sequencer, const struct halo_chain_params *params,
                   struct halo_error *error)
{
    if (!params->device || !params->filters)
        return FAILURE(error, HALO_INVALID, "a chain needs a device and filters");
    if (params->frames_in_flight < 0 || params->frames_in_flight > MAX_FRAMES_IN_FLIGHT)
        return FAILURE(error, HALO_INVALID, "frames_in_flight must be from 0 to %d",
                       MAX_FRAMES_IN_FLIGHT);
    int status = plan_chain(&sequencer->plan, params, error);
    if (status < 0)
        return status;

    int in_flight = params->frames_in_flight ? params->frames_in_flight : DEFAULT_FRAMES_IN_FLIGHT;
    status = params->device->backend->open_runner(&sequencer->runner, params->device,
                                                  &sequencer->plan, in_flight, error);
    if (status < 0)
        return status;

    sequencer->job_capacity = sequencer->plan.delay + sequencer->runner->capacity;
    sequencer->jobs = av_calloc(sequencer->job_capacity, sizeof *sequencer->jobs);
    return sequencer->jobs ? HALO_OK : OUT_OF_MEMORY(error);
}

void sequencer_close(struct sequencer *sequencer)
{
    if (sequencer->runner)
        sequencer->runner->device->backend->close_runner(sequencer->runner);
    plan_free(&sequencer->plan);
    av_free(sequencer->jobs);
}

static struct halo_job *job_of(const struct sequencer *sequencer, int64_t frame)
{
    return frame >= 0 && frame < sequencer->sent ? &sequencer->jobs[frame % sequencer->job_capacity]
                                                 : nullptr;
}

static void wait_for_tick(struct sequencer *sequencer)
{
    sequencer->status =
        sequencer->runner->device->backend->wait(sequencer->runner, &sequencer->failure);
    sequencer->ticks_done++;
}

static bool runner_is_full(const struct sequencer *sequencer)
{
    return sequencer->ticks_submitted - sequencer->ticks_done == sequencer->runner->capacity;
}

static void submit_tick(struct sequencer *sequencer)
{
    if (runner_is_full(sequencer))
        wait_for_tick(sequencer);
    if (sequencer->status < 0)
        return;
    int64_t number = sequencer->ticks_submitted++;
    struct halo_job *in = job_of(sequencer, number),
                    *out = job_of(sequencer, number - sequencer->plan.delay);
    struct tick tick = {
        .number = number,
        .last_frame = sequencer->sent - 1,
        .input = in ? &in->input : nullptr,
        .output = out ? &out->output : nullptr,
        .jobs = sequencer->jobs,
        .job_capacity = sequencer->job_capacity,
    };
    sequencer->status =
        sequencer->runner->device->backend->submit(sequencer->runner, &tick, &sequencer->failure);
}

static int report_status(const struct sequencer *sequencer, struct halo_error *error)
{
    if (sequencer->status < 0 && error)
        *error = sequencer->failure;
    return sequencer->status;
}

static int check_frame(const struct halo_frame *frame, const struct layout *layout,
                       const struct backend *backend, struct halo_error *error)
{
    if (frame->on_device && !backend->device_alloc)
        return FAILURE(error, HALO_INVALID, "the %s back end takes no frames in device memory",
                       backend->name);
    int size = sample_size(layout->components[COMPONENT_Y].samples.type);
    for (int i = 0; i < layout->data_count; i++) {
        if (!frame->data[i] ||
            (layout->rows[i] > 1 && labs(frame->stride[i]) < layout->row_bytes[i]))
            return FAILURE(error, HALO_INVALID, "plane %d needs data and a stride of %d or more", i,
                           layout->row_bytes[i]);
        if (((uintptr_t)frame->data[i] | (uintptr_t)frame->stride[i]) % size)
            return FAILURE(error, HALO_INVALID, "plane %d is not aligned to its samples", i);
    }
    return HALO_OK;
}

static void restart_if_drained(struct sequencer *sequencer)
{
    if (sequencer->ended && sequencer->received == sequencer->sent) {
        sequencer->sent = sequencer->received = sequencer->ticks_submitted = sequencer->ticks_done =
            0;
        sequencer->ended = false;
    }
}

int sequencer_send(struct sequencer *sequencer, const struct halo_job *job,
                   struct halo_error *error)
{
    if (sequencer->status < 0)
        return report_status(sequencer, error);
    if (!job) {
        sequencer->ended = true;
        restart_if_drained(sequencer);
        return HALO_OK;
    }
    if (sequencer->ended || sequencer->sent - sequencer->received == sequencer->job_capacity)
        return HALO_AGAIN;
    const struct backend *backend = sequencer->runner->device->backend;
    if (check_frame(&job->input, &sequencer->plan.input, backend, error) < 0 ||
        check_frame(&job->output, &sequencer->plan.output, backend, error) < 0)
        return HALO_INVALID;

    sequencer->jobs[sequencer->sent++ % sequencer->job_capacity] = *job;
    submit_tick(sequencer);
    return report_status(sequencer, error);
}

/* The ticks after a stream's last frame need no job to start them. */
static bool can_run_ahead(const struct sequencer *sequencer)
{
    return sequencer->ended && !runner_is_full(sequencer) &&
           sequencer->ticks_submitted < sequencer->sent + sequencer->plan.delay;
}

int sequencer_receive(struct sequencer *sequencer, struct halo_job *job, struct halo_error *error)
{
    int64_t tick = sequencer->received + sequencer->plan.delay;
    if (sequencer->status == HALO_OK && (sequencer->received == sequencer->sent ||
                                         (tick >= sequencer->ticks_submitted && !sequencer->ended)))
        return HALO_AGAIN;

    while (sequencer->status == HALO_OK &&
           (sequencer->ticks_submitted <= tick || can_run_ahead(sequencer)))
        submit_tick(sequencer);
    while (sequencer->status == HALO_OK && sequencer->ticks_done <= tick)
        wait_for_tick(sequencer);
    if (sequencer->status == HALO_OK) {
        *job = *job_of(sequencer, sequencer->received++);
        restart_if_drained(sequencer);
    }
    return report_status(sequencer, error);
}
