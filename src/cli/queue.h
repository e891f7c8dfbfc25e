/* What passes between the stages, and the bounded queues that it passes through. */
#ifndef HALO_CLI_QUEUE_H
#define HALO_CLI_QUEUE_H

#include <pthread.h>

#include <libavcodec/packet.h>
#include <libavutil/frame.h>

#include "halo.h"

enum item_kind {
    ITEM_PACKET,
    ITEM_FRAME,
    /* The rest are markers, which never wait for room and are never dropped. */
    ITEM_DAMAGE,
    ITEM_SEAM,    /* what follows is decoded afresh */
    ITEM_SEEK,    /* what follows leads up to `position` */
    ITEM_FILTERS, /* what follows goes through `filters` */
    ITEM_END,     /* only a seek can follow */
};

/* An item owns what it points to. Times are in microseconds. */
struct item {
    enum item_kind kind;
    int track;
    AVPacket *packet;
    AVFrame *frame;
    AVFrame *original; /* the frame before filtering; only the window is given this */
    struct halo_filters *filters;
    int64_t position;                /* on the source's clock */
    int64_t time;                    /* since the source's first frame */
    int64_t read_at;                 /* by av_gettime_relative() */
    int region_width, region_height; /* of the picture that regions are measured on */
    bool is_context;                 /* a frame that is filtered only for the sake of others */
    unsigned serial; /* which seek, or which filters; a filtered frame has that of its filters */
};

void item_free(struct item *item);

struct queue_params {
    int max_frames, max_packets;
    bool drop_oldest; /* when full, instead of waiting for room */

    /* Called after each push, for a reader that sleeps elsewhere. */
    void (*wake)(void);
};

struct queue {
    struct queue_params params;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct queue_node *first, **last;
    int frames, packets;
    size_t packet_bytes;
    int64_t dropped_frames;
    bool closed;
};

void queue_init(struct queue *queue, struct queue_params params);
void queue_destroy(struct queue *queue);

/* Takes the item, whatever happens. Returns AVERROR_EXIT if the queue is closed. */
int queue_push(struct queue *queue, struct item *item);

/* Returns AVERROR_EOF once the queue is closed and empty, and AVERROR(EAGAIN) if it is merely
 * empty and `wait` is false. */
int queue_pop(struct queue *queue, struct item *item, bool wait);

/* Either end may close a queue. What is in it can still be popped. */
void queue_close(struct queue *queue);

/* Frees the frames and packets, and returns how many frames those were. */
int queue_flush(struct queue *queue);

int queue_packet_count(struct queue *queue);
int64_t queue_dropped_frames(struct queue *queue);

/* How long the calling thread has slept in all queues. */
int64_t queue_time_waited();

#endif
