#include "display/text.h"

enum {
    FIRST_GLYPH = ' ',
    GLYPHS_PER_ROW = 16,
    GLYPH_ROWS = 6,
    CELL_WIDTH = 6,
    GLYPH_HEIGHT = 8,
    LINE_HEIGHT = 11,
    MARGIN = 4,
};

/* ASCII from the space onwards. */
static const char sheet[GLYPH_ROWS * GLYPH_HEIGHT][GLYPHS_PER_ROW * CELL_WIDTH] = {
    // clang-format off
"        #    # #          #   ##  #  #      #      #   #                                      #",
"        #    # #   # #   #### ##  # # #     #     #     #   # # #   #                        #",
"        #         ##### # #      #  # #           #     #    ###    #                        #",
"        #          # #   ###    #    #  #         #     #   ##### #####        ####         #",
"        #          # #    # #  #    # ##          #     #    ###    #                      #",
"                  ##### ####  #  ## #  #          #     #   # # #   #     #                #",
"        #          # #    #   #  ##  ## #          #   #                  #           #   #",
"                                                                         #",
" ###    #   ####  ####  #  #  #####  ###  #####  ###   ###                                ####",
"#   # ###       #     # #  #  #     #         # #   # #   #                #         #        #",
"#   #   #       #     # #  #  #     #        #  #   # #   #   #     #     #   #####   #       #",
"# # #   #    ###   ###  ##### ####  ####     #   ###   ####              #             #    ##",
"#   #   #   #         #    #      # #   #   #   #   #     #               #   #####   #     #",
"#   #   #   #         #    #      # #   #   #   #   #     #         #      #         #",
" ###  ##### ##### ####     #  ####   ###    #    ###   ###    #     #                       #",
"                                                                   #",
" ###   ###  ####   #### ####  ##### #####  #### #   # #####     # #   # #     #   # #   #  ###",
"#   # #   # #   # #     #   # #     #     #     #   #   #       # #   # #     ## ## ##  # #   #",
"# ### #   # #   # #     #   # #     #     #     #   #   #       # #  #  #     # # # # # # #   #",
"# # # ##### ####  #     #   # ####  ####  #  ## #####   #       # ###   #     #   # #  ## #   #",
"# ### #   # #   # #     #   # #     #     #   # #   #   #       # #  #  #     #   # #   # #   #",
"#     #   # #   # #     #   # #     #     #   # #   #   #   #   # #   # #     #   # #   # #   #",
" #### #   # ####   #### ####  ##### #      #### #   # #####  ###  #   # ##### #   # #   #  ###",
"",
"####   ###  ####   #### ##### #   # #   # #   # #   # #   # #####   ##  #      ##     #",
"#   # #   # #   # #       #   #   # #   # #   # #   # #   #     #   #    #      #    # #",
"#   # #   # #   # #       #   #   # #   # #   #  # #   # #     #    #    #      #   #   #",
"####  #   # ####   ###    #   #   #  # #  #   #   #     #     #     #     #     #",
"#     #   # #   #     #   #   #   #  # #  # # #  # #    #    #      #      #    #",
"#     #   # #   #     #   #   #   #   #   ## ## #   #   #   #       #      #    #",
"#      ###  #   # ####    #    ###    #   #   # #   #   #   #####   ##      #  ##",
"         ##                                                                               #####",
" #          #               #         ###       #       #      #  #      ##",
"  #         #               #        #          #                 #       #",
"       ###  ####   ####  ####  ###  ####   #### ####   ##     ##  #   #   #   ####  ####   ###",
"          # #   # #     #   # #   #  #    #   # #   #   #      #  #  #    #   # # # #   # #   #",
"       #### #   # #     #   # #####  #    #   # #   #   #      #  ###     #   # # # #   # #   #",
"      #   # #   # #     #   # #      #     #### #   #   #      #  #  #    #   # # # #   # #   #",
"       #### ####   ####  ####  ####  #        # #   #  ###     #  #   #    ## # # # #   #  ###",
"                                           ###              ###",
"                         #                                           ##   #   ##",
"                         #                                          #     #     #",
"####   #### # ###  #### ####  #   # #   # #   # #   # #   # #####   #     #     #    #  #",
"#   # #   # ##    #      #    #   # #   # # # #  # #  #   #    #   #      #      #  # ##",
"#   # #   # #      ###   #    #   #  # #  # # #   #   #   #   #     #     #     #",
"####   #### #         #  #    #   #  # #  # # #  # #   ####  #      #     #     #",
"#         # #     ####    ###  ####   #    # #  #   #     # #####    ##   #   ##",
"#         #                                            ###                #",
    // clang-format on
};

SDL_Texture *text_make_font(SDL_Renderer *renderer)
{
    Uint32 pixels[SDL_arraysize(sheet)][sizeof sheet[0]];
    for (size_t y = 0; y < SDL_arraysize(sheet); y++)
        for (size_t x = 0; x < sizeof sheet[0]; x++)
            pixels[y][x] = sheet[y][x] == '#' ? 0xFFFFFFFF : 0;
    SDL_Texture *font =
        SDL_CreateTexture(renderer, SDL_PIXELFORMAT_ARGB8888, SDL_TEXTUREACCESS_STATIC,
                          sizeof sheet[0], SDL_arraysize(sheet));
    if (!font || SDL_UpdateTexture(font, nullptr, pixels, sizeof pixels[0]) < 0)
        return nullptr;
    SDL_SetTextureBlendMode(font, SDL_BLENDMODE_BLEND);
    SDL_SetTextureScaleMode(font, SDL_ScaleModeNearest);
    return font;
}

static int line_length(const char *text, int columns)
{
    return SDL_min((int)strcspn(text, "\n"), columns);
}

static const char *next_line(const char *text, int columns)
{
    text += line_length(text, columns);
    return text + (*text == '\n');
}

static void draw_line(SDL_Renderer *renderer, SDL_Texture *font, const char *text, int length,
                      int top, int zoom)
{
    SDL_Rect backing = { 0, top, (length * CELL_WIDTH + 2 * MARGIN) * zoom, LINE_HEIGHT * zoom };
    SDL_RenderFillRect(renderer, &backing);
    for (int i = 0; i < length; i++) {
        int glyph = (text[i] < FIRST_GLYPH || text[i] > '~' ? '?' : text[i]) - FIRST_GLYPH;
        SDL_Rect from = { glyph % GLYPHS_PER_ROW * CELL_WIDTH,
                          glyph / GLYPHS_PER_ROW * GLYPH_HEIGHT, CELL_WIDTH, GLYPH_HEIGHT };
        SDL_Rect to = { (MARGIN + i * CELL_WIDTH) * zoom, top + 2 * zoom, CELL_WIDTH * zoom,
                        GLYPH_HEIGHT * zoom };
        SDL_RenderCopy(renderer, font, &from, &to);
    }
}

void text_draw(SDL_Renderer *renderer, SDL_Texture *font, const char *text, enum text_place place)
{
    int width, height;
    if (!text || SDL_GetRendererOutputSize(renderer, &width, &height) < 0)
        return;
    int zoom = 1 + SDL_min(width / 800, height / 500);
    int columns = SDL_max(1, (width / zoom - 2 * MARGIN) / CELL_WIDTH);
    int top = place == TEXT_AT_TOP ? 0 : height;
    for (const char *line = text; *line && place == TEXT_AT_BOTTOM; line = next_line(line, columns))
        top -= LINE_HEIGHT * zoom;

    SDL_SetRenderDrawBlendMode(renderer, SDL_BLENDMODE_BLEND);
    SDL_SetRenderDrawColor(renderer, 0, 0, 0, 180);
    for (const char *line = text; *line; line = next_line(line, columns)) {
        draw_line(renderer, font, line, line_length(line, columns), top, zoom);
        top += LINE_HEIGHT * zoom;
    }
}
