/* How samples are stored and found. Compiled as C, CUDA and OpenCL C. */
#ifndef HALO_CORE_SAMPLING_H
#define HALO_CORE_SAMPLING_H

#ifndef INLINE
#define INLINE static inline __attribute__((always_inline, unused))
#endif

enum sample_type {
    SAMPLE_U8,
    SAMPLE_U16,
    SAMPLE_F32,
};

/* A sample's value is (stored >> shift) - zero. A float is its own value. */
struct samples {
    int type;
    int shift;
    int zero;
    int max; /* the highest code */
};

INLINE int sample_size(int type)
{
    return 1 << type;
}

/* Adding this to a float under 2^22 rounds it, half to even, and leaves the integer in the low
 * bits of the sum. */
#define ROUNDING_OFFSET 12582912.0f
#define ROUNDING_OFFSET_BITS 0x4B400000

enum border {
    BORDER_MIRROR,
    BORDER_CLAMP,
    BORDER_ZERO,
    BORDER_WRAP,
};

/* Takes an index outside [0, size) one reflection or one period nearer, with no branch. A border of
 * zeros is treated as a clamped one. */
INLINE int border_step(int i, int size, int border)
{
    int mirror = border == BORDER_MIRROR && size > 1, wrap = border == BORDER_WRAP;
    int slope = wrap - mirror, before = wrap * size, after = wrap ? -size : (size - 1) << mirror;
    return i < 0 ? slope * i + before : i >= size ? slope * i + after : i;
}

/* The index in [0, size) that stands for any index i, or -1 where the value is zero. */
INLINE int border_index(int i, int size, int border)
{
    while (i < 0 || i >= size) {
        if (border == BORDER_ZERO)
            return -1;
        i = border_step(i, size, border);
    }
    return i;
}

/* Where the frames of a window in time lie among the slots that a plane keeps. */
struct history {
    int first_slot, slots;
    int repeats;  /* leading frames of the window that precede the stream */
    int distinct; /* frames of the window that exist; the last repeats after them */
};

INLINE int history_slot(struct history history, int frame)
{
    int later = frame < history.repeats ? 0 : frame - history.repeats;
    int slot = history.first_slot + (later < history.distinct ? later : history.distinct - 1);
    return slot < history.slots ? slot : slot - history.slots;
}

/* A pass along one axis, with `taps` inputs for each output.
 *
 * To resample, the weights are a table with a column for each output, `pitch` wide: its first row
 * holds the position of each one's first input, and the others hold the weights.
 *
 * To slide, the inputs start at `first` from the output, and all weigh 1. The four weights are for
 * the two inputs before them and the two after. */
struct sweep {
    int vertical, taps;
    int pitch, first;
};

INLINE int fringe_offset(struct sweep sweep, int index)
{
    return sweep.first + index - 2 + (index < 2 ? 0 : sweep.taps);
}

/* A sliding sum starts afresh every so many outputs, which bounds its drift and lets the groups
 * run side by side. */
#define SLIDE_GROUP 32

enum rank {
    RANK_MIN,
    RANK_MAX,
    RANK_MEDIAN,
};

/* The weights of a range-weighted mean are these for each neighbour, in order of frame. */
enum neighbour_field {
    NEIGHBOUR_X,
    NEIGHBOUR_Y,
    NEIGHBOUR_FRAME,     /* counted from the first of the window */
    NEIGHBOUR_CLOSENESS, /* see range_weight */
    NEIGHBOUR_FIELDS,
};

/* Pointwise formulas of up to two samples a and b, and three constants k. */
enum formula {
    FORMULA_LINEAR,    /* k0 a + k1 b + k2 */
    FORMULA_SHARPEN,   /* a + k0 (a - b), or a where |a - b| < k1 */
    FORMULA_MAGNITUDE, /* k0 sqrt(a^2 + b^2) */
};

#endif
