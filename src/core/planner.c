#include "core/planner.h"

#include "core/colour.h"
#include "core/error.h"
#include "core/filter.h"

/* A frame, or one field of it, on its way through the filters. */
struct picture {
    struct plan *plan;
    int field; /* -1 for a whole frame */
    struct channel channels[COMPONENT_COUNT];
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
    return picture;
}

static void apply_filter(struct picture *picture, const struct filter *filter)
{
    for (int i = 0; i < COMPONENT_COUNT - picture->plan->input.padded; i++) {
        struct channel *x = &picture->channels[i];
        if (!x->plan || !(filter->plane_set & 1u << i))
            continue;
        x->border = filter->border;
        *x = filter->type->lower(*x, filter->options);
    }
}

static void apply_filters(struct picture *picture, const struct halo_filters *filters)
{
    const struct plan *plan = picture->plan;
    struct channel *channels = picture->channels;
    struct picture source = *picture;
    if (plan->input.rgb)
        colour_rgb_to_yuv(channels);
    struct picture unfiltered = *picture;

    for (int i = 0; i < filters->count; i++)
        apply_filter(picture, &filters->filters[i]);

    if (plan->output.rgb) {
        bool changed = false;
        for (int i = 0; i < 3; i++)
            changed |= channels[i].plane != unfiltered.channels[i].plane;
        if (changed)
            colour_yuv_to_rgb(channels);
        for (int i = 0; i < 3 && !changed; i++)
            channels[i] = source.channels[i];
    }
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

static int describe_layouts(struct plan *plan, const struct halo_chain_params *params,
                            struct halo_error *error)
{
    int status = layout_describe(&plan->input, &params->format, error);
    plan->output = plan->input;
    if (status < 0 || !params->output_pixel_format)
        return status;

    struct halo_format format = params->format;
    format.pixel_format = params->output_pixel_format;
    format.full_range = false;
    status = layout_describe(&plan->output, &format, error);
    if (status < 0)
        return status;
    const struct component_layout *luma = &plan->output.components[COMPONENT_Y];
    const struct component_layout *chroma = &plan->output.components[COMPONENT_U];
    if (!plan->input.rgb || !luma->samples.zero || chroma->shift_x > 1 || chroma->shift_y > 1)
        return FAILURE(error, HALO_INVALID,
                       "cannot turn %s into %s: only RGB converts, to limited-range YUV",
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

int plan_chain(struct plan *plan, const struct halo_chain_params *params, struct halo_error *error)
{
    int status = describe_layouts(plan, params, error);
    if (status < 0)
        return status;

    int sources[2 * COMPONENT_COUNT], targets[2 * COMPONENT_COUNT], count = 0;
    int pictures = params->format.interlaced && has_two_fields(plan) ? 2 : 1;
    for (int p = 0; p < pictures; p++) {
        struct picture picture = read_picture(plan, pictures == 2 ? p : -1);
        apply_filters(&picture, params->filters);
        for (int i = 0; i < COMPONENT_COUNT; i++) {
            const struct component_layout *c = &plan->output.components[i];
            if (!c->present)
                continue;
            sources[count] = output_channel(&picture, i).plane;
            targets[count++] = plan_add_plane(plan, frame_plane(PLANE_OUTPUT, c, picture.field));
        }
    }
    plan_finish(plan, sources, targets, count);
    return plan->failed ? OUT_OF_MEMORY(error) : HALO_OK;
}
