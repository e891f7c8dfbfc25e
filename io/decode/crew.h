/* Lanes that decode pieces side by side, within a budget, for one thread that reads them in order.
 * Lanes take pieces in order too, and the oldest may always go on, so none can starve it. */
#ifndef HALO_IO_DECODE_CREW_H
#define HALO_IO_DECODE_CREW_H

#include "io/decode/means.h"
#include "io/decode/piece.h"

struct crew;

/* All three must outlive the crew. With no primer, each piece is the first of its stream. */
struct crew *crew_open(const struct decoding_means *means, const AVStream *track,
                       const AVPacket *primer);

/* Whether the lanes could use another piece. */
bool crew_has_room(struct crew *crew);

/* Takes the piece. */
void crew_add(struct crew *crew, struct piece *piece);

/* Waits for the next frame of the oldest piece, of which there must be one. Returns nullptr when
 * that has no more to give, and sets `spent` to it, for the caller to free; its state says why. */
AVFrame *crew_take_frame(struct crew *crew, struct piece **spent);

/* Stops the lanes, and returns the list of pieces that the crew still had, for the caller to free.
 */
struct piece *crew_dismiss(struct crew **closed);

#endif
