/* Packets waiting their turn, on one thread. */
#ifndef HALO_IO_PACKET_LIST_H
#define HALO_IO_PACKET_LIST_H

#include <libavcodec/packet.h>

/* Zero-initialise it. */
struct packet_list {
    struct packet_node *first, *last;
    size_t count, bytes;
};

/* Moves the contents of `packet` to the end of the list, or drops them on failure. */
int packet_list_push(struct packet_list *list, AVPacket *packet);

/* Moves the oldest packet into `packet`, or drops it for nullptr. Returns false if there is none.
 */
bool packet_list_pop(struct packet_list *list, AVPacket *packet);

void packet_list_clear(struct packet_list *list);

#endif
