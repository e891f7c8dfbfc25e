#include "io/staffing.h"

#include <time.h>

#include <libavutil/cpu.h>
#include <libavutil/imgutils.h>
#include <libavutil/time.h>

#include "io/timing.h"

#define REVIEW_INTERVAL (30 * MILLISECOND)
#define NVDEC_PATIENCE (100 * MILLISECOND) /* about what a session takes to start and stop */

enum {
    SESSIONS_PER_ENGINE = 2, /* one decodes while the other's picture is collected */
    FIRST_SESSIONS = 2,
    FRAMES_OF_A_SESSION = 48, /* surfaces to decode into and to map, and a mover's */
    FRAMES_OF_A_DECODER = 24, /* references, frames being put in order, and a few that are ready */
    MAX_AUTOMATIC_THREADS = 16,
};

static int64_t cpu_time(void)
{
    return (int64_t)((double)clock() / CLOCKS_PER_SEC * SECOND);
}

void staffing_init(struct staffing *staffing, const struct decoding_means *means,
                   const AVCodecParameters *stream)
{
    int bytes = av_image_get_buffer_size(stream->format, stream->width, stream->height, 128);
    int64_t now = av_gettime_relative();
    *staffing = (struct staffing){
        .means = means,
        .cores = av_cpu_count(),
        .frame_bytes = FFMAX(bytes, 1),
        .nvdec_failed = !means->nvdec || !(means->nvdec_only || nvdec_is_exact(stream)),
        .began = now,
        .reviewed_at = now,
        .cpu_time = cpu_time(),
    };
    staffing->wanted[means->nvdec_only ? LANE_NVDEC : LANE_SOFTWARE] = 1;
}

int staffing_threads(const struct staffing *staffing, int lane)
{
    return lane ? av_clip(staffing->cores / 4, 1, MAX_AUTOMATIC_THREADS) : 0;
}

int64_t staffing_room(const struct staffing *staffing, enum lane_kind kind, int lanes)
{
    int64_t frames = lanes * (kind == LANE_NVDEC ? FRAMES_OF_A_SESSION : FRAMES_OF_A_DECODER);
    if (kind == LANE_NVDEC)
        return staffing->means->device_budget - frames * staffing->frame_bytes;
    /* Each thread holds a picture, and tables nearly as large. */
    frames += 2 * (MAX_AUTOMATIC_THREADS + (lanes - 1) * staffing_threads(staffing, 1));
    return staffing->means->host_budget - frames * staffing->frame_bytes;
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

static void obey_count(struct staffing *staffing, int piece_frames)
{
    const struct decoding_means *means = staffing->means;
    staffing->hungry = true;
    if (!staffing->nvdec_failed)
        raise_to(staffing, LANE_NVDEC, means->lanes - !means->nvdec_only, piece_frames);
    else if (!means->nvdec_only)
        raise_to(staffing, LANE_SOFTWARE, means->lanes, piece_frames);
}

static void add_sessions(struct staffing *staffing, int64_t now, int piece_frames)
{
    const struct decoding_means *means = staffing->means;
    int most = SESSIONS_PER_ENGINE * means->nvdec->engines;
    if (staffing->hungry && staffing->nvdec_works)
        raise_to(staffing, LANE_NVDEC, most, piece_frames);
    else if (now - staffing->began > NVDEC_PATIENCE) /* even unhurried, it frees the cores */
        raise_to(staffing, LANE_NVDEC, FIRST_SESSIONS, piece_frames);
}

void staffing_review(struct staffing *staffing, int piece_frames)
{
    if (staffing->means->lanes) {
        obey_count(staffing, piece_frames);
        return;
    }
    int64_t now = av_gettime_relative(), period = now - staffing->reviewed_at;
    if (period < REVIEW_INTERVAL)
        return;
    int64_t used = cpu_time() - staffing->cpu_time;
    bool cores_idle = used < period * staffing->cores * 3 / 4;
    staffing->hungry = staffing->waited > period / 4;
    staffing->reviewed_at = now;
    staffing->cpu_time += used;
    staffing->waited = 0;

    if (!staffing->nvdec_failed)
        add_sessions(staffing, now, piece_frames);
    int one_more = FFMIN(staffing->wanted[LANE_SOFTWARE] + 1, staffing->cores / 2);
    if (staffing->hungry && cores_idle && !staffing->means->nvdec_only)
        raise_to(staffing, LANE_SOFTWARE, one_more, piece_frames);
}
