/* Moves frames through a GPU. Uploads, kernels and downloads each have a queue, and successive
 * ticks take successive slots, so frame n+1 uploads and frame n-1 downloads while n is filtered. */
#include <libavutil/mem.h>

#include "core/error.h"
#include "gpu/crossing.h"

enum stage {
    UPLOAD,
    FILTER,
    DOWNLOAD,
    STAGE_COUNT,
};

/* Stacking holds jobs back, so it is only for a caller who asks for so many in flight. */
static constexpr int MIN_SLOTS_TO_STACK = 8;

struct slot {
    struct crossing up, down;
    void *events[STAGE_COUNT];
    void *done; /* the event, of any slot, that ends its tick; nullptr while that is held back */
};

struct ring {
    struct runner base;
    struct gpu *gpu;
    struct program program;
    void *queues[STAGE_COUNT];
    struct stack held; /* ticks that are not launched yet */
    int64_t submitted, finished;
    struct slot slots[];
};

static struct slot *slot_of(struct ring *ring, int64_t turn)
{
    return &ring->slots[turn % ring->base.capacity];
}

static int await_frames_in_place(struct ring *ring, struct slot *slot, struct halo_error *error)
{
    bool up = slot->up.route == ROUTE_IN_PLACE, down = slot->down.route == ROUTE_IN_PLACE;
    int status = up ? crossing_await_turn(&slot->up, ring->queues[FILTER], error) : HALO_OK;
    if (status == HALO_OK && down && !(up && slot->up.frame.stream == slot->down.frame.stream))
        status = crossing_await_turn(&slot->down, ring->queues[FILTER], error);
    return status;
}

static int mark_done(struct ring *ring, struct slot *slot, enum stage stage,
                     struct halo_error *error)
{
    int status =
        ring->gpu->driver->mark(ring->gpu, ring->queues[stage], &slot->events[stage], error);
    slot->done = slot->events[stage];
    return status;
}

static int run_tick(struct ring *ring, struct slot *slot, const struct tick *tick,
                    struct halo_error *error)
{
    int status = HALO_OK;
    for (int stage = 0; stage < STAGE_COUNT && status == HALO_OK; stage++) {
        void *queue = ring->queues[stage];
        struct crossing *crossing = stage == UPLOAD ? &slot->up : &slot->down;
        if (stage != FILTER && !crossing_copies(crossing))
            continue;
        if (slot->done)
            status = ring->gpu->driver->await(ring->gpu, queue, slot->done, error);
        if (status == HALO_OK)
            status = stage == FILTER
                         ? program_run(&ring->program, queue, tick, crossing_place(&slot->up),
                                       crossing_place(&slot->down), error)
                         : crossing_copy(crossing, queue, error);
        if (status == HALO_OK)
            status = mark_done(ring, slot, stage, error);
    }
    return status;
}

/* They are the last that were submitted. */
static int launch_held(struct ring *ring, struct halo_error *error)
{
    if (!ring->held.ticks)
        return HALO_OK;
    struct slot *last = slot_of(ring, ring->submitted - 1);
    int status = program_run_stack(&ring->program, ring->queues[FILTER], &ring->held, error);
    if (status == HALO_OK)
        status = mark_done(ring, last, FILTER, error);
    for (; ring->held.ticks; ring->held.ticks--)
        slot_of(ring, ring->submitted - ring->held.ticks)->done = last->done;
    return status;
}

/* The slot is free: the chain waited for the tick that last had it. */
int ring_submit(struct runner *runner, const struct tick *tick, struct halo_error *error)
{
    struct ring *ring = (struct ring *)runner;
    struct slot *slot = slot_of(ring, ring->submitted);
    slot->done = nullptr;
    crossing_take(&slot->up, tick->input);
    crossing_take(&slot->down, tick->output);
    void *input = crossing_place(&slot->up), *output = crossing_place(&slot->down);
    bool stacks = slot->up.route == ROUTE_IN_PLACE && slot->down.route == ROUTE_IN_PLACE &&
                  program_can_stack(&ring->program, tick);

    int status = stacks && stack_is_continued(&ring->held, input, output)
                     ? HALO_OK
                     : launch_held(ring, error);
    ring->submitted++;
    if (status == HALO_OK)
        status = await_frames_in_place(ring, slot, error);
    if (status < 0 || !stacks)
        return status < 0 ? status : run_tick(ring, slot, tick, error);

    /* One half of the ring is filled while the other is filtered. */
    stack_add(&ring->held, tick->number, input, output);
    return ring->held.ticks == runner->capacity / 2 ? launch_held(ring, error) : HALO_OK;
}

int ring_wait(struct runner *runner, struct halo_error *error)
{
    struct ring *ring = (struct ring *)runner;
    struct slot *slot = slot_of(ring, ring->finished++);
    int status = slot->done ? HALO_OK : launch_held(ring, error);
    if (status == HALO_OK)
        status = ring->gpu->driver->await(ring->gpu, nullptr, slot->done, error);
    if (status == HALO_OK)
        crossing_deliver(&slot->down);
    return status;
}

int ring_open(struct runner **runner, struct halo_device *device, const struct plan *plan,
              int frames_in_flight, struct halo_error *error)
{
    struct ring *ring = av_mallocz(sizeof *ring + frames_in_flight * sizeof *ring->slots);
    if (!ring)
        return OUT_OF_MEMORY(error);
    *runner = &ring->base;
    ring->base = (struct runner){ .device = device, .capacity = frames_in_flight };
    struct gpu *gpu = ring->gpu = (struct gpu *)device;

    int status = HALO_OK;
    for (int stage = 0; stage < STAGE_COUNT && status == HALO_OK; stage++)
        status = gpu->driver->open_queue(gpu, &ring->queues[stage], error);
    if (status == HALO_OK)
        status =
            program_open(&ring->program, gpu, plan, ring->queues[UPLOAD], frames_in_flight, error);
    if (status == HALO_OK && device->backend->device_alloc &&
        frames_in_flight >= MIN_SLOTS_TO_STACK)
        status = program_allow_stacks(&ring->program, error);
    for (int i = 0; i < frames_in_flight && status == HALO_OK; i++) {
        status = crossing_open(&ring->slots[i].up, &ring->program, true, error);
        if (status == HALO_OK)
            status = crossing_open(&ring->slots[i].down, &ring->program, false, error);
    }
    return status;
}

void ring_close(struct runner *runner)
{
    struct ring *ring = (struct ring *)runner;
    struct gpu *gpu = ring->gpu;
    for (int stage = 0; stage < STAGE_COUNT; stage++)
        if (ring->queues[stage])
            gpu->driver->close_queue(gpu, ring->queues[stage]);
    for (struct slot *slot = ring->slots; slot < ring->slots + runner->capacity; slot++) {
        for (int stage = 0; stage < STAGE_COUNT; stage++)
            if (slot->events[stage])
                gpu->driver->free_event(gpu, slot->events[stage]);
        crossing_close(&slot->up);
        crossing_close(&slot->down);
    }
    program_close(&ring->program);
    av_free(ring);
}
