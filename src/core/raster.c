#include "core/raster.h"

#include <math.h>
#include <string.h>

#include <libavutil/common.h>
#include <libavutil/mem.h>

/* Keeps a coordinate that scaling has nudged off a pixel's edge from taking in the next pixel. */
static constexpr double SLACK = 1e-7;

static int first_pixel(double from, int size)
{
    return av_clipd(floor(from + SLACK), 0, size);
}

static int end_pixel(double to, int size)
{
    return av_clipd(ceil(to - SLACK), 0, size);
}

static bool fill_span(const struct raster *raster, int y, double from, double to)
{
    int x0 = first_pixel(fmin(from, to), raster->width),
        x1 = end_pixel(fmax(from, to), raster->width);
    if (x0 < x1)
        memset(raster->shares + (size_t)y * raster->width + x0, FULL_SHARE, x1 - x0);
    return x0 < x1;
}

static struct point scaled(const struct raster *raster, struct point point)
{
    return (struct point){ point.x * raster->scale.x, point.y * raster->scale.y };
}

static bool fill_box(const struct raster *raster, const struct point corners[2], bool rounded)
{
    struct point a = scaled(raster, corners[0]), b = scaled(raster, corners[1]);
    struct point centre = { (a.x + b.x) / 2, (a.y + b.y) / 2 };
    bool drawn = false;
    for (int y = first_pixel(a.y, raster->height); y < end_pixel(b.y, raster->height); y++) {
        double rise = rounded ? (av_clipd(centre.y, y, y + 1) - centre.y) / (b.y - centre.y) : 0;
        double half = (b.x - centre.x) * sqrt(fmax(1 - rise * rise, 0));
        drawn |= fill_span(raster, y, centre.x - half, centre.x + half);
    }
    return drawn;
}

bool raster_rect(const struct raster *raster, const struct point corners[2])
{
    return fill_box(raster, corners, false);
}

bool raster_ellipse(const struct raster *raster, const struct point corners[2])
{
    return fill_box(raster, corners, true);
}

static double x_on_edge(struct point a, struct point b, double y)
{
    return a.x + (b.x - a.x) * (y - a.y) / (b.y - a.y);
}

/* The pixels that an edge passes through, and those whose centres it winds around. */
bool raster_polygon(const struct raster *raster, struct points corners, int *windings)
{
    bool drawn = false;
    for (int y = 0; y < raster->height; y++) {
        memset(windings, 0, (raster->width + 1) * sizeof *windings);
        for (int i = 0; i < corners.count; i++) {
            struct point a = scaled(raster, corners.at[i]);
            struct point b = scaled(raster, corners.at[(i + 1) % corners.count]);
            double top = fmin(a.y, b.y), bottom = fmax(a.y, b.y);
            if (bottom <= y + SLACK || top >= y + 1 - SLACK)
                continue;
            drawn |= top == bottom ? fill_span(raster, y, a.x, b.x)
                                   : fill_span(raster, y, x_on_edge(a, b, fmax(top, y)),
                                               x_on_edge(a, b, fmin(bottom, y + 1)));
            if (top <= y + 0.5 && y + 0.5 < bottom)
                windings[end_pixel(x_on_edge(a, b, y + 0.5) - 0.5, raster->width)] +=
                    a.y < b.y ? 1 : -1;
        }
        for (int x = 0, winding = 0; x < raster->width; x++)
            if ((winding += windings[x]))
                drawn |= raster->shares[(size_t)y * raster->width + x] = FULL_SHARE;
    }
    return drawn;
}

bool raster_mask(const struct raster *raster, struct halo_mask mask)
{
    struct raster fitted = *raster;
    fitted.scale =
        (struct point){ (double)raster->width / mask.width, (double)raster->height / mask.height };
    bool drawn = false;
    for (int y = 0; y < mask.height; y++) {
        const uint8_t *row = mask.pixels + (size_t)y * mask.width;
        for (int x = 0, start = 0; x <= mask.width; x++) {
            if (x < mask.width && row[x] >= 128)
                continue;
            if (start < x)
                drawn |= raster_rect(&fitted, (struct point[]){ { start, y }, { x, y + 1 } });
            start = x + 1;
        }
    }
    return drawn;
}

/* Each pixel's distance down or up its column to a full one, if no more than `limit`. */
static void measure_columns(const struct raster *raster, uint16_t *rises, int limit)
{
    size_t width = raster->width, size = width * raster->height;
    for (size_t i = 0; i < size; i++)
        rises[i] = raster->shares[i] ? 0
                   : i < width       ? limit + 1
                                     : FFMIN(rises[i - width], limit) + 1;
    for (size_t i = size - width; i-- > 0;)
        rises[i] = FFMIN(rises[i], rises[i + width] + 1);
}

/* Squared distance along a row is the lowest of one parabola for each column. They are gathered
 * from left to right, each with the x from which it is the lowest, so time is linear. */
static void feather_row(uint8_t *shares, const uint16_t *rises, int width, int distance,
                        struct point *lowest)
{
    int count = 0;
    for (int x = 0; x < width; x++) {
        if (rises[x] > distance)
            continue;
        double from = -INFINITY;
        for (; count; count--) {
            int other = lowest[count - 1].x;
            from = (x * x + rises[x] * rises[x] - other * other - rises[other] * rises[other]) /
                   (2.0 * (x - other));
            if (from > lowest[count - 1].y)
                break;
        }
        lowest[count++] = (struct point){ x, from };
    }
    for (int x = 0, i = 0; count && x < width; x++) {
        while (i + 1 < count && lowest[i + 1].y <= x)
            i++;
        int column = lowest[i].x,
            squared = (x - column) * (x - column) + rises[column] * rises[column];
        if (squared <= distance * distance)
            shares[x] = lrint(FULL_SHARE * (1 - sqrt(squared) / (distance + 1)));
    }
}

bool raster_feather(const struct raster *raster, int distance)
{
    size_t width = raster->width;
    uint16_t *rises = av_calloc(width * raster->height, sizeof *rises);
    struct point *lowest = av_calloc(width, sizeof *lowest);
    bool allocated = rises && lowest;
    if (allocated)
        measure_columns(raster, rises, distance);
    for (int y = 0; allocated && y < raster->height; y++)
        feather_row(raster->shares + y * width, rises + y * width, width, distance, lowest);
    av_free(lowest);
    av_free(rises);
    return allocated;
}
