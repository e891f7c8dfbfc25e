/* Pictures that are reused instead of allocated for each frame. */
#ifndef HALO_IO_FRAME_POOL_H
#define HALO_IO_FRAME_POOL_H

#include <libavutil/frame.h>

#include "halo.h"

/* Zero-initialise it. One thread takes frames from a pool; any thread may free them. */
struct frame_pool {
    struct halo_device
        *device; /* if set, pictures lie in its host memory and must not outlive it */
    AVBufferPool *buffers;
    size_t buffer_size;
};

/* Makes a frame with the timing, tags and side data of `like` and an unwritten picture. Its rows
 * are aligned and padded as libswscale needs. */
int frame_pool_get(struct frame_pool *pool, AVFrame **frame, const AVFrame *like,
                   enum AVPixelFormat format, int width, int height);

/* Frames that are still in use stay valid. */
void frame_pool_close(struct frame_pool *pool);

#endif
