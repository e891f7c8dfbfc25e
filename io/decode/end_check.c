#include "io/decode/end_check.h"

#include <string.h>

#include "io/decode/units.h"

enum {
    CUT_BYTES = 2,
    RECORD_PREAMBLE = 5, /* of the headers, as MP4 stores them */
    RECORD_LENGTH_SIZE = 2,
};

static bool asks_for_cabac(struct bytes pps)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < sizeof bits; i++)
        bits = bits << 8 | take_byte(&pps);
    /* The flag follows two identifiers, in Exp-Golomb codes. */
    for (int i = 0; i < 2; i++)
        bits <<= 2 * (15 - av_log2(bits >> 48)) + 1;
    return bits >> 63;
}

bool end_check_suits(const AVCodecParameters *stream)
{
    struct bytes headers = { stream->extradata, stream->extradata_size };
    int length_size = unit_length_size(stream) ? RECORD_LENGTH_SIZE : 0;
    if (length_size) {
        take_bytes(&headers, RECORD_PREAMBLE);
        for (unsigned sps_count = take_byte(&headers) & 0x1f; sps_count; sps_count--)
            take_unit(&headers, length_size);
        take_byte(&headers);
    }
    bool suits = false;
    while (headers.size) {
        struct bytes unit = take_unit(&headers, length_size);
        if (take_h264_type(&unit) == H264_PPS && !(suits = asks_for_cabac(unit)))
            break;
    }
    return suits;
}

/* Encoders pad a slice with zeros, bare or in escaped pairs. */
static size_t unpadded_size(struct bytes slice)
{
    size_t size = slice.size;
    while (size > 2 && (!slice.data[size - 1] || !memcmp(slice.data + size - 3, "\0\0\3", 3)))
        size--;
    return size;
}

/* What is left of the slice after the cut. Empty unless the packet has just one. */
static struct bytes shortened_slice(const AVCodecParameters *stream, const AVPacket *packet)
{
    struct bytes rest = { packet->data, packet->size }, slice = {};
    while (rest.size) {
        struct bytes unit = take_unit(&rest, unit_length_size(stream)), payload = unit;
        enum h264_unit type = take_h264_type(&payload);
        bool is_slice = type >= H264_SLICE && type <= H264_IDR;
        if ((is_slice && slice.size) || (type == H264_PPS && !asks_for_cabac(payload)))
            return (struct bytes){};
        if (is_slice)
            slice = unit;
    }
    slice.size = FFMAX(unpadded_size(slice), CUT_BYTES) - CUT_BYTES;
    return slice;
}

bool end_check_takes(const AVCodecParameters *stream, const AVPacket *packet)
{
    return shortened_slice(stream, packet).size;
}

int end_check_shorten(AVPacket *shortened, const AVCodecParameters *stream, const AVPacket *packet)
{
    struct bytes slice = shortened_slice(stream, packet);
    if (!slice.size)
        return AVERROR(ENOSYS);
    size_t start = slice.data - packet->data;
    int err = av_new_packet(shortened, (int)(start + slice.size));
    if (err < 0)
        return err;
    memcpy(shortened->data, packet->data, shortened->size);
    for (int i = 0; i < unit_length_size(stream); i++)
        shortened->data[start - 1 - i] = (uint8_t)(slice.size >> 8 * i);
    return 0;
}
