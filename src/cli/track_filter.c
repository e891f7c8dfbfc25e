#include "cli/track_filter.h"

#include <unistd.h>

#include <libavutil/fifo.h>
#include <libavutil/imgutils.h>

#include "io/compat.h"
#include "io/input/mask.h"
#include "io/picture/ingest.h"
#include "io/picture/pixels.h"
#include "io/report.h"
#include "io/timing.h"

struct track_filter {
    struct track_filter_params params;
    int64_t memory; /* the machine's, in bytes */
    struct ingest ingest;
    struct frame_pool outputs;
    struct converter restorer;
    AVFifo *in_flight; /* of struct item, with `original` going in and `frame` coming out */

    struct halo_chain *chain;
    struct halo_device *device;
    struct halo_format format;
    enum AVPixelFormat native;  /* as ingest_frame gives it */
    enum AVPixelFormat packed;  /* what the chain writes */
    enum AVPixelFormat emitted; /* what that is converted to, if anything */
};

int track_filter_open(struct track_filter **opened, const struct track_filter_params *params)
{
    struct track_filter *filter = *opened = av_mallocz(sizeof *filter);
    if (!filter)
        return AVERROR(ENOMEM);
    filter->params = *params;
    filter->memory = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    const struct hardware *hardware = params->hardware;
    filter->outputs.device = hardware->device;
    ingest_init(&filter->ingest, hardware->device, hardware->nvdec.frames.device,
                params->ingest_bgr);
    filter->in_flight = av_fifo_alloc2(8, sizeof(struct item), 0);
    return filter->in_flight ? 0 : AVERROR(ENOMEM);
}

void track_filter_close(struct track_filter **closed)
{
    struct track_filter *filter = *closed;
    if (!filter)
        return;
    halo_chain_close(&filter->chain);
    for (struct item item; filter->in_flight && av_fifo_read(filter->in_flight, &item, 1) >= 0;)
        item_free(&item);
    av_fifo_freep2(&filter->in_flight);
    converter_close(&filter->restorer);
    frame_pool_close(&filter->outputs);
    ingest_close(&filter->ingest);
    av_freep(closed);
}

int track_filter_emit_one(struct track_filter *filter)
{
    struct item item;
    struct halo_job job;
    struct halo_error error;
    if (!av_fifo_can_read(filter->in_flight))
        return 0;
    int status = halo_chain_receive(filter->chain, &job, &error);
    if (status != HALO_OK)
        return status == HALO_AGAIN ? 0 : fail_engine(status, &error);

    av_fifo_read(filter->in_flight, &item, 1);
    if (!filter->params.keep_original)
        av_frame_free(&item.original);
    int err =
        convert(&filter->restorer, &item.frame, picture_shape_as(item.frame, filter->emitted));
    if (err >= 0)
        err = filter->params.emit(filter->params.opaque, &item);
    item_free(&item);
    return err < 0 ? err : 1;
}

/* nullptr ends the stream. */
static int send_job(struct track_filter *filter, const struct halo_job *job)
{
    struct halo_error error;
    int status;
    while ((status = halo_chain_send(filter->chain, job, &error)) == HALO_AGAIN) {
        int emitted = track_filter_emit_one(filter);
        if (emitted <= 0)
            return emitted < 0 ? emitted : AVERROR_BUG;
    }
    return status == HALO_OK ? 0 : fail_engine(status, &error);
}

int track_filter_finish(struct track_filter *filter)
{
    if (!filter->chain)
        return 0;
    int err = send_job(filter, nullptr);
    while (err >= 0 && (err = track_filter_emit_one(filter)) > 0)
        continue;
    halo_chain_close(&filter->chain);
    return err;
}

static bool device_can_pack(enum AVPixelFormat from, enum AVPixelFormat to)
{
    struct pixel_traits source = pixel_traits(from), target = pixel_traits(to);
    return source.model == MODEL_RGB && !source.floating && target.model == MODEL_YUV &&
           target.log2_chroma_w <= 1 && target.log2_chroma_h <= 1 &&
           (source.alpha || !target.alpha) && pixel_format_without_range(to) == to &&
           halo_pixel_format_supported(av_get_pix_fmt_name(to));
}

static int open_chain(struct track_filter *filter, const struct item *item,
                      const struct halo_filters *filters)
{
    enum AVPixelFormat working = item->frame->format, wanted = working;
    struct sink *sink = filter->params.sink;
    if (sink)
        wanted = sink->negotiate ? sink->negotiate(sink, item->track, item->frame, filter->native)
                                 : filter->native;
    filter->packed = device_can_pack(working, wanted) ? wanted : working;
    filter->emitted = wanted == filter->native ? wanted : filter->packed;

    struct halo_error error;
    struct halo_chain_params params = {

        .filters = filters,
        .format = filter->format,
        .region_width = item->region_width,
        .region_height = item->region_height,
        .read_mask = mask_read,
        .output_pixel_format = filter->packed == working ? nullptr : av_get_pix_fmt_name(wanted),
    };
    int status;
    do {
        params.device = filter->device = filter->params.hardware->device;
        status = halo_chain_open(&filter->chain, &params, &error);
    } while (hardware_give_way(filter->params.hardware, status, &error));
    return status == HALO_OK ? 0 : fail_engine(status, &error);
}

static int match_chain(struct track_filter *filter, const struct item *item,
                       enum AVPixelFormat native, const struct halo_filters *filters)
{
    const AVFrame *frame = item->frame;
    const struct halo_format *old = &filter->format;
    struct halo_format format = {
        .pixel_format = av_get_pix_fmt_name(frame->format),
        .width = frame->width,
        .height = frame->height,
        .full_range = frame_is_full_range(frame),
        .interlaced = frame_field_order(frame) != AV_FIELD_PROGRESSIVE,
        .matrix = av_color_space_name(picture_shape(frame).matrix),
    };
    if (filter->chain && native == filter->native && format.pixel_format == old->pixel_format &&
        format.width == old->width && format.height == old->height &&
        format.full_range == old->full_range && format.interlaced == old->interlaced &&
        format.matrix == old->matrix)
        return 0;
    int err = track_filter_finish(filter);
    filter->format = format;
    filter->native = native;
    return err < 0 ? err : open_chain(filter, item, filters);
}

/* The kernel promises memory that it does not have, and kills the process that comes for it. */
static int check_memory(const struct track_filter *filter, const AVFrame *frame)
{
    int64_t frames = 2 * ((int64_t)av_fifo_can_read(filter->in_flight) + 1);
    int64_t needed =
        frames * av_image_get_buffer_size(frame->format, frame->width, frame->height, 1);
    if (needed <= filter->memory)
        return 0;
    return fail(AVERROR(ENOMEM),
                "this chain holds more frames of %dx%d than fit in the machine's %" PRId64
                " MB; look across fewer frames",
                frame->width, frame->height, filter->memory >> 20);
}

static int start_job(struct track_filter *filter, struct item *item)
{
    const AVFrame *input = item->original = item->frame;
    int err = frame_pool_get(&filter->outputs, &item->frame, input, filter->packed, input->width,
                             input->height);
    if (err < 0)
        return err;
    frame_retag(item->frame, picture_shape(input), picture_shape_as(input, filter->packed));

    /* Once the chain has the job, its frames must not be freed, so make room for them first. */
    if (!av_fifo_can_write(filter->in_flight) && (err = av_fifo_grow2(filter->in_flight, 8)) < 0)
        return err;
    err = send_job(filter, &(struct halo_job){
                               .input = frame_planes(input),
                               .output = frame_planes(item->frame),
                               .time = (double)FFMAX(item->time, 0) / SECOND,
                               .duration = (double)FRAME_DURATION(input) * av_q2d(input->time_base),
                           });
    /* After a failure too, since the device may have begun on the job. */
    av_fifo_write(filter->in_flight, item, 1);
    *item = (struct item){};
    return err;
}

int track_filter_send(struct track_filter *filter, struct item *item,
                      const struct halo_filters *filters)
{
    enum AVPixelFormat native;
    int err = ingest_frame(&filter->ingest, &item->frame, &native);
    if (err >= 0)
        err = match_chain(filter, item, native, filters);
    if (err >= 0 &&
        (filter->params.keep_original || filter->device != filter->ingest.downloads.device))
        err = ingest_download(&filter->ingest, item->frame);
    if (err >= 0)
        err = check_memory(filter, item->frame);
    if (err >= 0)
        err = start_job(filter, item);
    item_free(item);
    return err;
}
