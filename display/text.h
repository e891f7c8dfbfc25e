/* Lines of text over the picture, in a built-in font. */
#ifndef HALO_DISPLAY_TEXT_H
#define HALO_DISPLAY_TEXT_H

#include <SDL.h>

enum text_place {
    TEXT_AT_TOP,
    TEXT_AT_BOTTOM,
};

/* Returns nullptr on failure. The renderer owns the texture. */
SDL_Texture *text_make_font(SDL_Renderer *renderer);

/* Breaks long lines, and draws what is not ASCII as "?". `text` may be nullptr. */
void text_draw(SDL_Renderer *renderer, SDL_Texture *font, const char *text, enum text_place place);

#endif
