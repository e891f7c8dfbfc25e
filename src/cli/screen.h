/* Puts frames of any format into the window, in the right shape and colours. */
#ifndef HALO_CLI_SCREEN_H
#define HALO_CLI_SCREEN_H

#include "display/tone_map.h"
#include "display/window.h"
#include "io/picture/convert.h"

/* Zero-initialise it, and set `window`. */
struct screen {
    struct window *window;
    struct converter converters[LAYER_COUNT];
    struct frame_pool mapped;
    struct tone_map tone_map;
};

int screen_show(struct screen *screen, enum layer layer, const AVFrame *frame);
void screen_close(struct screen *screen);

#endif
