/* SHA-256 over a series of values, to compare things without storing them. */
#ifndef HALO_IO_DIGEST_H
#define HALO_IO_DIGEST_H

#include <stddef.h>
#include <stdint.h>

#include <libavformat/avio.h>
#include <libavutil/sha.h>

enum {
    DIGEST_SIZE = 32
};

/* Returns nullptr if there is no memory. */
struct AVSHA *digest_open();

/* Gives the result, and frees the digest. */
void digest_close(struct AVSHA *digest, uint8_t result[DIGEST_SIZE]);

void digest_number(struct AVSHA *digest, int64_t number);
void digest_bytes(struct AVSHA *digest, const void *bytes, size_t size);

/* nullptr counts as empty. */
void digest_text(struct AVSHA *digest, const char *text);

/* Takes the size of a seekable file, and `budget` bytes from evenly spread places: all of it, if it
 * is no larger. */
int digest_file(struct AVSHA *digest, AVIOContext *file, int64_t budget);
int digest_path(struct AVSHA *digest, const char *path, int64_t budget);

#endif
