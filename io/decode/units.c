#include "io/decode/units.h"

#include <string.h>

#include <libavutil/common.h>

struct bytes take_bytes(struct bytes *from, size_t size)
{
    struct bytes taken = { from->data, FFMIN(size, from->size) };
    from->data += taken.size;
    from->size -= taken.size;
    return taken;
}

unsigned take_byte(struct bytes *from)
{
    return from->size ? *take_bytes(from, 1).data : 0;
}

int unit_length_size(const AVCodecParameters *stream)
{
    int place = stream->codec_id == AV_CODEC_ID_H264 ? 4 : 21;
    const uint8_t *record = stream->extradata;
    bool is_record = stream->extradata_size > place && (record[0] || record[1] || record[2] > 1);
    return is_record ? (record[place] & 3) + 1 : 0;
}

struct bytes take_unit(struct bytes *packet, int length_size)
{
    if (length_size) {
        size_t length = 0;
        for (int i = 0; i < length_size; i++)
            length = length << 8 | take_byte(packet);
        return take_bytes(packet, length);
    }
    const uint8_t *start_code = memmem(packet->data, packet->size, "\0\0\1", 3);
    struct bytes unit =
        take_bytes(packet, start_code ? (size_t)(start_code - packet->data) : SIZE_MAX);
    take_bytes(packet, 3);
    while (unit.size && !unit.data[unit.size - 1])
        unit.size--;
    return unit;
}
