#include "io/picture/side_data.h"

#include "io/compat.h"
#include "io/report.h"

const void *frame_side_data(const AVFrame *frame, enum AVFrameSideDataType type)
{
    const AVFrameSideData *entry = av_frame_get_side_data(frame, type);
    return entry ? entry->data : nullptr;
}

static const struct {
    enum AVPacketSideDataType on_track;
    enum AVFrameSideDataType on_frame;
} static_kinds[] = {
    { AV_PKT_DATA_DISPLAYMATRIX, AV_FRAME_DATA_DISPLAYMATRIX },
    { AV_PKT_DATA_MASTERING_DISPLAY_METADATA, AV_FRAME_DATA_MASTERING_DISPLAY_METADATA },
    { AV_PKT_DATA_CONTENT_LIGHT_LEVEL, AV_FRAME_DATA_CONTENT_LIGHT_LEVEL },
    { AV_PKT_DATA_ICC_PROFILE, AV_FRAME_DATA_ICC_PROFILE },
    { AV_PKT_DATA_SPHERICAL, AV_FRAME_DATA_SPHERICAL },
    { AV_PKT_DATA_STEREO3D, AV_FRAME_DATA_STEREO3D },
};

int side_data_to_frame(AVFrame *frame, const AVStream *track)
{
    for (size_t i = 0; i < FF_ARRAY_ELEMS(static_kinds); i++) {
        const AVPacketSideData *from = stream_side_data(track, static_kinds[i].on_track);
        if (!from || frame_side_data(frame, static_kinds[i].on_frame))
            continue;
        AVFrameSideData *to = av_frame_new_side_data(frame, static_kinds[i].on_frame, from->size);
        if (!to)
            return AVERROR(ENOMEM);
        memcpy(to->data, from->data, from->size);
    }
    return 0;
}

int side_data_to_track(AVStream *track, const AVFrame *frame)
{
    int err = 0;
    for (size_t i = 0; i < FF_ARRAY_ELEMS(static_kinds) && err >= 0; i++) {
        const AVFrameSideData *from = av_frame_get_side_data(frame, static_kinds[i].on_frame);
        if (from)
            err = stream_set_side_data(track, static_kinds[i].on_track, from->data, from->size);
    }
    return err;
}

void side_data_drop_stale(AVFrame *frame, AVBPrint *losses)
{
    static const struct {
        enum AVFrameSideDataType type;
        const char *name;
    } kinds[] = {
        { AV_FRAME_DATA_DOVI_RPU_BUFFER, "Dolby Vision metadata" },
        { AV_FRAME_DATA_DOVI_METADATA, "Dolby Vision metadata" },
        { AV_FRAME_DATA_DYNAMIC_HDR_PLUS, "HDR10+ metadata" },
        { AV_FRAME_DATA_DYNAMIC_HDR_VIVID, "HDR Vivid metadata" },
    };
    for (size_t i = 0; i < FF_ARRAY_ELEMS(kinds); i++) {
        if (frame_side_data(frame, kinds[i].type))
            list_add(losses, "%s", kinds[i].name);
        av_frame_remove_side_data(frame, kinds[i].type);
    }
}
