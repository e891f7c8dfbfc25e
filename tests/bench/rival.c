#include "tests/bench/rival.h"

#include <libavutil/common.h>
#include <libavutil/lfg.h>

#include "tests/bench/rungs.h"

void must_cuda(cudaError_t result)
{
    if (result != cudaSuccess)
        stop("CUDA", cudaGetErrorString(result));
}

static void run_rival(void *opaque, int count)
{
    struct rival *rival = opaque;
    struct rig *rig = rival->rig;
    for (int i = 0; i < count; i++)
        rival->launch(rival, rig->inputs[i % rig->buffer_count],
                      rig->outputs[i % rig->buffer_count]);
    must_cuda(cudaGetLastError());
    must_cuda(cudaStreamSynchronize(rig->queue));
}

double time_rival(struct rival *rival)
{
    struct rig *rig = rival->rig;
    must_cuda(cudaMemsetAsync(rig->outputs[0], 0xFF, rig->program.output.size, rig->queue));
    return measure(run_rival, rival);
}

static double sample_at(const struct rig *rig, const void *plane, int x, int y)
{
    struct halo_format format = rig->host.format;
    size_t i =
        (size_t)av_clip(y, 0, format.height - 1) * format.width + av_clip(x, 0, format.width - 1);
    int type = rig->plan.input.components[COMPONENT_Y].samples.type;
    if (type == SAMPLE_F32)
        return ((const float *)plane)[i] * 255.0;
    return type == SAMPLE_U8 ? ((const uint8_t *)plane)[i] : ((const uint16_t *)plane)[i];
}

double share_incorrect(struct rig *rig, const struct mask *mask, double levels)
{
    enum {
        PLACES = 2000
    };
    struct halo_format format = rig->host.format;
    const void *output = rig_output(rig);
    bool floats = rig->plan.input.components[COMPONENT_Y].samples.type == SAMPLE_F32;
    double tolerance = floats ? 0.002 : levels;
    AVLFG random;
    av_lfg_init(&random, 1);
    int wrong = 0;
    for (int n = 0; n < PLACES; n++) {
        int x = n < 4 ? n % 2 * (format.width - 1) : (int)(av_lfg_get(&random) % format.width);
        int y = n < 4 ? n / 2 * (format.height - 1) : (int)(av_lfg_get(&random) % format.height);
        double sum = 0;
        for (int i = 0; i < mask->width * mask->height; i++)
            sum += mask->weights[i] * sample_at(rig, rig->host.memory,
                                                x + i % mask->width - mask->width / 2,
                                                y + i / mask->width - mask->height / 2);
        wrong += !(fabs(sample_at(rig, output, x, y) - sum) <= tolerance);
    }
    return (double)wrong / PLACES;
}

void check_correlation(struct rig *rig, const struct mask *mask, const char *who)
{
    if (share_incorrect(rig, mask, 0.502) > 0)
        stop(who, "the output is not the reference's");
}

static void copy_plane(const struct rival *rival, void *input, void *output)
{
    must_cuda(cudaMemcpyAsync(output, input, rival->rig->host.size, cudaMemcpyDeviceToDevice,
                              rival->rig->queue));
}

static void multiply_and_add(const struct rival *rival, void *input, void *output)
{
    *(double *)rival->state = launch_fma_loop(input, output, rival->rig->queue);
}

void measure_ceilings(struct bench *bench)
{
    struct rig rig;
    rig_open(&rig, bench->cuda,
             (struct halo_format){ "grayf32le", 16384, 8192, .full_range = false }, "identity");
    double fmas = 0;
    struct rival copy = { .launch = copy_plane, .rig = &rig };
    struct rival arithmetic = { .launch = multiply_and_add, .rig = &rig, .state = &fmas };
    bench->bytes_a_microsecond = 2 * rig.host.size / time_rival(&copy);
    double time = time_rival(&arithmetic);
    bench->fmas_a_microsecond = fmas / time;
    rig_close(&rig);
    printf("- ceilings: device copy %.0f GB/s, %.1f T FMA/s\n", bench->bytes_a_microsecond / 1e3,
           bench->fmas_a_microsecond / 1e6);
}
