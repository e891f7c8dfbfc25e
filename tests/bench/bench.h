/* The benchmark prints Markdown tables. Each contender's output is checked. A wrong one of our own
 * ends the run, and a peer's is marked in its row. */
#ifndef HALO_TESTS_BENCH_H
#define HALO_TESTS_BENCH_H

#include <math.h>
#include <regex.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include <libavutil/macros.h>

#include "halo.h"

struct bench {
    struct halo_device *cpu, *cuda, *opencl;        /* a GPU that is absent is nullptr */
    double bytes_a_microsecond, fmas_a_microsecond; /* the GPU's ceilings, measured in this run */
    regex_t rows;                                   /* matches the names of the rows to run */
};

/* The most that OpenCL may take, as a multiple of CUDA's time. */
constexpr double OPENCL_TARGET = 1.25;

void bench_volume(const struct bench *bench);
void bench_filters(const struct bench *bench);
void bench_formats(const struct bench *bench);
void bench_boxes(const struct bench *bench);
void bench_kernels(const struct bench *bench);
void bench_colour(const struct bench *bench);
void bench_transfers(const struct bench *bench);
void bench_ladder(const struct bench *bench);

[[noreturn]] void stop(const char *what, const char *why);
void must(int status, const struct halo_error *error);

/* Does the work `count` times, and returns when it is all done. */
typedef void workload(void *opaque, int count);

/* Microseconds for one turn: the median of several batches, after a warm-up. */
double measure(workload *run, void *opaque);

/* Prints the row's first cell, if the row is to be run. */
[[gnu::format(printf, 2, 3)]] bool begin_row(const struct bench *bench, const char *format, ...);

/* A cell of a table; NAN stands for an absent contender. */
void print_time(double time);
void print_ratio(double ratio);

/* A bound on the ratio of two times. */
struct target {
    double ratio;
    bool at_most;
    const char *of;
};

/* Ends a row with its target, and whether that is met. */
void print_verdict(struct target target, double ratio);

/* OpenCL's time over CUDA's, marked if it misses OPENCL_TARGET. */
void print_opencl_ratio(double opencl, double cuda);

/* Packed frames of seeded noise in memory from halo_host_alloc, or with no device in ordinary
 * memory. */
struct frames {
    struct halo_device *device;
    struct halo_format format;
    size_t size; /* of one */
    int count;
    uint8_t *memory;
    bool on_device; /* for one who brings such memory */
};

struct frames frames_make(struct halo_device *device, struct halo_format format, int count);
struct halo_frame frames_at(const struct frames *frames, int index);
void frames_free(struct frames *frames);

enum {
    SHARED_NOISE, /* stays as it is */
    SHARED_OUTPUT,
    SHARED_SPARE,
    SHARED_FRAMES,
};

/* Large frames are slow to make, so these last until another format is asked for. */
struct frames shared_frames(struct halo_format format);

/* Sends frames through the library. */
struct stream {
    struct halo_filters *filters;
    struct halo_chain *chain;
    struct frames input, output;
};

struct stream stream_open(struct halo_device *device, struct halo_format format,
                          const char *filters, int frames, int frames_in_flight);
workload stream_run;
void stream_close(struct stream *stream);

/* The same, for frames that the caller has set and will free. */
void stream_open_chain(struct stream *stream, struct halo_device *device, const char *filters,
                       int frames_in_flight);
void stream_close_chain(struct stream *stream);

/* Stops unless `output` is what `cpu` makes of the first frame of noise in that format. */
void check_against_cpu(struct halo_device *cpu, struct halo_format format, const char *filters,
                       const void *output);

/* Weights that sum to one, and the text of a filter that applies them with a clamped border. A
 * separable mask is square, and is the product of its `line`. */
struct mask {
    int width, height;
    float line[63], weights[63 * 63];
    char filter[63 * 63 * 16];
};

/* These two have seeded weights. */
void mask_make_dense(struct mask *mask, int width, int height);
void mask_make_separable(struct mask *mask, int size);

void mask_make_gaussian(struct mask *mask, double sigma);
void mask_make_box(struct mask *mask, int size);

#endif
