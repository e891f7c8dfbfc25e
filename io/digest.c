#include "io/digest.h"

#include <string.h>

#include <libavutil/intreadwrite.h>
#include <libavutil/mathematics.h>
#include <libavutil/mem.h>

#include "io/location.h"

enum {
    PLACES = 64, /* each is a request, if the file is remote */
    CHUNK_SIZE = 16 << 10,
};

struct AVSHA *digest_open()
{
    struct AVSHA *digest = av_sha_alloc();
    if (digest)
        av_sha_init(digest, 8 * DIGEST_SIZE);
    return digest;
}

void digest_close(struct AVSHA *digest, uint8_t result[DIGEST_SIZE])
{
    av_sha_final(digest, result);
    av_free(digest);
}

void digest_number(struct AVSHA *digest, int64_t number)
{
    uint8_t bytes[sizeof number];
    AV_WL64(bytes, number);
    av_sha_update(digest, bytes, sizeof bytes);
}

void digest_bytes(struct AVSHA *digest, const void *bytes, size_t size)
{
    digest_number(digest, (int64_t)size);
    if (size)
        av_sha_update(digest, bytes, size);
}

void digest_text(struct AVSHA *digest, const char *text)
{
    digest_bytes(digest, text, text ? strlen(text) : 0);
}

static int digest_stretch(struct AVSHA *digest, AVIOContext *file, int64_t offset, int64_t size)
{
    int result = (int)FFMIN(avio_seek(file, offset, SEEK_SET), 0);
    for (uint8_t chunk[CHUNK_SIZE]; size > 0 && result >= 0; size -= result)
        if ((result = avio_read(file, chunk, (int)FFMIN(size, CHUNK_SIZE))) > 0)
            av_sha_update(digest, chunk, result);
    return FFMIN(result, 0);
}

int digest_file(struct AVSHA *digest, AVIOContext *file, int64_t budget)
{
    int64_t size = avio_size(file), stretch = budget / PLACES;
    digest_number(digest, size);
    if (size <= budget)
        return digest_stretch(digest, file, 0, size);
    int err = 0;
    for (int i = 0; i < PLACES && err >= 0; i++)
        err = digest_stretch(digest, file, av_rescale(size - stretch, i, PLACES - 1), stretch);
    return err;
}

int digest_path(struct AVSHA *digest, const char *path, int64_t budget)
{
    AVIOContext *file = nullptr;
    int err = open_path(&file, path);
    if (err >= 0)
        err = digest_file(digest, file, budget);
    avio_closep(&file);
    return err;
}
