/* Builds kernels at run time, from the same source that nvcc builds. */
#include <string.h>

#include <libavutil/mem.h>

#include "core/error.h"
#include "gpu/opencl/opencl.h"

/* The Makefile joins the headers into one text. */
static const char kernel_source[] = {
#embed "kernels.cl" suffix(, 0)
};

static int explain_failure(struct opencl *cl, cl_program program, const char *name,
                           struct halo_error *error)
{
    size_t size = 0;
    cl->api.clGetProgramBuildInfo(program, cl->device, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size);
    char *log = av_mallocz(size + 1);
    if (!log)
        return OUT_OF_MEMORY(error);
    cl->api.clGetProgramBuildInfo(program, cl->device, CL_PROGRAM_BUILD_LOG, size, log, nullptr);
    const char *first_error = strstr(log, "error");
    error_describe(error, "the OpenCL compiler refused %s: %.200s", name,
                   first_error ? first_error : log);
    av_free(log);
    return HALO_DEVICE_FAILED;
}

int opencl_build(struct opencl *cl, cl_kernel *kernel, const char *name, const char *definition,
                 struct halo_error *error)
{
    cl_int result;
    const char *texts[] = { kernel_source, definition };
    cl_program program = cl->api.clCreateProgramWithSource(cl->context, 2, texts, nullptr, &result);
    if (!program)
        return opencl_check(result, "clCreateProgramWithSource", error);

    const char *options = "-w -cl-std=CL1.2 -cl-fp32-correctly-rounded-divide-sqrt";
    int status =
        CALL(cl, error, clBuildProgram, program, 1, &cl->device, options, nullptr, nullptr);
    if (status == HALO_OK) {
        *kernel = cl->api.clCreateKernel(program, name, &result);
        status = opencl_check(result, "clCreateKernel", error);
    } else if (status == HALO_DEVICE_FAILED) {
        status = explain_failure(cl, program, name, error);
    }
    cl->api.clReleaseProgram(program);
    return status;
}
