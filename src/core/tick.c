#include "core/tick.h"

#include <libavutil/common.h>

bool tick_runs_pass(const struct tick *tick, const struct pass *pass)
{
    int64_t frame = tick->number - pass->delay;
    return frame >= 0 && frame <= tick->last_frame;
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
