#include "io/picture/recolour.h"

#include <libswscale/swscale.h>

#include "io/picture/pixels.h"

enum {
    RUN = 16,           /* rows are padded to a multiple, and a fixed count is vectorised */
    NEUTRAL = 128,      /* chroma's zero */
    FRACTION_BITS = 13, /* leave a weight room in 16 bits */
    ONE = 1 << FRACTION_BITS,
};

struct colours {
    double red, blue; /* their shares of luma */
    double black, luma_span, chroma_span;
};

/* A new sample, in fixed point, is a weighted sum of the old ones at its place. */
struct weights {
    int16_t y, u, v;
    int offset;
};

static struct colours colours_of(struct picture_shape shape)
{
    /* libswscale's matrices, so that every conversion reads a tag alike. These two entries are
     * 2 (1 - share), for chroma of limited range. */
    const int *to_rgb = sws_getCoefficients(shape.matrix);
    const double two = 2 * 65536 * 255.0 / 224;
    return (struct colours){
        .red = 1 - to_rgb[0] / two,
        .blue = 1 - to_rgb[1] / two,
        .black = shape.full_range ? 0 : 16,
        .luma_span = shape.full_range ? 255 : 219,
        .chroma_span = shape.full_range ? 255 : 224,
    };
}

/* What a step of `u` and `v` codes adds to one plane. Red, green and blue are less the old luma. */
static int16_t weigh_chroma(struct colours from, struct colours to, int plane, int u, int v)
{
    double red = 2 * (1 - from.red) * v / from.chroma_span;
    double blue = 2 * (1 - from.blue) * u / from.chroma_span;
    double green = -(from.red * red + from.blue * blue) / (1 - from.red - from.blue);
    double luma = green + to.red * (red - green) + to.blue * (blue - green);
    double codes[] = {
        luma * to.luma_span,
        (blue - luma) / (2 * (1 - to.blue)) * to.chroma_span,
        (red - luma) / (2 * (1 - to.red)) * to.chroma_span,
    };
    return (int16_t)lrint(codes[plane] * ONE);
}

static struct weights weigh_plane(struct colours from, struct colours to, int plane)
{
    struct weights w = {
        .y = (int16_t)(plane ? 0 : lrint(to.luma_span / from.luma_span * ONE)),
        .u = weigh_chroma(from, to, plane, 1, 0),
        .v = weigh_chroma(from, to, plane, 0, 1),
    };
    w.offset = (plane ? NEUTRAL : (int)to.black) * ONE + ONE / 2 - w.y * (int)from.black -
               (w.u + w.v) * NEUTRAL;
    return w;
}

static inline uint8_t mix(struct weights w, uint8_t y, uint8_t u, uint8_t v)
{
    int16_t code = (int16_t)((w.y * y + w.u * u + w.v * v + w.offset) >> FRACTION_BITS);
    return FFMIN(FFMAX(code, 0), UINT8_MAX);
}

static void mix_luma(uint8_t *restrict y, const uint8_t *restrict u, const uint8_t *restrict v,
                     int width, struct weights w)
{
    for (ptrdiff_t x = 0; x < FFALIGN(width, RUN); x++)
        y[x] = mix(w, y[x], u[x], v[x]);
}

static void mix_chroma(uint8_t *restrict u, uint8_t *restrict v, int width, struct weights for_u,
                       struct weights for_v)
{
    for (ptrdiff_t x = 0; x < FFALIGN(width, RUN); x++) {
        uint8_t old_u = u[x];
        u[x] = mix(for_u, 0, old_u, v[x]);
        v[x] = mix(for_v, 0, old_u, v[x]);
    }
}

static uint8_t *row_of(const AVFrame *frame, int plane, int y)
{
    return frame->data[plane] + (ptrdiff_t)y * frame->linesize[plane];
}

/* One chroma sample for each of luma's. */
static const uint8_t *widen(uint8_t *restrict wide, const uint8_t *restrict row, int width,
                            int shift)
{
    if (!shift)
        return row;
    for (ptrdiff_t x = 0; x < FFALIGN(AV_CEIL_RSHIFT(width, 1), RUN); x++)
        wide[2 * x] = wide[2 * x + 1] = row[x];
    return wide;
}

bool recolour_applies(struct picture_shape from, struct picture_shape to)
{
    struct pixel_traits traits = pixel_traits(to.format);
    return from.matrix != to.matrix && from.matrix != AVCOL_SPC_RGB && traits.model == MODEL_YUV &&
           traits.depth == 8 && traits.log2_chroma_w <= 1 && traits.log2_chroma_h <= 1 &&
           av_pix_fmt_count_planes(to.format) >= 3;
}

void recolour(AVFrame *frame, struct picture_shape from, struct picture_shape to, int fields)
{
    struct weights weights[3];
    for (int plane = 0; plane < 3; plane++)
        weights[plane] = weigh_plane(colours_of(from), colours_of(to), plane);

    struct pixel_traits traits = pixel_traits(frame->format);
    uint8_t u[HALO_MAX_SIZE] = {}, v[HALO_MAX_SIZE] = {};
    for (int y = 0; y < frame->height; y++) {
        int chroma_y = (y / fields >> traits.log2_chroma_h) * fields + y % fields;
        mix_luma(row_of(frame, 0, y),
                 widen(u, row_of(frame, 1, chroma_y), frame->width, traits.log2_chroma_w),
                 widen(v, row_of(frame, 2, chroma_y), frame->width, traits.log2_chroma_w),
                 frame->width, weights[0]);
    }
    struct plane_size chroma = frame_plane_size(frame, 1);
    for (int y = 0; y < chroma.rows; y++)
        mix_chroma(row_of(frame, 1, y), row_of(frame, 2, y), chroma.row_bytes, weights[1],
                   weights[2]);
}
