/* Hashes frames side by side, since one core does only about 200 frames of 1080p a second. */
#ifndef HALO_IO_OUTPUT_HASHER_H
#define HALO_IO_OUTPUT_HASHER_H

#include <pthread.h>

#include <libavutil/frame.h>
#include <libavutil/hash.h>

enum {
    MAX_HASHES = 16 /* under way at once */
};

/* Of the bytes that a raw video file would hold. */
struct checksum {
    int64_t size;
    char hex[2 * AV_HASH_MAX_SIZE + 1];
};

struct hashing {
    pthread_t thread;
    struct AVHashContext *hash;
    AVFrame *frame;
    struct checksum checksum;
};

/* Set the first three, and leave the rest zero. */
struct hasher {
    /* Gets each frame in order, on the caller's thread. It gets no more once it has failed. */
    int (*take)(void *opaque, const AVFrame *frame, const struct checksum *checksum);
    void *opaque;
    bool at_once; /* no frame may wait for those that follow it */

    struct hashing ring[MAX_HASHES];
    int oldest, count;
    int error;
};

/* Keeps a reference to the frame. `algorithm` is one of av_hash_names. */
int hasher_add(struct hasher *hasher, const AVFrame *frame, const char *algorithm);

/* Hands over every frame that is left, after which nothing needs freeing. Returns any failure that
 * hasher_add has not. */
int hasher_finish(struct hasher *hasher);

#endif
