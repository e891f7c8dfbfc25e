/* halo: filters video frames on CUDA, OpenCL or the CPU, with the same bits on each.
 *
 * Parse the filters, open a device, then open a chain that applies those filters on that device to
 * frames of one format. A function that can fail returns a halo_status and explains a failure in
 * `error`, which may be NULL. A close function accepts NULL and clears the caller's pointer.
 *
 * Filters and devices may be shared by chains on any threads. A device must outlive its chains;
 * filters need not. One chain is used by one thread at a time. */
#ifndef HALO_H
#define HALO_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define HALO_VERSION "0.1.0"

/* The greatest width and height of a frame. */
#define HALO_MAX_SIZE 16384

enum halo_status {
    HALO_OK = 0,
    HALO_AGAIN = -1,       /* not a failure: see halo_chain_send and halo_chain_receive */
    HALO_INVALID = -2,     /* the caller asked for something wrong */
    HALO_UNAVAILABLE = -3, /* a back end, device or file is not there */
    HALO_NO_MEMORY = -4,
    HALO_DEVICE_FAILED = -5,
};

struct halo_error {
    char message[512]; /* one line: the cause, and the way out where there is one */
};

/* ---- Filters ---- */

struct halo_filters;

/* Parses a chain such as "gaussian=2,unsharp=amount=0.8" and reads any file that it names.
 * NULL or empty text means `identity`. */
int halo_filters_parse(struct halo_filters **filters, const char *text, struct halo_error *error);
void halo_filters_free(struct halo_filters **filters);

/* Whether any filter has a region, which suggests that something is being hidden. */
bool halo_filters_have_region(const struct halo_filters *filters);

/* The most frames before and after its own that an output frame depends on. */
struct halo_reach {
    int before, after;
};

int halo_filters_reach(const struct halo_filters *filters, struct halo_reach *reach,
                       struct halo_error *error);

/* Sets `text` to the help for one filter, or to a list of all when `name` is NULL. The caller
 * passes it to free(). */
int halo_filters_help(char **text, const char *name, struct halo_error *error);

/* ---- Devices ---- */

struct halo_device;

struct halo_device_params {
    const char *backend; /* "cuda", "opencl" or "cpu"; NULL or "auto" takes the first that works */
    int index;           /* among that back end's devices, as halo_device_list numbers them */
    int threads;         /* for the CPU; 0 means one for each core */
    const char *isa;     /* for the CPU: "baseline", "avx2" or "avx512"; NULL means the best */
};

int halo_device_open(struct halo_device **device, const struct halo_device_params *params,
                     struct halo_error *error);
void halo_device_close(struct halo_device **device);

struct halo_device_info {
    const char *backend;
    int index;             /* -1 in an entry that says why a back end has no devices */
    char name[128];        /* such as "NVIDIA H100" or "avx2, 8 threads" */
    char problem[256];     /* why it cannot be used; empty when it can */
    char passed_over[256]; /* after "auto": why a GPU that is present did not start, if so */
    size_t free_bytes;     /* of a CUDA device's memory, when it was opened */
};

const struct halo_device_info *halo_device_info(const struct halo_device *device);

/* Calls `visit` for each device of each back end, and once for a back end that has none. */
void halo_device_list(void (*visit)(void *opaque, const struct halo_device_info *info),
                      void *opaque);

/* Host memory, aligned to 64 bytes, that the device reaches without a staging copy: pinned, on a
 * GPU. Frames may lie anywhere, but are fastest here. Allocation is slow, so keep a pool. Any
 * thread may call these; free all of it before closing the device. */
void *halo_host_alloc(struct halo_device *device, size_t size);
void halo_host_free(struct halo_device *device, void *memory);

/* Memory on a CUDA device, as from cudaMalloc, for callers that do not link CUDA themselves. Other
 * back ends return NULL. */
void *halo_device_alloc(struct halo_device *device, size_t size);
void halo_device_free(struct halo_device *device, void *memory);

/* ---- Chains ---- */

struct halo_format {
    const char *pixel_format; /* FFmpeg's name, such as "yuv420p10le", "nv12" or "bgr24" */
    int width, height;
    bool full_range; /* of YUV or grey; RGB and float samples always are */
    bool interlaced; /* filter each field on its own */

    /* FFmpeg's name for the YUV matrix, such as "smpte170m", for filters that take a colour.
     * NULL, or one that is not a plain matrix, means BT.709. */
    const char *matrix;
};

/* Chains take, in the machine's byte order: planar and semi-planar YUV and grey of 8 to 16 bits;
 * planar or interleaved RGB with 8 to 16 bits in samples of one or two bytes; alpha beside any of
 * these; and planar float grey and RGB, which are neither rounded nor clamped. */
bool halo_pixel_format_supported(const char *pixel_format);

struct halo_chain;

/* A picture of one byte a pixel, with no padding. From 128 up, a pixel is in the region. */
struct halo_mask {
    unsigned char *pixels; /* from malloc; the chain frees them */
    int width, height;
};

struct halo_chain_params {
    struct halo_device *device;
    const struct halo_filters *filters;
    struct halo_format format;

    /* NULL returns frames in the format that they came in. For RGB input it may name a YUV format
     * of any depth, subsampled by at most two each way. The device then packs limited-range BT.709
     * with chroma sited left, and keeps alpha if both formats have it. For YUV input it may name
     * another arrangement of the same samples, such as "yuv420p" for "nv12". */
    const char *output_pixel_format;

    /* Frames on their way through a GPU at once; 0 means 4. With 1, nothing overlaps. */
    int frames_in_flight;

    /* The size of the picture that regions were measured on, if not this one: they are scaled to
     * fit. */
    int region_width, region_height;

    /* Reads the image that a filter's `mask` names. Without it, such a filter is refused. */
    int (*read_mask)(struct halo_mask *mask, const char *name, struct halo_error *error);
};

int halo_chain_open(struct halo_chain **chain, const struct halo_chain_params *params,
                    struct halo_error *error);

/* Jobs sent from now on follow the new params, as a new stream. Those already sent finish as they
 * would have at the end of the old one, and are received first. A failure changes nothing. */
int halo_chain_change(struct halo_chain *chain, const struct halo_chain_params *params,
                      struct halo_error *error);

/* Waits for the device, so the frames of jobs that were never received are the caller's again. */
void halo_chain_close(struct halo_chain **chain);

/* Planes in FFmpeg's order for the pixel format. Strides are in bytes and may be negative. Only
 * the picture is touched, so rows need no padding, and no alignment beyond one sample's. */
struct halo_frame {
    void *data[4];
    ptrdiff_t stride[4];

    /* The planes are in the memory of the chain's CUDA device. The chain touches them only after
     * the work that was queued on `stream`, a cudaStream_t, before the job was sent. */
    bool on_device;
    void *stream;
};

struct halo_job {
    struct halo_frame input, output; /* the caller's memory; they must not overlap */
    double time;                     /* seconds from the source's first frame */
    void *opaque;
    double duration; /* how long it is shown, or 0; `from` takes in a frame still on show */
};

/* Starts a job. Both of its frames belong to the chain until halo_chain_receive returns the job.
 * HALO_AGAIN: the chain is full; receive a job, then send this one again.
 * A NULL job ends the stream, so that filters which look ahead release their last frames. Once
 * they are all received, the chain is ready for a new stream. */
int halo_chain_send(struct halo_chain *chain, const struct halo_job *job, struct halo_error *error);

/* Waits for the oldest job and returns it with its output written. Sending until the chain is full
 * gives the highest rate; receiving after each send gives the least delay.
 * HALO_AGAIN: no job can finish until another is sent; after the end of a stream, none is left. */
int halo_chain_receive(struct halo_chain *chain, struct halo_job *job, struct halo_error *error);

#ifdef __cplusplus
}
#endif

#endif
