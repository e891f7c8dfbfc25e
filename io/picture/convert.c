#include "io/picture/convert.h"

#include <libavutil/intreadwrite.h>
#include <libavutil/opt.h>
#include <libswscale/swscale.h>

#include "io/compat.h"
#include "io/picture/pixels.h"
#include "io/picture/recolour.h"
#include "io/report.h"

enum {
    PLANE_ALIGNMENT = 64, /* vector code may write this far */
    MIN_PLANAR_ROWS = 64,
};

struct picture_shape picture_shape(const AVFrame *frame)
{
    bool rgb = pixel_traits(frame->format).model == MODEL_RGB;
    return (struct picture_shape){
        .format = frame->format,
        .width = frame->width,
        .height = frame->height,
        .full_range = frame_is_full_range(frame),
        .matrix = rgb ? AVCOL_SPC_RGB : frame_matrix(frame),
        .siting = rgb ? AVCHROMA_LOC_UNSPECIFIED : frame->chroma_location,
    };
}

struct picture_shape picture_shape_as(const AVFrame *frame, enum AVPixelFormat format)
{
    struct picture_shape shape = picture_shape(frame);
    enum color_model model = pixel_traits(format).model;
    shape.format = format;
    if (model == MODEL_RGB) {
        shape.full_range = true;
        shape.matrix = AVCOL_SPC_RGB;
        shape.siting = AVCHROMA_LOC_UNSPECIFIED;
    } else if (shape.matrix == AVCOL_SPC_RGB) {
        shape.full_range = model == MODEL_GREY;
        shape.matrix = AVCOL_SPC_BT709;
        shape.siting = AVCHROMA_LOC_LEFT;
    }
    shape.full_range |= pixel_format_without_range(format) != format;
    return shape;
}

bool picture_shapes_equal(struct picture_shape a, struct picture_shape b)
{
    return a.format == b.format && a.width == b.width && a.height == b.height &&
           a.full_range == b.full_range && a.matrix == b.matrix && a.siting == b.siting;
}

void frame_retag(AVFrame *frame, struct picture_shape from, struct picture_shape to)
{
    /* A tag that the source left open stays open, as long as that still means the same. */
    if (frame_is_full_range(frame) != to.full_range || from.full_range != to.full_range)
        frame->color_range = to.full_range ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
    if (picture_shape(frame).matrix != to.matrix || from.matrix != to.matrix)
        frame->colorspace = to.matrix;
    frame->chroma_location = to.siting;
    if (from.matrix != AVCOL_SPC_RGB || to.matrix == AVCOL_SPC_RGB)
        return;
    if (frame->color_primaries == AVCOL_PRI_UNSPECIFIED)
        frame->color_primaries = AVCOL_PRI_BT709;
    if (frame->color_trc == AVCOL_TRC_UNSPECIFIED)
        frame->color_trc = AVCOL_TRC_BT709;
}

/* `side` is "src" or "dst". */
static void describe_side(struct SwsContext *scaler, const char *side, struct picture_shape shape)
{
    bool sited_left = shape.siting == AVCHROMA_LOC_LEFT || shape.siting == AVCHROMA_LOC_TOPLEFT;
    const int centred = -513; /* libswscale's default */
    const struct {
        const char *suffix;
        int value;
    } options[] = {
        { "w", shape.width },
        { "h", shape.height },
        { "_format", pixel_format_without_range(shape.format) },
        { "_range", shape.full_range },
        { "_h_chr_pos", sited_left && pixel_traits(shape.format).log2_chroma_w ? 0 : centred },
    };
    for (size_t i = 0; i < FF_ARRAY_ELEMS(options); i++) {
        char name[32];
        snprintf(name, sizeof name, "%s%s", side, options[i].suffix);
        av_opt_set_int(scaler, name, options[i].value, 0);
    }
}

static int prepare(struct converter *converter, struct picture_shape from, struct picture_shape to)
{
    if (converter->scaler && picture_shapes_equal(converter->from, from) &&
        picture_shapes_equal(converter->to, to))
        return 0;
    sws_freeContext(converter->scaler);
    struct SwsContext *scaler = converter->scaler = sws_alloc_context();
    if (!scaler)
        return AVERROR(ENOMEM);

    int exact =
        SWS_BICUBIC | SWS_BITEXACT | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT | SWS_FULL_CHR_H_INP;
    av_opt_set_int(scaler, "sws_flags", converter->for_display ? SWS_BILINEAR : exact, 0);
    av_opt_set_int(scaler, "threads", 0, 0);
    describe_side(scaler, "src", from);
    describe_side(scaler, "dst", to);
    if (sws_init_context(scaler, nullptr, nullptr) < 0)
        return fail(AVERROR(ENOSYS), "cannot convert %dx%d %s to %dx%d %s", from.width, from.height,
                    av_get_pix_fmt_name(from.format), to.width, to.height,
                    av_get_pix_fmt_name(to.format));
    const int unchanged = 1 << 16; /* contrast and saturation */
    sws_setColorspaceDetails(scaler, sws_getCoefficients(from.matrix), from.full_range,
                             sws_getCoefficients(to.matrix), to.full_range, 0, unchanged,
                             unchanged);
    converter->from = from;
    converter->to = to;
    return 0;
}

/* A reference to every `fields`-th row of a frame, from row `first`. */
static AVFrame *field_of(const AVFrame *frame, int first, int fields)
{
    AVFrame *field = av_frame_clone(frame);
    if (!field)
        return nullptr;
    field->height /= fields;
    for (int plane = 0; plane < av_pix_fmt_count_planes(frame->format); plane++) {
        field->data[plane] += first * field->linesize[plane];
        field->linesize[plane] *= fields;
    }
    return field;
}

static int scale_field(struct SwsContext *scaler, const AVFrame *to, const AVFrame *from, int first,
                       int fields)
{
    AVFrame *source = field_of(from, first, fields);
    AVFrame *target = field_of(to, first, fields);
    int err = source && target ? sws_scale_frame(scaler, target, source) : AVERROR(ENOMEM);
    av_frame_free(&source);
    av_frame_free(&target);
    return err;
}

/* Resampling rows across fields would mix two moments. */
static int count_fields(const AVFrame *to, const AVFrame *from)
{
    bool interlaced = frame_field_order(from) != AV_FIELD_PROGRESSIVE;
    return interlaced && from->height % 4 == 0 && to->height % 4 == 0 ? 2 : 1;
}

static int scale(struct converter *converter, const AVFrame *to, const AVFrame *from,
                 struct picture_shape to_shape)
{
    int fields = count_fields(to, from);
    struct picture_shape from_shape = picture_shape(from);
    from_shape.height /= fields;
    to_shape.height /= fields;
    int err = prepare(converter, from_shape, to_shape);
    for (int field = 0; field < fields && err >= 0; field++)
        err = scale_field(converter->scaler, to, from, field, fields);
    return FFMIN(err, 0);
}

static int scale_and_recolour(struct converter *converter, AVFrame *to, const AVFrame *from,
                              struct picture_shape shape)
{
    struct picture_shape source = picture_shape(from), between = shape;
    between.matrix = source.matrix;
    between.full_range = source.full_range;
    int err = scale(converter, to, from, between);
    if (err >= 0)
        recolour(to, between, shape, count_fields(to, from));
    return err;
}

/* libswscale has vector code for exact planar RGB, and none for packed, whose samples are the same.
 * In a picture of only a few rows, the two round differently. */
static bool goes_by_planes(const struct converter *converter, struct picture_shape from,
                           struct picture_shape to)
{
    return (to.format == AV_PIX_FMT_BGR24 || to.format == AV_PIX_FMT_RGB24) &&
           !converter->for_display && pixel_traits(from.format).model == MODEL_YUV &&
           from.width == to.width && from.height == to.height && to.height >= MIN_PLANAR_ROWS;
}

/* The row holds its pixels' second, first and third samples, `pitch` bytes apart. */
static void interleave_row(uint8_t *row, int width, ptrdiff_t pitch)
{
    uint32_t pixels[HALO_MAX_SIZE];
    for (ptrdiff_t start = 0; start < width; start += PLANE_ALIGNMENT)
        for (ptrdiff_t x = start; x < start + PLANE_ALIGNMENT; x++)
            pixels[x] = row[pitch + x] | row[x] << 8 | row[2 * pitch + x] << 16;
    for (const uint32_t *four = pixels; four < pixels + width; four += 4, row += 12) {
        AV_WL64(row, four[0] | (uint64_t)four[1] << 24 | (uint64_t)four[2] << 48);
        AV_WL32(row + 8, four[2] >> 16 | four[3] << 8);
    }
}

/* The planes lie side by side in the rows of `to`, which have room for them at `pitch`. */
static int scale_by_planes(struct converter *converter, const AVFrame *to, const AVFrame *from,
                           struct picture_shape shape, int pitch)
{
    AVFrame *planes = av_frame_clone(to);
    if (!planes)
        return AVERROR(ENOMEM);
    planes->format = shape.format = AV_PIX_FMT_GBRP;
    for (int i = 1; i < 3; i++) {
        planes->data[i] = to->data[0] + i * pitch;
        planes->linesize[i] = to->linesize[0];
    }
    if (to->format == AV_PIX_FMT_RGB24)
        FFSWAP(uint8_t *, planes->data[1], planes->data[2]);
    int err = scale(converter, planes, from, shape);
    av_frame_free(&planes);
    for (int y = 0; y < to->height && err >= 0; y++)
        interleave_row(to->data[0] + (ptrdiff_t)y * to->linesize[0], to->width, pitch);
    return err;
}

/* Such as rgb565, x2rgb10 and one-bit grey. */
static bool is_bit_packed(enum AVPixelFormat format)
{
    const AVPixFmtDescriptor *layout = av_pix_fmt_desc_get(format);
    int depth = layout->comp[0].depth;
    return !(layout->flags & (AV_PIX_FMT_FLAG_PLANAR | AV_PIX_FMT_FLAG_BAYER)) &&
           (layout->flags & AV_PIX_FMT_FLAG_RGB ? depth % 8 : depth == 1);
}

static bool is_repacking(struct picture_shape from, struct picture_shape to)
{
    const AVPixFmtDescriptor *a = av_pix_fmt_desc_get(from.format);
    const AVPixFmtDescriptor *b = av_pix_fmt_desc_get(to.format);
    int unsuitable = AV_PIX_FMT_FLAG_FLOAT | AV_PIX_FMT_FLAG_PAL | AV_PIX_FMT_FLAG_BAYER;
    bool packed = is_bit_packed(from.format) || is_bit_packed(to.format);
    from.format = to.format;
    return packed && picture_shapes_equal(from, to) && a->nb_components == b->nb_components &&
           !((a->flags | b->flags) & unsuitable);
}

/* libswscale dithers bit-packed formats, so a round trip through it is not exact. */
static void repack(AVFrame *to, const AVFrame *from)
{
    const AVPixFmtDescriptor *source = av_pix_fmt_desc_get(from->format);
    const AVPixFmtDescriptor *target = av_pix_fmt_desc_get(to->format);
    bool inverted = (from->format == AV_PIX_FMT_MONOWHITE) != (to->format == AV_PIX_FMT_MONOWHITE);
    memset(to->buf[0]->data, 0, to->buf[0]->size); /* components are ORed in */
    uint16_t row[HALO_MAX_SIZE], codes[UINT16_MAX + 1];
    for (int c = 0; c < source->nb_components; c++) {
        unsigned old_top = (1u << source->comp[c].depth) - 1;
        unsigned new_top = (1u << target->comp[c].depth) - 1;
        for (unsigned old = 0; old <= old_top; old++)
            codes[old] = ((inverted ? old_top - old : old) * new_top + old_top / 2) / old_top;
        for (int y = 0; y < from->height; y++) {
            av_read_image_line(row, (const uint8_t **)from->data, from->linesize, source, 0, y, c,
                               from->width, false);
            for (int x = 0; x < from->width; x++)
                row[x] = codes[row[x]];
            av_write_image_line(row, to->data, to->linesize, target, 0, y, c, from->width);
        }
    }
}

int convert(struct converter *converter, AVFrame **frame, struct picture_shape to)
{
    struct picture_shape from = picture_shape(*frame);
    if (picture_shapes_equal(from, to))
        return 0;
    AVFrame *converted;
    bool by_planes = goes_by_planes(converter, from, to);
    int room = by_planes ? FFALIGN(to.width, PLANE_ALIGNMENT) : to.width;
    int err = frame_pool_get(&converter->pool, &converted, *frame, to.format, room, to.height);
    if (err < 0)
        return err;
    converted->width = to.width;
    frame_retag(converted, from, to);
    if (is_repacking(from, to))
        repack(converted, *frame);
    else if (by_planes)
        err = scale_by_planes(converter, converted, *frame, to, room);
    else if (recolour_applies(from, to))
        err = scale_and_recolour(converter, converted, *frame, to);
    else
        err = scale(converter, converted, *frame, to);
    if (err >= 0)
        FFSWAP(AVFrame *, *frame, converted);
    av_frame_free(&converted);
    return err;
}

void converter_close(struct converter *converter)
{
    sws_freeContext(converter->scaler);
    converter->scaler = nullptr;
    frame_pool_close(&converter->pool);
}
