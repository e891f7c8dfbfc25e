#include "cpu/estimate.h"

#include <math.h>
#include <string.h>

#include <libavutil/common.h>
#include <libavutil/mem.h>

static constexpr double ROUNDOFF =
    0x1p-24; /* the greatest relative error of one operation on floats */

/* Far below where any sum could overflow. */
static constexpr double MAX_BOUNDED_SAMPLE = 0x1p24;

static int reverse_bits(int index, int length)
{
    int reversed = 0;
    for (int bit = 1; bit < length; bit *= 2)
        reversed = 2 * reversed + !!(index & bit);
    return reversed;
}

bool estimate_make_tables(struct estimate *estimate, const struct pass *pass)
{
    int length = estimate->length, width = 2 * pass->radius_x + 1;
    estimate->turns = av_calloc(length / 2, sizeof *estimate->turns);
    estimate->spectra = av_calloc(length * width, sizeof *estimate->spectra);
    if (!estimate->turns || !estimate->spectra)
        return false;

    double cosines[MAX_TRANSFORM_LENGTH] = {}, sines[MAX_TRANSFORM_LENGTH] = {};
    for (int k = 0; k < length; k++) {
        cosines[k] = cos(2 * M_PI * k / length);
        sines[k] = sin(2 * M_PI * k / length);
        if (k < length / 2)
            estimate->turns[k] = (struct phasor){ cosines[k], -sines[k] };
    }
    for (int i = 0; i < length * width; i++) {
        int frequency = reverse_bits(i / width, length);
        double re = 0, im = 0;
        for (int y = 0; y <= 2 * pass->radius_y; y++) {
            re += pass->weights[y * width + i % width] * cosines[frequency * y & (length - 1)];
            im += pass->weights[y * width + i % width] * sines[frequency * y & (length - 1)];
        }
        estimate->spectra[i] = (struct phasor){ re, im };
    }
    return true;
}

void estimate_free(struct estimate *estimate)
{
    av_freep(&estimate->turns);
    av_freep(&estimate->spectra);
}

float estimate_offset(const struct pass *pass, float centre)
{
    double sum = 0;
    for (int i = 0; i < pass->weight_count; i++)
        sum += pass->weights[i];
    return sum * centre * pass->gain + pass->bias;
}

int estimate_length(const struct pass *pass, int rows)
{
    return 1 << av_ceil_log2(rows + 2 * pass->radius_y);
}

static double power_of_two_below(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    bits &= UINT64_MAX << 52;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* In roundoffs. Each fma of the direct sum errs by at most half a unit in the last place of its
 * result, whose size the weights so far limit. Earlier errors add under 2^-11 of the products'
 * sizes to that, since there are under 2^12 taps. */
static double direct_error(const struct pass *pass, struct sample_range range)
{
    double centre = fabsf(range.centre), spread = range.spread + (centre + range.spread) * 0x1p-11;
    double sum = 0, magnitude = 0, error = 0;
    for (int i = 0; i < pass->weight_count; i++) {
        sum += pass->weights[i];
        magnitude += fabsf(pass->weights[i]);
        if (pass->weights[i] != 0)
            error += power_of_two_below(centre * fabs(sum) + spread * magnitude);
    }
    return error;
}

/* In roundoffs, to first order. Take a column w of weights and a column z of complex samples less
 * the centre, with spectra W and Z. By Cauchy-Schwarz and Parseval, the mean of |W Z| over all
 * frequencies is at most the product of the 2-norms of w and z, so a relative error e in any step
 * moves a result by at most e times that product. A level of butterflies, either way, has e = 4:
 * one for the sum, one for the rounded turn and two for the product. Centring z and rounding W
 * have one each, and the sum along the row has two for each tap from this column on. */
static double transform_error(const struct pass *pass, int length, double spread)
{
    int width = 2 * pass->radius_x + 1;
    double error = 0;
    for (int x = 0; x < width; x++) {
        double squares = 0;
        for (int i = x; i < pass->weight_count; i += width)
            squares += (double)pass->weights[i] * pass->weights[i];
        error += sqrt(squares) * (2 * 4 * av_log2(length) + 2 + 2 * (width - x));
    }
    return error * sqrt(2 * length) * spread;
}

double estimate_bound(const struct estimate *estimate, const struct pass *pass, int rows,
                      struct sample_range range)
{
    double greatest = fabsf(range.centre) + range.spread, magnitude = 0;
    if (!(greatest <= MAX_BOUNDED_SAMPLE))
        return INFINITY;
    for (int i = 0; i < pass->weight_count; i++)
        magnitude += fabsf(pass->weights[i]);

    /* The greatest weight is at least 1, so a spread of 1 more covers any underflow. */
    double sums = transform_error(pass, estimate_length(pass, rows), range.spread + 1) +
                  (estimate->exact ? 0 : direct_error(pass, range));
    /* The offset and both results are rounded once each, and so is the limit of a sure estimate. */
    double results = 3 * (fabsf(pass->gain) * greatest * magnitude + fabsf(pass->bias)) + 1;
    /* Under 2^9 roundoffs compound, so higher orders come to far less than a hundredth. */
    return 1.01 * ROUNDOFF * (fabsf(pass->gain) * sums + results);
}

/* The factors are fitted to timings with AVX2 and AVX-512. They bear on speed alone. */
double estimate_cost(const struct estimate *estimate, const struct pass *pass, int columns,
                     int rows, double bound)
{
    int length = estimate_length(pass, rows), run = 4 * estimate->lanes;
    double padding = (double)length / rows * FFALIGN(columns, 2 * run) / FFALIGN(columns, run);
    double transforms = 2.2 * (2 * pass->radius_x + 1) + 7 * av_log2(length);
    double doubtful_share = 2 * bound;
    return padding * transforms + doubtful_share * lone_sum_cost(estimate) * pass->weight_count;
}
