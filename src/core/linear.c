#include "core/linear.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include <libavutil/common.h>

/* Taps this far below the largest cannot change a result, and may be slow or missing denormals. */
static constexpr double NEGLIGIBLE = 0x1p-50;

double taps_default_scale(const double *taps, int count)
{
    double sum = 0, absolute_sum = 0;
    for (int i = 0; i < count; i++) {
        sum += taps[i];
        absolute_sum += fabs(taps[i]);
    }
    return fabs(sum) < absolute_sum / 1000 || sum == 0 ? 1 : 1 / sum;
}

static double tap_at(const double *taps, int count, int stride, int offset)
{
    int i = count / 2 + offset;
    return i >= 0 && i < count ? taps[i * stride] : 0;
}

int taps_fold(double *taps, int count, int stride)
{
    int radius = (count / 2 + 1) / 2;
    double before = 0;
    for (int m = -radius; m <= radius; m++) {
        double after = tap_at(taps, count, stride, 2 * m + 1);
        double centre = tap_at(taps, count, stride, 2 * m);
        taps[(radius + m) * stride] = centre + (before + after) / 2;
        before = after;
    }
    return 2 * radius + 1;
}

/* Scales by a power of two, which is exact, so that no sum leaves the range of a float. */
static void to_weights(float *weights, const double *taps, int count, double *gain)
{
    double largest = 0;
    for (int i = 0; i < count; i++)
        largest = fmax(largest, fabs(taps[i]));
    double unit = largest > 0 ? scalbn(1, ilogb(largest)) : 1;
    for (int i = 0; i < count; i++)
        weights[i] = fabs(taps[i]) < largest * NEGLIGIBLE ? 0 : taps[i] / unit;
    *gain *= unit;
}

/* Writes an odd count of weights with no zeros to spare at the ends, and returns their radius. */
static int axis_weights(float *weights, const double *taps, int count, int shift, double *gain)
{
    double folded[MAX_UNFOLDED_TAPS + 1] = {};
    memcpy(folded, taps, count * sizeof *taps);
    for (int i = 0; i < shift; i++)
        count = taps_fold(folded, count, 1);
    int centre = count / 2, radius = centre;
    while (radius > 0 && folded[centre - radius] == 0 && folded[centre + radius] == 0)
        radius--;
    to_weights(weights, folded + centre - radius, 2 * radius + 1, gain);
    return radius;
}

static bool is_symmetric(const float *weights, int radius)
{
    for (int i = 0; i < radius; i++)
        if (weights[i] != weights[2 * radius - i])
            return false;
    return true;
}

struct channel channel_separable(struct channel x, const double *row, int row_count,
                                 const double *column, int column_count, double gain, double bias)
{
    float weights[2 * MAX_SEPARABLE_TAPS];
    int radius_y = axis_weights(weights, column, column_count, x.shift_y, &gain);
    float *row_weights = weights + 2 * radius_y + 1;
    int radius_x = axis_weights(row_weights, row, row_count, x.shift_x, &gain);
    if (!radius_x && !radius_y)
        return channel_scale(x, gain * weights[0] * row_weights[0], bias);

    struct pass pass = {
        .primitive = PRIMITIVE_SEPARABLE,
        .radius_x = radius_x,
        .radius_y = radius_y,
        .symmetric = is_symmetric(weights, radius_y) && is_symmetric(row_weights, radius_x),
        .weights = weights,
        .weight_count = 2 * (radius_x + radius_y + 1),
        .gain = gain,
        .bias = bias,
    };
    return channel_apply(x, pass);
}

/* Dividing by the smallest tap keeps the factors of a kernel such as 1 4 6 4 1 whole numbers. */
static bool factor(struct taps taps, double *row, double *column)
{
    const double *k = taps.values;
    int pivot = 0;
    for (int i = 0; i < taps.width * taps.height; i++)
        if (k[i] != 0 && (k[pivot] == 0 || fabs(k[i]) < fabs(k[pivot])))
            pivot = i;
    memcpy(row, k + pivot / taps.width * taps.width, taps.width * sizeof *k);
    for (int y = 0; y < taps.height; y++) {
        // NOLINTNEXTLINE(*ArrayBound): the width is positive
        column[y] = k[pivot] != 0 ? k[y * taps.width + pivot % taps.width] / k[pivot] : 0;
        for (int x = 0; x < taps.width; x++) {
            double tap = k[y * taps.width + x];
            if (!(fabs(column[y] * row[x] - tap) <= 2 * FLT_EPSILON * fabs(tap)))
                return false;
        }
    }
    return true;
}

static struct channel plan_dense(struct channel x, struct taps taps, double gain, double bias)
{
    enum {
        PITCH = MAX_DENSE_SIZE + 1
    };
    double grid[PITCH * PITCH] = {};
    int width = taps.width, height = taps.height;
    for (int y = 0; y < height; y++) {
        memcpy(grid + y * PITCH, taps.values + y * taps.width, taps.width * sizeof *grid);
        width = taps.width;
        for (int i = 0; i < x.shift_x; i++)
            width = taps_fold(grid + y * PITCH, width, 1);
    }
    width |= 1;
    for (int column = 0; column < width; column++) {
        height = taps.height;
        for (int i = 0; i < x.shift_y; i++)
            height = taps_fold(grid + column, height, PITCH);
    }
    height |= 1;
    for (int y = 1; y < height; y++)
        memmove(grid + y * width, grid + y * PITCH, width * sizeof *grid);

    float weights[MAX_DENSE_SIZE * MAX_DENSE_SIZE];
    to_weights(weights, grid, width * height, &gain);
    struct pass pass = {
        .primitive = PRIMITIVE_DENSE,
        .radius_x = width / 2,
        .radius_y = height / 2,
        .weights = weights,
        .weight_count = width * height,
        .gain = gain,
        .bias = bias,
    };
    return channel_apply(x, pass);
}

struct channel channel_dense(struct channel x, struct taps taps, double gain, double bias)
{
    double row[MAX_DENSE_SIZE], column[MAX_DENSE_SIZE];
    if (factor(taps, row, column))
        return channel_separable(x, row, taps.width, column, taps.height, gain, bias);
    return plan_dense(x, taps, gain, bias);
}

struct channel channel_dense_in_time(struct channel x, struct taps taps, int frames, double gain,
                                     double bias)
{
    struct taps slice = { taps.values, taps.width, taps.height / frames };
    if (frames == 1)
        return channel_dense(x, slice, gain, bias);

    /* Slices that differ only by a factor need one spatial pass a frame. */
    int slice_size = slice.width * slice.height, first = -(frames / 2);
    double common[MAX_DENSE_SIZE * MAX_DENSE_SIZE], factors[MAX_FRAMES];
    if (factor((struct taps){ taps.values, slice_size, frames }, common, factors)) {
        slice.values = common;
        x = channel_weigh_frames(channel_dense(x, slice, 1, 0), factors, frames, first, gain);
        return channel_scale(x, 1, bias);
    }

    struct channel sum = x;
    for (int i = 0; i < frames; i++, slice.values += slice_size) {
        struct channel frame = channel_other_frame(x, first + i, first + frames - 1);
        struct channel term = channel_dense(frame, slice, 1, 0);
        sum = i ? channel_combine(FORMULA_LINEAR, sum, term, 1, 1) : term;
    }
    return channel_scale(sum, gain, bias);
}
