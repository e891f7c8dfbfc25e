/* Large medians of bytes, in a time that does not grow with their size. Each column has a histogram
 * of its rows in the window, and a window's histogram is the sum of its columns'. As in Perreault
 * and Hebert's method, the high four bits are found first, and only that bin's histogram of the low
 * four is brought up to date. Lane i counts the values up to i, so a search is one comparison. */
#ifndef HALO_CPU_KERNELS_COUNTED_MEDIAN_H
#define HALO_CPU_KERNELS_COUNTED_MEDIAN_H

#include "cpu/kernels/rank.h"

/* A line of columns for the low bits of each bin, and then one for the bins. */
struct histograms {
    byte_counts *lines; /* from the first column of the strip's first window */
    ptrdiff_t pitch;
    int size; /* a window's width */
};

/* Of the window that begins at column x. */
struct tally {
    word_counts counts;
    int x;
};

INLINE void count_row(struct histograms h, const uint8_t *row, int columns, bool enters)
{
    const byte_counts ramp = { 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15 };
    byte_counts steps[MEDIAN_BINS];
    for (int i = 0; i < MEDIAN_BINS; i++)
        steps[i] = enters ? -(ramp >= (int8_t)i) : ramp >= (int8_t)i;
    for (ptrdiff_t x = 0; x < columns; x++) {
        unsigned high = row[x] / MEDIAN_BINS, low = row[x] % MEDIAN_BINS;
        h.lines[MEDIAN_BINS * h.pitch + x] += steps[high];
        h.lines[high * h.pitch + x] += steps[low];
    }
}

INLINE void move_tally(struct tally *tally, const byte_counts *line, int size, int x)
{
    word_counts counts = tally->counts;
    if (x - tally->x > size / 2) {
        counts = (word_counts){};
        /* The size is odd, and two columns' counts still fit in bytes. */
        counts_add(&counts, line[x]);
        for (ptrdiff_t k = x + 1; k < x + size; k += 2)
            counts_add(&counts, line[k] + line[k + 1]);
    } else {
        for (ptrdiff_t k = tally->x; k < x; k++)
            counts_add(&counts, line[k + size] - line[k]);
    }
    tally->counts = counts;
    tally->x = x;
}

/* Two loops, since one would be too long a chain for the processor to overlap its turns. */
INLINE void find_medians(uint8_t *restrict out, struct histograms h, int count, int rank)
{
    int16_t ranks_in_bin[HALO_MAX_SIZE];
    struct tally bins = { .x = -h.size }, lows[MEDIAN_BINS];
    for (int bin = 0; bin < MEDIAN_BINS; bin++)
        lows[bin] = bins;
    for (int x = 0; x < count; x++) {
        move_tally(&bins, h.lines + MEDIAN_BINS * h.pitch, h.size, x);
        int bin = out[x] = counts_up_to(&bins.counts, rank);
        ranks_in_bin[x] = rank - (bin ? bins.counts[bin - 1] : 0);
    }
    for (int x = 0; x < count; x++) {
        int bin = out[x];
        move_tally(&lows[bin], h.lines + bin * h.pitch, h.size, x);
        out[x] = bin * MEDIAN_BINS + counts_up_to(&lows[bin].counts, ranks_in_bin[x]);
    }
}

/* Between rows, the histograms hold all but the last row of the next window. */
static void count_medians(const struct strip *strip, struct rank_block block)
{
    const struct pass *pass = strip->pass;
    struct histograms h = { (byte_counts *)kept_rows(strip), strip->window.stride,
                            2 * pass->radius_x + 1 };
    int x0 = strip->area.x0, left = x0 - pass->radius_x, last = 2 * pass->radius_y;
    int count = strip->area.x1 - x0, columns = count + h.size - 1;
    if (block.begins) {
        for (int line = 0; line <= MEDIAN_BINS; line++)
            memset(h.lines + line * h.pitch, 0, columns * sizeof *h.lines);
        for (int j = 0; j < last; j++)
            count_row(h, block.rows[j] + left, columns, true);
    }

    for (int i = 0; i < block.row_count; i++) {
        count_row(h, block.rows[i + last] + left, columns, true);
        find_medians(block.out[i] + x0, h, count, h.size * (last + 1) / 2);
        count_row(h, block.rows[i] + left, columns, false);
    }
}

#endif
