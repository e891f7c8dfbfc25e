#include "display/window.h"

#include <SDL.h>
#include <libavutil/common.h>

#include "display/text.h"

struct picture {
    SDL_Texture *texture;
    struct extent size;
};

struct window {
    char title[256];
    SDL_Window *handle;
    SDL_Renderer *renderer;
    SDL_Texture *font;
    struct picture pictures[LAYER_COUNT];
    struct extent shape;
};

static int fail_sdl(struct halo_error *error, const char *what)
{
    snprintf(error->message, sizeof error->message, "%s (%s)", what, SDL_GetError());
    return HALO_UNAVAILABLE;
}

/* With no display, SDL settles for a driver that draws nowhere. */
static bool draws_nowhere()
{
    const char *driver = SDL_GetCurrentVideoDriver();
    return !SDL_getenv("SDL_VIDEODRIVER") &&
           (!strcmp(driver, "offscreen") || !strcmp(driver, "dummy") || !strcmp(driver, "evdev"));
}

int window_open(struct window **opened, const char *title, struct halo_error *error)
{
    struct window *window = *opened = calloc(1, sizeof *window);
    if (!window)
        return HALO_NO_MEMORY;
    SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
    SDL_SetHint(SDL_HINT_RENDER_SCALE_QUALITY, "linear");
    SDL_SetHint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0");
    /* Unless told that Wayland is not there, its library complains on stderr. */
    if (!SDL_getenv("XDG_RUNTIME_DIR") && !SDL_getenv("WAYLAND_DISPLAY"))
        SDL_SetHint(SDL_HINT_VIDEODRIVER, "x11,KMSDRM");
    if (SDL_Init(SDL_INIT_VIDEO) < 0 || draws_nowhere()) {
        snprintf(error->message, sizeof error->message, "there is no display for a window");
        return HALO_UNAVAILABLE;
    }

    SDL_utf8strlcpy(window->title, title, sizeof window->title - sizeof " - halo");
    SDL_strlcat(window->title, " - halo", sizeof window->title);
    return HALO_OK;
}

void window_close(struct window **closed)
{
    struct window *window = *closed;
    if (!window)
        return;
    if (window->renderer) /* which takes its textures with it */
        SDL_DestroyRenderer(window->renderer);
    if (window->handle)
        SDL_DestroyWindow(window->handle);
    SDL_Quit();
    free(window);
    *closed = nullptr;
}

/* ---- Pictures ---- */

/* The largest rectangle of this shape that fits in the middle of a space. */
static SDL_Rect fit(struct extent shape, int width, int height)
{
    double scale = fmin((double)width / shape.width, (double)height / shape.height);
    SDL_Rect area = { .w = FFMAX(1, (int)lrint(shape.width * scale)),
                      .h = FFMAX(1, (int)lrint(shape.height * scale)) };
    area.x = (width - area.w) / 2;
    area.y = (height - area.h) / 2;
    return area;
}

int window_set_shape(struct window *window, struct extent shape, struct halo_error *error)
{
    window->shape = shape;
    if (window->font)
        return HALO_OK;
    SDL_Rect desktop;
    if (SDL_GetDisplayUsableBounds(0, &desktop) == 0 &&
        (shape.width > desktop.w || shape.height > desktop.h)) {
        SDL_Rect area = fit(shape, desktop.w * 9 / 10, desktop.h * 9 / 10);
        shape = (struct extent){ area.w, area.h };
    }
    window->handle = SDL_CreateWindow(
        window->title, SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, shape.width, shape.height,
        SDL_WINDOW_HIDDEN | SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI);
    if (window->handle) /* which may make the window anew, so it is not shown yet */
        window->renderer = SDL_CreateRenderer(window->handle, -1, SDL_RENDERER_PRESENTVSYNC);
    if (window->renderer)
        window->font = text_make_font(window->renderer);
    if (!window->font)
        return fail_sdl(error, "cannot open a window");
    SDL_ShowWindow(window->handle);
    return HALO_OK;
}

static SDL_Rect picture_area(const struct window *window)
{
    int width = 1, height = 1;
    SDL_GetRendererOutputSize(window->renderer, &width, &height);
    return fit(window->shape, width, height);
}

struct extent window_picture_area(const struct window *window)
{
    SDL_Rect area = picture_area(window);
    return (struct extent){ area.w, area.h };
}

int window_set_picture(struct window *window, enum layer layer, const AVFrame *frame,
                       struct halo_error *error)
{
    struct picture *picture = &window->pictures[layer];
    if (picture->size.width != frame->width || picture->size.height != frame->height) {
        if (picture->texture)
            SDL_DestroyTexture(picture->texture);
        picture->size = (struct extent){ frame->width, frame->height };
        picture->texture =
            SDL_CreateTexture(window->renderer, SDL_PIXELFORMAT_ARGB8888,
                              SDL_TEXTUREACCESS_STREAMING, frame->width, frame->height);
        SDL_SetTextureBlendMode(picture->texture, SDL_BLENDMODE_BLEND);
    }
    if (SDL_UpdateTexture(picture->texture, nullptr, frame->data[0], frame->linesize[0]) < 0)
        return fail_sdl(error, "cannot show the picture");
    return HALO_OK;
}

static void draw_layer(struct window *window, enum layer layer, SDL_Rect area, int left, int right)
{
    const struct picture *picture = &window->pictures[layer];
    if (!picture->texture || left == right)
        return;
    SDL_RenderSetClipRect(window->renderer,
                          &(SDL_Rect){ area.x + left, area.y, right - left, area.h });
    SDL_RenderCopy(window->renderer, picture->texture, nullptr, &area);
    SDL_RenderSetClipRect(window->renderer, nullptr);
}

void window_draw(struct window *window, const struct scene *scene)
{
    if (!window->font)
        return;
    SDL_Renderer *renderer = window->renderer;
    SDL_Rect area = picture_area(window);
    int split = (int)lrint(scene->split * area.w);
    SDL_SetRenderDrawColor(renderer, 0, 0, 0, SDL_ALPHA_OPAQUE);
    SDL_RenderClear(renderer);
    draw_layer(window, LAYER_ORIGINAL, area, 0, split);
    draw_layer(window, LAYER_FILTERED, area, split, area.w);
    if (split > 0 && split < area.w) {
        SDL_SetRenderDrawColor(renderer, 255, 255, 255, SDL_ALPHA_OPAQUE);
        SDL_RenderFillRect(renderer, &(SDL_Rect){ area.x + split - 1, area.y, 2, area.h });
    }
    text_draw(renderer, window->font, scene->top_text, TEXT_AT_TOP);
    text_draw(renderer, window->font, scene->bottom_text, TEXT_AT_BOTTOM);
    SDL_RenderPresent(renderer);
}

void window_toggle_full_screen(struct window *window)
{
    bool full = SDL_GetWindowFlags(window->handle) & SDL_WINDOW_FULLSCREEN;
    SDL_SetWindowFullscreen(window->handle, full ? 0 : SDL_WINDOW_FULLSCREEN_DESKTOP);
}

/* ---- Input ---- */

static int key_of(const SDL_Keysym *key)
{
    switch (key->sym) {
    case SDLK_LEFT:
        return KEY_LEFT;
    case SDLK_RIGHT:
        return KEY_RIGHT;
    case SDLK_UP:
        return KEY_UP;
    case SDLK_DOWN:
        return KEY_DOWN;
    case SDLK_TAB:
        return key->mod & KMOD_SHIFT ? KEY_BACK_TAB : KEY_TAB;
    case SDLK_ESCAPE:
        return KEY_ESCAPE;
    default:
        return 0;
    }
}

static struct window_event pointer_at(const struct window *window, int x, int y, bool pressed)
{
    /* The pointer moves in points, which on a dense screen are not the renderer's pixels. */
    int width, height;
    SDL_GetWindowSize(window->handle, &width, &height);
    SDL_Rect area = fit(window->shape, width, height);
    return (struct window_event){
        .kind = EVENT_POINTER,
        .x = (x + 0.5 - area.x) / area.w,
        .y = (y + 0.5 - area.y) / area.h,
        .pressed = pressed,
    };
}

static bool translate(const struct window *window, const SDL_Event *from, struct window_event *to)
{
    switch (from->type) {
    case SDL_QUIT:
        *to = (struct window_event){ .kind = EVENT_CLOSED };
        return true;
    case SDL_KEYDOWN:
        *to = (struct window_event){ .kind = EVENT_KEY, .key = key_of(&from->key.keysym) };
        return to->key;
    case SDL_TEXTINPUT: /* which knows where the keyboard's layout has put "?" */
        *to = (struct window_event){ .kind = EVENT_KEY, .key = SDL_tolower(from->text.text[0]) };
        return true;
    case SDL_MOUSEMOTION:
        *to = pointer_at(window, from->motion.x, from->motion.y,
                         from->motion.state & SDL_BUTTON_LMASK);
        return true;
    case SDL_MOUSEBUTTONDOWN:
        *to = pointer_at(window, from->button.x, from->button.y,
                         from->button.button == SDL_BUTTON_LEFT);
        return true;
    case SDL_WINDOWEVENT:
        *to = (struct window_event){ .kind = from->window.event == SDL_WINDOWEVENT_SIZE_CHANGED
                                                 ? EVENT_RESIZED
                                                 : EVENT_EXPOSED };
        return to->kind == EVENT_RESIZED || from->window.event == SDL_WINDOWEVENT_EXPOSED;
    default:
        return false;
    }
}

bool window_next_event(struct window *window, struct window_event *event, int timeout)
{
    for (SDL_Event raw; SDL_WaitEventTimeout(&raw, timeout); timeout = 0)
        if (window->font && translate(window, &raw, event))
            return true;
    return false;
}

void window_wake()
{
    SDL_PushEvent(&(SDL_Event){ .type = SDL_USEREVENT });
}
