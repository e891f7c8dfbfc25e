#include "io/output/hasher.h"

#include <libavutil/cpu.h>
#include <libavutil/pixdesc.h>

#include "io/picture/pixels.h"

enum {
    PIXELS_WORTH_A_THREAD = 1 << 16,
};

static void *hash_frame(void *opaque)
{
    struct hashing *job = opaque;
    const AVFrame *frame = job->frame;
    av_hash_init(job->hash);
    for (int plane = 0; plane < av_pix_fmt_count_planes(frame->format); plane++) {
        struct plane_size size = frame_plane_size(frame, plane);
        for (ptrdiff_t y = 0; y < size.rows; y++)
            av_hash_update(job->hash, frame->data[plane] + y * frame->linesize[plane],
                           size.row_bytes);
        job->checksum.size += (int64_t)size.row_bytes * size.rows;
    }
    av_hash_final_hex(job->hash, (uint8_t *)job->checksum.hex, sizeof job->checksum.hex);
    return nullptr;
}

static void hand_over(struct hasher *hasher, struct hashing *job)
{
    if (hasher->error >= 0)
        hasher->error = hasher->take(hasher->opaque, job->frame, &job->checksum);
    av_hash_freep(&job->hash);
    av_frame_free(&job->frame);
}

static void wait_until_only(struct hasher *hasher, int count)
{
    for (; hasher->count > count; hasher->count--) {
        struct hashing *job = &hasher->ring[hasher->oldest];
        pthread_join(job->thread, nullptr);
        hand_over(hasher, job);
        hasher->oldest = (hasher->oldest + 1) % MAX_HASHES;
    }
}

int hasher_add(struct hasher *hasher, const AVFrame *frame, const char *algorithm)
{
    bool apart = !hasher->at_once && frame->width * frame->height >= PIXELS_WORTH_A_THREAD;
    wait_until_only(hasher, apart ? FFMIN(av_cpu_count(), MAX_HASHES) - 1 : 0);

    struct hashing *job = &hasher->ring[(hasher->oldest + hasher->count) % MAX_HASHES];
    *job = (struct hashing){ .frame = av_frame_clone(frame) };
    int err = job->frame ? av_hash_alloc(&job->hash, algorithm) : AVERROR(ENOMEM);
    if (err < 0) {
        av_frame_free(&job->frame);
        return err;
    }
    if (apart && !pthread_create(&job->thread, nullptr, hash_frame, job)) {
        hasher->count++;
    } else {
        wait_until_only(hasher, 0);
        hash_frame(job);
        hand_over(hasher, job);
    }
    return hasher->error;
}

int hasher_finish(struct hasher *hasher)
{
    bool had_failed = hasher->error < 0;
    wait_until_only(hasher, 0);
    return had_failed ? 0 : hasher->error;
}
