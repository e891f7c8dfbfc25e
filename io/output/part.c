#include "io/output/part.h"

#include "io/report.h"

/* The file begins and ends with this. */
static const uint8_t signature[] = { 'h', 'a', 'l', 'o', 'p', 'a', 'r', 't' };

enum {
    PART_FORMAT_VERSION = 1,
    HEAD_SIZE = sizeof signature + 2 * sizeof(uint32_t),
    TAIL_SIZE = sizeof(uint64_t) + sizeof signature,
};

static void record_summary(struct record *record, struct part *part)
{
    RECORD_FIELD(record, part->number);
    RECORD_FIELD(record, part->count);
    int size = sizeof part->digests;
    const uint8_t *digests = record_bytes(record, (const uint8_t *)part->digests, &size);
    if (record_check(record, size == sizeof part->digests ? 0 : AVERROR_INVALIDDATA))
        memmove(part->digests, digests, size);
    RECORD_FIELD(record, part->first_frame);
    RECORD_FIELD(record, part->next_frame);
    RECORD_FIELD(record, part->frames);
    RECORD_FIELD(record, part->reorder_depth);
    RECORD_FIELD(record, part->source_damaged);
    RECORD_FIELD(record, part->lossless);
    RECORD_FIELD(record, part->conceals);
    RECORD_FIELD(record, part->cut.partial);
    RECORD_FIELD(record, part->cut.begin);
    RECORD_FIELD(record, part->cut.end);
    RECORD_FIELD(record, part->others_at);
    RECORD_FIELD(record, part->catalog_at);
    if (part->number < 1 || part->number > part->count || part->count > MAX_PARTS ||
        part->reorder_depth < 0 || part->reorder_depth > MAX_REORDER_DEPTH)
        record_check(record, AVERROR_INVALIDDATA);
}

void part_write_head(AVIOContext *file)
{
    avio_write(file, signature, sizeof signature);
    avio_wl32(file, PART_FORMAT_VERSION);
    avio_wl32(file, LIBAVCODEC_VERSION_MAJOR);
}

int part_write_summary(struct part *part, AVIOContext *file)
{
    struct record record;
    record_init(&record, false);
    part->summary_at = avio_tell(file);
    record_summary(&record, part);
    int err = record_write(&record, file);
    record_close(&record);
    avio_wl64(file, part->summary_at);
    avio_write(file, signature, sizeof signature);
    return err;
}

static bool reads_signature(AVIOContext *file)
{
    uint8_t bytes[sizeof signature];
    return avio_read(file, bytes, sizeof bytes) == sizeof bytes &&
           !memcmp(bytes, signature, sizeof bytes);
}

bool file_is_part(const struct location *location)
{
    AVIOContext *file = nullptr;
    bool is_part = location->kind == LOCATION_FILE && open_path(&file, location->name) >= 0 &&
                   reads_signature(file);
    avio_closep(&file);
    return is_part;
}

int part_failure(const char *name, int err)
{
    if (err == AVERROR_INVALIDDATA)
        return fail(err, "%s is damaged; copy it again, or make it again", name);
    return fail(err, "cannot read %s: %s", name, av_err2str(err));
}

static int cut_short(const char *name)
{
    return fail(AVERROR_INVALIDDATA, "%s is cut short; copy it again, or make it again", name);
}

static int check_head(AVIOContext *file, const char *name)
{
    int64_t size = avio_size(file);
    if (size >= 0 && size < HEAD_SIZE + TAIL_SIZE && file->seekable)
        return cut_short(name);
    if (!file->seekable || !reads_signature(file))
        return fail(AVERROR_INVALIDDATA, "%s is not a part; name only files that --part wrote",
                    name);
    unsigned version = avio_rl32(file), libavcodec = avio_rl32(file);
    if (version != PART_FORMAT_VERSION)
        return fail(AVERROR_INVALIDDATA,
                    "%s is a part of format %u, and this halo reads format %d; join it with the "
                    "halo that made it",
                    name, version, PART_FORMAT_VERSION);
    if (libavcodec != LIBAVCODEC_VERSION_MAJOR)
        return fail(AVERROR_INVALIDDATA,
                    "%s was made with libavcodec %u, and this halo has %d; make and join all parts "
                    "with one major version of FFmpeg",
                    name, libavcodec, LIBAVCODEC_VERSION_MAJOR);
    return 0;
}

static int read_summary(struct part *part, AVIOContext *file, const char *name)
{
    int64_t tail_at = avio_seek(file, avio_size(file) - TAIL_SIZE, SEEK_SET);
    *part = (struct part){ .video_at = HEAD_SIZE, .summary_at = (int64_t)avio_rl64(file) };
    if (tail_at < 0 || !reads_signature(file))
        return cut_short(name);
    if (part->summary_at > tail_at || avio_seek(file, part->summary_at, SEEK_SET) < 0)
        return part_failure(name, AVERROR_INVALIDDATA);
    struct record record;
    record_init(&record, true);
    if (record_read(&record, file, tail_at) >= 0)
        record_summary(&record, part);
    record_close(&record);
    return record.error ? part_failure(name, record.error) : 0;
}

int part_open(struct part *part, AVIOContext **file, const char *name)
{
    int err = open_path(file, name);
    if (err < 0)
        return part_failure(name, err);
    err = check_head(*file, name);
    return err < 0 ? err : read_summary(part, *file, name);
}
