/* The preview window. All but window_wake belong to the main thread. */
#ifndef HALO_DISPLAY_WINDOW_H
#define HALO_DISPLAY_WINDOW_H

#include <libavutil/frame.h>

#include "halo.h"

struct window;

/* Connects to the display. Nothing is shown until a picture gives the window its size. */
int window_open(struct window **opened, const char *title, struct halo_error *error);
void window_close(struct window **closed);

/* ---- Pictures ---- */

enum layer {
    LAYER_FILTERED,
    LAYER_ORIGINAL,
    LAYER_COUNT
};

struct extent {
    int width, height;
};

/* Sets the picture's proportions. The first call also sizes and shows the window. */
int window_set_shape(struct window *window, struct extent shape, struct halo_error *error);

/* The pixels that the picture covers on the screen. */
struct extent window_picture_area(const struct window *window);

/* Takes AV_PIX_FMT_RGB32, no larger than the picture's area. SDL's own YUV textures know few
 * matrices, and over SDL 3 they ignore the one that is asked for. */
int window_set_picture(struct window *window, enum layer layer, const AVFrame *frame,
                       struct halo_error *error);

struct scene {
    double split; /* the share of the width, from the left, that is LAYER_ORIGINAL */
    const char *top_text, *bottom_text; /* lines of ASCII, or nullptr */
};

void window_draw(struct window *window, const struct scene *scene);
void window_toggle_full_screen(struct window *window);

/* ---- Input ---- */

/* Any other key is its character. */
enum key {
    KEY_LEFT = 256,
    KEY_RIGHT,
    KEY_UP,
    KEY_DOWN,
    KEY_TAB,
    KEY_BACK_TAB,
    KEY_ESCAPE,
};

struct window_event {
    enum {
        EVENT_KEY,
        EVENT_POINTER,
        EVENT_EXPOSED,
        EVENT_RESIZED,
        EVENT_CLOSED,
    } kind;
    int key;
    double x, y;  /* of the pointer; from 0 to 1 across the picture */
    bool pressed; /* its first button */
};

/* Returns false if nothing happened within so many milliseconds, or after window_wake. */
bool window_next_event(struct window *window, struct window_event *event, int timeout);

/* Any thread may call this while a window is open. */
void window_wake();

#endif
