#include "io/output/part_reader.h"

#include "io/input/catalog.h"
#include "io/output/record_media.h"
#include "io/report.h"
#include "io/timing.h"

/* A run of packets in one file, with the next one read ahead. */
struct section {
    const char *name;
    AVIOContext *file;
    int64_t end;
    AVPacket *next;
    bool has_next;
};

struct part_reader {
    const struct part_set *set;
    AVFormatContext *catalog;
    struct record record;
    struct section video, others;
    int parts_begun;

    int reorder_depth, unshown_count;
    int64_t unshown[MAX_REORDER_DEPTH]; /* the times of the frames that a decoder would now hold */
};

static int open_section(struct section *section, const struct part_file *file, int64_t begin,
                        int64_t end)
{
    avio_closep(&section->file);
    section->name = file->name;
    section->end = end;
    int err = open_path(&section->file, file->name);
    if (err >= 0)
        err = (int)FFMIN(avio_seek(section->file, begin, SEEK_SET), 0);
    return err < 0 ? part_failure(file->name, err) : 0;
}

static int read_ahead(struct part_reader *reader, struct section *section)
{
    if (section->has_next || !section->file || avio_tell(section->file) >= section->end)
        return 0;
    AVPacket *packet = section->next;
    struct record *record = &reader->record;
    if (record_read(record, section->file, section->end) >= 0)
        record_packet(record, packet);
    if ((unsigned)packet->stream_index >= reader->catalog->nb_streams ||
        packet->time_base.num <= 0 || packet->time_base.den <= 0)
        record_check(record, AVERROR_INVALIDDATA);
    section->has_next = !record->error;
    return record->error ? part_failure(section->name, record->error) : 0;
}

/* Each encoder began its decoding times afresh, and at a seam they may overlap. So they are made
 * again: a packet is decoded when the earliest of the frames in a full decoder is shown. */
static void set_decoding_time(struct part_reader *reader, AVPacket *packet)
{
    int64_t *unshown = reader->unshown;
    int room = reader->reorder_depth - reader->unshown_count;
    if (room) {
        unshown[reader->unshown_count++] = packet->pts;
        if (packet->dts == AV_NOPTS_VALUE || packet->dts > av_sat_sub64(unshown[0], room))
            packet->dts = av_sat_sub64(unshown[0], room * av_clip64(packet->duration, 1, INT_MAX));
        return;
    }
    packet->dts = packet->pts;
    for (int i = 0; i < reader->unshown_count; i++)
        if (unshown[i] < packet->dts)
            FFSWAP(int64_t, unshown[i], packet->dts);
}

static int read_video_ahead(struct part_reader *reader)
{
    struct section *video = &reader->video;
    if (video->has_next)
        return 0;
    int err;
    while ((err = read_ahead(reader, video)) >= 0 && !video->has_next &&
           reader->parts_begun < reader->set->count) {
        const struct part_file *file = &reader->set->files[reader->parts_begun++];
        if ((err = open_section(video, file, file->part.video_at, file->part.others_at)) < 0)
            return err;
    }
    if (video->has_next)
        set_decoding_time(reader, video->next);
    return err;
}

int part_reader_read(struct part_reader *reader, AVPacket *packet)
{
    struct section *video = &reader->video, *others = &reader->others;
    int err = read_video_ahead(reader);
    if (err < 0 || (err = read_ahead(reader, others)) < 0)
        return err;
    bool video_is_due =
        video->has_next &&
        (!others->has_next ||
         to_microseconds(video->next->dts, video->next->time_base) <= packet_start(others->next));
    struct section *due = video_is_due ? video : others;
    if (!due->has_next)
        return AVERROR_EOF;
    av_packet_move_ref(packet, due->next);
    due->has_next = false;
    return 0;
}

static int read_catalog(struct part_reader *reader, const struct part_file *last)
{
    struct record *record = &reader->record;
    int err = open_section(&reader->others, last, last->part.catalog_at, last->part.summary_at);
    if (err < 0)
        return err;
    if (record_read(record, reader->others.file, reader->others.end) >= 0)
        record_catalog(record, reader->catalog);
    if (catalog_main_track(reader->catalog) < 0)
        record_check(record, AVERROR_INVALIDDATA);
    return record->error ? part_failure(last->name, record->error) : 0;
}

int part_reader_open(struct part_reader **opened, const struct part_set *set)
{
    struct part_reader *reader = *opened = av_mallocz(sizeof *reader);
    if (!reader)
        return AVERROR(ENOMEM);
    reader->set = set;
    record_init(&reader->record, true);
    reader->catalog = avformat_alloc_context();
    reader->video.next = av_packet_alloc();
    reader->others.next = av_packet_alloc();
    if (!reader->catalog || !reader->video.next || !reader->others.next)
        return AVERROR(ENOMEM);
    for (int i = 0; i < set->count; i++)
        reader->reorder_depth = FFMAX(reader->reorder_depth, set->files[i].part.reorder_depth);

    const struct part_file *last = &set->files[set->count - 1];
    int err = read_catalog(reader, last);
    return err < 0
               ? err
               : open_section(&reader->others, last, last->part.others_at, last->part.catalog_at);
}

static void close_section(struct section *section)
{
    avio_closep(&section->file);
    av_packet_free(&section->next);
}

void part_reader_close(struct part_reader **closed)
{
    struct part_reader *reader = *closed;
    if (!reader)
        return;
    close_section(&reader->video);
    close_section(&reader->others);
    record_close(&reader->record);
    avformat_free_context(reader->catalog);
    av_freep(closed);
}

const AVFormatContext *part_reader_catalog(const struct part_reader *reader)
{
    return reader->catalog;
}
