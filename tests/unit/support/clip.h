/* Frames in memory, laid out awkwardly: junk between rows, odd strides, some upside down. */
#ifndef HALO_TESTS_CLIP_H
#define HALO_TESTS_CLIP_H

#include <libavutil/pixdesc.h>

#include "tests/unit/support/testing.h"

struct clip {
    struct halo_format format;
    const AVPixFmtDescriptor *pixels;
    int frame_count;
    struct halo_frame *frames;

    struct halo_device *owner; /* of the memory, if it came from halo_host_alloc */
    uint8_t *memory;
    size_t size;
    int row_bytes[4], rows[4];
};

/* Every byte starts as junk. `owner` may be nullptr. */
struct clip clip_make(struct halo_format format, int frame_count, struct halo_device *owner,
                      AVLFG *random);
void clip_free(struct clip *clip);

/* Components are numbered as in the pixel format's descriptor. */
int clip_width(const struct clip *clip, int component);
int clip_height(const struct clip *clip, int component);
double clip_top_code(const struct clip *clip);
double clip_get(const struct clip *clip, int frame, int component, int x, int y);
void clip_set(struct clip *clip, int frame, int component, int x, int y, double code);

/* Noise, with patches near black and near white, where sums overflow and clamps act. */
void clip_fill_noise(struct clip *clip, AVLFG *random);
void clip_fill_flat(struct clip *clip, double code);

/* Frame n is shown from n / 10 s until the next. Fails the test if anything outside the pictures is
 * written. */
void clip_filter(struct clip *output, const struct clip *input, struct halo_device *device,
                 const char *filters);

/* `what` goes into the failure's message. */
void assert_clips_equal(const struct clip *a, const struct clip *b, const char *what);

#endif
