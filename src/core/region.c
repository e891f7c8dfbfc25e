#include "core/region.h"

#include <math.h>
#include <string.h>

#include <libavutil/avstring.h>
#include <libavutil/mem.h>

#include "core/error.h"
#include "core/number.h"

static constexpr int MAX_POINTS = 4096;
static constexpr double MAX_COORDINATE = 1e6;
#define SPACES " \t\r\n"

bool region_is_given(const struct region *region)
{
    return region->rect || region->ellipse || region->polygon || region->mask;
}

static const char *read_coordinate(const char *text, double *number)
{
    text = text ? number_read(text + strspn(text, SPACES), number) : nullptr;
    return text && fabs(*number) <= MAX_COORDINATE ? text + strspn(text, SPACES) : nullptr;
}

/* Takes +5, -5 and, as scripts print it, +-5. */
static const char *read_offset(const char *text, double *number)
{
    return read_coordinate(text && *text == '+' ? text + 1 : text, number);
}

static const char *read_box(const char *text, struct point *corners)
{
    struct point size = {};
    text = read_coordinate(text, &size.x);
    if (!text || !(av_stristart(text, "x", &text) || av_strstart(text, "\u00D7", &text)))
        return nullptr;
    text = read_coordinate(text, &size.y);
    text = read_offset(read_offset(text, &corners[0].x), &corners[0].y);
    corners[1] = (struct point){ corners[0].x + size.x, corners[0].y + size.y };
    return size.x > 0 && size.y > 0 ? text : nullptr;
}

static const char *read_corner(const char *text, struct point *corner)
{
    text = read_coordinate(text, &corner->x);
    return read_coordinate(text && *text == ',' ? text + 1 : text, &corner->y);
}

static int read_list(struct points *points, const char *name, const char *text, bool boxes,
                     struct halo_error *error)
{
    if (!text)
        return HALO_OK;
    points->at = av_calloc(MAX_POINTS, sizeof *points->at);
    if (!points->at)
        return OUT_OF_MEMORY(error);
    const char *item = text;
    while (*(item += strspn(item, ";" SPACES))) {
        if (points->count == MAX_POINTS)
            return FAILURE(error, HALO_INVALID, "%s has more than the limit of %d items", name,
                           MAX_POINTS >> boxes);
        const char *end = (boxes ? read_box : read_corner)(item, points->at + points->count);
        if (!end || !strchr(";", *end))
            break;
        points->count += 1 + boxes;
        item = end;
    }
    if (*item || points->count < (boxes ? 2 : 3))
        return FAILURE(error, HALO_INVALID, "%s must be %s, not '%.60s'", name,
                       boxes ? "WIDTHxHEIGHT+X+Y, as in 320x240+600+80"
                             : "three points or more, as in '10 10;200 40;90 150'",
                       *item ? item : text);
    return HALO_OK;
}

int region_parse(struct region *region, struct halo_error *error)
{
    if ((region->invert || region->feather) && !region_is_given(region))
        return FAILURE(error, HALO_INVALID,
                       "invert and feather need a rect, ellipse, polygon or mask");
    int status = read_list(&region->rects, "rect", region->rect, true, error);
    if (status == HALO_OK)
        status = read_list(&region->ellipses, "ellipse", region->ellipse, true, error);
    if (status == HALO_OK)
        status = read_list(&region->corners, "polygon", region->polygon, false, error);
    return status;
}

void region_free(struct region *region)
{
    av_free(region->rects.at);
    av_free(region->ellipses.at);
    av_free(region->corners.at);
}
