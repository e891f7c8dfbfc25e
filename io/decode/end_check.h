/* Finds the damage in H.264 that NVDEC does not report.
 *
 * Damage throws the arithmetic decoder off. It then ends the slice too soon or runs out of bytes,
 * and NVDEC reports both; or it fills the picture with bytes to spare, and NVDEC says nothing. So
 * each picture is also decoded with its last bytes cut off. If NVDEC does not miss them, it never
 * reached them.
 *
 * That holds only for CABAC, since CAVLC falls back into step, and for one slice a picture, since
 * one status covers them all. */
#ifndef HALO_IO_DECODE_END_CHECK_H
#define HALO_IO_DECODE_END_CHECK_H

#include <libavcodec/avcodec.h>

static inline bool end_check_is_needed(const AVCodecParameters *stream)
{
    return stream->codec_id == AV_CODEC_ID_H264;
}

/* Whether the stream's own headers allow the check. Its packets still may not. */
bool end_check_suits(const AVCodecParameters *stream);

bool end_check_takes(const AVCodecParameters *stream, const AVPacket *packet);

/* Fills an empty packet with the shortened picture. AVERROR(ENOSYS) if it is not taken. */
int end_check_shorten(AVPacket *shortened, const AVCodecParameters *stream, const AVPacket *packet);

#endif
