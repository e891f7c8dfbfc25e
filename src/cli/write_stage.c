#include "cli/stages.h"

#include "cli/pacer.h"
#include "io/timing.h"

static int write_frame(const struct write_stage *stage, const struct item *item,
                       struct pacer *pacer)
{
    bool is_main = item->track == stage->main_track;
    int64_t time = to_microseconds(item->frame->pts, item->frame->time_base);
    if (is_main && stage->paced)
        pacer_wait(pacer, time);
    int result = 0;
    if (is_main && stage->checker)
        result = stage->checker->write_frame(stage->checker, item->track, item->frame);
    if (result == 0 && stage->output)
        result = stage->output->write_frame(stage->output, item->track, item->frame);
    if (result == 0 && is_main) {
        stage->stats->frames++;
        stage->stats->progress = time;
    }
    return result;
}

static int show_context(struct sink *output, const struct item *item)
{
    return output && output->prime ? output->prime(output, item->frame) : 0;
}

int run_write_stage(const struct write_stage *stage)
{
    struct pacer pacer = {};
    int result = 0;
    for (struct item item; result == 0 && queue_pop(stage->input, &item, true) >= 0;) {
        if (item.is_context)
            result = show_context(stage->output, &item);
        else if (item.kind == ITEM_FRAME)
            result = write_frame(stage, &item, &pacer);
        else
            result = stage->output->write_packet(stage->output, item.packet);
        item_free(&item);
    }
    return result;
}
