#include "core/tick.h"

#include <libavutil/common.h>

/* Containers round times, often to the millisecond. */
static constexpr double TIME_ROUNDING = 1e-6;
static constexpr double END_ROUNDING = 1.5e-3;

static bool is_in_time(const struct tick *tick, const struct pass *pass)
{
    if (!pass->timed)
        return true;
    const struct halo_job *job = &tick->jobs[(tick->number - pass->delay) % tick->job_capacity];
    bool begun = job->time + TIME_ROUNDING >= pass->from ||
                 job->time + job->duration - END_ROUNDING > pass->from;
    return begun && job->time + TIME_ROUNDING < pass->to;
}

bool tick_runs_pass(const struct tick *tick, const struct pass *pass)
{
    int64_t frame = tick->number - pass->delay;
    return frame >= 0 && frame <= tick->last_frame &&
           (pass->primitive == PRIMITIVE_BLEND || is_in_time(tick, pass));
}

struct rect tick_blend_inside(const struct tick *tick, const struct pass *pass)
{
    return is_in_time(tick, pass) ? pass->inside : (struct rect){};
}

struct history tick_history(const struct tick *tick, const struct pass *pass,
                            const struct plane *plane)
{
    int64_t frame = tick->number - pass->delay;
    int64_t first = av_clip64(frame + pass->first_frame, 0, tick->last_frame);
    int64_t last = av_clip64(frame + pass->last_frame, 0, tick->last_frame);
    return (struct history){
        .first_slot = first % plane->slots,
        .slots = plane->slots,
        .repeats = FFMAX(first - (frame + pass->first_frame), 0),
        .distinct = last - first + 1,
    };
}

int tick_output_slot(const struct tick *tick, const struct pass *pass, const struct plane *plane)
{
    return (tick->number - pass->delay) % plane->slots;
}
