#include "core/range.h"

#include <math.h>

#include <libavutil/macros.h>
#include <libavutil/mem.h>

/* range_weight raises to this power. */
static constexpr int POWER = 16;

static float *add_neighbour(float *next, int x, int y, int frame, double closeness)
{
    next[NEIGHBOUR_X] = x;
    next[NEIGHBOUR_Y] = y;
    next[NEIGHBOUR_FRAME] = frame;
    next[NEIGHBOUR_CLOSENESS] = closeness;
    return next + NEIGHBOUR_FIELDS;
}

struct channel channel_range_mean(struct channel x, struct neighbourhood n)
{
    int most = (2 * n.radius_x + 1) * (2 * n.radius_y + 1) + n.past_frames;
    if (most == 1 || n.tolerance == 0)
        return x;
    float *neighbours = channel_alloc_weights(x, most * NEIGHBOUR_FIELDS), *next = neighbours;
    if (!neighbours)
        return x;

    double closest = 1 + n.noise / n.tolerance / POWER;
    for (int frame = 0; frame < n.past_frames; frame++)
        next = add_neighbour(next, 0, 0, frame, closest);
    int spacing = FFMAX(n.spacing, 1);
    for (int j = -n.radius_y; j <= n.radius_y; j += spacing) {
        for (int i = -n.radius_x; i <= n.radius_x; i += spacing) {
            double across = i * (1 << x.shift_x), down = j * (1 << x.shift_y);
            double spatial =
                n.sigma ? (across * across + down * down) / (2 * n.sigma * n.sigma) : 0;
            if (i || j)
                next =
                    add_neighbour(next, i, j, n.past_frames, closest - 1 + exp(-spatial / POWER));
        }
    }

    int patch = 2 * n.patch_radius + 1;
    struct pass pass = {
        .primitive = PRIMITIVE_RANGE,
        .radius_x = n.radius_x + n.patch_radius,
        .radius_y = n.radius_y + n.patch_radius,
        .first_frame = -n.past_frames,
        .patch_radius = n.patch_radius,
        .weights = neighbours,
        .weight_count = next - neighbours,
        .gain = fmin(1 / (POWER * n.tolerance * patch * patch * x.level * x.level), 1e30),
    };
    x = channel_apply(x, pass);
    av_free(neighbours);
    return x;
}
