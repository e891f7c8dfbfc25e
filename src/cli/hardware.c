#include "cli/hardware.h"

#include <string.h>
#include <sys/stat.h>

#include "cli/forecast.h"
#include "cli/stop.h"
#include "io/input/catalog.h"
#include "io/report.h"

static constexpr int64_t DEFAULT_HOST_BUDGET = 2'000'000'000;
static constexpr int64_t LARGE_FILE = 100'000'000;

static bool allows(const char *option, const char *choice)
{
    return !option || !strcmp(option, "auto") || !strcmp(option, choice);
}

static bool is_named(const char *option)
{
    return !allows(option, "auto");
}

static bool insists_on_nvdec(const struct options *options)
{
    return !allows(options->decoder, "software");
}

static bool is_cpu(const struct halo_device *device)
{
    return !strcmp(halo_device_info(device)->backend, "cpu");
}

static struct halo_device_params device_params(const struct options *options, bool on_cpu)
{
    return (struct halo_device_params){
        .backend = on_cpu ? "cpu" : options->backend,
        .index = on_cpu ? 0 : (int)options->device,
        .threads = (int)options->threads,
        .isa = options->isa,
    };
}

static void start_nvdec(struct hardware *hardware)
{
    const struct options *options = hardware->options;
    const struct halo_device_info *info = halo_device_info(hardware->chosen);
    struct halo_device *gpu = hardware->chosen;
    if (strcmp(info->backend, "cuda") != 0 || info->index != options->device) {
        struct halo_device_params params = { .backend = "cuda", .index = (int)options->device };
        if (insists_on_nvdec(options))
            halo_device_open(&hardware->decoding_gpu, &params, nullptr);
        gpu = hardware->decoding_gpu;
    }
    if (!gpu || nvdec_start(&hardware->nvdec, gpu) < 0)
        return;
    hardware->decoding.nvdec = &hardware->nvdec;
    hardware->decoding.device_budget = (int64_t)halo_device_info(gpu)->free_bytes / 4;
}

static void *open_devices(void *opaque)
{
    struct hardware *hardware = opaque;
    const struct options *options = hardware->options;
    bool claimed =
        hardware->wants_nvdec && nvdec_claim(&hardware->nvdec, (int)options->device) >= 0;
    struct halo_device_params params = device_params(options, hardware->prefers_cpu);
    hardware->status = halo_device_open(&hardware->chosen, &params, &hardware->error);
    if (hardware->status == HALO_OK && claimed)
        start_nvdec(hardware);
    return nullptr;
}

static bool may_be_small(const struct options *options, const struct location *input)
{
    struct stat file;
    bool is_watched = options->preview || !(options->output || options->format || options->check);
    if (is_watched || options->live || input->kind != LOCATION_FILE)
        return false;
    return options->frames || options->duration || options->part.count ||
           (!options->loop && !stat(input->name, &file) && file.st_size < LARGE_FILE);
}

int hardware_start(struct hardware *hardware, const struct options *options,
                   const struct location *input)
{
    hardware->options = options;
    hardware->wants_nvdec = insists_on_nvdec(options) ||
                            (allows(options->decoder, "nvdec") && allows(options->backend, "cuda"));
    bool is_free_to_choose =
        !is_named(options->backend) && !options->device && !insists_on_nvdec(options);
    if (is_free_to_choose && may_be_small(options, input))
        return 0;
    int err = AVERROR(pthread_create(&hardware->opener, nullptr, open_devices, hardware));
    hardware->opening = err >= 0;
    return err;
}

static void wait_for_opener(struct hardware *hardware)
{
    if (hardware->opening)
        pthread_join(hardware->opener, nullptr);
    hardware->opening = false;
}

static void note_stand_in(const struct hardware *hardware, const char *cause)
{
    note("using the %s back end instead: %s", halo_device_info(hardware->device)->backend, cause);
}

static void provide_for_decoding(struct hardware *hardware)
{
    const struct options *options = hardware->options;
    struct decoding_means *means = &hardware->decoding;
    hardware->decoded.device = is_cpu(hardware->chosen) ? nullptr : hardware->chosen;
    means->pool = &hardware->decoded;
    means->nvdec_only = insists_on_nvdec(options);
    means->lanes = (int)options->decoders;
    means->host_budget = options->decode_memory ? options->decode_memory : DEFAULT_HOST_BUDGET;
    if (options->decode_memory)
        means->device_budget = FFMIN(options->decode_memory, 3 * means->device_budget);
    means->should_stop = stop_requested;
    means->tally = &hardware->tally;
}

int hardware_settle(struct hardware *hardware, const struct halo_filters *filters,
                    const AVFormatContext *catalog)
{
    if (!hardware->opening) {
        const AVStream *track = catalog->streams[catalog_main_track(catalog)];
        bool with_nvdec = hardware->wants_nvdec && nvdec_is_exact(track->codecpar);
        hardware->prefers_cpu =
            !forecast_favours_gpu(hardware->options, filters, catalog, with_nvdec);
        hardware->wants_nvdec = with_nvdec && !hardware->prefers_cpu;
        open_devices(hardware);
    }
    wait_for_opener(hardware);
    if (hardware->status != HALO_OK)
        return fail_engine(hardware->status, &hardware->error);
    if (insists_on_nvdec(hardware->options) && !hardware->decoding.nvdec)
        return fail(AVERROR(ENOSYS), "cannot use NVDEC: it needs an NVIDIA GPU with its driver's "
                                     "libnvcuvid, and an FFmpeg built for it; use --decoder auto");
    hardware->device = hardware->chosen;
    if (halo_device_info(hardware->chosen)->passed_over[0])
        note_stand_in(hardware, halo_device_info(hardware->chosen)->passed_over);
    provide_for_decoding(hardware);
    hardware->decoding.frames = forecast_frames(hardware->options, catalog);
    return 0;
}

bool hardware_give_way(struct hardware *hardware, int status, const struct halo_error *error)
{
    struct halo_device_params params = device_params(hardware->options, true);
    if ((status != HALO_NO_MEMORY && status != HALO_DEVICE_FAILED) ||
        is_named(hardware->options->backend) || is_cpu(hardware->device) ||
        atomic_exchange(&hardware->gave_way, true) ||
        halo_device_open(&hardware->stand_in, &params, nullptr) != HALO_OK)
        return false;
    hardware->device = hardware->stand_in;
    note_stand_in(hardware, error->message);
    return true;
}

void hardware_close(struct hardware *hardware)
{
    wait_for_opener(hardware);
    hardware->device = nullptr;
    frame_pool_close(&hardware->decoded);
    nvdec_close(&hardware->nvdec);
    halo_device_close(&hardware->decoding_gpu);
    halo_device_close(&hardware->stand_in);
    halo_device_close(&hardware->chosen);
}
