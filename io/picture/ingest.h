/* Makes decoded frames fit for a chain: upright, and in a pixel format that the engine takes. */
#ifndef HALO_IO_PICTURE_INGEST_H
#define HALO_IO_PICTURE_INGEST_H

#include "io/picture/convert.h"
#include "io/picture/mover.h"

struct ingest {
    bool as_bgr; /* send every source the BGR way, as 8-bit BGR or BGRA */
    struct converter converter;
    struct frame_pool upright;
    struct mover downloader;
    struct frame_pool downloads;
};

/* `device` will filter the frames, and `decoding_device` is where any may lie already. */
void ingest_init(struct ingest *ingest, struct halo_device *device,
                 struct halo_device *decoding_device, bool as_bgr);

/* Brings a frame that is on the decoding device to the host. */
int ingest_download(struct ingest *ingest, AVFrame *frame);

/* Replaces `*frame` if it is not fit as it is. Sets `native` to the format in which raw output and
 * checksums should hold it: the decoder's, unless there is no exact way back to that. */
int ingest_frame(struct ingest *ingest, AVFrame **frame, enum AVPixelFormat *native);

void ingest_close(struct ingest *ingest);

#endif
