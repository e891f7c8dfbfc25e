/* How one of the caller's frames gets to or from the kernels. A frame on the device that is laid
 * out as they want it stays in place. One that is elsewhere on the device, or in pinned memory, is
 * copied straight from or to there; any other goes through a pinned buffer. */
#ifndef HALO_GPU_CROSSING_H
#define HALO_GPU_CROSSING_H

#include "gpu/program.h"

enum route {
    ROUTE_NONE, /* there is no frame */
    ROUTE_IN_PLACE,
    ROUTE_DIRECT,
    ROUTE_STAGED,
};

struct crossing {
    struct gpu *gpu;
    bool to_device;
    const struct layout *layout;
    const struct frame_shape *shape;
    void *buffer;
    uint8_t *staging;

    struct halo_frame frame;
    enum route route;
    void *turn; /* the event at which the caller's stream is done with the frame */
};

/* For the program's input or its output. Close it after a failure too. */
int crossing_open(struct crossing *crossing, const struct program *program, bool to_device,
                  struct halo_error *error);
void crossing_close(struct crossing *crossing);

/* Chooses the route. `frame` may be nullptr. */
void crossing_take(struct crossing *crossing, const struct halo_frame *frame);

static inline bool crossing_copies(const struct crossing *crossing)
{
    return crossing->route == ROUTE_DIRECT || crossing->route == ROUTE_STAGED;
}

/* Where the kernels find the frame. */
static inline void *crossing_place(const struct crossing *crossing)
{
    return crossing->route == ROUTE_IN_PLACE ? crossing->frame.data[0] : crossing->buffer;
}

/* Holds up the queue until the caller's stream has done its work so far. */
int crossing_await_turn(struct crossing *crossing, void *queue, struct halo_error *error);

int crossing_copy(struct crossing *crossing, void *queue, struct halo_error *error);

/* Completes a frame from the device, once its copy is done. */
void crossing_deliver(const struct crossing *crossing);

#endif
