#include "io/picture/ingest.h"

#include <libswscale/swscale.h>

#include "io/picture/orient.h"
#include "io/picture/pixels.h"
#include "io/report.h"

void ingest_init(struct ingest *ingest, struct halo_device *device,
                 struct halo_device *decoding_device, bool as_bgr)
{
    *ingest = (struct ingest){
        .as_bgr = as_bgr,
        .converter.pool.device = device,
        .upright.device = device,
        .downloads.device = decoding_device,
    };
}

int ingest_download(struct ingest *ingest, AVFrame *frame)
{
    if (!frame_is_on_device(frame))
        return 0;
    struct mover *mover = &ingest->downloader;
    int err = mover_move(mover, frame, frame->format, frame->format, &ingest->downloads);
    return err == AVERROR_EXTERNAL ? fail_engine(HALO_DEVICE_FAILED, &mover->error) : err;
}

static enum AVPixelFormat working_format(const AVFrame *frame, bool as_bgr)
{
    struct pixel_traits traits = pixel_traits(frame->format);
    enum AVPixelFormat bgr = traits.alpha ? AV_PIX_FMT_BGRA : AV_PIX_FMT_BGR24;
    if (as_bgr)
        return bgr;
    /* Few encoders take the 4:4:0 that a quarter turn would make of 4:2:2. */
    if (frame_orientation(frame).transpose && traits.log2_chroma_w != traits.log2_chroma_h) {
        traits.log2_chroma_w = traits.log2_chroma_h = 0;
        return pixel_format_for(traits);
    }
    if (halo_pixel_format_supported(av_get_pix_fmt_name(frame->format)))
        return frame->format;
    enum AVPixelFormat swapped = av_pix_fmt_swap_endianness(frame->format);
    if (swapped != AV_PIX_FMT_NONE && halo_pixel_format_supported(av_get_pix_fmt_name(swapped)))
        return swapped;
    return traits.model == MODEL_RGB && traits.depth <= 8 ? bgr : pixel_format_for(traits);
}

static bool is_reversible(enum AVPixelFormat decoded, enum AVPixelFormat working)
{
    return sws_isSupportedOutput(decoded) && decoded != AV_PIX_FMT_XYZ12LE &&
           decoded != AV_PIX_FMT_XYZ12BE &&
           pixel_traits(decoded).log2_chroma_w == pixel_traits(working).log2_chroma_w &&
           pixel_traits(decoded).log2_chroma_h == pixel_traits(working).log2_chroma_h;
}

int ingest_frame(struct ingest *ingest, AVFrame **frame, enum AVPixelFormat *native)
{
    enum AVPixelFormat decoded = (*frame)->format;
    enum AVPixelFormat working = working_format(*frame, ingest->as_bgr);
    if (working == AV_PIX_FMT_NONE)
        return fail(AVERROR(ENOSYS), "cannot filter %s pixels as they are; try --ingest bgr",
                    av_get_pix_fmt_name(decoded));
    *native = !ingest->as_bgr && is_reversible(decoded, working) ? decoded : working;
    bool is_fit = working == decoded && orientation_is_upright(frame_orientation(*frame));
    int err = is_fit ? 0 : ingest_download(ingest, *frame);
    if (err >= 0)
        err = convert(&ingest->converter, frame, picture_shape_as(*frame, working));
    return err < 0 ? err : orient(&ingest->upright, frame);
}

void ingest_close(struct ingest *ingest)
{
    converter_close(&ingest->converter);
    frame_pool_close(&ingest->upright);
    mover_close(&ingest->downloader);
    frame_pool_close(&ingest->downloads);
}
