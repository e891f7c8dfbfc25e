#include "core/needs.h"

#include <libavutil/common.h>

/* Narrows positions along an axis, which may lie past its edges, to the samples behind them. */
static void bring_inside(int *from, int *to, int size, enum border border)
{
    int first = size, last = -1;
    for (int i = *from; i < *to; i++) {
        int source = border_index(i, size, border);
        if (source >= 0) {
            first = FFMIN(first, source);
            last = FFMAX(last, source);
        }
    }
    /* Even a pass that reads only zeros has an input, which must exist. */
    *from = last < 0 ? 0 : first;
    *to = last < 0 ? 1 : last + 1;
}

static void reach_along(const struct pass *pass, int input, int *from, int *to)
{
    struct sweep sweep = pass->sweep;
    if (pass->primitive == PRIMITIVE_RESAMPLE) {
        *to = (int)pass->weights[*to - 1] + sweep.taps;
        *from = (int)pass->weights[*from];
    } else if (input == 0) {
        *to += sweep.first + sweep.taps + 2;
        *from = *from / SLIDE_GROUP * SLIDE_GROUP + sweep.first - 2;
    } else {
        *to = (*to - 1) / SLIDE_GROUP + sweep.taps / SLIDE_GROUP;
        *from /= SLIDE_GROUP;
    }
}

static struct rect area_read(const struct pass *pass, int input, const struct plane *plane)
{
    struct rect area = { pass->area.x0 - pass->radius_x, pass->area.y0 - pass->radius_y,
                         pass->area.x1 + pass->radius_x, pass->area.y1 + pass->radius_y };
    if (pass->primitive == PRIMITIVE_BLEND)
        return input ? rect_intersection(area, pass->inside) : area;
    if (pass->primitive == PRIMITIVE_RESAMPLE || pass->primitive == PRIMITIVE_SLIDE)
        reach_along(pass, input, pass->sweep.vertical ? &area.y0 : &area.x0,
                    pass->sweep.vertical ? &area.y1 : &area.x1);
    bring_inside(&area.x0, &area.x1, plane->width, pass->border);
    bring_inside(&area.y0, &area.y1, plane->height, pass->border);
    return area;
}

void plan_work_out_needs(struct plan *plan)
{
    for (int p = plan->pass_count - 1; p >= 0; p--) {
        struct pass *pass = &plan->passes[p];
        for (int i = 0; i < pass->output_count; i++) {
            const struct plane *plane = &plan->planes[pass->outputs[i]];
            if (plane->home == PLANE_OUTPUT)
                pass->area = (struct rect){ 0, 0, plane->width, plane->height };
        }
        if (rect_empty(pass->area))
            continue;
        pass->area.x0 &= ~15;
        if (pass->primitive == PRIMITIVE_BLEND &&
            rect_empty(rect_intersection(pass->area, pass->inside)))
            pass->input_count = 1;

        for (int i = 0; i < pass->input_count; i++) {
            struct plane *plane = &plan->planes[pass->inputs[i]];
            if (plane->producer < 0)
                continue;
            struct pass *producer = &plan->passes[plane->producer];
            producer->area = rect_union(producer->area, area_read(pass, i, plane));
            /* The last frame is read again after the stream ends, so it too must outlast a tick. */
            int age = pass->delay - FFMIN(pass->first_frame, 0) - plane->delay;
            plane->slots = FFMAX(plane->slots, age + 1);
        }
    }
}
