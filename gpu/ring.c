/* Moves frames through a GPU. Uploads, kernels and downloads each have a queue, and successive
 * ticks take successive slots, so frame n+1 uploads and frame n-1 downloads while n is filtered.
 * A frame in pinned or device memory travels straight from or to there; any other goes through
 * the slot's own pinned buffer. */
#include <string.h>

#include <libavutil/macros.h>
#include <libavutil/mem.h>

#include "core/error.h"
#include "gpu/program.h"

enum stage {
    UPLOAD,
    FILTER,
    DOWNLOAD,
    STAGE_COUNT,
};

/* One direction of a slot. */
struct crossing {
    void *buffer;
    uint8_t *staging;
    struct halo_frame frame; /* the caller's */
    bool staged;
    void *turn; /* the event at which the caller's stream is done with the frame */
};

struct slot {
    struct crossing up, down;
    void *events[STAGE_COUNT];
};

struct ring {
    struct runner base;
    struct gpu *gpu;
    struct program program;
    void *queues[STAGE_COUNT];
    int64_t submitted, finished;
    struct slot slots[];
};

static bool travels_directly(struct gpu *gpu, const struct halo_frame *frame,
                             const struct layout *layout)
{
    for (int i = 0; i < layout->data_count && !frame->on_device; i++)
        if (frame->stride[i] < layout->row_bytes[i] ||
            !gpu_is_pinned(gpu, frame->data[i],
                           (layout->rows[i] - 1) * frame->stride[i] + layout->row_bytes[i]))
            return false;
    return true;
}

static struct halo_frame staged_frame(const struct crossing *crossing,
                                      const struct frame_shape *shape)
{
    struct halo_frame frame = {};
    for (int i = 0; i < 4; i++) {
        frame.data[i] = crossing->staging + shape->offsets[i];
        frame.stride[i] = shape->pitches[i];
    }
    return frame;
}

static void copy_frame(struct halo_frame to, struct halo_frame from, const struct layout *layout)
{
    for (int i = 0; i < layout->data_count; i++)
        for (int y = 0; y < layout->rows[i]; y++)
            memcpy((uint8_t *)to.data[i] + y * to.stride[i],
                   (uint8_t *)from.data[i] + y * from.stride[i], layout->row_bytes[i]);
}

/* Each copy has a fixed cost, so a frame that is laid out as on the device goes as one. */
static bool matches_shape(const struct halo_frame *frame, const struct layout *layout,
                          const struct frame_shape *shape)
{
    for (int i = 0; i < layout->data_count; i++)
        if (frame->stride[i] != layout->row_bytes[i] ||
            frame->stride[i] != (ptrdiff_t)shape->pitches[i] ||
            frame->data[i] != (uint8_t *)frame->data[0] + shape->offsets[i])
            return false;
    return true;
}

/* No driver copies with a negative stride, which only a frame on the device brings this far. */
static int copy_plane(struct gpu *gpu, void *queue, struct transfer plane, ptrdiff_t stride,
                      struct halo_error *error)
{
    plane.host_stride = FFMAX(stride, (ptrdiff_t)plane.row_bytes);
    if (stride > 0)
        return gpu->driver->copy(gpu, queue, plane, error);
    int status = HALO_OK;
    for (size_t y = 0; y < plane.rows && status == HALO_OK; y++) {
        struct transfer row = plane;
        row.host = (uint8_t *)plane.host + (ptrdiff_t)y * stride;
        row.offset += y * plane.pitch;
        row.rows = 1;
        status = gpu->driver->copy(gpu, queue, row, error);
    }
    return status;
}

static int wait_for_turn(struct gpu *gpu, void *queue, struct crossing *crossing,
                         struct halo_error *error)
{
    int status = gpu->driver->mark(gpu, crossing->frame.stream, &crossing->turn, error);
    return status < 0 ? status : gpu->driver->await(gpu, queue, crossing->turn, error);
}

static int cross(struct ring *ring, struct crossing *crossing, const struct halo_frame *frame,
                 enum stage stage, struct halo_error *error)
{
    struct gpu *gpu = ring->gpu;
    bool up = stage == UPLOAD;
    const struct layout *layout = up ? &ring->program.plan->input : &ring->program.plan->output;
    const struct frame_shape *shape = up ? &ring->program.input : &ring->program.output;
    crossing->frame = *frame;
    crossing->staged = !travels_directly(gpu, frame, layout);

    if (crossing->staged && !crossing->staging)
        crossing->staging = gpu_host_alloc(&gpu->base, shape->size);
    if (crossing->staged && !crossing->staging)
        return FAILURE(error, HALO_NO_MEMORY, "cannot pin %zu MiB of memory", shape->size >> 20);
    if (crossing->staged && up)
        copy_frame(staged_frame(crossing, shape), *frame, layout);

    int status =
        frame->on_device ? wait_for_turn(gpu, ring->queues[stage], crossing, error) : HALO_OK;
    if (status < 0)
        return status;

    struct transfer transfer = { .to_device = up, .buffer = crossing->buffer };
    if (crossing->staged || (!frame->on_device && matches_shape(frame, layout, shape) &&
                             gpu_is_pinned(gpu, frame->data[0], shape->size))) {
        transfer.host = crossing->staged ? crossing->staging : frame->data[0];
        transfer.host_stride = transfer.pitch = transfer.row_bytes = shape->size;
        transfer.rows = 1;
        return gpu->driver->copy(gpu, ring->queues[stage], transfer, error);
    }
    for (int i = 0; i < layout->data_count && status == HALO_OK; i++) {
        transfer.host = frame->data[i];
        transfer.offset = shape->offsets[i];
        transfer.pitch = shape->pitches[i];
        transfer.row_bytes = layout->row_bytes[i];
        transfer.rows = layout->rows[i];
        status = copy_plane(gpu, ring->queues[stage], transfer, frame->stride[i], error);
    }
    return status;
}

static int run_stage(struct ring *ring, struct slot *slot, const struct tick *tick,
                     enum stage stage, struct halo_error *error)
{
    if (stage == FILTER)
        return program_run(&ring->program, ring->queues[FILTER], tick, slot->up.buffer,
                           slot->down.buffer, error);
    struct crossing *crossing = stage == UPLOAD ? &slot->up : &slot->down;
    const struct halo_frame *frame = stage == UPLOAD ? tick->input : tick->output;
    crossing->staged = false;
    return frame ? cross(ring, crossing, frame, stage, error) : HALO_OK;
}

/* The slot is free: the chain waited for the tick that last had it. */
int ring_submit(struct runner *runner, const struct tick *tick, struct halo_error *error)
{
    struct ring *ring = (struct ring *)runner;
    struct gpu *gpu = ring->gpu;
    struct slot *slot = &ring->slots[ring->submitted++ % runner->capacity];
    int status = HALO_OK;
    for (int stage = 0; stage < STAGE_COUNT && status == HALO_OK; stage++) {
        if (stage > 0)
            status = gpu->driver->await(gpu, ring->queues[stage], slot->events[stage - 1], error);
        if (status == HALO_OK)
            status = run_stage(ring, slot, tick, stage, error);
        if (status == HALO_OK)
            status = gpu->driver->mark(gpu, ring->queues[stage], &slot->events[stage], error);
    }
    return status;
}

int ring_wait(struct runner *runner, struct halo_error *error)
{
    struct ring *ring = (struct ring *)runner;
    struct slot *slot = &ring->slots[ring->finished++ % runner->capacity];
    int status = ring->gpu->driver->await(ring->gpu, nullptr, slot->events[DOWNLOAD], error);
    if (status == HALO_OK && slot->down.staged)
        copy_frame(slot->down.frame, staged_frame(&slot->down, &ring->program.output),
                   &ring->program.plan->output);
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
    for (int i = 0; i < frames_in_flight && status == HALO_OK; i++) {
        struct slot *slot = &ring->slots[i];
        status = gpu->driver->alloc(gpu, &slot->up.buffer, ring->program.input.size, error);
        if (status == HALO_OK)
            status = gpu->driver->alloc(gpu, &slot->down.buffer, ring->program.output.size, error);
    }
    return status;
}

static void free_crossing(struct gpu *gpu, struct crossing *crossing)
{
    if (crossing->buffer)
        gpu->driver->free(gpu, crossing->buffer);
    if (crossing->turn)
        gpu->driver->free_event(gpu, crossing->turn);
    halo_host_free(&gpu->base, crossing->staging);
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
        free_crossing(gpu, &slot->up);
        free_crossing(gpu, &slot->down);
    }
    program_close(&ring->program);
    av_free(ring);
}
