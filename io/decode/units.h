/* Walks through the bytes of a packet, and the units that H.264 and HEVC divide them into. Nothing
 * is read past the end, whatever a length claims. */
#ifndef HALO_IO_DECODE_UNITS_H
#define HALO_IO_DECODE_UNITS_H

#include <libavcodec/codec_par.h>

struct bytes {
    const uint8_t *data;
    size_t size;
};

enum h264_unit {
    H264_SLICE = 1,
    H264_IDR = 5,
    H264_SPS = 7,
    H264_PPS = 8,
};

/* Takes up to `size` bytes off the front. */
struct bytes take_bytes(struct bytes *from, size_t size);

/* 0 at the end. */
unsigned take_byte(struct bytes *from);

/* How many bytes give each unit's length; 0 if start codes part the units instead. */
int unit_length_size(const AVCodecParameters *stream);

struct bytes take_unit(struct bytes *packet, int length_size);

static inline enum h264_unit take_h264_type(struct bytes *unit)
{
    return take_byte(unit) & 0x1f;
}

#endif
