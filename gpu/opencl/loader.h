/* OpenCL's functions, found at run time, so that halo starts where no loader is installed. */
#ifndef HALO_GPU_OPENCL_LOADER_H
#define HALO_GPU_OPENCL_LOADER_H

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include "halo.h"

#define OPENCL_FUNCTIONS(X)                                                                        \
    X(clBuildProgram)                                                                              \
    X(clCreateBuffer)                                                                              \
    X(clCreateCommandQueue)                                                                        \
    X(clCreateContext)                                                                             \
    X(clCreateKernel)                                                                              \
    X(clCreateProgramWithSource)                                                                   \
    X(clEnqueueBarrierWithWaitList)                                                                \
    X(clEnqueueFillBuffer)                                                                         \
    X(clEnqueueMapBuffer)                                                                          \
    X(clEnqueueMarkerWithWaitList)                                                                 \
    X(clEnqueueNDRangeKernel)                                                                      \
    X(clEnqueueReadBuffer)                                                                         \
    X(clEnqueueReadBufferRect)                                                                     \
    X(clEnqueueUnmapMemObject)                                                                     \
    X(clEnqueueWriteBuffer)                                                                        \
    X(clEnqueueWriteBufferRect)                                                                    \
    X(clFinish)                                                                                    \
    X(clFlush)                                                                                     \
    X(clGetDeviceIDs)                                                                              \
    X(clGetDeviceInfo)                                                                             \
    X(clGetPlatformIDs)                                                                            \
    X(clGetProgramBuildInfo)                                                                       \
    X(clReleaseCommandQueue)                                                                       \
    X(clReleaseContext)                                                                            \
    X(clReleaseEvent)                                                                              \
    X(clReleaseKernel)                                                                             \
    X(clReleaseMemObject)                                                                          \
    X(clReleaseProgram)                                                                            \
    X(clSetKernelArg)                                                                              \
    X(clWaitForEvents)

#define OPENCL_POINTER(name) typeof(name) *(name);
struct opencl_api {
    OPENCL_FUNCTIONS(OPENCL_POINTER)
};

constexpr int MAX_OPENCL_DEVICES = 32;

/* Fills `api`, and lists the devices of all platforms. Returns their count, or why there are none.
 */
int opencl_load(struct opencl_api *api, cl_device_id devices[MAX_OPENCL_DEVICES],
                struct halo_error *error);

/* Turns the result of `call` into a status. */
int opencl_check(cl_int result, const char *call, struct halo_error *error);

#endif
