#include "io/decode/landmarks.h"

#include <libavutil/crc.h>

#include "io/decode/units.h"

static void add_header(struct landmarks *marks, struct bytes header)
{
    const AVCRC *table = av_crc_get_table(AV_CRC_32_IEEE_LE);
    marks->headers = av_crc(table, ~marks->headers, header.data, header.size);
}

/* ---- H.264 and HEVC ---- */

static void read_h264_unit(struct landmarks *marks, struct bytes unit)
{
    enum h264_unit type = take_h264_type(&unit);
    marks->restarts |= type == H264_IDR;
    if (type == H264_SPS || type == H264_PPS)
        add_header(marks, unit);
}

static void read_hevc_unit(struct landmarks *marks, struct bytes unit)
{
    enum {
        IDR_W_RADL = 19,
        CRA = 21,
        VPS = 32,
        PPS = 34,
        END_OF_SEQUENCE = 36,
        END_OF_STREAM = 37,
        NO_OUTPUT_OF_PRIOR_PICTURES = 0x40,
    };
    unsigned type = take_byte(&unit) >> 1 & 0x3f;
    take_byte(&unit);
    if (type >= IDR_W_RADL && type <= CRA)
        marks->restarts = !(take_byte(&unit) & NO_OUTPUT_OF_PRIOR_PICTURES);
    if (type >= VPS && type <= PPS)
        add_header(marks, unit);
    marks->ends_sequence |= type == END_OF_SEQUENCE || type == END_OF_STREAM;
}

/* ---- VP9 and AV1 ---- */

static bool is_vp9_key_frame(struct bytes packet)
{
    /* After a marker and the profile come the flags for a repeat, for an inter frame and to show.
     */
    unsigned bits = take_byte(&packet);
    bool is_profile_3 = (bits & 0x30) == 0x30;
    return bits >> 6 == 2 && (bits >> (is_profile_3 ? 0 : 1) & 7) == 1;
}

static void read_av1_units(struct landmarks *marks, struct bytes packet)
{
    enum {
        SEQUENCE_HEADER = 1,
        FRAME_HEADER = 3,
        FRAME = 6,
        HAS_SIZE = 2,
        HAS_EXTENSION = 4,
        SHOWN_KEY_FRAME = 1,
    };
    while (packet.size) {
        unsigned header = take_byte(&packet), type = header >> 3 & 0xf;
        take_bytes(&packet, header & HAS_EXTENSION ? 1 : 0);
        uint64_t size = header & HAS_SIZE ? 0 : packet.size;
        for (unsigned shift = 0, more = header & HAS_SIZE; more && shift < 56; shift += 7) {
            uint64_t byte = take_byte(&packet);
            size |= (byte & 0x7f) << shift;
            more = byte & 0x80;
        }
        struct bytes unit = take_bytes(&packet, size);
        if (type == SEQUENCE_HEADER)
            add_header(marks, unit);
        if (type == FRAME_HEADER || type == FRAME) {
            marks->restarts = marks->headers && take_byte(&unit) >> 4 == SHOWN_KEY_FRAME;
            return;
        }
    }
}

bool landmarks_are_known(enum AVCodecID codec)
{
    return codec == AV_CODEC_ID_H264 || codec == AV_CODEC_ID_HEVC || codec == AV_CODEC_ID_VP9 ||
           codec == AV_CODEC_ID_AV1;
}

struct landmarks landmarks_find(const AVCodecParameters *stream, const AVPacket *packet)
{
    struct landmarks marks = {};
    struct bytes rest = { packet->data, packet->size };
    if (stream->codec_id == AV_CODEC_ID_VP9)
        marks.restarts = is_vp9_key_frame(rest);
    else if (stream->codec_id == AV_CODEC_ID_AV1)
        read_av1_units(&marks, rest);
    else
        while (rest.size)
            (stream->codec_id == AV_CODEC_ID_H264 ? read_h264_unit : read_hevc_unit)(
                &marks, take_unit(&rest, unit_length_size(stream)));

    struct bytes extradata;
    extradata.data = av_packet_get_side_data(packet, AV_PKT_DATA_NEW_EXTRADATA, &extradata.size);
    if (extradata.data)
        add_header(&marks, extradata);
    marks.restarts &= packet->flags & AV_PKT_FLAG_KEY; /* or a flipped bit could make a cut */
    return marks;
}
