#include "io/devices.h"

#include <dlfcn.h>

#include <libavdevice/version.h>

#include "io/report.h"

int devices_load()
{
    void *library = dlopen("libavdevice.so." AV_STRINGIFY(LIBAVDEVICE_VERSION_MAJOR), RTLD_LAZY);
    void (*register_all)(void) = library ? dlsym(library, "avdevice_register_all") : nullptr;
    if (!register_all)
        return fail(AVERROR(ENOSYS), "cameras and other devices need libavdevice: %s", dlerror());
    register_all();
    return 0;
}
