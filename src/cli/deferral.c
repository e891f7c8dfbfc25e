#include "cli/deferral.h"

enum {
    MAX_ITEMS = 1 << 16,
    MAX_BYTES = 128 << 20,
};

struct deferred {
    struct item item;
    int64_t main_packets; /* that came before it */
};

static int size_of(const struct item *item)
{
    return item->packet ? item->packet->size : 0;
}

int deferral_add(struct deferral *deferral, struct item *item)
{
    if (!deferral->items) {
        deferral->items = av_fifo_alloc2(16, sizeof(struct deferred), AV_FIFO_FLAG_AUTO_GROW);
        if (!deferral->items)
            return AVERROR(ENOMEM);
        av_fifo_auto_grow_limit(deferral->items, 2 * MAX_ITEMS);
    }
    int err =
        av_fifo_write(deferral->items, &(struct deferred){ *item, deferral->main_packets }, 1);
    if (err >= 0) {
        deferral->bytes += size_of(item);
        *item = (struct item){};
    }
    return err;
}

bool deferral_take_due(struct deferral *deferral, int64_t backlog, struct item *item)
{
    struct deferred oldest;
    if (!deferral->items || av_fifo_peek(deferral->items, &oldest, 1, 0) < 0 ||
        oldest.main_packets > deferral->main_packets - backlog)
        return false;
    av_fifo_drain2(deferral->items, 1);
    *item = oldest.item;
    deferral->bytes -= size_of(item);
    return true;
}

bool deferral_is_full(const struct deferral *deferral)
{
    return deferral->bytes >= MAX_BYTES || av_fifo_can_read(deferral->items) >= MAX_ITEMS;
}

void deferral_close(struct deferral *deferral)
{
    for (struct item item; deferral_take_due(deferral, 0, &item);)
        item_free(&item);
    av_fifo_freep2(&deferral->items);
}
