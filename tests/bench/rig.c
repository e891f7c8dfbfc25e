#include "tests/bench/rig.h"

#include <libavutil/common.h>

#include "core/planner.h"

/* Several times any L2 cache. */
static constexpr int ROTATED_BYTES = 256 << 20;

void rig_copy(struct rig *rig, bool to_device, void *host, void *buffer, size_t size)
{
    struct halo_error error;
    struct transfer transfer = transfer_of_run(to_device, host, buffer, size);
    must(rig->gpu->driver->copy(rig->gpu, rig->queue, transfer, &error), &error);
    must(gpu_finish(rig->gpu, rig->queue, &error), &error);
}

/* On the host a frame is packed, and on the device its rows may be padded. */
static void copy_frame(struct rig *rig, bool to_device, int index, void *buffer)
{
    struct halo_error error;
    struct halo_frame frame = frames_at(&rig->host, index);
    const struct layout *layout = &rig->plan.input;
    const struct frame_shape *shape = &rig->program.input;
    for (int i = 0; i < layout->data_count; i++) {
        struct transfer plane = { to_device,
                                  frame.data[i],
                                  buffer,
                                  frame.stride[i],
                                  shape->offsets[i],
                                  shape->pitches[i],
                                  layout->row_bytes[i],
                                  layout->rows[i] };
        must(rig->gpu->driver->copy(rig->gpu, rig->queue, plane, &error), &error);
    }
    must(gpu_finish(rig->gpu, rig->queue, &error), &error);
}

void rig_open(struct rig *rig, struct halo_device *device, struct halo_format format,
              const char *filters)
{
    struct halo_error error;
    struct gpu *gpu = (struct gpu *)device;
    *rig = (struct rig){ .gpu = gpu, .host = shared_frames(format) };
    rig->buffer_count = av_clip(ROTATED_BYTES / (2 * rig->host.size), 2, MAX_RIG_BUFFERS);

    must(halo_filters_parse(&rig->filters, filters, &error), &error);
    struct halo_chain_params params = { .filters = rig->filters, .format = format };
    must(plan_chain(&rig->plan, &params, &error), &error);
    must(gpu->driver->open_queue(gpu, &rig->queue, &error), &error);
    must(program_open(&rig->program, gpu, &rig->plan, rig->queue, rig->buffer_count, &error),
         &error);

    size_t size = rig->program.input.size;
    for (int i = 0; i < rig->buffer_count; i++) {
        must(gpu->driver->alloc(gpu, &rig->inputs[i], size, &error), &error);
        must(gpu->driver->alloc(gpu, &rig->outputs[i], size, &error), &error);
        copy_frame(rig, true, SHARED_NOISE, rig->inputs[i]);
    }
}

void rig_close(struct rig *rig)
{
    rig->gpu->driver->close_queue(rig->gpu, rig->queue);
    for (int i = 0; i < rig->buffer_count; i++) {
        rig->gpu->driver->free(rig->gpu, rig->inputs[i]);
        rig->gpu->driver->free(rig->gpu, rig->outputs[i]);
    }
    program_close(&rig->program);
    plan_free(&rig->plan);
    halo_filters_free(&rig->filters);
}

void rig_run(void *opaque, int count)
{
    struct rig *rig = opaque;
    struct halo_error error;
    for (int i = 0; i < count; i++, rig->ticks++) {
        struct tick tick = { .number = rig->ticks, .last_frame = rig->ticks };
        int n = rig->ticks % rig->buffer_count;
        must(program_run(&rig->program, rig->queue, &tick, rig->inputs[n], rig->outputs[n], &error),
             &error);
    }
    must(gpu_finish(rig->gpu, rig->queue, &error), &error);
}

const void *rig_output(struct rig *rig)
{
    copy_frame(rig, false, SHARED_OUTPUT, rig->outputs[0]);
    return frames_at(&rig->host, SHARED_OUTPUT).data[0];
}

double time_halo(const struct bench *bench, struct halo_device *device, struct halo_format format,
                 const char *filters)
{
    if (!device)
        return NAN;
    struct rig rig;
    rig_open(&rig, device, format, filters);
    rig_run(&rig, rig.plan.delay + rig.buffer_count);
    double time = measure(rig_run, &rig);
    check_against_cpu(bench->cpu, format, filters, rig_output(&rig));
    rig_close(&rig);
    return time;
}
