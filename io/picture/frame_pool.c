#include "io/picture/frame_pool.h"

#include <libavutil/imgutils.h>

enum {
    ALIGNMENT = 64,
    OVERRUN = 128, /* vector code reads and writes past the last row */
};

/* Its address is the `opaque` of a frame on the device. */
static char device_mark;

static void free_on_host(void *device, uint8_t *memory)
{
    halo_host_free(device, memory);
}

static void free_on_device(void *device, uint8_t *memory)
{
    halo_device_free(device, memory);
}

static AVBufferRef *wrap(uint8_t *memory, size_t size, void (*release)(void *, uint8_t *),
                         void *owner)
{
    AVBufferRef *buffer = memory ? av_buffer_create(memory, size, release, owner, 0) : nullptr;
    if (memory && !buffer)
        release(owner, memory);
    return buffer;
}

static void free_cleared(void *block, [[maybe_unused]] uint8_t *memory)
{
    free(block);
}

/* Cleared, because a decoder may leave some of a damaged picture unwritten; by calloc, which leaves
 * fresh pages to be touched by the threads that fill them. */
static AVBufferRef *allocate_cleared(size_t size)
{
    uint8_t *block = calloc(size + ALIGNMENT, 1);
    return wrap(block ? block + -(uintptr_t)block % ALIGNMENT : nullptr, size, free_cleared, block);
}

/* Ordinary memory will do when no more can be pinned. */
static AVBufferRef *allocate(void *opaque, size_t size)
{
    const struct frame_pool *pool = opaque;
    struct halo_device *device = pool->device;
    if (pool->on_device)
        return wrap(halo_device_alloc(device, size), size, free_on_device, device);
    uint8_t *pinned = device ? halo_host_alloc(device, size) : nullptr;
    return pinned ? wrap(pinned, size, free_on_host, device) : allocate_cleared(size);
}

static AVBufferRef *take_buffer(struct frame_pool *pool, size_t size)
{
    pthread_mutex_lock(&pool->lock);
    if (!pool->buffers || pool->buffer_size != size) {
        av_buffer_pool_uninit(&pool->buffers);
        pool->buffers = av_buffer_pool_init2(size, pool, allocate, nullptr);
        pool->buffer_size = size;
    }
    AVBufferRef *buffer = pool->buffers ? av_buffer_pool_get(pool->buffers) : nullptr;
    pthread_mutex_unlock(&pool->lock);
    return buffer;
}

int frame_pool_attach(struct frame_pool *pool, AVFrame *frame, int width, int height)
{
    int err = av_image_fill_linesizes(frame->linesize, frame->format, width);
    if (err < 0)
        return err;
    for (int plane = 0; plane < 4; plane++)
        frame->linesize[plane] = FFALIGN(frame->linesize[plane], ALIGNMENT);
    int bytes =
        av_image_fill_pointers(frame->data, frame->format, height, nullptr, frame->linesize);
    if (bytes < 0)
        return bytes;
    frame->buf[0] = take_buffer(pool, (size_t)bytes + OVERRUN);
    if (!frame->buf[0])
        return AVERROR(ENOMEM);
    frame->opaque = pool->on_device ? &device_mark : nullptr;
    av_image_fill_pointers(frame->data, frame->format, height, frame->buf[0]->data,
                           frame->linesize);
    return 0;
}

int frame_pool_get(struct frame_pool *pool, AVFrame **frame, const AVFrame *like,
                   enum AVPixelFormat format, int width, int height)
{
    AVFrame *made = *frame = av_frame_alloc();
    if (!made)
        return AVERROR(ENOMEM);
    made->format = format;
    made->width = width;
    made->height = height;
    if (av_frame_copy_props(made, like) >= 0 && frame_pool_attach(pool, made, width, height) >= 0)
        return 0;
    av_frame_free(frame);
    return AVERROR(ENOMEM);
}

void frame_pool_close(struct frame_pool *pool)
{
    av_buffer_pool_uninit(&pool->buffers);
}

bool frame_is_on_device(const AVFrame *frame)
{
    return frame->opaque == &device_mark || frame->format == AV_PIX_FMT_CUDA;
}

struct halo_frame frame_planes(const AVFrame *frame)
{
    struct halo_frame planes = { .on_device = frame_is_on_device(frame), .stream = THREAD_STREAM };
    for (int i = 0; i < 4; i++) {
        planes.data[i] = frame->data[i];
        planes.stride[i] = frame->linesize[i];
    }
    return planes;
}
