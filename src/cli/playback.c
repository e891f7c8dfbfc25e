#include "cli/playback.h"

#include <libavutil/time.h>

#include "io/compat.h"
#include "io/timing.h"

/* A file drops no frames. One that is later than this holds the clock back instead. */
static constexpr int64_t MAX_LATENESS = 80 * MILLISECOND;

static void fetch(struct playback *playback)
{
    struct item item;
    int err = 0;
    while (!playback->next.frame && (err = queue_pop(playback->frames, &item, false)) >= 0) {
        if (item.kind == ITEM_SEEK)
            playback->seeking = item.serial != playback->seek_serial;
        else if (item.kind == ITEM_END)
            playback->drained = !playback->seeking;
        else if (!playback->seeking)
            FFSWAP(struct item, playback->next, item);
        item_free(&item);
    }
    playback->drained |= err == AVERROR_EOF;
}

int64_t playback_position(const struct playback *playback)
{
    return playback->origin ? av_gettime_relative() - playback->origin : AV_NOPTS_VALUE;
}

int64_t playback_time_to_next(const struct playback *playback)
{
    if (!playback->next.frame || (playback->paused && !playback->stepping))
        return INT64_MAX;
    if (playback->live || !playback->origin)
        return 0;
    return FFMAX(playback->next.position - playback_position(playback), 0);
}

bool playback_advance(struct playback *playback)
{
    /* A paused live picture resumes from the newest frame, which the queue holds. */
    if (!playback->live || !playback->paused || playback->stepping)
        fetch(playback);
    if (playback_time_to_next(playback) > 0)
        return false;
    item_free(&playback->current);
    playback->current = playback->next;
    playback->next = (struct item){};
    playback->stepping = false;

    int64_t position = playback->current.position;
    if (!playback->paused &&
        (!playback->origin || playback_position(playback) - position > MAX_LATENESS))
        playback->origin = av_gettime_relative() - position;
    if (!playback->live)
        fetch(playback);
    return true;
}

bool playback_has_ended(const struct playback *playback)
{
    const AVFrame *last = playback->current.frame;
    if (!playback->drained || playback->next.frame || playback->paused)
        return false;
    return !last || !playback->origin ||
           playback_position(playback) >=
               playback->current.position + to_microseconds(FRAME_DURATION(last), last->time_base);
}

void playback_set_paused(struct playback *playback, bool paused)
{
    playback->paused = paused;
    bool resumes = !paused && playback->current.frame && !playback->stepping;
    playback->origin = resumes ? av_gettime_relative() - playback->current.position : 0;
}

void playback_step(struct playback *playback)
{
    playback->stepping = playback->paused;
    playback_set_paused(playback, true);
}

int playback_seek(struct playback *playback, int64_t offset, int64_t last)
{
    if (!playback->seeks || !playback->current.frame)
        return 0;
    int64_t from = playback->stepping && playback->seek_serial ? playback->seek_target
                                                               : playback->current.position;
    playback->seek_target = FFMAX(from + offset, 0);
    if (last != AV_NOPTS_VALUE)
        playback->seek_target = FFMIN(playback->seek_target, FFMAX(last, from));
    playback->seeking = playback->stepping = true;
    playback->drained = false;
    playback->origin = 0;
    item_free(&playback->next);
    queue_flush(playback->packets);
    int err = queue_push(playback->seeks, &(struct item){ .kind = ITEM_SEEK,
                                                          .position = playback->seek_target,
                                                          .serial = ++playback->seek_serial });
    return err == AVERROR_EXIT ? 0 : err;
}

void playback_close(struct playback *playback)
{
    item_free(&playback->current);
    item_free(&playback->next);
}
