#include "cli/stats.h"

#include <math.h>

#include <libavutil/avstring.h>
#include <libavutil/time.h>

#include "io/report.h"
#include "io/timing.h"

enum {
    BAR_WIDTH = 24,
    BINS_PER_OCTAVE = 20,
};

static double elapsed(const struct stats *stats)
{
    return (double)FFMAX(av_gettime_relative() - stats->began, 1) / SECOND;
}

void stats_add_delay(struct stats *stats, int64_t delay)
{
    int bin = (int)ceil(log2((double)FFMAX(delay, 1)) * BINS_PER_OCTAVE);
    stats->delays[FFMIN(bin, DELAY_BINS - 1)]++;
}

/* The delay, in milliseconds and rounded up, that this share of the frames stayed within. */
static double delay_quantile(const struct stats *stats, double share)
{
    int64_t total = 0, below = 0;
    for (int bin = 0; bin < DELAY_BINS; bin++)
        total += stats->delays[bin];
    int bin = 0;
    while (bin < DELAY_BINS - 1 && (double)(below += stats->delays[bin]) < share * (double)total)
        bin++;
    return exp2((double)bin / BINS_PER_OCTAVE) / MILLISECOND;
}

static void append_clock(char *line, size_t size, double time)
{
    long seconds = lrint(fmin(time, INT_MAX));
    if (seconds >= 3600)
        av_strlcatf(line, size, "%ld:%02ld:%02ld", seconds / 3600, seconds / 60 % 60, seconds % 60);
    else
        av_strlcatf(line, size, "%ld:%02ld", seconds / 60, seconds % 60);
}

void stats_show_progress(const struct stats *stats, int64_t first_time, int64_t total_time,
                         int64_t total_frames)
{
    int64_t frames = stats->frames, dropped = stats->dropped;
    double by_time =
        total_time > 0 ? (double)(stats->progress - first_time) / (double)total_time : 0;
    double by_frames = total_frames ? (double)frames / (double)total_frames : 0;
    double done = fmin(fmax(by_time, by_frames), 1);

    char line[128] = "";
    if (done > 0) {
        char bar[BAR_WIDTH + 1] = "";
        memset(bar, '#', (size_t)(done * BAR_WIDTH));
        av_strlcatf(line, sizeof line, "[%-*s] %3.0f%%  ", BAR_WIDTH, bar, floor(done * 100));
    }
    av_strlcatf(line, sizeof line, "%" PRId64 " frames  %.0f fps  ", frames,
                (double)frames / elapsed(stats));
    append_clock(line, sizeof line,
                 done > 0 ? elapsed(stats) * (1 - done) / done : (double)stats->progress / SECOND);
    if (done > 0)
        av_strlcat(line, " left", sizeof line);
    if (dropped)
        av_strlcatf(line, sizeof line, "  %" PRId64 " dropped", dropped);
    report_status(line);
}

void stats_print_summary(const struct stats *stats, const char *verdict,
                         const struct halo_device_info *device)
{
    int64_t frames = stats->frames;
    char dropped[48] = "";
    if (stats->dropped)
        snprintf(dropped, sizeof dropped, ", %" PRId64 " dropped", stats->dropped);
    note("%" PRId64 " frame%s%s in %.2f s, %.1f fps%s, on %s (%s)", frames, frames == 1 ? "" : "s",
         verdict, elapsed(stats), (double)frames / elapsed(stats), dropped, device->backend,
         device->name);
}

void stats_print_stages(const struct stats *stats, bool live)
{
    static const char *const names[STAGE_COUNT] = { "read", "decode", "filter",
                                                    "encode and write" };
    /* A live source is read as slowly as it comes, which says nothing of the work. */
    int first = live ? STAGE_DECODE : STAGE_READ, slowest = first;
    for (int stage = first; stage < STAGE_COUNT; stage++) {
        double busy = (double)stats->busy[stage] / SECOND;
        alert("%-16s %7.2f s %8.2f ms a frame %4.0f%%", names[stage], busy,
              1000 * busy / (double)FFMAX(stats->frames, 1), 100 * busy / elapsed(stats));
        if (stats->busy[stage] > stats->busy[slowest])
            slowest = stage;
    }
    alert("the bottleneck is: %s", names[slowest]);
    if (live)
        alert("delay from packet to filtered frame: median %.1f ms, 99%% within %.1f ms, worst "
              "%.1f ms",
              delay_quantile(stats, 0.5), delay_quantile(stats, 0.99), delay_quantile(stats, 1));
}
