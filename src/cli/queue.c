#include "cli/queue.h"

#include <libavutil/mem.h>
#include <libavutil/time.h>

/* Raw video comes in packets as large as frames. */
enum {
    MAX_PACKET_BYTES = 16 << 20
};

struct queue_node {
    struct queue_node *next;
    struct item item;
};

static thread_local int64_t time_waited;

void item_free(struct item *item)
{
    av_packet_free(&item->packet);
    av_frame_free(&item->frame);
    av_frame_free(&item->original);
    halo_filters_free(&item->filters);
}

void queue_init(struct queue *queue, struct queue_params params)
{
    *queue = (struct queue){
        .params = params,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER,
        .last = &queue->first,
    };
}

static void count(struct queue *queue, const struct item *item, int sign)
{
    queue->frames += item->kind == ITEM_FRAME ? sign : 0;
    queue->packets += item->kind == ITEM_PACKET ? sign : 0;
    queue->packet_bytes += item->packet ? sign * item->packet->size : 0;
}

static struct item unlink_node(struct queue *queue, struct queue_node **link)
{
    struct queue_node *node = *link;
    struct item item = node->item;
    *link = node->next;
    if (!node->next)
        queue->last = link;
    count(queue, &item, -1);
    av_free(node);
    return item;
}

static bool discard_oldest(struct queue *queue, enum item_kind kind)
{
    struct queue_node **link = &queue->first;
    while (*link && (*link)->item.kind != kind)
        link = &(*link)->next;
    if (!*link)
        return false;
    struct item item = unlink_node(queue, link);
    item_free(&item);
    return true;
}

void queue_destroy(struct queue *queue)
{
    while (queue->first)
        discard_oldest(queue, queue->first->item.kind);
    pthread_mutex_destroy(&queue->lock);
    pthread_cond_destroy(&queue->changed);
}

static bool is_full(const struct queue *queue, enum item_kind kind)
{
    if (kind == ITEM_FRAME)
        return queue->frames >= queue->params.max_frames;
    return kind == ITEM_PACKET &&
           (queue->packets >= queue->params.max_packets || queue->packet_bytes >= MAX_PACKET_BYTES);
}

static void wait_for_change(struct queue *queue)
{
    int64_t began = av_gettime_relative();
    pthread_cond_wait(&queue->changed, &queue->lock);
    time_waited += av_gettime_relative() - began;
}

static void unlock_changed(struct queue *queue)
{
    pthread_cond_broadcast(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
}

int queue_push(struct queue *queue, struct item *item)
{
    struct queue_node *node = av_mallocz(sizeof *node);
    pthread_mutex_lock(&queue->lock);
    while (!queue->closed && is_full(queue, item->kind)) {
        if (queue->params.drop_oldest && discard_oldest(queue, item->kind))
            queue->dropped_frames += item->kind == ITEM_FRAME;
        else
            wait_for_change(queue);
    }
    int err = queue->closed ? AVERROR_EXIT : node ? 0 : AVERROR(ENOMEM);
    if (err >= 0) {
        node->item = *item;
        *queue->last = node;
        queue->last = &node->next;
        count(queue, item, 1);
    }
    unlock_changed(queue);

    if (err < 0) {
        item_free(item);
        av_free(node);
    } else if (queue->params.wake) {
        queue->params.wake();
    }
    *item = (struct item){};
    return err;
}

int queue_pop(struct queue *queue, struct item *item, bool wait)
{
    pthread_mutex_lock(&queue->lock);
    while (wait && !queue->first && !queue->closed)
        wait_for_change(queue);
    int err = queue->first ? 0 : queue->closed ? AVERROR_EOF : AVERROR(EAGAIN);
    if (err >= 0)
        *item = unlink_node(queue, &queue->first);
    unlock_changed(queue);
    return err;
}

void queue_close(struct queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    queue->closed = true;
    unlock_changed(queue);
}

int queue_flush(struct queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    int frames = queue->frames;
    while (discard_oldest(queue, ITEM_FRAME) || discard_oldest(queue, ITEM_PACKET))
        continue;
    unlock_changed(queue);
    return frames;
}

int queue_packet_count(struct queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    int packets = queue->packets;
    pthread_mutex_unlock(&queue->lock);
    return packets;
}

int64_t queue_dropped_frames(struct queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    int64_t dropped = queue->dropped_frames;
    pthread_mutex_unlock(&queue->lock);
    return dropped;
}

int64_t queue_time_waited()
{
    return time_waited;
}
