#include "cli/stages.h"

#include <libavutil/time.h>

#include "cli/pacer.h"
#include "io/timing.h"

static int push_marker(struct queue *queue, struct item marker)
{
    return queue ? queue_push(queue, &marker) : 0;
}

/* Serves the last of the seeks that are waiting. */
static int serve_seeks(const struct read_stage *stage, bool wait)
{
    struct item seek;
    int err = queue_pop(stage->seeks, &seek, wait);
    if (err < 0)
        return err == AVERROR_EOF ? AVERROR_EXIT : 0;
    while (queue_pop(stage->seeks, &seek, false) >= 0)
        continue;
    err = source_seek(stage->source, seek.position);
    if (err >= 0)
        err = push_marker(stage->sound, seek);
    return err < 0 ? err : push_marker(stage->output, seek);
}

static int push_packet(const struct read_stage *stage, struct item *item, struct pacer *pacer)
{
    const AVPacket *packet = item->packet;
    if (stage->paced)
        pacer_wait(pacer, to_microseconds(packet->dts, packet->time_base));
    item->track = packet->stream_index;
    item->position = packet_start(packet);
    item->read_at = av_gettime_relative();
    if (stage->sound && item->track == stage->sound_track) {
        struct item copy = { .kind = ITEM_PACKET, .packet = av_packet_clone(packet) };
        int err = copy.packet ? queue_push(stage->sound, &copy) : AVERROR(ENOMEM);
        if (err < 0)
            return err;
    }
    return queue_push(stage->output, item);
}

static int read_one(const struct read_stage *stage, struct pacer *pacer)
{
    struct item item = { .kind = ITEM_PACKET, .packet = av_packet_alloc() };
    int result = item.packet ? source_read(stage->source, item.packet) : AVERROR(ENOMEM);
    if (result == 0)
        result = push_packet(stage, &item, pacer);
    else if (result > 0)
        result =
            push_marker(stage->output,
                        (struct item){ .kind = result == SOURCE_SEAM ? ITEM_SEAM : ITEM_DAMAGE });
    item_free(&item);
    return result;
}

int run_read_stage(const struct read_stage *stage)
{
    struct pacer pacer = {};
    int err = 0;
    while (err >= 0) {
        err = read_one(stage, &pacer);
        bool ended = err == AVERROR_EOF;
        if (stage->seeks && ended)
            err = push_marker(stage->output, (struct item){ .kind = ITEM_END });
        if (stage->seeks && err >= 0)
            err = serve_seeks(stage, ended);
    }
    return err == AVERROR_EOF ? 0 : err;
}
