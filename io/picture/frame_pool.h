/* Pictures that are reused instead of allocated for each frame. */
#ifndef HALO_IO_PICTURE_FRAME_POOL_H
#define HALO_IO_PICTURE_FRAME_POOL_H

#include <pthread.h>

#include <libavutil/frame.h>

#include "halo.h"

/* Zero-initialise it. Any thread may take frames from a pool, or free them. */
struct frame_pool {
    /* If set, pictures lie in this device's host memory, or its own, and must not outlive it. */
    struct halo_device *device;
    bool on_device;

    pthread_mutex_t lock;
    AVBufferPool *buffers;
    size_t buffer_size;
};

/* Makes a frame with the timing, tags and side data of `like` and an unwritten picture. Its rows
 * are aligned and padded as libswscale needs. */
int frame_pool_get(struct frame_pool *pool, AVFrame **frame, const AVFrame *like,
                   enum AVPixelFormat format, int width, int height);

/* Gives a picture of at least this size to a frame that has its format. */
int frame_pool_attach(struct frame_pool *pool, AVFrame *frame, int width, int height);

/* Frames that are still in use stay valid. */
void frame_pool_close(struct frame_pool *pool);

/* Only a chain can read such a frame. */
bool frame_is_on_device(const AVFrame *frame);

/* CUDA's handle for the calling thread's own stream, on which frames on the device are made. */
#define THREAD_STREAM ((void *)2)

struct halo_frame frame_planes(const AVFrame *frame);

#endif
