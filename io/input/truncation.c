#include "io/input/truncation.h"

#include "io/timing.h"

static bool index_points_past(AVFormatContext *input, int64_t size)
{
    for (unsigned i = 0; i < input->nb_streams; i++) {
        AVStream *stream = input->streams[i];
        const AVIndexEntry *last =
            avformat_index_get_entry(stream, avformat_index_get_entries_count(stream) - 1);
        if (last && last->pos + last->size > size)
            return true;
    }
    return false;
}

static bool riff_is_longer(AVIOContext *file, int64_t size)
{
    uint32_t declared = avio_seek(file, 4, SEEK_SET) >= 0 ? avio_rl32(file) : 0;
    return declared != UINT32_MAX && declared > size; /* the maximum means "written to a pipe" */
}

static bool gif_lacks_trailer(AVIOContext *file, int64_t size)
{
    /* Some writers pad the file after it. */
    int last = 0;
    for (int64_t at = size - 1; !last && at > size - 1024 && avio_seek(file, at, SEEK_SET) >= 0;
         at--)
        last = avio_r8(file);
    return last != ';';
}

bool is_cut_short(AVFormatContext *input, struct reach reach)
{
    const char *format = input->iformat->name;
    AVIOContext *file = input->pb;
    if (!strcmp(format, "yuv4mpegpipe"))
        return reach.position && avio_tell(file) > reach.position;
    if (!strcmp(format, "flv"))
        return input->duration_estimation_method == AVFMT_DURATION_FROM_STREAM &&
               input->duration > reach.time + SECOND;

    int64_t size = file && file->seekable & AVIO_SEEKABLE_NORMAL ? avio_size(file) : 0;
    if (size <= 0)
        return false;
    if (!strcmp(format, "avi"))
        return riff_is_longer(file, size);
    if (!strcmp(format, "gif"))
        return gif_lacks_trailer(file, size);
    return strstr(format, "mp4") && index_points_past(input, size);
}
