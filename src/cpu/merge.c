#include "cpu/merge.h"

#include <libavutil/macros.h>
#include <libavutil/mem.h>

#include "cpu/method.h"

static bool copy_plan(struct plan *copy, const struct plan *plan)
{
    *copy = *plan;
    copy->planes = av_memdup(plan->planes, plan->plane_count * sizeof *plan->planes);
    copy->passes = av_memdup(plan->passes, plan->pass_count * sizeof *plan->passes);
    copy->pass_count = 0;
    bool allocated = copy->planes && copy->passes;
    while (allocated && copy->pass_count < plan->pass_count) {
        struct pass *pass = &copy->passes[copy->pass_count++];
        pass->weights = av_memdup(pass->weights, pass->weight_count * sizeof *pass->weights);
        allocated = pass->weights || !pass->weight_count;
    }
    return allocated;
}

static float slide_weight(const struct pass *slide, int offset)
{
    for (int i = 0; i < slide->weight_count; i++)
        if (offset == fringe_offset(slide->sweep, i))
            return slide->weights[i];
    return offset >= slide->sweep.first && offset < slide->sweep.first + slide->sweep.taps;
}

static int slide_radius(const struct pass *slide)
{
    int radius = FFMAX(-fringe_offset(slide->sweep, 0), fringe_offset(slide->sweep, 3));
    while (slide_weight(slide, -radius) == 0 && slide_weight(slide, radius) == 0)
        radius--;
    return radius;
}

/* The pass whose results this one takes, if the two are alike enough to be one, or nullptr. */
static const struct pass *like_pass_before(const struct plan *plan, const struct pass *pass)
{
    int producer = pass->input_count ? plan->planes[pass->inputs[0]].producer : -1;
    const struct pass *before = producer < 0 ? nullptr : &plan->passes[producer];
    bool alike = before && before->primitive == pass->primitive && before->border == pass->border &&
                 before->delay == pass->delay && before->timed == pass->timed &&
                 before->from == pass->from && before->to == pass->to;
    return alike ? before : nullptr;
}

/* False if memory ran out. */
static bool merge_slides(const struct plan *plan, const struct pass *down, struct pass *across)
{
    if (!down->sweep.vertical || down->gain != 1 || across->sweep.vertical)
        return true;
    struct pass box = *across;
    box.primitive = PRIMITIVE_SEPARABLE;
    box.symmetric = false;
    box.input_count = 1;
    box.inputs[0] = down->inputs[0];
    box.radius_x = slide_radius(across);
    box.radius_y = slide_radius(down);
    box.weight_count = 2 * (box.radius_x + box.radius_y + 1);
    float *weight = box.weights = av_calloc(box.weight_count, sizeof *box.weights);
    if (!weight)
        return false;
    for (int k = -box.radius_y; k <= box.radius_y; k++)
        *weight++ = slide_weight(down, k);
    for (int k = -box.radius_x; k <= box.radius_x; k++)
        *weight++ = slide_weight(across, k);
    if (method_is_box(plan, &box))
        FFSWAP(struct pass, box, *across);
    av_free(box.weights);
    return true;
}

static void merge_extremes(const struct pass *down, struct pass *across)
{
    if (down->rank != across->rank || down->radius_x || across->radius_y)
        return;
    across->inputs[0] = down->inputs[0];
    across->radius_y = down->radius_y;
}

bool merge_passes(struct plan *merged, const struct plan *plan)
{
    if (!copy_plan(merged, plan))
        return false;
    for (struct pass *pass = merged->passes; pass < merged->passes + merged->pass_count; pass++) {
        const struct pass *before = like_pass_before(merged, pass);
        if (before && pass->primitive == PRIMITIVE_RANK)
            merge_extremes(before, pass);
        if (before && pass->primitive == PRIMITIVE_SLIDE && !merge_slides(merged, before, pass))
            return false;
        pass->area = (struct rect){};
    }
    /* Works the areas out again, and drops the passes that nothing reads now. */
    plan_finish(merged, nullptr, nullptr, 0);
    return true;
}
