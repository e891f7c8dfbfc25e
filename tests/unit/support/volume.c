#include "tests/unit/support/volume.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tests/unit/support/testing.h"

struct volume volume_copy(const struct volume *volume)
{
    struct volume copy = *volume;
    size_t count = (size_t)volume->width * volume->height * volume->frames;
    copy.values = memcpy(allocate(count, sizeof(double)), volume->values, count * sizeof(double));
    return copy;
}

double *volume_cell(const struct volume *volume, int x, int y, int t)
{
    return &volume->values[((size_t)t * volume->height + y) * volume->width + x];
}

static int bring_inside(int i, int size, const char *border)
{
    while (i < 0 || i >= size) {
        if (*border == 'w')
            i += i < 0 ? size : -size;
        else if (*border == 'c' || size == 1)
            i = i < 0 ? 0 : size - 1;
        else
            i = i < 0 ? -i : 2 * (size - 1) - i;
    }
    return i;
}

double volume_at(const struct volume *volume, int x, int y, int t)
{
    bool outside = x < 0 || x >= volume->width || y < 0 || y >= volume->height;
    if (outside && *volume->border == 'z')
        return 0;
    return *volume_cell(volume, bring_inside(x, volume->width, volume->border),
                        bring_inside(y, volume->height, volume->border),
                        bring_inside(t, volume->frames, "clamp"));
}

/* Halving again and again comes to this: a tap is shared between the two samples nearest to it,
 * by linear interpolation. */
static struct weights fold(struct weights k, int shift_x, int shift_y)
{
    int step_x = 1 << shift_x, step_y = 1 << shift_y;
    struct weights folded = { .width = (k.width / 2 + step_x - 1) / step_x * 2 + 1,
                              .height = (k.height / 2 + step_y - 1) / step_y * 2 + 1,
                              .frames = k.frames };
    folded.values = allocate(folded.width * folded.height * k.frames, sizeof(double));
    FOR_EACH_SAMPLE (&k, x, y, t) {
        int centred_x = x - k.width / 2, centred_y = y - k.height / 2;
        int middle_x = folded.width / 2, middle_y = folded.height / 2;
        double at_x = middle_x + (double)centred_x / step_x;
        double at_y = middle_y + (double)centred_y / step_y;
        for (int j = floor(at_y); j <= ceil(at_y); j++)
            for (int i = floor(at_x); i <= ceil(at_x); i++)
                folded.values[(t * folded.height + j) * folded.width + i] +=
                    k.values[(t * k.height + y) * k.width + x] * (1 - fabs(i - at_x)) *
                    (1 - fabs(j - at_y));
    }
    return folded;
}

void volume_correlate(struct volume *volume, struct weights weights, double scale, double bias)
{
    struct weights k = fold(weights, volume->shift_x, volume->shift_y);
    struct volume source = volume_copy(volume);
    FOR_EACH_SAMPLE (volume, x, y, t) {
        const double *weight = k.values;
        double sum = 0;
        FOR_EACH_SAMPLE (&k, i, j, n)
            sum += *weight++ * volume_at(&source, x + i - k.width / 2, y + j - k.height / 2,
                                         t + n - k.frames / 2);
        *volume_cell(volume, x, y, t) = sum * scale + bias;
    }
    free(source.values);
    free(k.values);
}

void volume_gaussian(struct volume *volume, double sigma_x, double sigma_y)
{
    for (int vertical = 0; vertical < 2; vertical++) {
        double sigma = vertical ? sigma_y : sigma_x;
        int radius = ceil(3 * sigma), count = 2 * radius + 1;
        struct weights k = { allocate(count, sizeof(double)), vertical ? 1 : count,
                             vertical ? count : 1, 1 };
        for (int i = -radius; i <= radius; i++)
            k.values[radius + i] = i ? exp(-i * i / (2 * sigma * sigma)) : 1;
        volume_correlate(volume, k, weights_scale(k), 0);
        free(k.values);
    }
}

void volume_box(struct volume *volume, int width, int height, int frames)
{
    double ones[1024];
    for (size_t i = 0; i < FF_ARRAY_ELEMS(ones); i++)
        ones[i] = 1;
    volume_correlate(volume, (struct weights){ ones, width, 1, 1 }, 1.0 / width, 0);
    volume_correlate(volume, (struct weights){ ones, 1, height, 1 }, 1.0 / height, 0);
    volume_correlate(volume, (struct weights){ ones, 1, 1, frames }, 1.0 / frames, 0);
}

double weights_scale(struct weights weights)
{
    double sum = 0, absolute_sum = 0;
    for (int i = 0; i < weights.width * weights.height * weights.frames; i++) {
        sum += weights.values[i];
        absolute_sum += fabs(weights.values[i]);
    }
    return fabs(sum) > absolute_sum / 1000 ? 1 / sum : 1;
}
