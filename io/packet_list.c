#include "io/packet_list.h"

#include <libavutil/error.h>
#include <libavutil/mem.h>

struct packet_node {
    struct packet_node *next;
    AVPacket *packet;
};

int packet_list_push(struct packet_list *list, AVPacket *packet)
{
    struct packet_node *node = av_mallocz(sizeof *node);
    if (!node || !(node->packet = av_packet_alloc())) {
        av_free(node);
        av_packet_unref(packet);
        return AVERROR(ENOMEM);
    }
    list->count++;
    list->bytes += packet->size;
    av_packet_move_ref(node->packet, packet);
    *(list->first ? &list->last->next : &list->first) = node;
    list->last = node;
    return 0;
}

bool packet_list_pop(struct packet_list *list, AVPacket *packet)
{
    struct packet_node *node = list->first;
    if (!node)
        return false;
    list->first = node->next;
    list->count--;
    list->bytes -= node->packet->size;
    if (packet)
        av_packet_move_ref(packet, node->packet);
    av_packet_free(&node->packet);
    av_free(node);
    return true;
}

void packet_list_clear(struct packet_list *list)
{
    while (packet_list_pop(list, nullptr))
        continue;
}
