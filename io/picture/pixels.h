/* Questions about pixel formats and the colour tags of frames. */
#ifndef HALO_IO_PICTURE_PIXELS_H
#define HALO_IO_PICTURE_PIXELS_H

#include <libavutil/frame.h>
#include <libavutil/pixdesc.h>

enum color_model {
    MODEL_GREY,
    MODEL_YUV,
    MODEL_RGB, /* palettes too */
};

/* What a pixel format can hold, apart from how it lays that out in memory. */
struct pixel_traits {
    enum color_model model;
    int depth;                        /* bits in the deepest component */
    int log2_chroma_w, log2_chroma_h; /* subsampling */
    bool alpha, floating;
};

struct pixel_traits pixel_traits(enum AVPixelFormat format);

/* Whether every sample of `from` survives in `to`. */
bool pixel_traits_hold(struct pixel_traits to, struct pixel_traits from);

/* The smallest planar format that the engine takes and that holds these traits, or
 * AV_PIX_FMT_NONE. */
enum AVPixelFormat pixel_format_for(struct pixel_traits traits);

/* The format with the same layout as a "yuvj" one, which implies full range; else `format`. */
enum AVPixelFormat pixel_format_without_range(enum AVPixelFormat format);

struct plane_size {
    int row_bytes, rows;
};

struct plane_size frame_plane_size(const AVFrame *frame, int plane);

bool frame_is_full_range(const AVFrame *frame);
bool frame_is_hdr(const AVFrame *frame);

/* What players take an untagged picture of this size to have. */
enum AVColorSpace assumed_matrix(int width, int height);

/* The tagged or assumed matrix of a YUV frame. BT.601 goes by one of its two names. */
enum AVColorSpace frame_matrix(const AVFrame *frame);

/* Refuses a frame size above the engine's limit. */
int check_frame_size(int width, int height);

#endif
