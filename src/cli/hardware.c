#include "cli/hardware.h"

#include "io/report.h"

static void *open_device(void *opaque)
{
    struct hardware *hardware = opaque;
    const struct options *options = hardware->options;
    struct halo_device_params params = {
        .backend = options->backend,
        .index = (int)options->device,
        .threads = (int)options->threads,
        .isa = options->isa,
    };
    struct halo_device *device;
    hardware->status = halo_device_open(&device, &params, &hardware->error);
    hardware->device = device;
    return NULL;
}

int hardware_start(struct hardware *hardware, const struct options *options,
                   av_unused const struct location *input)
{
    hardware->options = options;
    int err = AVERROR(pthread_create(&hardware->opener, NULL, open_device, hardware));
    hardware->opening = err >= 0;
    return err;
}

static void wait_for_opener(struct hardware *hardware)
{
    if (hardware->opening)
        pthread_join(hardware->opener, NULL);
    hardware->opening = false;
}

int hardware_settle(struct hardware *hardware, av_unused const struct halo_filters *filters,
                    av_unused const AVFormatContext *catalog)
{
    wait_for_opener(hardware);
    return hardware->status == HALO_OK ? 0 : fail_engine(hardware->status, &hardware->error);
}

void hardware_close(struct hardware *hardware)
{
    wait_for_opener(hardware);
    struct halo_device *device = hardware->device;
    halo_device_close(&device);
    hardware->device = NULL;
}
