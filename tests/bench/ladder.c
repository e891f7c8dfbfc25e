/* What each technique buys, from a naive kernel up to halo's. */
#include "tests/bench/rival.h"
#include "tests/bench/rungs.h"

enum contender {
    TEXTBOOK,
    HALO_CUDA,
    HALO_OPENCL,
};

static const struct rung {
    const char *name;
    bool separable;
    enum contender contender;
    void (*launch)(struct rung_job job);
} rungs[] = {
    { "dense: naive, global memory", false, TEXTBOOK, launch_naive },
    { "dense: shared tile", false, TEXTBOOK, launch_shared_tile },
    { "dense: shared tile, constant weights", false, TEXTBOOK, launch_constant_weights },
    { "dense: halo, CUDA", false, HALO_CUDA, nullptr },
    { "dense: halo, OpenCL", false, HALO_OPENCL, nullptr },
    { "separable: texture", true, TEXTBOOK, launch_separable_texture },
    { "separable: texture, shared tile", true, TEXTBOOK, launch_separable_shared },
    { "separable: halo, CUDA", true, HALO_CUDA, nullptr },
    { "separable: halo, OpenCL", true, HALO_OPENCL, nullptr },
};

static const struct step {
    int width, height, size;
} steps[] = {
    { 8192, 8192, 3 },  { 8192, 8192, 5 },  { 8192, 8192, 7 },  { 8192, 8192, 9 },
    { 8192, 8192, 11 }, { 8192, 8192, 13 }, { 8192, 8192, 15 }, { 600, 400, 7 },
};

struct climb {
    const struct rung *rung;
    struct rung_job job;
    cudaTextureObject_t textures[MAX_RIG_BUFFERS];
};

static cudaTextureObject_t texture_of(void *plane, struct halo_format format)
{
    struct cudaResourceDesc resource = {
        .resType = cudaResourceTypePitch2D,
        .res.pitch2D = { plane,
                         { 32, 0, 0, 0, cudaChannelFormatKindFloat },
                         format.width,
                         format.height,
                         format.width * sizeof(float) },
    };
    struct cudaTextureDesc sampling = { .addressMode = { cudaAddressModeClamp,
                                                         cudaAddressModeClamp } };
    cudaTextureObject_t texture;
    must_cuda(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
    return texture;
}

static void launch(const struct rival *rival, void *input, void *output)
{
    const struct climb *climb = rival->state;
    struct rung_job job = climb->job;
    job.input = input;
    job.output = output;
    for (int i = 0; i < rival->rig->buffer_count; i++)
        if (rival->rig->inputs[i] == input)
            job.input_texture = climb->textures[i];
    climb->rung->launch(job);
}

static double time_textbook(struct rig *rig, const struct rung *rung, struct mask *mask)
{
    struct halo_format format = rig->host.format;
    void *weights, *between;
    must_cuda(cudaMalloc(&weights, sizeof mask->weights));
    must_cuda(cudaMalloc(&between, rig->host.size));
    rig_copy(rig, true, mask->weights, weights, sizeof mask->weights);
    must_cuda(rung->separable ? set_constant_weights(mask->line, mask->width)
                              : set_constant_weights(mask->weights, mask->width * mask->height));
    struct climb climb = {
        .rung = rung,
        .job = { .weights = weights,
                 .between = between,
                 .between_texture = texture_of(between, format),
                 .width = format.width,
                 .height = format.height,
                 .size = mask->width,
                 .stream = rig->queue },
    };
    for (int i = 0; i < rig->buffer_count; i++)
        climb.textures[i] = texture_of(rig->inputs[i], format);

    double time = time_rival(&(struct rival){ launch, rig, mask, &climb });

    for (int i = 0; i < rig->buffer_count; i++)
        must_cuda(cudaDestroyTextureObject(climb.textures[i]));
    must_cuda(cudaDestroyTextureObject(climb.job.between_texture));
    must_cuda(cudaFree(between));
    must_cuda(cudaFree(weights));
    return time;
}

/* Rungs come in order, so one rig serves for as long as the mask and the device stay the same. */
static void climb_step(const struct bench *bench, struct step step, double *times)
{
    static struct mask mask;
    struct halo_format format = { "grayf32le", step.width, step.height, .full_range = true };
    struct rig rig = {};
    for (size_t r = 0; r < FF_ARRAY_ELEMS(rungs); r++) {
        const struct rung *rung = &rungs[r];
        struct halo_device *device = rung->contender == HALO_OPENCL ? bench->opencl : bench->cuda;
        if (rig.gpu && &rig.gpu->base != device) {
            rig_close(&rig);
            rig.gpu = nullptr;
        }
        times[r] = NAN;
        if (!device)
            continue;
        if (rung->separable)
            mask_make_separable(&mask, step.size);
        else
            mask_make_dense(&mask, step.size, step.size);
        if (!rig.gpu)
            rig_open(&rig, device, format, mask.filter);
        times[r] = rung->launch ? time_textbook(&rig, rung, &mask) : measure(rig_run, &rig);
        check_correlation(&rig, &mask, rung->name);
    }
    if (rig.gpu)
        rig_close(&rig);
}

void bench_ladder(const struct bench *bench)
{
    double times[FF_ARRAY_ELEMS(steps)][FF_ARRAY_ELEMS(rungs)];
    for (size_t s = 0; s < FF_ARRAY_ELEMS(steps); s++)
        climb_step(bench, steps[s], times[s]);

    printf("\n| Ladder, µs |");
    for (const struct step *step = steps; step < steps + FF_ARRAY_ELEMS(steps); step++) {
        printf(" %dx%d", step->size, step->size);
        printf(step->width == steps->width ? " |" : " at %dx%d |", step->width, step->height);
    }
    printf("\n|---|");
    for (size_t s = 0; s < FF_ARRAY_ELEMS(steps); s++)
        printf("--:|");
    size_t halo = 0;
    for (size_t r = 0; r < FF_ARRAY_ELEMS(rungs); r++) {
        printf("\n| %s |", rungs[r].name);
        for (size_t s = 0; s < FF_ARRAY_ELEMS(steps); s++)
            print_time(times[s][r]);
        halo = rungs[r].contender == HALO_CUDA && !rungs[r].separable ? r : halo;
    }
    printf("\n| naive / halo's dense, CUDA |");
    for (size_t s = 0; s < FF_ARRAY_ELEMS(steps); s++)
        print_ratio(times[s][0] / times[s][halo]);
    printf("\n");
}
