/* Turns sent jobs into ticks of a back end's runner, and finished ticks into received jobs. */
#include <stdlib.h>

#include <libavutil/mem.h>

#include "core/backend.h"
#include "core/error.h"
#include "core/planner.h"

enum {
    DEFAULT_FRAMES_IN_FLIGHT = 4,
    MAX_FRAMES_IN_FLIGHT = 64,
};

struct halo_chain {
    struct plan plan;
    struct runner *runner;

    struct halo_job *jobs; /* a ring of those sent and not yet received */
    int job_capacity;
    int64_t sent, received;
    int64_t ticks_submitted, ticks_done;
    bool ended;

    int status; /* after a failure, the state of the device is unknown */
    struct halo_error failure;
};

static int open_chain(struct halo_chain *chain, const struct halo_chain_params *params,
                      struct halo_error *error)
{
    if (params->frames_in_flight < 0 || params->frames_in_flight > MAX_FRAMES_IN_FLIGHT)
        return FAILURE(error, HALO_INVALID, "frames_in_flight must be from 0 to %d",
                       MAX_FRAMES_IN_FLIGHT);
    int status = plan_chain(&chain->plan, params, error);
    if (status < 0)
        return status;

    int in_flight = params->frames_in_flight ? params->frames_in_flight : DEFAULT_FRAMES_IN_FLIGHT;
    status = params->device->backend->open_runner(&chain->runner, params->device, &chain->plan,
                                                  in_flight, error);
    if (status < 0)
        return status;

    chain->job_capacity = chain->plan.delay + chain->runner->capacity;
    chain->jobs = av_calloc(chain->job_capacity, sizeof *chain->jobs);
    return chain->jobs ? HALO_OK : OUT_OF_MEMORY(error);
}

int halo_chain_open(struct halo_chain **chain, const struct halo_chain_params *params,
                    struct halo_error *error)
{
    *chain = av_mallocz(sizeof **chain);
    int status = *chain ? open_chain(*chain, params, error) : OUT_OF_MEMORY(error);
    if (status < 0)
        halo_chain_close(chain);
    return status;
}

void halo_chain_close(struct halo_chain **chain)
{
    struct halo_chain *c = *chain;
    if (!c)
        return;
    if (c->runner)
        c->runner->device->backend->close_runner(c->runner);
    plan_free(&c->plan);
    av_free(c->jobs);
    av_freep(chain);
}

static struct halo_job *job_of(const struct halo_chain *chain, int64_t frame)
{
    return frame >= 0 && frame < chain->sent ? &chain->jobs[frame % chain->job_capacity] : NULL;
}

static void wait_for_tick(struct halo_chain *chain)
{
    chain->status = chain->runner->device->backend->wait(chain->runner, &chain->failure);
    chain->ticks_done++;
}

static void submit_tick(struct halo_chain *chain)
{
    if (chain->ticks_submitted - chain->ticks_done == chain->runner->capacity)
        wait_for_tick(chain);
    if (chain->status < 0)
        return;
    int64_t number = chain->ticks_submitted++;
    struct halo_job *in = job_of(chain, number), *out = job_of(chain, number - chain->plan.delay);
    struct tick tick = {
        .number = number,
        .last_frame = chain->sent - 1,
        .input = in ? &in->input : NULL,
        .output = out ? &out->output : NULL,
        .jobs = chain->jobs,
        .job_capacity = chain->job_capacity,
    };
    chain->status = chain->runner->device->backend->submit(chain->runner, &tick, &chain->failure);
}

static int report_status(const struct halo_chain *chain, struct halo_error *error)
{
    if (chain->status < 0 && error)
        *error = chain->failure;
    return chain->status;
}

static int check_frame(const struct halo_frame *frame, const struct layout *layout,
                       struct halo_error *error)
{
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

static void restart_if_drained(struct halo_chain *chain)
{
    if (chain->ended && chain->received == chain->sent) {
        chain->sent = chain->received = chain->ticks_submitted = chain->ticks_done = 0;
        chain->ended = false;
    }
}

int halo_chain_send(struct halo_chain *chain, const struct halo_job *job, struct halo_error *error)
{
    if (chain->status < 0)
        return report_status(chain, error);
    if (!job) {
        chain->ended = true;
        restart_if_drained(chain);
        return HALO_OK;
    }
    if (chain->ended || chain->sent - chain->received == chain->job_capacity)
        return HALO_AGAIN;
    if (check_frame(&job->input, &chain->plan.input, error) < 0 ||
        check_frame(&job->output, &chain->plan.output, error) < 0)
        return HALO_INVALID;

    chain->jobs[chain->sent++ % chain->job_capacity] = *job;
    submit_tick(chain);
    return report_status(chain, error);
}

int halo_chain_receive(struct halo_chain *chain, struct halo_job *job, struct halo_error *error)
{
    int64_t tick = chain->received + chain->plan.delay;
    if (chain->status == HALO_OK &&
        (chain->received == chain->sent || (tick >= chain->ticks_submitted && !chain->ended)))
        return HALO_AGAIN;

    while (chain->status == HALO_OK && chain->ticks_submitted <= tick)
        submit_tick(chain);
    while (chain->status == HALO_OK && chain->ticks_done <= tick)
        wait_for_tick(chain);
    if (chain->status == HALO_OK) {
        *job = *job_of(chain, chain->received++);
        restart_if_drained(chain);
    }
    return report_status(chain, error);
}
