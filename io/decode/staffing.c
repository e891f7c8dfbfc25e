#include "io/decode/staffing.h"

#include <math.h>
#include <time.h>

#include <libavutil/cpu.h>
#include <libavutil/imgutils.h>
#include <libavutil/time.h>

#include "io/decode/end_check.h"
#include "io/timing.h"

static constexpr int64_t REVIEW_INTERVAL = 50 * MILLISECOND;

/* As measured on a server with an H100, for H.264. */
static constexpr double SESSION_SECONDS = 0.1; /* to start and stop; sessions do that in turn */
static constexpr double SESSION_PIXELS_A_SECOND = 1.1e9;
static constexpr double CORE_PIXELS_A_SECOND = 1e8;

enum {
    SESSIONS_PER_ENGINE = 2, /* one decodes while the other's picture is collected */
    FIRST_SESSIONS = 4,
    CORES_PER_LANE = 4,
    FRAMES_OF_A_SESSION = 48, /* surfaces to decode into and to map, and a mover's */
    FRAMES_OF_A_DECODER = 24, /* references, frames being put in order, and a few that are ready */
    MAX_THREADS = 16,         /* that FFmpeg starts unasked */
};

static int64_t cpu_time()
{
    return (int64_t)((double)clock() / CLOCKS_PER_SEC * SECOND);
}

/* With n lanes a job takes n starts and an nth of the work, which is least when those match. */
static double best_lane_count(const AVCodecParameters *stream, double frames, bool checked)
{
    int passes = checked && end_check_is_needed(stream) ? 2 : 1;
    double work = passes * frames * stream->width * stream->height / SESSION_PIXELS_A_SECOND;
    return sqrt(work / SESSION_SECONDS);
}

double staffing_nvdec_saves(const AVCodecParameters *stream, double frames)
{
    if (!isfinite(frames))
        return INFINITY;
    double in_software =
        frames * stream->width * stream->height / CORE_PIXELS_A_SECOND / av_cpu_count();
    return fmax(in_software - 2 * best_lane_count(stream, frames, true) * SESSION_SECONDS, 0);
}

static int count_sessions(const struct decoding_means *means, const AVCodecParameters *stream)
{
    bool is_auto = !means->nvdec_only; /* then one lane is in software */
    if (!means->nvdec || (is_auto && !nvdec_is_exact(stream)))
        return 0;
    if (means->lanes)
        return means->lanes - is_auto;
    if (is_auto && staffing_nvdec_saves(stream, means->frames) == 0)
        return 0;
    double lanes = ceil(best_lane_count(stream, means->frames, is_auto));
    return (int)fmin(lanes - is_auto, SESSIONS_PER_ENGINE * means->nvdec->engines);
}

int64_t staffing_frame_bytes(enum AVPixelFormat format, int width, int height)
{
    int bytes = av_image_get_buffer_size(format, FFALIGN(width, 128), FFALIGN(height, 32), 1);
    return FFMAX(bytes, 1);
}

void staffing_init(struct staffing *staffing, const struct decoding_means *means,
                   const AVCodecParameters *stream)
{
    *staffing = (struct staffing){
        .means = means,
        .cores = av_cpu_count(),
        .frame_bytes = staffing_frame_bytes(stream->format, stream->width, stream->height),
        .sessions = count_sessions(means, stream),
        .hungry = means->lanes,
        .reviewed_at = av_gettime_relative(),
        .cpu_time = cpu_time(),
    };
    staffing->wanted[means->nvdec_only ? LANE_NVDEC : LANE_SOFTWARE] = 1;
}

int64_t staffing_room(const struct staffing *staffing, enum lane_kind kind, int lanes)
{
    /* Each thread holds a picture, and tables half as large. */
    int threads = FFMIN(staffing->cores + 1, MAX_THREADS);
    int64_t frames =
        kind == LANE_NVDEC ? FRAMES_OF_A_SESSION : FRAMES_OF_A_DECODER + threads * 3 / 2;
    const struct decoding_means *means = staffing->means;
    int64_t budget = kind == LANE_NVDEC ? means->device_budget : means->host_budget;
    return budget - lanes * frames * staffing->frame_bytes;
}

/* All lanes but the one being read from need room for a whole piece. */
static void raise_to(struct staffing *staffing, enum lane_kind kind, int lanes, int piece_frames)
{
    int *wanted = &staffing->wanted[kind];
    int64_t piece_bytes = piece_frames * staffing->frame_bytes;
    while (*wanted < lanes &&
           staffing_room(staffing, kind, *wanted + 1) >= FFMAX(*wanted, 1) * piece_bytes)
        ++*wanted;
}

/* Returns whether cores were idle while frames were waited for; false if it is too soon to say. */
static bool observe(struct staffing *staffing)
{
    int64_t now = av_gettime_relative(), period = now - staffing->reviewed_at;
    if (period < REVIEW_INTERVAL)
        return false;
    int64_t used = cpu_time() - staffing->cpu_time;
    staffing->hungry = staffing->waited > period / 4;
    staffing->reviewed_at = now;
    staffing->cpu_time += used;
    staffing->waited = 0;
    return staffing->hungry && used < period * staffing->cores * 3 / 4;
}

void staffing_review(struct staffing *staffing, int piece_frames)
{
    const struct decoding_means *means = staffing->means;
    bool has_idle_cores = !means->lanes && observe(staffing);
    /* Even when nothing waits for it, NVDEC frees the cores. */
    int sessions =
        staffing->hungry ? staffing->sessions : FFMIN(staffing->sessions, FIRST_SESSIONS);
    if (!staffing->nvdec_failed)
        raise_to(staffing, LANE_NVDEC, sessions, piece_frames);
    if (!means->nvdec_only && (staffing->nvdec_failed || !staffing->wanted[LANE_NVDEC])) {
        int most = FFMAX(staffing->cores / CORES_PER_LANE, 2);
        int lanes = FFMIN(staffing->wanted[LANE_SOFTWARE] + has_idle_cores, most);
        raise_to(staffing, LANE_SOFTWARE, means->lanes ? means->lanes : lanes, piece_frames);
    }
}
