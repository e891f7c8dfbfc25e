#include "cli/screen.h"

#include "io/report.h"

/* Pixels that are not square are stretched, never squeezed. */
static struct extent displayed_size(const AVFrame *frame)
{
    double aspect = frame->sample_aspect_ratio.num > 0 ? av_q2d(frame->sample_aspect_ratio) : 1;
    aspect = av_clipd(aspect, 1.0 / 16, 16);
    return (struct extent){ (int)lrint(frame->width * fmax(aspect, 1)),
                            (int)lrint(frame->height / fmin(aspect, 1)) };
}

/* Converts no more pixels than the window can show. */
static int to_rgb32(struct screen *screen, enum layer layer, AVFrame **frame)
{
    bool mapped = tone_map_is_needed(*frame);
    struct extent area = window_picture_area(screen->window);
    struct picture_shape shape =
        picture_shape_as(*frame, mapped ? AV_PIX_FMT_RGBA64 : AV_PIX_FMT_RGB32);
    shape.width = FFMIN(shape.width, area.width);
    shape.height = FFMIN(shape.height, area.height);
    screen->converters[layer].for_display = true;
    int err = convert(&screen->converters[layer], frame, shape);
    if (err < 0 || !mapped)
        return err;

    AVFrame *result;
    err = frame_pool_get(&screen->mapped, &result, *frame, AV_PIX_FMT_RGB32, shape.width,
                         shape.height);
    if (err < 0)
        return err;
    tone_map_apply(&screen->tone_map, result, *frame);
    av_frame_free(frame);
    *frame = result;
    return 0;
}

int screen_show(struct screen *screen, enum layer layer, const AVFrame *frame)
{
    struct halo_error error;
    if (window_set_shape(screen->window, displayed_size(frame), &error) != HALO_OK)
        return fail_engine(HALO_UNAVAILABLE, &error);
    AVFrame *shown = av_frame_clone(frame);
    if (!shown)
        return AVERROR(ENOMEM);
    int err = to_rgb32(screen, layer, &shown);
    if (err >= 0 && window_set_picture(screen->window, layer, shown, &error) != HALO_OK)
        err = fail_engine(HALO_UNAVAILABLE, &error);
    av_frame_free(&shown);
    return err;
}

void screen_close(struct screen *screen)
{
    for (int layer = 0; layer < LAYER_COUNT; layer++)
        converter_close(&screen->converters[layer]);
    frame_pool_close(&screen->mapped);
}
