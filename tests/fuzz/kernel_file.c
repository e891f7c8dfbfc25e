/* Any file is either refused with a reason, or read as a full grid of finite numbers. */
#include <math.h>
#include <stdint.h>

#include <libavutil/avassert.h>
#include <libavutil/mem.h>

#include "filters/grid.h"

// NOLINTNEXTLINE(misc-use-internal-linkage): libFuzzer calls it
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = av_strndup((const char *)data, size);
    struct grid grid = {};
    struct halo_error error = { "" };
    if (grid_parse_document(&grid, text, &error) == HALO_OK) {
        av_assert0(grid.width > 0 && grid.height > 0);
        for (int i = 0; i < grid.width * grid.height; i++)
            av_assert0(isfinite(grid.values[i]));
    } else {
        av_assert0(*error.message);
    }
    av_free(grid.values);
    av_free(text);
    return 0;
}
