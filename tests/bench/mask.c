/* The weights that halo and its peers are timed with. */
#include <libavutil/lfg.h>

#include "tests/bench/bench.h"

static void normalise(float *weights, int count)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += weights[i];
    for (int i = 0; i < count; i++)
        weights[i] /= sum;
}

static void write_filter(struct mask *mask, const char *start, const float *weights, int count)
{
    int length = snprintf(mask->filter, sizeof mask->filter, "%s", start);
    for (int i = 0; i < count; i++)
        length += snprintf(mask->filter + length, sizeof mask->filter - length, "%.9g%c",
                           weights[i], (i + 1) % mask->width ? ' ' : ';');
}

static void multiply_line(struct mask *mask, int size)
{
    mask->width = mask->height = size;
    normalise(mask->line, size);
    for (int i = 0; i < size * size; i++)
        mask->weights[i] = mask->line[i / size] * mask->line[i % size];
}

void mask_make_dense(struct mask *mask, int width, int height)
{
    AVLFG random;
    av_lfg_init(&random, width);
    mask->width = width;
    mask->height = height;
    for (int i = 0; i < width * height; i++)
        mask->weights[i] = 1 + av_lfg_get(&random) % 1000;
    normalise(mask->weights, width * height);
    write_filter(mask, "kernel=border=clamp:taps=", mask->weights, width * height);
}

void mask_make_separable(struct mask *mask, int size)
{
    AVLFG random;
    av_lfg_init(&random, size);
    for (int i = 0; i <= size / 2; i++)
        mask->line[i] = mask->line[size - 1 - i] = 1 + av_lfg_get(&random) % 1000;
    multiply_line(mask, size);
    write_filter(mask, "separable=border=clamp:row=", mask->line, size);
}

void mask_make_gaussian(struct mask *mask, double sigma)
{
    int radius = ceil(3 * sigma);
    for (int i = -radius; i <= radius; i++)
        mask->line[radius + i] = exp(-0.5 * i * i / (sigma * sigma));
    multiply_line(mask, 2 * radius + 1);
    snprintf(mask->filter, sizeof mask->filter, "gaussian=%g:border=clamp", sigma);
}

void mask_make_box(struct mask *mask, int size)
{
    for (int i = 0; i < size; i++)
        mask->line[i] = 1;
    multiply_line(mask, size);
    snprintf(mask->filter, sizeof mask->filter, "box=%d:border=clamp", size);
}
