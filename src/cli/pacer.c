#include "cli/pacer.h"

#include <libavutil/time.h>

#include "cli/stop.h"
#include "io/timing.h"

static constexpr int64_t LONGEST_NAP = 50 * MILLISECOND;

void pacer_wait(struct pacer *pacer, int64_t time)
{
    if (time == AV_NOPTS_VALUE)
        return;
    /* After a long hold-up, go on from here rather than rush. */
    if (!pacer->origin || av_gettime_relative() - (pacer->origin + time) > 2 * SECOND)
        pacer->origin = av_gettime_relative() - time;
    for (int64_t early;
         !stop_requested() && (early = pacer->origin + time - av_gettime_relative()) > 0;)
        av_usleep(FFMIN(early, LONGEST_NAP));
}
