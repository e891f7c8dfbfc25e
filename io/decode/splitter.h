/* Decodes a stream in pieces, side by side, and gives the frames of a lone decoder.
 *
 * Each piece is checked against its packets. One that shows damage is decoded again by a single
 * thread, led in by the piece before it, because how FFmpeg conceals damage depends on its threads
 * and on what it decoded last. If the stream turns out not to be one that can be cut, a lone
 * decoder takes over in the same way, and keeps it. The calls are those of io/decode/codec.h. */
#ifndef HALO_IO_DECODE_SPLITTER_H
#define HALO_IO_DECODE_SPLITTER_H

#include "io/decode/means.h"

struct splitter;

/* `lone` describes the decoder that may take over. `means` must outlive the splitter. */
struct splitter *splitter_open(const struct codec_params *lone, const struct decoding_means *means);
void splitter_close(struct splitter **closed);

/* Receive until there is no frame before sending again. */
int splitter_send(struct splitter *splitter, const AVPacket *packet);
int splitter_receive(struct splitter *splitter, AVFrame *frame);

/* Only after it has been drained. */
void splitter_reset(struct splitter *splitter);

bool splitter_take_damage(struct splitter *splitter);

/* About how many of the packets sent have yet to give their frames. */
int64_t splitter_backlog(const struct splitter *splitter);

/* Has it work off the backlog, and read ahead no more. */
void splitter_give_up(struct splitter *splitter);

#endif
