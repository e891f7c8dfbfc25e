#include "core/coverage.h"

#include <stdlib.h>

#include <libavutil/common.h>
#include <libavutil/mem.h>

#include "core/error.h"
#include "core/raster.h"

static int draw_mask(const struct raster *raster, const char *name,
                     const struct halo_chain_params *params, struct halo_error *error)
{
    if (!params->read_mask)
        return FAILURE(error, HALO_INVALID, "this program cannot read mask images");
    struct halo_mask mask = {};
    struct halo_error cause = { "it cannot be read" };
    int status = params->read_mask(&mask, name, &cause);
    if (status == HALO_OK && !raster_mask(raster, mask))
        status = FAILURE(&cause, HALO_INVALID, "it marks nothing; paint the region white");
    free(mask.pixels);
    return status < 0 ? FAILURE(error, status, "mask %s: %s", name, cause.message) : HALO_OK;
}

/* A shape that misses is refused even beside others: what it was to hide would show. */
static int draw_shapes(const struct raster *raster, const struct region *region,
                       struct halo_error *error)
{
    const char *missed = nullptr;
    for (int i = 0; i < region->rects.count; i += 2)
        missed = raster_rect(raster, region->rects.at + i) ? missed : "a rect";
    for (int i = 0; i < region->ellipses.count; i += 2)
        missed = raster_ellipse(raster, region->ellipses.at + i) ? missed : "an ellipse";
    if (region->corners.count) {
        int *windings = av_calloc(raster->width + 1, sizeof *windings);
        if (!windings)
            return OUT_OF_MEMORY(error);
        missed = raster_polygon(raster, region->corners, windings) ? missed : "the polygon";
        av_free(windings);
    }
    if (missed)
        return FAILURE(error, HALO_INVALID,
                       "%s lies wholly outside the picture, which is %.0fx%.0f as it is shown",
                       missed, raster->width / raster->scale.x, raster->height / raster->scale.y);
    return HALO_OK;
}

static struct rect bounds_of(const struct raster *raster)
{
    struct rect bounds = {};
    for (int y = 0; y < raster->height; y++) {
        const uint8_t *row = raster->shares + (size_t)y * raster->width;
        struct rect span = { 0, y, raster->width, y + 1 };
        while (span.x0 < span.x1 && !row[span.x0])
            span.x0++;
        while (span.x0 < span.x1 && !row[span.x1 - 1])
            span.x1--;
        bounds = rect_union(bounds, span);
    }
    return bounds;
}

int coverage_make(struct coverage *coverage, const struct region *region,
                  const struct halo_chain_params *params, struct halo_error *error)
{
    int width = params->format.width, height = params->format.height;
    size_t size = (size_t)width * height;
    *coverage = (struct coverage){ .shares = av_mallocz(size), .width = width, .height = height };
    if (!coverage->shares)
        return OUT_OF_MEMORY(error);
    struct raster raster = { coverage->shares, width, height, { 1, 1 } };
    if (params->region_width > 0 && params->region_height > 0)
        raster.scale = (struct point){ (double)width / params->region_width,
                                       (double)height / params->region_height };

    int status = draw_shapes(&raster, region, error);
    if (status == HALO_OK && region->mask)
        status = draw_mask(&raster, region->mask, params, error);
    if (status < 0)
        return status;
    for (size_t i = 0; region->invert && i < size; i++)
        raster.shares[i] = FULL_SHARE - raster.shares[i];
    int feather = fmin(ceil(region->feather * fmax(raster.scale.x, raster.scale.y)), HALO_MAX_SIZE);
    if (feather && !raster_feather(&raster, feather))
        return OUT_OF_MEMORY(error);
    coverage->bounds = bounds_of(&raster);
    return HALO_OK;
}

void coverage_free(struct coverage *coverage)
{
    av_freep(&coverage->shares);
}

void coverage_weigh(const struct coverage *coverage, struct channel x, int field,
                    struct pass *blend)
{
    struct rect pixels = coverage->bounds;
    struct rect inside = { (pixels.x0 >> x.shift_x) & ~15, pixels.y0 >> x.shift_y,
                           AV_CEIL_RSHIFT(pixels.x1, x.shift_x),
                           FFMIN(AV_CEIL_RSHIFT(pixels.y1, x.shift_y), x.height) };
    /* A field may have rows of pixels past its last row of chroma, which serves them too. */
    inside.y0 = FFMIN(inside.y0, x.height - 1);
    blend->inside = rect_empty(pixels) ? (struct rect){} : inside;
    if (rect_empty(pixels))
        return;

    int pitch = FFALIGN(inside.x1 - inside.x0, 16);
    blend->weight_count = pitch * (inside.y1 - inside.y0);
    blend->weights = channel_alloc_weights(x, blend->weight_count);
    for (int y = pixels.y0; blend->weights && y < pixels.y1; y++) {
        if (field >= 0 && y % 2 != field)
            continue;
        const uint8_t *shares = coverage->shares + (size_t)y * coverage->width;
        float *row = blend->weights + (FFMIN(y >> x.shift_y, x.height - 1) - inside.y0) * pitch;
        for (int i = pixels.x0; i < pixels.x1; i++) {
            float *weight = &row[(i >> x.shift_x) - inside.x0];
            *weight = fmaxf(*weight, (float)shares[i] / FULL_SHARE);
        }
    }
}
