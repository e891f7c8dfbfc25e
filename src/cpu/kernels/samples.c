#include "cpu/kernels/samples.h"

#include <libavutil/avconfig.h>
#include <libavutil/common.h>

INLINE void copy_spaced(uint8_t *restrict to, ptrdiff_t to_step, const uint8_t *restrict from,
                        ptrdiff_t from_step, int count, ptrdiff_t size)
{
    if (to_step == 1 && from_step == 1) {
        memcpy(to, from, count * size);
        return;
    }
    for (ptrdiff_t i = 0; i < count; i++)
        memcpy(to + i * to_step * size, from + i * from_step * size, size);
}

/* A run of interleaved samples with more after it can be reached by whole vectors, in which each
 * sample is the low part of a lane of two or four bytes. Returns that size if such a run begins at
 * x0 and ends by x1, or else 0. */
INLINE int lane_size_of(const struct view *view, int x0, int x1, int size)
{
    bool whole = x0 + RUN <= x1 && x0 + RUN < view->width && !AV_HAVE_BIGENDIAN;
    int pitch = view->step * size;
    return whole && view->step > 1 && size < 4 && (pitch == 2 || pitch == 4) ? pitch : 0;
}

INLINE ints load_lanes(const uint8_t *from, int size)
{
    ints lanes;
    if (size < 4)
        return size == 1 ? ints_from_bytes(from) : ints_from_words(from);
    memcpy(&lanes, from, sizeof lanes);
    return lanes;
}

/* `size` is under four, and the lanes fit it. */
INLINE void store_narrowed(uint8_t *to, const ints run[RUN_VECTORS], int size)
{
    if (size == 1)
        memcpy(to, &(bytes[]){ bytes_from_ints(run, 0, false) }, RUN);
    else
        memcpy(to,
               &(words[]){ words_from_ints(run[0], run[1], 0), words_from_ints(run[2], run[3], 0) },
               2 * RUN);
}

INLINE void gather_lanes(uint8_t *to, const uint8_t *from, int lane_size, int size)
{
    ints run[RUN_VECTORS];
    UNROLL
    for (int v = 0; v < RUN_VECTORS; v++)
        run[v] = load_lanes(from + v * LANES * lane_size, lane_size) & ((1 << 8 * size) - 1);
    store_narrowed(to, run, size);
}

INLINE void scatter_lanes(uint8_t *to, const uint8_t *from, int lane_size, int size)
{
    ints run[RUN_VECTORS];
    UNROLL
    for (int v = 0; v < RUN_VECTORS; v++)
        run[v] = (load_lanes(to + v * LANES * lane_size, lane_size) & -(1 << 8 * size)) |
                 load_lanes(from + v * LANES * size, size);
    if (lane_size == 2)
        store_narrowed(to, run, 2);
    else
        memcpy(to, run, sizeof run);
}

INLINE void gather_outside(uint8_t *to, const struct view *view, const uint8_t *row, int x0, int x1,
                           enum border border, int size)
{
    union {
        uint8_t byte;
        uint16_t word;
        float value;
    } zero = { .value = 0 };
    if (size == 1)
        zero.byte = view->samples.zero;
    else if (size == 2)
        zero.word = view->samples.zero << view->samples.shift;

    if (!row || border == BORDER_ZERO) {
        copy_spaced(to, 1, &zero.byte, 0, x1 - x0, size);
        return;
    }
    /* Any other border is made of stretches that go forwards, backwards or nowhere in the row. */
    for (int x = x0, count; x < x1; x += count, to += count * size) {
        int source = border_index(x, view->width, border);
        int direction =
            border == BORDER_WRAP ? 1 : border_index(x + 1, view->width, border) - source;
        count = direction > 0 ? view->width - source : direction < 0 ? source + 1 : x1 - x;
        count = FFMIN(count, x1 - x);
        copy_spaced(to, 1, row + source * view->step * size, direction * view->step, count, size);
    }
}

INLINE void gather_inside(uint8_t *to, const struct view *view, const uint8_t *row, int x0, int x1,
                          int size)
{
    for (int lane_size; (lane_size = lane_size_of(view, x0, x1, size));
         x0 += RUN, to += RUN * size) {
        fetch_soon(row + bytes_ahead(view) + x0 * lane_size, RUN * lane_size);
        gather_lanes(to, row + x0 * lane_size, lane_size, size);
    }
    if (x0 < x1)
        copy_spaced(to, 1, row + x0 * view->step * size, view->step, x1 - x0, size);
}

INLINE void gather(uint8_t *to, const struct view *view, const uint8_t *row, int x0, int x1,
                   enum border border, int size)
{
    int first = av_clip(0, x0, x1), end = row ? av_clip(view->width, x0, x1) : first;
    if (x0 < first)
        gather_outside(to, view, row, x0, first, border, size);
    gather_inside(to + (first - x0) * size, view, row, first, end, size);
    if (end < x1)
        gather_outside(to + (end - x0) * size, view, row, end, x1, border, size);
}

INLINE void scatter(const struct view *view, uint8_t *row, int x0, int x1, const uint8_t *from,
                    int size)
{
    int lane_size = lane_size_of(view, x0, x1, size);
    if (lane_size)
        scatter_lanes(row + x0 * lane_size, from, lane_size, size);
    else
        copy_spaced(row + x0 * view->step * size, view->step, from, 1, x1 - x0, size);
}

void gather_samples(void *to, const struct view *view, const uint8_t *row, int x0, int x1,
                    enum border border)
{
    if (view->samples.type == SAMPLE_U8)
        gather(to, view, row, x0, x1, border, 1);
    else if (view->samples.type == SAMPLE_U16)
        gather(to, view, row, x0, x1, border, 2);
    else
        gather(to, view, row, x0, x1, border, 4);
}

void scatter_samples(const struct view *view, uint8_t *row, int x0, int x1, const void *from)
{
    if (view->samples.type == SAMPLE_U8)
        scatter(view, row, x0, x1, from, 1);
    else if (view->samples.type == SAMPLE_U16)
        scatter(view, row, x0, x1, from, 2);
    else
        scatter(view, row, x0, x1, from, 4);
}

INLINE void copy_masked(uint8_t *restrict to, const uint8_t *restrict from, const uint8_t *mask,
                        int count)
{
    for (int i = 0; i < count; i++)
        to[i] ^= (to[i] ^ from[i]) & mask[i];
}

void copy_samples(const struct view *view, uint8_t *row, const uint8_t *from_row, int x0, int x1)
{
    int size = sample_size(view->samples.type), pitch = view->step * size;
    int at = x0 * pitch, end = (x1 - 1) * pitch + size;
    if (view->step == 1) {
        memcpy(row + at, from_row + at, end - at);
        return;
    }
    /* A whole number of vectors, and of pixels of any size. */
    uint8_t mask[3 * RUN] = {};
    for (int i = 0; i < 3 * RUN; i += pitch)
        mask[i] = mask[i + size - 1] = UINT8_MAX;
    for (; at + 3 * RUN <= end; at += 3 * RUN)
        copy_masked(row + at, from_row + at, mask, 3 * RUN);
    copy_masked(row + at, from_row + at, mask, end - at);
}
