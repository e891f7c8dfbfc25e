/* When preloaded, makes one kind of call fail. FAULTS_KIND names the kind, and FAULTS_AFTER how
 * many calls succeed first; all later ones fail, or with FAULTS_ONCE only one. The file
 * FAULTS_WITNESS is made when a call has failed.
 *
 *   memory  allocations as large as a frame
 *   write   writes to a regular file
 *   reopen  opening a file on any thread but the first, which does not fail but waits for a signal
 *   cl...   that OpenCL call. The OpenCL device also passes for a GPU, so that `auto` takes it. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define REAL(function) ((typeof(function) *)dlsym(RTLD_NEXT, #function))

enum {
    FRAME_BYTES = 80000
};

static bool fault_begins_with(const char *prefix)
{
    const char *fault = getenv("FAULTS_KIND");
    return fault && !strncmp(fault, prefix, strlen(prefix));
}

static bool fails(const char *kind)
{
    static atomic_long calls;
    const char *after = getenv("FAULTS_AFTER"), *witness = getenv("FAULTS_WITNESS");
    if (!fault_begins_with(kind) || !after || !witness)
        return false;
    long late = calls++ - strtol(after, nullptr, 10);
    if (late < 0 || (late > 0 && getenv("FAULTS_ONCE")))
        return false;
    close(creat(witness, 0600));
    return true;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

/* ---- Memory and files ---- */

int posix_memalign(void **memory, size_t alignment, size_t size)
{
    return size >= FRAME_BYTES && fails("memory") ? ENOMEM
                                                  : REAL(posix_memalign)(memory, alignment, size);
}

void *aligned_alloc(size_t alignment, size_t size)
{
    return size >= FRAME_BYTES && fails("memory") ? nullptr : REAL(aligned_alloc)(alignment, size);
}

void *calloc(size_t count, size_t size)
{
    return count * size >= FRAME_BYTES && fails("memory") ? nullptr : REAL(calloc)(count, size);
}

ssize_t write(int descriptor, const void *bytes, size_t count)
{
    struct stat file;
    if (!fstat(descriptor, &file) && S_ISREG(file.st_mode) && fails("write")) {
        errno = ENOSPC;
        return -1;
    }
    return REAL(write)(descriptor, bytes, count);
}

int open64(const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    mode_t mode = flags & O_CREAT ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    if (gettid() != getpid() && fails("reopen"))
        pause();
    return REAL(open64)(path, flags, mode);
}

/* ---- OpenCL ---- */

/* halo looks its calls up in the handle, and in the global one these come first. */
void *dlopen(const char *name, int flags)
{
    if (name && !strcmp(name, "libOpenCL.so.1") && fault_begins_with("cl"))
        return REAL(dlopen)(name, flags | RTLD_GLOBAL) ? REAL(dlopen)(nullptr, flags) : nullptr;
    return REAL(dlopen)(name, flags);
}

int glob(const char *pattern, int flags, int (*on_error)(const char *, int), glob_t *found)
{
    bool seeks_gpu = strstr(pattern, "nvidiactl") && fault_begins_with("cl");
    return REAL(glob)(seeks_gpu ? "/dev/null" : pattern, flags, on_error, found);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info what, size_t size, void *value,
                       size_t *written)
{
    cl_int result = REAL(clGetDeviceInfo)(device, what, size, value, written);
    if (what == CL_DEVICE_TYPE)
        *(cl_device_type *)value = CL_DEVICE_TYPE_GPU;
    if (what == CL_DEVICE_LOCAL_MEM_SIZE)
        *(cl_ulong *)value = 32 << 10;
    return result;
}

static void *refuse(cl_int *result, cl_int code)
{
    if (result)
        *result = code;
    return nullptr;
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint count,
                           const cl_device_id *devices,
                           void (*notify)(const char *, const void *, size_t, void *), void *opaque,
                           cl_int *result)
{
    return fails(__func__)
               ? refuse(result, CL_DEVICE_NOT_AVAILABLE)
               : REAL(clCreateContext)(properties, count, devices, notify, opaque, result);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int *result)
{
    return fails(__func__) ? refuse(result, CL_OUT_OF_RESOURCES)
                           : REAL(clCreateCommandQueue)(context, device, properties, result);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                      cl_int *result)
{
    return fails(__func__) ? refuse(result, CL_MEM_OBJECT_ALLOCATION_FAILURE)
                           : REAL(clCreateBuffer)(context, flags, size, host, result);
}

cl_kernel clCreateKernel(cl_program program, const char *name, cl_int *result)
{
    return fails(__func__) ? refuse(result, CL_OUT_OF_RESOURCES)
                           : REAL(clCreateKernel)(program, name, result);
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    return fails(__func__) ? CL_OUT_OF_RESOURCES : REAL(clSetKernelArg)(kernel, index, size, value);
}

static void dawdle([[maybe_unused]] void *unused)
{
    usleep(20000);
}

/* Late, so that it is still queued when a flush fails, and its source must outlive that. */
cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                            size_t size, const void *host, cl_uint count, const cl_event *events,
                            cl_event *event)
{
    if (fault_begins_with("clFlush"))
        REAL(clEnqueueNativeKernel)(queue, dawdle, nullptr, 0, 0, nullptr, nullptr, 0, nullptr,
                                    nullptr);
    return REAL(clEnqueueWriteBuffer)(queue, buffer, blocks, offset, size, host, count, events,
                                      event);
}

cl_int clFlush(cl_command_queue queue)
{
    return fails(__func__) ? CL_OUT_OF_RESOURCES : REAL(clFlush)(queue);
}

cl_int clWaitForEvents(cl_uint count, const cl_event *events)
{
    return fails(__func__) ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
                           : REAL(clWaitForEvents)(count, events);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
