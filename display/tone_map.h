/* Makes HDR and wide-gamut pictures look right on an ordinary screen. */
#ifndef HALO_DISPLAY_TONE_MAP_H
#define HALO_DISPLAY_TONE_MAP_H

#include <libavutil/frame.h>

enum {
    TONE_STEPS = 4096
};

/* Zero-initialise it. */
struct tone_map {
    bool ready;
    enum AVColorTransferCharacteristic transfer;
    float to_light[TONE_STEPS]; /* 1 is diffuse white */
    uint8_t to_screen[TONE_STEPS];
};

bool tone_map_is_needed(const AVFrame *frame);

/* From AV_PIX_FMT_RGBA64, tagged as its source was, to AV_PIX_FMT_RGB32 of the same size. */
void tone_map_apply(struct tone_map *map, AVFrame *to, const AVFrame *from);

#endif
