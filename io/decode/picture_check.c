#include "io/decode/picture_check.h"

#include <string.h>

#include <libavutil/imgutils.h>

/* Small enough to be valid samples at any depth, and like no picture. */
static const uint8_t mark[] = { 3, 0, 1, 2, 0, 3, 2, 0, 1, 3, 0, 0, 2, 3, 1, 0 };

/* One ends each row of the smallest coding tree blocks, clear of what deblocking reaches. */
enum {
    FIRST_ROW = 4,
    ROW_STEP = 16,
};

static uint8_t *mark_place(const AVFrame *frame, int width, int y)
{
    int x = av_image_get_linesize(frame->format, width, 0) - (int)sizeof mark;
    return x < 0 ? nullptr : frame->data[0] + (ptrdiff_t)y * frame->linesize[0] + x;
}

void picture_mark(AVFrame *frame, int width, int height)
{
    uint8_t *place;
    for (int y = FIRST_ROW; y < height && (place = mark_place(frame, width, y)); y += ROW_STEP)
        memcpy(place, mark, sizeof mark);
}

bool picture_has_marks(const AVFrame *frame)
{
    const uint8_t *place;
    for (int y = FIRST_ROW; y < frame->height && (place = mark_place(frame, frame->width, y));
         y += ROW_STEP)
        if (!memcmp(place, mark, sizeof mark))
            return true;
    return false;
}
