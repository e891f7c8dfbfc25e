#include "tests/bench/npp.h"

#include <nppi_filtering_functions.h>

struct npp_call {
    enum operation operation;
    NppStreamContext context;
    void *weights, *scratch; /* on the device */
};

static NppStreamContext context_for(cudaStream_t stream)
{
    struct cudaDeviceProp device;
    must_cuda(cudaGetDeviceProperties(&device, 0));
    return (NppStreamContext){
        .hStream = stream,
        .nMultiProcessorCount = device.multiProcessorCount,
        .nMaxThreadsPerMultiProcessor = device.maxThreadsPerMultiProcessor,
        .nMaxThreadsPerBlock = device.maxThreadsPerBlock,
        .nSharedMemPerBlock = device.sharedMemPerBlock,
        .nCudaDevAttrComputeCapabilityMajor = device.major,
        .nCudaDevAttrComputeCapabilityMinor = device.minor,
        .nStreamFlags = cudaStreamNonBlocking,
    };
}

static NppStatus call_npp(const struct rival *rival, void *in, void *out)
{
    const struct npp_call *call = rival->state;
    struct halo_format format = rival->rig->host.format;
    int pitch = rival->rig->program.input.pitches[0], taps = rival->mask->width;
    int type = rival->rig->plan.input.components[COMPONENT_Y].samples.type;
    NppiSize size = { format.width, format.height }, window = { taps, rival->mask->height };
    NppiPoint origin = { 0, 0 }, anchor = { (window.width - 1) / 2, (window.height - 1) / 2 };
    NppiBorderType border = NPP_BORDER_REPLICATE;

    switch (call->operation) {
    case OPERATION_DENSE:
        if (type == SAMPLE_F32)
            return nppiFilterBorder_32f_C1R_Ctx(in, pitch, size, origin, out, pitch, size,
                                                call->weights, window, anchor, border,
                                                call->context);
        if (type == SAMPLE_U16)
            return nppiFilterBorder32f_16u_C1R_Ctx(in, pitch, size, origin, out, pitch, size,
                                                   call->weights, window, anchor, border,
                                                   call->context);
        return nppiFilterBorder32f_8u_C1R_Ctx(in, pitch, size, origin, out, pitch, size,
                                              call->weights, window, anchor, border, call->context);
    case OPERATION_GAUSSIAN:
        if (type == SAMPLE_U16)
            return nppiFilterGaussAdvancedBorder_16u_C1R_Ctx(in, pitch, size, origin, out, pitch,
                                                             size, taps, call->weights, border,
                                                             call->context);
        return nppiFilterGaussAdvancedBorder_8u_C1R_Ctx(in, pitch, size, origin, out, pitch, size,
                                                        taps, call->weights, border, call->context);
    case OPERATION_BOX:
        return nppiFilterBoxBorder_8u_C1R_Ctx(in, pitch, size, origin, out, pitch, size, window,
                                              anchor, border, call->context);
    case OPERATION_MEDIAN:
        return nppiFilterMedianBorder_8u_C1R_Ctx(in, pitch, size, origin, out, pitch, size, window,
                                                 anchor, call->scratch, border, call->context);
    case OPERATION_BILATERAL:
        return nppiFilterBilateralGaussBorder_8u_C1R_Ctx(
            in, pitch, size, origin, out, pitch, size, anchor.x, 1,
            BILATERAL_RANGE * BILATERAL_RANGE, anchor.x * anchor.x / 4.0f, border, call->context);
    }
    return NPP_BAD_ARGUMENT_ERROR;
}

static void launch(const struct rival *rival, void *input, void *output)
{
    if (call_npp(rival, input, output) < 0)
        stop("NPP", "a call failed");
}

double time_npp(struct rig *rig, enum operation operation, const struct mask *mask)
{
    /* NPP convolves, so it gets the mask back to front. */
    int count = operation == OPERATION_DENSE ? mask->width * mask->height : mask->width;
    float reversed[FF_ARRAY_ELEMS(mask->weights)];
    for (int i = 0; i < count; i++)
        reversed[count - 1 - i] = operation == OPERATION_DENSE ? mask->weights[i] : mask->line[i];

    struct npp_call call = { operation, context_for(rig->queue), nullptr, nullptr };
    if (operation == OPERATION_MEDIAN) {
        Npp32u bytes = 0;
        nppiFilterMedianBorderGetBufferSize_8u_C1R_Ctx(
            (NppiSize){ rig->host.format.width, rig->host.format.height },
            (NppiSize){ mask->width, mask->height }, &bytes, NPP_BORDER_REPLICATE, call.context);
        must_cuda(cudaMalloc(&call.scratch, bytes));
    }
    must_cuda(cudaMalloc(&call.weights, sizeof reversed));
    rig_copy(rig, true, reversed, call.weights, count * sizeof *reversed);
    double time = time_rival(&(struct rival){ launch, rig, mask, &call });
    must_cuda(cudaFree(call.scratch));
    must_cuda(cudaFree(call.weights));
    return time;
}
