#include "filters/axis.h"

#include <string.h>

#include <libavutil/mem.h>

#include "core/error.h"
#include "filters/grid.h"

int axis_parse(struct axis *axis, const char *option, const char *text, struct halo_error *error)
{
    struct grid grid = {};
    struct halo_error cause;
    int status = grid_parse(&grid, text ? text : "1", &cause);
    axis->count = grid.width * grid.height;
    if (status == HALO_OK &&
        (axis->count > MAX_SEPARABLE_TAPS || (grid.width > 1 && grid.height > 1)))
        status = FAILURE(&cause, HALO_INVALID, "give one list of up to %d numbers, not %dx%d",
                         MAX_SEPARABLE_TAPS, grid.width, grid.height);
    if (status == HALO_OK) {
        memcpy(axis->taps, grid.values, axis->count * sizeof *axis->taps);
        axis->scale = taps_default_scale(axis->taps, axis->count);
    }
    av_free(grid.values);
    return status < 0 ? FAILURE(error, status, "%s: %s", option, cause.message) : HALO_OK;
}
