/* Reads planes of any sample type, so that unpacking costs no extra pass. */
#ifndef HALO_GPU_KERNELS_READ_H
#define HALO_GPU_KERNELS_READ_H

#include "gpu/kernels/block.h"

/* The most loads that a thread has in flight. A batch works out all its places first, and then
 * has no branch between its loads, so they wait for memory together. */
enum {
    MAX_BATCH = 16,    /* down a column */
    MAX_ROW_BATCH = 8, /* along a row */
};

/* Converts through the bits of a float, since conversion instructions are several times slower. */
INLINE float value_of(uint32_t code, struct samples samples)
{
    return as_float(ROUNDING_OFFSET_BITS | code) - (ROUNDING_OFFSET + samples.zero);
}

INLINE float value_of_byte(uint32_t word, int index, struct samples samples)
{
    return as_float(pick_bytes(word, ROUNDING_OFFSET_BITS, 0x7650 + index)) -
           (ROUNDING_OFFSET + samples.zero);
}

INLINE float read_sample(struct image image, int x, int y)
{
    struct samples samples = image.of.samples;
    GLOBAL uint8_t *at = address_of(image, x, y, image.of.step * sample_size(samples.type));
    if (samples.type == SAMPLE_F32)
        return *(GLOBAL float *)at;
    return value_of(samples.type == SAMPLE_U8 ? *at : *(GLOBAL uint16_t *)at >> samples.shift,
                    samples);
}

/* `word` has the sample's cell in its low bits. */
INLINE float value_in_cell(uint32_t word, struct operand of)
{
    uint32_t mask = of.samples.type == SAMPLE_U8 ? 0xFF : 0xFFFF >> of.samples.shift;
    return value_of(word >> (8 * of.cell_offset + of.samples.shift) & mask, of.samples);
}

INLINE float4 read_cells(struct image image, int x, int y, int cell)
{
    struct operand of = image.of;
    if (cell == CELL_FLOAT)
        return *(GLOBAL float4 *)address_of(image, x, y, 4);
    if (cell == CELL_8) {
        uint32_t word = *(GLOBAL uint32_t *)address_of(image, x, y, 1);
        return make_float4(value_of_byte(word, 0, of.samples), value_of_byte(word, 1, of.samples),
                           value_of_byte(word, 2, of.samples), value_of_byte(word, 3, of.samples));
    }
    image.data -= of.cell_offset;
    uint4 cells;
    if (cell == CELL_16) {
        uint2 pairs = *(GLOBAL uint2 *)address_of(image, x, y, 2);
        cells = make_uint4(pairs.x, pairs.x >> 16, pairs.y, pairs.y >> 16);
    } else {
        cells = *(GLOBAL uint4 *)address_of(image, x, y, 4);
    }
    return make_float4(value_in_cell(cells.x, of), value_in_cell(cells.y, of),
                       value_in_cell(cells.z, of), value_in_cell(cells.w, of));
}

/* Finds the rows or columns of a plane that a batch takes, from any `first`. Past `last`, that one
 * repeats, which costs no traffic. Returns the blanks: a bit for each that lies in a border of
 * zeros. */
INLINE uint32_t find_places(int *places, int count, int first, int step, int last, int size,
                            int border)
{
    UNROLL
    for (int n = 0; n < count; n++)
        places[n] = min(first + n * step, last);
    if (first >= 0 && last < size)
        return 0;

    uint32_t blanks = 0, furthest;
    if (border == BORDER_ZERO) {
        UNROLL
        for (int n = 0; n < count; n++)
            blanks |= ((uint32_t)places[n] >= (uint32_t)size) << n;
    }
    do {
        furthest = 0;
        UNROLL
        for (int n = 0; n < count; n++) {
            places[n] = border_step(places[n], size, border);
            furthest = max(furthest, (uint32_t)places[n]);
        }
    } while (furthest >= (uint32_t)size);
    return blanks;
}

INLINE void fill_blanks(float4 *quads, int count, uint32_t blanks, float value)
{
    if (!blanks)
        return;
    UNROLL
    for (int n = 0; n < count; n++)
        if (blanks >> n & 1)
            quads[n] = make_float4(value, value, value, value);
}

INLINE void read_batch_as(int cell, float4 *quads, int count, struct image image, int x,
                          const int *rows)
{
    UNROLL
    for (int n = 0; n < count; n++)
        quads[n] = read_cells(image, x, rows[n], cell);
}

/* The image has cells, and these four columns are inside it. */
INLINE void read_inner_quads(float4 *quads, int count, struct image image, int x, const int *rows)
{
    if (image.of.cell <= CELL_8)
        read_batch_as(CELL_8, quads, count, image, x, rows);
    else if (image.of.cell <= CELL_16)
        read_batch_as(CELL_16, quads, count, image, x, rows);
    else if (image.of.cell <= CELL_32)
        read_batch_as(CELL_32, quads, count, image, x, rows);
    else
        read_batch_as(CELL_FLOAT, quads, count, image, x, rows);
}

INLINE void read_columns_as(int type, float *values, int width, int count, struct image image,
                            const int *columns, const int *rows)
{
    image.of.samples.type = type;
    UNROLL
    for (int i = 0; i < width * count; i++)
        values[i] = read_sample(image, columns[i % width], rows[i / width]);
}

/* A few samples from each of a batch of rows, one at a time, from any x and y. */
INLINE void read_columns(float *values, int width, int count, struct image image, int x, int y,
                         int last_y, int border)
{
    int columns[MAX_ROW_BATCH], rows[MAX_BATCH];
    uint32_t blank_rows = find_places(rows, count, y, 1, last_y, image.of.height, border);
    uint32_t blank_columns =
        find_places(columns, width, x, 1, x + width - 1, image.of.width, border);

    if (image.of.samples.type == SAMPLE_U8)
        read_columns_as(SAMPLE_U8, values, width, count, image, columns, rows);
    else if (image.of.samples.type == SAMPLE_U16)
        read_columns_as(SAMPLE_U16, values, width, count, image, columns, rows);
    else
        read_columns_as(SAMPLE_F32, values, width, count, image, columns, rows);

    if (border != BORDER_ZERO)
        return;
    UNROLL
    for (int i = 0; i < width * count; i++)
        if ((blank_columns >> i % width | blank_rows >> i / width) & 1)
            values[i] = 0;
}

/* Quads one under another, from any y and any x that is a multiple of four. */
INLINE void read_quads(float4 *quads, int count, struct image image, int x, int y, int last_y,
                       int border)
{
    if (image.of.cell && x >= 0 && x + 4 <= image.of.width) {
        int rows[MAX_BATCH];
        uint32_t blanks = find_places(rows, count, y, 1, last_y, image.of.height, border);
        read_inner_quads(quads, count, image, x, rows);
        fill_blanks(quads, count, blanks, 0);
        return;
    }
    float values[4 * MAX_BATCH];
    read_columns(values, 4, count, image, x, y, last_y, border);
    UNROLL
    for (int n = 0; n < count; n++)
        quads[n] = quad_of(values + 4 * n);
}

INLINE float4 read_quad(struct image image, int x, int y, int border)
{
    float4 quad;
    read_quads(&quad, 1, image, x, y, y, border);
    return quad;
}

#endif
