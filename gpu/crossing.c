#include "gpu/crossing.h"

#include <string.h>

#include <libavutil/macros.h>

#include "core/error.h"

/* The widest access of a kernel. */
static constexpr int PLACE_ALIGNMENT = 16;

int crossing_open(struct crossing *crossing, const struct program *program, bool to_device,
                  struct halo_error *error)
{
    struct gpu *gpu = program->gpu;
    *crossing = (struct crossing){
        .gpu = gpu,
        .to_device = to_device,
        .layout = to_device ? &program->plan->input : &program->plan->output,
        .shape = to_device ? &program->input : &program->output,
    };
    return gpu->driver->alloc(gpu, &crossing->buffer, crossing->shape->size, error);
}

void crossing_close(struct crossing *crossing)
{
    struct gpu *gpu = crossing->gpu;
    if (crossing->buffer)
        gpu->driver->free(gpu, crossing->buffer);
    if (crossing->turn)
        gpu->driver->free_event(gpu, crossing->turn);
    if (crossing->staging)
        gpu_host_free(&gpu->base, crossing->staging);
}

static bool is_pinned(const struct crossing *crossing)
{
    const struct halo_frame *frame = &crossing->frame;
    const struct layout *layout = crossing->layout;
    for (int i = 0; i < layout->data_count; i++)
        if (frame->stride[i] < layout->row_bytes[i] ||
            !gpu_is_pinned(crossing->gpu, frame->data[i],
                           (layout->rows[i] - 1) * frame->stride[i] + layout->row_bytes[i]))
            return false;
    return true;
}

/* Padding rules a frame out, since kernels and whole copies would write over it. */
static bool matches_shape(const struct crossing *crossing)
{
    const struct halo_frame *frame = &crossing->frame;
    for (int i = 0; i < crossing->layout->data_count; i++)
        if (frame->stride[i] != crossing->layout->row_bytes[i] ||
            frame->stride[i] != (ptrdiff_t)crossing->shape->pitches[i] ||
            frame->data[i] != (uint8_t *)frame->data[0] + crossing->shape->offsets[i])
            return false;
    return true;
}

void crossing_take(struct crossing *crossing, const struct halo_frame *frame)
{
    crossing->frame = frame ? *frame : (struct halo_frame){};
    if (!frame)
        crossing->route = ROUTE_NONE;
    else if (!frame->on_device)
        crossing->route = is_pinned(crossing) ? ROUTE_DIRECT : ROUTE_STAGED;
    else if (matches_shape(crossing) && (uintptr_t)frame->data[0] % PLACE_ALIGNMENT == 0)
        crossing->route = ROUTE_IN_PLACE;
    else
        crossing->route = ROUTE_DIRECT;
}

int crossing_await_turn(struct crossing *crossing, void *queue, struct halo_error *error)
{
    struct gpu *gpu = crossing->gpu;
    int status = gpu->driver->mark(gpu, crossing->frame.stream, &crossing->turn, error);
    return status < 0 ? status : gpu->driver->await(gpu, queue, crossing->turn, error);
}

static struct halo_frame staged_frame(const struct crossing *crossing)
{
    struct halo_frame frame = {};
    for (int i = 0; i < 4; i++) {
        frame.data[i] = crossing->staging + crossing->shape->offsets[i];
        frame.stride[i] = crossing->shape->pitches[i];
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

static int copy_planes(const struct crossing *crossing, void *queue, struct halo_error *error)
{
    int status = HALO_OK;
    for (int i = 0; i < crossing->layout->data_count && status == HALO_OK; i++) {
        struct transfer plane = {
            .to_device = crossing->to_device,
            .host = crossing->frame.data[i],
            .buffer = crossing->buffer,
            .offset = crossing->shape->offsets[i],
            .pitch = crossing->shape->pitches[i],
            .row_bytes = crossing->layout->row_bytes[i],
            .rows = crossing->layout->rows[i],
        };
        status = copy_plane(crossing->gpu, queue, plane, crossing->frame.stride[i], error);
    }
    return status;
}

static int copy_whole(const struct crossing *crossing, void *queue, void *host,
                      struct halo_error *error)
{
    struct transfer whole =
        transfer_of_run(crossing->to_device, host, crossing->buffer, crossing->shape->size);
    return crossing->gpu->driver->copy(crossing->gpu, queue, whole, error);
}

static int copy_staged(struct crossing *crossing, void *queue, struct halo_error *error)
{
    size_t size = crossing->shape->size;
    if (!crossing->staging)
        crossing->staging = gpu_host_alloc(&crossing->gpu->base, size);
    if (!crossing->staging)
        return FAILURE(error, HALO_NO_MEMORY, "cannot pin %zu MiB of memory", size >> 20);
    if (crossing->to_device)
        copy_frame(staged_frame(crossing), crossing->frame, crossing->layout);
    return copy_whole(crossing, queue, crossing->staging, error);
}

int crossing_copy(struct crossing *crossing, void *queue, struct halo_error *error)
{
    const struct halo_frame *frame = &crossing->frame;
    if (crossing->route == ROUTE_STAGED)
        return copy_staged(crossing, queue, error);
    if (frame->on_device) {
        int status = crossing_await_turn(crossing, queue, error);
        return status < 0 ? status : copy_planes(crossing, queue, error);
    }
    /* Each copy has a fixed cost, so a frame that is laid out as on the device goes as one. */
    if (matches_shape(crossing) &&
        gpu_is_pinned(crossing->gpu, frame->data[0], crossing->shape->size))
        return copy_whole(crossing, queue, frame->data[0], error);
    return copy_planes(crossing, queue, error);
}

void crossing_deliver(const struct crossing *crossing)
{
    if (crossing->route == ROUTE_STAGED)
        copy_frame(crossing->frame, staged_frame(crossing), crossing->layout);
}
