#include "io/output/record.h"

#include <limits.h>
#include <string.h>

#include <libavutil/avutil.h>
#include <libavutil/crc.h>
#include <libavutil/intreadwrite.h>

void record_init(struct record *record, bool reading)
{
    *record = (struct record){ .reading = reading };
    av_bprint_init(&record->bytes, 0, AV_BPRINT_SIZE_UNLIMITED);
}

void record_close(struct record *record)
{
    av_bprint_finalize(&record->bytes, nullptr);
}

static uint32_t checksum(const struct record *record)
{
    return ~av_crc(av_crc_get_table(AV_CRC_32_IEEE_LE), UINT32_MAX,
                   (const uint8_t *)record->bytes.str, record->bytes.len);
}

int record_write(struct record *record, AVIOContext *file)
{
    bool fits = av_bprint_is_complete(&record->bytes) && record->bytes.len <= INT_MAX;
    if (!record_check(record, fits ? 0 : AVERROR(ENOMEM)))
        return record->error;
    avio_wl32(file, record->bytes.len);
    avio_wl32(file, checksum(record));
    avio_write(file, (const uint8_t *)record->bytes.str, (int)record->bytes.len);
    av_bprint_clear(&record->bytes);
    return file->error;
}

int record_read(struct record *record, AVIOContext *file, int64_t limit)
{
    uint32_t size = avio_rl32(file), expected = avio_rl32(file);
    av_bprint_clear(&record->bytes);
    record->consumed = 0;
    record->error = AVERROR_INVALIDDATA;
    if (size && size <= INT_MAX && size <= limit - avio_tell(file))
        record->error = avio_read_to_bprint(file, &record->bytes, size);
    record_check(record, record->bytes.len == size && checksum(record) == expected
                             ? 0
                             : AVERROR_INVALIDDATA);
    return record->error;
}

bool record_check(struct record *record, int err)
{
    if (err < 0 && !record->error)
        record->error = err;
    return !record->error;
}

static bool has_left(struct record *record, int64_t size)
{
    bool enough = size >= 0 && (uint64_t)size <= record->bytes.len - record->consumed;
    return record_check(record, enough ? 0 : AVERROR_INVALIDDATA);
}

/* Returns nullptr if the record has ended. */
static const uint8_t *transfer(struct record *record, const uint8_t *bytes, int size)
{
    if (!record->reading) {
        if (size)
            av_bprint_append_data(&record->bytes, (const char *)bytes, size);
        return bytes;
    }
    if (!has_left(record, size))
        return nullptr;
    record->consumed += size;
    return (const uint8_t *)record->bytes.str + record->consumed - size;
}

int64_t record_number(struct record *record, int64_t number)
{
    uint8_t bytes[sizeof number];
    AV_WL64(bytes, number);
    const uint8_t *stored = transfer(record, bytes, sizeof bytes);
    return stored ? (int64_t)AV_RL64(stored) : 0;
}

int record_count(struct record *record, int count)
{
    int64_t stored = record_number(record, count);
    return !record->reading || has_left(record, stored) ? (int)stored : 0;
}

const uint8_t *record_bytes(struct record *record, const uint8_t *bytes, int *size)
{
    *size = record_count(record, *size);
    return transfer(record, bytes, *size);
}

const char *record_text(struct record *record, const char *text)
{
    int size = record->reading ? 0 : (int)strlen(text) + 1;
    const char *stored = (const char *)record_bytes(record, (const uint8_t *)text, &size);
    return record_check(record, size && !stored[size - 1] ? 0 : AVERROR_INVALIDDATA) ? stored : "";
}
