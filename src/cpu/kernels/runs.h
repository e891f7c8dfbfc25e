/* Moves runs of samples between planes of any type and the registers that kernels compute in. */
#ifndef HALO_CPU_KERNELS_RUNS_H
#define HALO_CPU_KERNELS_RUNS_H

#include <libavutil/macros.h>

#include "cpu/kernels/samples.h"
#include "cpu/kernels/vector.h"

enum lane_order {
    IN_LINE,
    DEALT, /* see floats_deal */
};

/* Columns x0 to x1 of a plane. Kernels keep it in a local variable, which no store can change. */
struct span {
    const struct view *view;
    struct samples samples;
    float low, high; /* the values of the least and greatest codes */
    enum border border;
    bool integers; /* loads leave the values of integer samples as integers, in the same lanes */
    int x0, x1;
    ptrdiff_t ahead;         /* see bytes_ahead */
    unsigned in_place;       /* a run that starts from 0 to just before this needs no staging */
    unsigned bytes_in_place; /* the same for bytes, else 0: the commonest case takes one test */
};

INLINE struct span span_of(const struct view *view, int x0, int x1, enum border border)
{
    int end = FFMIN(x1, view->width), in_place = end - (RUN - 1);
    if (view->own_floats && x1 <= view->width)
        in_place = end;
    in_place = view->step == 1 ? FFMAX(in_place, 0) : 0;
    return (struct span){
        .view = view,
        .samples = view->samples,
        .low = -view->samples.zero,
        .high = view->samples.max - view->samples.zero,
        .border = border,
        .x0 = x0,
        .x1 = x1,
        .ahead = bytes_ahead(view),
        .in_place = in_place,
        .bytes_in_place = view->samples.type == SAMPLE_U8 ? in_place : 0,
    };
}

INLINE struct span span_of_strip(const struct strip *strip, const struct view *view)
{
    return span_of(view, strip->area.x0, strip->area.x1, strip->pass->border);
}

INLINE void read_floats(real run[RUN_VECTORS], const float *from)
{
    UNROLL
    for (int v = 0; v < RUN_VECTORS; v++)
        run[v] = real_load(from + v * LANES);
}

INLINE void write_floats(float *to, const real run[RUN_VECTORS])
{
    UNROLL
    for (int v = 0; v < RUN_VECTORS; v++)
        real_store(to + v * LANES, run[v]);
}

INLINE real value_of_codes(ints codes, const struct span *span)
{
    ints value = codes - span->samples.zero;
    return span->integers ? (real)value : __builtin_convertvector(value, real);
}

INLINE void decode_run(real run[RUN_VECTORS], const void *from, const struct span *span, int type,
                       enum lane_order order)
{
    struct samples samples = span->samples;
    if (type == SAMPLE_U8) {
        bytes all;
        memcpy(&all, from, sizeof all);
        UNROLL
        for (int v = 0; v < RUN_VECTORS; v++) {
            ints codes = order == DEALT ? byte_of_lanes(all, v)
                                        : ints_from_bytes((const uint8_t *)from + v * LANES);
            run[v] = value_of_codes(codes, span);
        }
        return;
    }
    if (type == SAMPLE_U16) {
        UNROLL
        for (int v = 0; v < RUN_VECTORS; v++) {
            ints codes = ints_from_words((const uint16_t *)from + v * LANES) >> samples.shift;
            run[v] = value_of_codes(codes, span);
        }
    } else {
        read_floats(run, from);
    }
    if (order == DEALT)
        floats_deal(run);
}

INLINE void encode_run(void *to, const real given[RUN_VECTORS], const struct span *span, int type,
                       enum lane_order order)
{
    struct samples samples = span->samples;
    real run[RUN_VECTORS] = { given[0], given[1], given[2], given[3] };
    if (order == DEALT && type != SAMPLE_U8)
        floats_collect(run);
    if (type == SAMPLE_F32) {
        write_floats(to, run);
        return;
    }

    /* Every zero point is even, so adding it after rounding breaks ties the same way. */
    ints rounded[RUN_VECTORS];
    UNROLL
    for (int v = 0; v < RUN_VECTORS; v++)
        rounded[v] = round_within(run[v], real_of(span->low), real_of(span->high));
    if (type == SAMPLE_U8) {
        bytes codes = bytes_from_ints(rounded, samples.zero, order == DEALT);
        memcpy(to, &codes, sizeof codes);
        return;
    }
    UNROLL
    for (int v = 0; v < RUN_VECTORS; v += 2) {
        words codes = words_from_ints(rounded[v], rounded[v + 1], samples.zero) << samples.shift;
        memcpy((uint16_t *)to + v * LANES, &codes, sizeof codes);
    }
}

/* The run from x on, of a row from view_bordered_row. Lanes outside the span are unspecified. */
INLINE void load_run(real run[RUN_VECTORS], const struct span *span, const uint8_t *row, int x,
                     enum lane_order order)
{
    if (__builtin_expect((unsigned)x < span->bytes_in_place && row, true)) {
        fetch_soon(row + span->ahead + x, RUN);
        decode_run(run, row + x, span, SAMPLE_U8, order);
        return;
    }
    real staged[RUN_VECTORS];
    const void *from = staged;
    int size = sample_size(span->samples.type);
    if (__builtin_expect((unsigned)x < span->in_place && row, true)) {
        from = row + x * size;
        fetch_soon(row + span->ahead + x * size, RUN * size);
    } else {
        int first = FFMAX(x, span->x0);
        for (int v = 0; v < size; v++)
            staged[v] = real_of(0);
        gather_samples((uint8_t *)staged + (first - x) * size, span->view, row, first,
                       FFMIN(x + RUN, span->x1), span->border);
    }
    decode_run(run, from, span, span->samples.type, order);
}

/* Only the back end's own floats are written past the span. */
INLINE void store_run(const struct span *span, uint8_t *row, int x, const real run[RUN_VECTORS],
                      enum lane_order order)
{
    if (__builtin_expect((unsigned)x < span->bytes_in_place, true)) {
        fetch_soon(row + span->ahead + x, RUN);
        encode_run(row + x, run, span, SAMPLE_U8, order);
        return;
    }
    real staged[RUN_VECTORS];
    bool in_place = __builtin_expect((unsigned)x < span->in_place, true);
    encode_run(in_place ? row + x * sample_size(span->samples.type) : (uint8_t *)staged, run, span,
               span->samples.type, order);
    if (!in_place)
        scatter_samples(span->view, row, x, FFMIN(x + RUN, span->x1), staged);
}

#endif
