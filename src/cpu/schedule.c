#include "cpu/schedule.h"

#include <libavutil/common.h>
#include <libavutil/mem.h>

enum {
    /* Neighbouring bands both compute the rows that a stream reaches across, so cap them. */
    MAX_STREAM_REACH = 48,
    MIN_BAND_SAMPLES = 1 << 15,
    CACHE_LINE_FLOATS = 16,
};

static bool sweeps(const struct pass *pass)
{
    return pass->primitive == PRIMITIVE_RESAMPLE || pass->primitive == PRIMITIVE_SLIDE;
}

static bool reads_in_order(const struct pass *pass, const struct method *method)
{
    if (method->tile_rows)
        return false;
    if (sweeps(pass))
        return !pass->sweep.vertical;
    return !(pass->radius_y && pass->border == BORDER_WRAP);
}

/* Whether a pass can follow right behind the producer of a whole plane, while its rows are still in
 * cache. It must read only its own band's rows, and nothing may ask it for more. */
static bool follows_closely(const struct schedule *s, const struct pass *pass)
{
    return pass->primitive == PRIMITIVE_TEMPORAL && s->whole[pass->outputs[0]];
}

/* One round of placing each pass in the earliest stage that its inputs allow. Returns whether that
 * showed another plane to be needed whole. */
static bool assign_stages(struct schedule *s, const struct plan *plan, int *reaches)
{
    bool changed = false;
    for (int p = 0; p < plan->pass_count; p++) {
        const struct pass *pass = &plan->passes[p];
        for (int i = 0; i < pass->input_count; i++) {
            int plane = pass->inputs[i], producer = plan->planes[plane].producer;
            bool waits = s->whole[plane] && !follows_closely(s, pass);
            if (producer >= 0)
                s->stages[p] = FFMAX(s->stages[p], s->stages[producer] + waits);
        }
        reaches[p] = 0;
        for (int i = 0; i < pass->input_count; i++) {
            int plane = pass->inputs[i], producer = plan->planes[plane].producer;
            if (producer < 0 || s->whole[plane])
                continue;
            int reach = reaches[producer] + pass->radius_y;
            if (s->stages[producer] == s->stages[p] && reads_in_order(pass, &s->passes[p].method) &&
                reach <= MAX_STREAM_REACH)
                reaches[p] = FFMAX(reaches[p], reach);
            else
                changed = s->whole[plane] = true;
        }
        s->stage_count = FFMAX(s->stage_count, s->stages[p] + 1);
    }
    /* Two bands may both compute a streamed row, which must then not land in shared memory. */
    for (int p = 0; p < plan->pass_count; p++) {
        const struct pass *pass = &plan->passes[p];
        for (int i = 0, n = pass->output_count; i < n; i++)
            if (s->whole[pass->outputs[i]] && !s->whole[pass->outputs[(i + 1) % n]])
                changed = s->whole[pass->outputs[(i + 1) % n]] = true;
    }
    return changed;
}

static void join_streams(struct schedule *s, const struct plan *plan, int a, int b)
{
    int kept = FFMIN(s->passes[a].stream, s->passes[b].stream);
    int merged = FFMAX(s->passes[a].stream, s->passes[b].stream);
    for (int p = merged; p < plan->pass_count; p++)
        if (s->passes[p].stream == merged)
            s->passes[p].stream = kept;
}

/* Kernels write interleaved samples by whole pixels, so no two threads may share such a row. */
static bool write_same_rows(const struct plan *plan, int p, int q)
{
    const struct plane *a = &plan->planes[plan->passes[p].outputs[0]];
    const struct plane *b = &plan->planes[plan->passes[q].outputs[0]];
    return a->home == PLANE_OUTPUT && b->home == PLANE_OUTPUT && a->data_index == b->data_index &&
           a->first_row == b->first_row;
}

static void link_streams(struct schedule *s, const struct plan *plan)
{
    for (int p = 0; p < plan->pass_count; p++)
        s->passes[p].stream = p;
    for (int p = plan->pass_count - 1; p >= 0; p--) {
        const struct pass *pass = &plan->passes[p];
        for (int i = 0; i < pass->input_count; i++) {
            int producer = plan->planes[pass->inputs[i]].producer;
            if (producer < 0 || s->stages[producer] != s->stages[p])
                continue;
            int *lead = &s->passes[producer].lead;
            *lead = FFMAX(*lead, s->passes[p].lead + pass->radius_y);
            join_streams(s, plan, producer, p);
        }
        for (int q = 0; q < p; q++)
            if (s->stages[q] == s->stages[p] && write_same_rows(plan, p, q))
                join_streams(s, plan, q, p);
    }
}

/* An odd number of cache lines a row keeps a column from crowding into one cache set. */
static struct ring_place place_ring(size_t *used, int width, int margin, int rows)
{
    margin = FFALIGN(margin, CACHE_LINE_FLOATS);
    int stride = FFALIGN(width + 2 * margin + ROW_SLACK, CACHE_LINE_FLOATS) | CACHE_LINE_FLOATS;
    struct ring_place place = { .origin = *used + margin, .stride = stride, .rows = rows };
    *used += (size_t)stride * rows;
    return place;
}

static int widest_row(const struct plan *plan, const struct pass *pass)
{
    int width = plan->planes[pass->outputs[0]].width;
    if (!sweeps(pass) || pass->sweep.vertical)
        return width;
    if (pass->primitive == PRIMITIVE_SLIDE)
        return width + pass->sweep.taps;
    return FFMAX(width, (int)(pass->weights[width - 1] - pass->weights[0]) + pass->sweep.taps);
}

static int window_rows(const struct pass *pass)
{
    if (pass->primitive == PRIMITIVE_SLIDE)
        return pass->sweep.vertical;
    if (!pass->radius_x && !pass->radius_y)
        return 0;
    int frames = pass->last_frame - pass->first_frame + 1;
    return (2 * pass->radius_y + BLOCK_ROWS) * frames;
}

static struct ring_place place_window(size_t *used, const struct pass *pass,
                                      const struct method *method, int width)
{
    if (method->kernel == KERNEL_ESTIMATED_DENSE)
        return place_ring(used, 2 * HALF_TILE, 0, 2 * method->estimate.length);
    if (method->kernel == KERNEL_BOX)
        return place_ring(used, width + 2 * pass->radius_x, 0, method->kept_rows);
    return place_ring(used, width, pass->radius_x, window_rows(pass) + method->kept_rows);
}

/* A thread runs one stream at a time, so all streams lay their rings over the same memory. */
static void place_rings(struct schedule *s, const struct plan *plan)
{
    int width = 0, margin = 0;
    for (int p = 0; p < plan->pass_count; p++) {
        width = FFMAX(width, widest_row(plan, &plan->passes[p]));
        margin = FFMAX(margin, plan->passes[p].radius_x);
    }
    size_t spare_end = 0;
    s->spare = place_ring(&spare_end, width, margin, SPARE_ROWS);

    for (int stream = 0; stream < plan->pass_count; stream++) {
        size_t used = spare_end;
        for (int p = stream; p < plan->pass_count; p++) {
            const struct pass *pass = &plan->passes[p];
            const struct plane *output = &plan->planes[pass->outputs[0]];
            if (s->passes[p].stream != stream)
                continue;
            s->passes[p].window = place_window(&used, pass, &s->passes[p].method, output->width);
            int rows = FFMIN(STRIP_ROWS + 2 * s->passes[p].lead, output->height);
            for (int i = 0; i < pass->output_count && !s->whole[pass->outputs[0]]; i++)
                s->rings[pass->outputs[i]] = place_ring(&used, output->width, 0, rows);
        }
        s->thread_bytes = FFMAX(s->thread_bytes, used * sizeof(float));
    }
}

static struct band *cut_stream(struct band *band, const struct schedule *s, const struct plan *plan,
                               int stream, int threads)
{
    int y0 = HALO_MAX_SIZE * 2, y1 = 0;
    int64_t samples = 0;
    for (int p = stream; p < plan->pass_count; p++) {
        struct rect area = plan->passes[p].area;
        if (s->passes[p].stream == stream && s->whole[plan->passes[p].outputs[0]]) {
            y0 = FFMIN(y0, area.y0);
            y1 = FFMAX(y1, area.y1);
        }
        if (s->passes[p].stream == stream)
            samples += (int64_t)(area.x1 - area.x0) * (area.y1 - area.y0);
    }
    int count = av_clip64(samples / MIN_BAND_SAMPLES, 1, threads);
    int rows = FFALIGN((y1 - y0 + count - 1) / count, BLOCK_ROWS);
    for (int y = y0; y < y1; y += rows)
        *band++ = (struct band){ .stream = stream, .y0 = y, .y1 = FFMIN(y + rows, y1) };
    return band;
}

bool schedule_make(struct schedule *s, const struct plan *plan, struct machine machine)
{
    s->passes = av_calloc(plan->pass_count, sizeof *s->passes);
    s->stages = av_calloc(plan->pass_count, sizeof *s->stages);
    s->stage_ends = av_calloc(plan->pass_count, sizeof *s->stage_ends);
    s->bands = av_calloc(plan->pass_count, machine.threads * sizeof *s->bands);
    s->whole = av_calloc(plan->plane_count, sizeof *s->whole);
    s->placements = av_calloc(plan->plane_count, sizeof *s->placements);
    s->rings = av_calloc(plan->plane_count, sizeof *s->rings);
    int *reaches = av_calloc(plan->pass_count, sizeof *reaches);
    bool allocated = s->passes && s->stages && s->stage_ends && s->bands && s->whole &&
                     s->placements && s->rings && reaches;

    for (int p = 0; allocated && p < plan->pass_count; p++, s->pass_count++)
        allocated = method_choose(&s->passes[p].method, plan, &plan->passes[p], machine);
    for (int i = 0; allocated && i < plan->plane_count; i++)
        s->whole[i] = plan->planes[i].home != PLANE_SCRATCH || plan->planes[i].slots > 1;
    while (allocated && assign_stages(s, plan, reaches))
        continue;
    av_free(reaches);
    if (!allocated)
        return false;

    link_streams(s, plan);
    place_rings(s, plan);
    struct storage_params storage = { .moments = s->stages,
                                      .wanted = s->whole,
                                      .spare_bytes = ROW_SLACK * sizeof(float) };
    s->shared_bytes = storage_place(plan, storage, s->placements);

    struct band *band = s->bands;
    for (int stage = 0; stage < s->stage_count; stage++) {
        for (int p = 0; p < plan->pass_count; p++)
            if (s->stages[p] == stage && s->passes[p].stream == p)
                band = cut_stream(band, s, plan, p, machine.threads);
        s->stage_ends[stage] = band - s->bands;
    }
    return true;
}

void schedule_free(struct schedule *schedule)
{
    for (int p = 0; p < schedule->pass_count; p++)
        method_free(&schedule->passes[p].method);
    av_free(schedule->passes);
    av_free(schedule->stages);
    av_free(schedule->stage_ends);
    av_free(schedule->bands);
    av_free(schedule->whole);
    av_free(schedule->placements);
    av_free(schedule->rings);
}
