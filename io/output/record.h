/* Checksummed records of numbers and bytes.
 *
 * The calls that transfer a value store it if the record is being written, and return what was
 * stored if it is being read. So one function describes a layout for both directions. */
#ifndef HALO_IO_OUTPUT_RECORD_H
#define HALO_IO_OUTPUT_RECORD_H

#include <libavformat/avio.h>
#include <libavutil/bprint.h>

struct record {
    AVBPrint bytes;
    bool reading;
    size_t consumed;
    int error; /* the first; from then on, reading gives zeros */
};

/* A record must not be moved. */
void record_init(struct record *record, bool reading);
void record_close(struct record *record);

/* Writes out all that was transferred, and empties the record. */
int record_write(struct record *record, AVIOContext *file);

/* Reads the next record, which must end by the offset `limit`. */
int record_read(struct record *record, AVIOContext *file, int64_t limit);

/* Notes a failure, unless `err` is none. Returns whether all is still well. */
bool record_check(struct record *record, int err);

int64_t record_number(struct record *record, int64_t number);

/* Transfers an integer, an enum or a bool in place. */
#define RECORD_FIELD(record, field) ((field) = record_number(record, field))

/* The length of a list. When reading, one that the record has no room for is an error. */
int record_count(struct record *record, int count);

/* What these return lasts until the next record is read. */
const uint8_t *record_bytes(struct record *record, const uint8_t *bytes, int *size);
const char *record_text(struct record *record, const char *text);

#endif
