#include "io/picture/mover.h"

#include "io/picture/pixels.h"

static const char *name_of(enum AVPixelFormat format)
{
    return av_get_pix_fmt_name(pixel_format_without_range(format));
}

static int prepare(struct mover *mover, struct halo_chain_params params)
{
    const struct halo_format *old = &mover->format, *format = &params.format;
    if (mover->chain && format->pixel_format == old->pixel_format && format->width == old->width &&
        format->height == old->height)
        return HALO_OK;
    halo_chain_close(&mover->chain);
    mover->format = *format;
    struct halo_filters *none;
    int status = halo_filters_parse(&none, nullptr, &mover->error);
    params.filters = none;
    if (status == HALO_OK)
        status = halo_chain_open(&mover->chain, &params, &mover->error);
    halo_filters_free(&none);
    return status;
}

int mover_move(struct mover *mover, AVFrame *frame, enum AVPixelFormat from, enum AVPixelFormat to,
               struct frame_pool *pool)
{
    AVFrame *moved;
    int err = frame_pool_get(pool, &moved, frame, to, frame->width, frame->height);
    if (err < 0)
        return err;
    struct halo_job job = { .input = frame_planes(frame), .output = frame_planes(moved) };
    struct halo_chain_params params = {
        .device = pool->device,
        .format = { .pixel_format = name_of(from), .width = frame->width, .height = frame->height },
        .output_pixel_format = name_of(to),
        .frames_in_flight = 1,
    };
    if (prepare(mover, params) == HALO_OK &&
        halo_chain_send(mover->chain, &job, &mover->error) == HALO_OK &&
        halo_chain_receive(mover->chain, &job, &mover->error) == HALO_OK) {
        av_frame_unref(frame);
        av_frame_move_ref(frame, moved);
    } else {
        mover_close(mover); /* which waits until the device is done with both frames */
        err = AVERROR_EXTERNAL;
    }
    av_frame_free(&moved);
    return err;
}

void mover_close(struct mover *mover)
{
    halo_chain_close(&mover->chain);
}
