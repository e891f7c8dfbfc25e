#include <math.h>

#include <libavutil/mathematics.h>

#include "core/linear.h"
#include "filters/filters.h"

struct motion {
    const AVClass *class;
    double length, angle;
};

/* Makes right angles and diagonals exact, and hides the last bits in which libms differ. */
static double snap(double value)
{
    return rint(value * 65536) / 65536;
}

/* Steps along the line's longer axis. Each step weighs as much of the line as it holds, shared
 * between the two nearest pixels across it. */
static struct channel lower(struct channel x, const void *options)
{
    const struct motion *o = options;
    double dx = snap(cos(o->angle * M_PI / 180)), dy = -snap(sin(o->angle * M_PI / 180));
    bool steep = fabs(dy) > fabs(dx);
    double half = o->length / 2 * fabs(steep ? dy : dx), slope = steep ? dx / dy : dy / dx;
    int long_radius = ceil(half - 0.5), short_radius = ceil(long_radius * fabs(slope));
    int width = 2 * (steep ? short_radius : long_radius) + 1;
    int height = 2 * (steep ? long_radius : short_radius) + 1;

    double taps[MAX_DENSE_SIZE * MAX_DENSE_SIZE] = {}, *centre = taps + width * height / 2;
    for (int i = -long_radius; i <= long_radius; i++)
        for (int j = floor(i * slope); j <= ceil(i * slope); j++)
            centre[steep ? i * width + j : j * width + i] =
                fmin(half + 0.5 - fabs((double)i), 1) * (1 - fabs(j - i * slope));
    return channel_dense(x, (struct taps){ taps, width, height },
                         taps_default_scale(taps, width * height), 0);
}

static const AVOption options[] = {
    NUMBER_OPTION(struct motion, length, "of the streak, in pixels", 15, 1, MAX_DENSE_SIZE),
    NUMBER_OPTION(struct motion, angle, "degrees anticlockwise from horizontal", 0, -360, 360),
    {},
};

const struct filter_type motion_filter = {
    .name = "motion",
    .summary = "blur along a line",
    .planes = "yuv",
    .options = options,
    .size = sizeof(struct motion),
    .lower = lower,
};
