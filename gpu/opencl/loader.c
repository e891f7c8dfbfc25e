#include "gpu/opencl/loader.h"

#include <dlfcn.h>

#include <libavutil/macros.h>

#include "core/error.h"

static bool find_functions(struct opencl_api *api)
{
    /* Never closed: drivers keep threads of their own. */
    void *library = dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_LOCAL);
    bool found = library;
#define FIND_FUNCTION(name) found = found && (api->name = dlsym(library, #name));
    OPENCL_FUNCTIONS(FIND_FUNCTION)
    return found;
}

int opencl_load(struct opencl_api *api, cl_device_id devices[MAX_OPENCL_DEVICES],
                struct halo_error *error)
{
    if (!find_functions(api))
        return FAILURE(error, HALO_UNAVAILABLE,
                       "no OpenCL 1.2 loader is installed (libOpenCL.so.1); install your GPU's "
                       "OpenCL driver");

    cl_platform_id platforms[16];
    cl_uint platform_count = 0, count = 0;
    api->clGetPlatformIDs(FF_ARRAY_ELEMS(platforms), platforms, &platform_count);
    for (cl_uint i = 0; i < FFMIN(platform_count, FF_ARRAY_ELEMS(platforms)); i++) {
        cl_uint found = 0;
        api->clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, MAX_OPENCL_DEVICES - count,
                            devices + count, &found);
        count = FFMIN(count + found, MAX_OPENCL_DEVICES);
    }
    if (!count)
        return FAILURE(error, HALO_UNAVAILABLE,
                       "OpenCL has no devices; install your GPU's OpenCL driver");
    return count;
}

int opencl_check(cl_int result, const char *call, struct halo_error *error)
{
    if (result == CL_SUCCESS)
        return HALO_OK;
    bool full = result == CL_MEM_OBJECT_ALLOCATION_FAILURE || result == CL_OUT_OF_HOST_MEMORY ||
                result == CL_INVALID_BUFFER_SIZE;
    return FAILURE(error, full ? HALO_NO_MEMORY : HALO_DEVICE_FAILED,
                   "%s failed with OpenCL error %d%s; the cpu back end gives the same result", call,
                   result, full ? " (no room)" : "");
}
