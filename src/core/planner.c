#include "core/planner.h"

#include <math.h>

#include <libavutil/macros.h>
#include <libavutil/mem.h>

#include "core/colour.h"
#include "core/coverage.h"
#include "core/error.h"
#include "core/filter.h"

/* A frame, or one field of it, on its way through the filters. */
struct picture {
    struct plan *plan;
    int field; /* -1 for a whole frame */
    struct channel channels[COMPONENT_COUNT];
    int source[3], unfiltered[3]; /* the planes of RGB input, and of its YUV */
};

static struct plane frame_plane(enum plane_home home, const struct component_layout *c, int field)
{
    return (struct plane){
        .home = home,
        .width = c->width,
        .height = field < 0 ? c->height : (c->height + 1 - field) / 2,
        .samples = c->samples,
        .data_index = c->data_index,
        .offset = c->offset,
        .step = c->step,
        .first_row = field < 0 ? 0 : field,
        .row_step = field < 0 ? 1 : 2,
    };
}

static struct picture read_picture(struct plan *plan, int field)
{
    struct picture picture = { .plan = plan, .field = field };
    for (int i = 0; i < COMPONENT_COUNT; i++) {
        const struct component_layout *c = &plan->input.components[i];
        if (!c->present)
            continue;
        struct plane plane = frame_plane(PLANE_INPUT, c, field);
        picture.channels[i] = (struct channel){
            .plan = plan,
            .plane = plan_add_plane(plan, plane),
            .width = plane.width,
            .height = plane.height,
            .component = i,
            .shift_x = c->shift_x,
            .shift_y = c->shift_y + (field >= 0),
            .level = c->level,
        };
    }
    if (plan->input.rgb) {
        for (int i = 0; i < 3; i++)
            picture.source[i] = picture.channels[i].plane;
        colour_rgb_to_yuv(picture.channels);
        for (int i = 0; i < 3; i++)
            picture.unfiltered[i] = picture.channels[i].plane;
    }
    return picture;
}

/* Passes that keep frames for later must run even while the filter is off. */
static void rest_when_off(struct plan *plan, int first_pass, struct pass blend)
{
    for (int p = first_pass; p < plan->pass_count; p++)
        if (plan->passes[p].first_frame || plan->passes[p].last_frame)
            return;
    for (int p = first_pass; p < plan->pass_count; p++) {
        plan->passes[p].timed = blend.timed;
        plan->passes[p].from = blend.from;
        plan->passes[p].to = blend.to;
    }
}

static struct channel filter_channel(struct channel x, int field, const struct filter *filter,
                                     const struct coverage *coverage)
{
    int first_pass = x.plan->pass_count;
    x.border = filter->border;
    struct channel filtered = filter->type->lower(x, filter->options);
    struct pass blend = {
        .primitive = PRIMITIVE_BLEND,
        .input_count = 2,
        .inputs = { x.plane, filtered.plane },
        .inside = { 0, 0, x.width, x.height },
        .timed = !isnan(filter->from) || !isnan(filter->to),
        .from = isnan(filter->from) ? -INFINITY : filter->from,
        .to = isnan(filter->to) ? INFINITY : filter->to,
    };
    if (filtered.plane == x.plane || (!blend.timed && !coverage->shares))
        return filtered;

    rest_when_off(x.plan, first_pass, blend);
    if (coverage->shares)
        coverage_weigh(coverage, x, field, &blend);
    filtered = channel_apply(x, blend);
    av_free(blend.weights);
    return filtered;
}

static void filter_picture(struct picture *picture, const struct filter *filter,
                           const struct coverage *coverage)
{
    for (int i = 0; i < COMPONENT_COUNT - picture->plan->input.padded; i++)
        if (picture->channels[i].plan && filter->plane_set & 1u << i)
            picture->channels[i] =
                filter_channel(picture->channels[i], picture->field, filter, coverage);
}

static int apply_filter(struct picture *pictures, int picture_count, const struct filter *filter,
                        const struct halo_chain_params *params, struct halo_error *error)
{
    struct coverage coverage = {};
    struct halo_error cause;
    int status = region_is_given(&filter->region)
                     ? coverage_make(&coverage, &filter->region, params, &cause)
                     : HALO_OK;
    for (int i = 0; status == HALO_OK && i < picture_count; i++)
        filter_picture(&pictures[i], filter, &coverage);
    coverage_free(&coverage);
    return status < 0 ? FAILURE(error, status, "%s: %s", filter->type->name, cause.message)
                      : HALO_OK;
}

/* If no filter touched the colours, the source's own samples go through. */
static void return_to_rgb(struct picture *picture)
{
    bool changed = false;
    for (int i = 0; i < 3; i++)
        changed |= picture->channels[i].plane != picture->unfiltered[i];
    if (changed)
        colour_yuv_to_rgb(picture->channels);
    for (int i = 0; i < 3 && !changed; i++)
        picture->channels[i].plane = picture->source[i];
}

static struct channel output_channel(const struct picture *picture, enum component component)
{
    const struct plan *plan = picture->plan;
    const struct component_layout *target = &plan->output.components[component];
    struct channel x = picture->channels[component];
    if (!x.plan || (component == COMPONENT_A && plan->input.padded && !plan->output.padded))
        return channel_constant(picture->channels[COMPONENT_Y], target->samples.max);
    return plan->input.rgb == plan->output.rgb ? x : colour_to_video(x, target, picture->field);
}

static bool hold_same_samples(const struct layout *a, const struct layout *b)
{
    bool same = a->rgb == b->rgb && a->padded == b->padded;
    for (const struct component_layout *x = a->components, *y = b->components;
         x < a->components + COMPONENT_COUNT; x++, y++)
        same = same && x->present == y->present && x->shift_x == y->shift_x &&
               x->shift_y == y->shift_y && x->samples.max == y->samples.max &&
               x->samples.zero == y->samples.zero;
    return same;
}

static int describe_layouts(struct plan *plan, const struct halo_chain_params *params,
                            struct halo_error *error)
{
    int status = layout_describe(&plan->input, &params->format, error);
    plan->output = plan->input;
    if (status < 0 || !params->output_pixel_format)
        return status;

    struct halo_format format = params->format;
    format.pixel_format = params->output_pixel_format;
    format.full_range = plan->input.full_range && !plan->input.rgb;
    status = layout_describe(&plan->output, &format, error);
    if (status < 0 || hold_same_samples(&plan->input, &plan->output))
        return status;
    const struct component_layout *luma = &plan->output.components[COMPONENT_Y];
    const struct component_layout *chroma = &plan->output.components[COMPONENT_U];
    if (!plan->input.rgb || !luma->samples.zero || chroma->shift_x > 1 || chroma->shift_y > 1)
        return FAILURE(error, HALO_INVALID,
                       "cannot turn %s into %s: samples may be rearranged, but only RGB converts, "
                       "to limited-range YUV",
                       params->format.pixel_format, params->output_pixel_format);
    return HALO_OK;
}

static bool has_two_fields(const struct plan *plan)
{
    for (int i = 0; i < plan->output.data_count; i++)
        if (plan->output.rows[i] < 2)
            return false;
    return true;
}

static void write_pictures(struct plan *plan, struct picture *pictures, int picture_count)
{
    int sources[2 * COMPONENT_COUNT], targets[2 * COMPONENT_COUNT], count = 0;
    for (struct picture *picture = pictures; picture < pictures + picture_count; picture++) {
        if (plan->output.rgb)
            return_to_rgb(picture);
        for (int i = 0; i < COMPONENT_COUNT; i++) {
            const struct component_layout *c = &plan->output.components[i];
            if (!c->present)
                continue;
            sources[count] = output_channel(picture, i).plane;
            targets[count++] = plan_add_plane(plan, frame_plane(PLANE_OUTPUT, c, picture->field));
        }
    }
    plan_finish(plan, sources, targets, count);
}

int plan_chain(struct plan *plan, const struct halo_chain_params *params, struct halo_error *error)
{
    int status = describe_layouts(plan, params, error);
    if (status < 0)
        return status;

    struct picture pictures[2];
    int count = params->format.interlaced && has_two_fields(plan) ? 2 : 1;
    for (int i = 0; i < count; i++)
        pictures[i] = read_picture(plan, count == 2 ? i : -1);
    for (int i = 0; i < params->filters->count && status == HALO_OK; i++)
        status = apply_filter(pictures, count, &params->filters->filters[i], params, error);
    if (status < 0)
        return status;
    write_pictures(plan, pictures, count);
    return plan->failed ? OUT_OF_MEMORY(error) : HALO_OK;
}

static int measure_reach(const struct plan *plan, struct halo_reach *widest,
                         struct halo_error *error)
{
    struct halo_reach *planes = av_calloc(plan->plane_count, sizeof *planes);
    if (!planes)
        return OUT_OF_MEMORY(error);
    *widest = (struct halo_reach){};
    for (const struct pass *pass = plan->passes; pass < plan->passes + plan->pass_count; pass++) {
        struct halo_reach reach = {};
        for (int i = 0; i < pass->input_count; i++) {
            reach.before =
                FFMAX(reach.before, planes[pass->inputs[i]].before - FFMIN(pass->first_frame, 0));
            reach.after =
                FFMAX(reach.after, planes[pass->inputs[i]].after + FFMAX(pass->last_frame, 0));
        }
        for (int i = 0; i < pass->output_count; i++)
            planes[pass->outputs[i]] = reach;
        widest->before = FFMAX(widest->before, reach.before);
        widest->after = FFMAX(widest->after, reach.after);
    }
    av_free(planes);
    return HALO_OK;
}

/* Neither the format nor a region changes which frames a filter reads. */
int halo_filters_reach(const struct halo_filters *filters, struct halo_reach *reach,
                       struct halo_error *error)
{
    struct plan plan = {};
    struct halo_format format = { "yuva444p", 64, 64, .full_range = false };
    int status = layout_describe(&plan.input, &format, error);
    if (status < 0)
        return status;
    struct picture picture = read_picture(&plan, -1);
    for (int i = 0; i < filters->count; i++)
        filter_picture(&picture, &filters->filters[i], &(struct coverage){});
    status = plan.failed ? OUT_OF_MEMORY(error) : measure_reach(&plan, reach, error);
    plan_free(&plan);
    return status;
}
