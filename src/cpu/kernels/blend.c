#include <libavutil/macros.h>

#include "cpu/kernels/kernels.h"
#include "cpu/kernels/rows.h"
#include "cpu/kernels/vector.h"

/* Outside the region, only the part of the row around it is ever turned into floats. */
void FOR_THIS_ISA(blend)(struct strip *strip)
{
    const struct pass *pass = strip->pass;
    struct view output = strip->outputs[0];
    output.own_floats = false; /* what follows the region in a row is not slack */
    struct strip part = *strip;
    part.area = rect_intersection(strip->area, strip->inside);
    int pitch = FFALIGN(pass->inside.x1 - pass->inside.x0, 16), x0 = part.area.x0,
        x1 = part.area.x1;

    for (int y = strip->area.y0; y < strip->area.y1; y++) {
        copy_row(strip, y);
        if (y < part.area.y0 || y >= part.area.y1 || x0 >= x1)
            continue;
        const float *outside = read_row(&part, &strip->inputs[0], y, 0);
        const float *inside = read_row(&part, &strip->inputs[1], y, 1);
        const float *shares =
            // NOLINTNEXTLINE(*NullPointerArithm): there are weights if they have a count
            pass->weight_count ? pass->weights + (y - pass->inside.y0) * pitch : nullptr;
        float *out = ring_row(&strip->spare, 0);
        for (int x = x0; x < x1; x += LANES) {
            real share = shares ? real_load(shares + x - pass->inside.x0) : real_of(1);
            real_store(out + x, blend(real_load(outside + x), real_load(inside + x), share));
        }
        pack_row(&output, y, out + x0, x0, x1);
    }
}
