#include "io/frame_pool.h"

#include <libavutil/imgutils.h>

#include "io/report.h"

enum {
    ALIGNMENT = 64
};

static void free_on_device(void *device, uint8_t *memory)
{
    halo_host_free(device, memory);
}

static AVBufferRef *allocate(void *device, size_t size)
{
    if (!device)
        return av_buffer_alloc(size);
    uint8_t *memory = halo_host_alloc(device, size);
    AVBufferRef *buffer = memory ? av_buffer_create(memory, size, free_on_device, device, 0) : NULL;
    if (memory && !buffer)
        halo_host_free(device, memory);
    return buffer;
}

static int attach_picture(struct frame_pool *pool, AVFrame *frame)
{
    int err = av_image_fill_linesizes(frame->linesize, frame->format, frame->width);
    if (err < 0)
        return err;
    for (int plane = 0; plane < 4; plane++)
        frame->linesize[plane] = FFALIGN(frame->linesize[plane], ALIGNMENT);
    int bytes =
        av_image_fill_pointers(frame->data, frame->format, frame->height, NULL, frame->linesize);
    if (bytes < 0)
        return bytes;

    size_t size = (size_t)bytes + ALIGNMENT; /* vector code runs past the last row */
    if (!pool->buffers || pool->buffer_size != size) {
        av_buffer_pool_uninit(&pool->buffers);
        pool->buffers = av_buffer_pool_init2(size, pool->device, allocate, NULL);
        pool->buffer_size = size;
    }
    frame->buf[0] = pool->buffers ? av_buffer_pool_get(pool->buffers) : NULL;
    if (!frame->buf[0])
        return AVERROR(ENOMEM);
    return av_image_fill_pointers(frame->data, frame->format, frame->height, frame->buf[0]->data,
                                  frame->linesize);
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
    if (av_frame_copy_props(made, like) < 0 || attach_picture(pool, made) < 0) {
        av_frame_free(frame);
        return fail(AVERROR(ENOMEM), "there is no memory for another %dx%d frame", width, height);
    }
    return 0;
}

void frame_pool_close(struct frame_pool *pool)
{
    av_buffer_pool_uninit(&pool->buffers);
}
