#include "core/plan.h"

#include <string.h>

#include <libavutil/common.h>
#include <libavutil/mem.h>

#include "core/needs.h"

/* Unlike av_dynarray2_add, keeps the array when it cannot grow. */
static bool make_room(void *array, int count, size_t size)
{
    void **elements = array;
    bool full = (count & (count - 1)) == 0;
    void *grown = full ? av_realloc_array(*elements, FFMAX(2 * count, 1), size) : *elements;
    if (grown)
        *elements = grown;
    return grown;
}

int plan_add_plane(struct plan *plan, struct plane plane)
{
    plan->failed = plan->failed || !make_room(&plan->planes, plan->plane_count, sizeof plane);
    if (plan->failed)
        return 0;
    plane.producer = -1;
    plane.slots = 1;
    plan->planes[plan->plane_count] = plane;
    return plan->plane_count++;
}

static int append_pass(struct plan *plan, struct pass pass, struct plane output)
{
    for (int i = 0; i < pass.output_count; i++)
        pass.outputs[i] = plan_add_plane(plan, output);
    pass.weights = av_memdup(pass.weights, pass.weight_count * sizeof(float));
    plan->failed = plan->failed || (pass.weight_count && !pass.weights) ||
                   !make_room(&plan->passes, plan->pass_count, sizeof pass);
    if (plan->failed) {
        av_free(pass.weights);
        return 0;
    }
    for (int i = 0; i < pass.output_count; i++) {
        plan->planes[pass.outputs[i]].producer = plan->pass_count;
        plan->planes[pass.outputs[i]].delay = pass.delay;
    }
    plan->passes[plan->pass_count++] = pass;
    return pass.outputs[0];
}

static float copy_weights[] = { 1, 0, 0 };

static struct pass copy_of(int plane, int delay)
{
    return (struct pass){
        .primitive = PRIMITIVE_COMBINE,
        .formula = FORMULA_LINEAR,
        .input_count = 1,
        .inputs = { plane },
        .output_count = 1,
        .weights = copy_weights,
        .weight_count = 3,
        .delay = delay,
    };
}

static struct plane scratch_plane(int width, int height, struct samples samples)
{
    return (struct plane){
        .width = width, .height = height, .samples = samples, .step = 1, .row_step = 1
    };
}

/* An input frame lasts one tick, so later passes read a copy, in the input's own compact type. */
static int lasting_copy(struct plan *plan, int input)
{
    for (int i = 0; i < plan->plane_count; i++) {
        const struct plane *plane = &plan->planes[i];
        if (plane->home == PLANE_SCRATCH && plane->samples.type != SAMPLE_F32 &&
            plane->producer >= 0 && plan->passes[plane->producer].inputs[0] == input)
            return i;
    }
    struct plane source = plan->planes[input];
    return append_pass(plan, copy_of(input, 0),
                       scratch_plane(source.width, source.height, source.samples));
}

int plan_add_pass(struct plan *plan, struct pass pass, int width, int height)
{
    if (plan->failed)
        return 0;
    pass.output_count = FFMAX(pass.output_count, 1);
    int ahead = FFMAX(pass.last_frame, 0);
    for (int i = 0; i < pass.input_count; i++)
        pass.delay = FFMAX(pass.delay, plan->planes[pass.inputs[i]].delay + ahead);
    for (int i = 0; i < pass.input_count; i++)
        if (plan->planes[pass.inputs[i]].home == PLANE_INPUT && (pass.delay || pass.first_frame))
            pass.inputs[i] = lasting_copy(plan, pass.inputs[i]);
    return append_pass(plan, pass,
                       scratch_plane(width, height, (struct samples){ .type = SAMPLE_F32 }));
}

static bool is_read(const struct plan *plan, int plane)
{
    for (int p = 0; p < plan->pass_count; p++)
        for (int i = 0; i < plan->passes[p].input_count; i++)
            if (plan->passes[p].inputs[i] == plane)
                return true;
    return false;
}

/* Packing is fused into the last pass by letting it write the output itself. */
static void deliver(struct plan *plan, int source, int target)
{
    struct plane from = plan->planes[source];
    if (from.producer < 0 || from.delay != plan->delay || is_read(plan, source))
        source = plan_add_pass(plan, copy_of(source, plan->delay), from.width, from.height);
    if (plan->failed)
        return;
    int producer = plan->planes[source].producer;
    struct pass *pass = &plan->passes[producer];
    for (int i = 0; i < pass->output_count; i++)
        if (pass->outputs[i] == source)
            pass->outputs[i] = target;
    plan->planes[target].producer = producer;
    plan->planes[target].delay = plan->delay;
    plan->planes[source].producer = -1;
}

static void remove_unneeded_passes(struct plan *plan)
{
    int kept = 0;
    for (int p = 0; p < plan->pass_count; p++) {
        struct pass pass = plan->passes[p];
        bool needed = !rect_empty(pass.area);
        for (int i = 0; i < pass.output_count; i++)
            plan->planes[pass.outputs[i]].producer = needed ? kept : -1;
        if (needed)
            plan->passes[kept++] = pass;
        else
            av_free(pass.weights);
    }
    plan->pass_count = kept;
}

void plan_finish(struct plan *plan, const int *sources, const int *targets, int count)
{
    for (int i = 0; i < count && !plan->failed; i++)
        plan->delay = FFMAX(plan->delay, plan->planes[sources[i]].delay);
    for (int i = 0; i < count && !plan->failed; i++)
        deliver(plan, sources[i], targets[i]);
    if (plan->failed)
        return;
    plan_work_out_needs(plan);
    remove_unneeded_passes(plan);
}

void plan_free(struct plan *plan)
{
    for (int p = 0; p < plan->pass_count; p++)
        av_free(plan->passes[p].weights);
    av_free(plan->passes);
    av_free(plan->planes);
    *plan = (struct plan){};
}

bool planes_match(const struct plane *a, const struct plane *b)
{
    /* With bits to spare, a stray code would have to be clamped. */
    bool every_code_is_valid = a->samples.max == UINT8_MAX || a->samples.max == UINT16_MAX;
    return every_code_is_valid && a->step == 1 && b->step == 1 &&
           !memcmp(&a->samples, &b->samples, sizeof a->samples);
}

struct rect rect_union(struct rect a, struct rect b)
{
    if (rect_empty(a) || rect_empty(b))
        return rect_empty(a) ? b : a;
    return (struct rect){ FFMIN(a.x0, b.x0), FFMIN(a.y0, b.y0), FFMAX(a.x1, b.x1),
                          FFMAX(a.y1, b.y1) };
}

struct rect rect_intersection(struct rect a, struct rect b)
{
    return (struct rect){ FFMAX(a.x0, b.x0), FFMAX(a.y0, b.y0), FFMIN(a.x1, b.x1),
                          FFMIN(a.y1, b.y1) };
}
