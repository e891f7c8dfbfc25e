#include "cpu/kernels/kernels.h"
#include "cpu/kernels/rows.h"
#include "cpu/kernels/vector.h"

#include "cpu/kernels/rank_block.h"

/* Each round fixes one more bit of the highest key that no more than half the window is below. */
static void bisect_block(real *results, const struct strip *strip, const float *const *rows, int x)
{
    struct samples samples = strip->inputs[0].samples;
    int radius_x = strip->pass->radius_x, height = 2 * strip->pass->radius_y + 1;
    real_bits keys[BLOCK_ROWS] = { 0 };
    for (int bit = key_bits(samples) - 1; bit >= 0; bit--) {
        real trials[BLOCK_ROWS];
        real_bits below[BLOCK_ROWS] = { 0 };
        UNROLL
        for (int i = 0; i < BLOCK_ROWS; i++)
            trials[i] = value_of_key(keys[i] | (int)(1u << bit), samples);
        for (int j = 0; j < height; j++) {
            for (int k = x - radius_x; k <= x + radius_x; k++) {
                UNROLL
                for (int i = 0; i < BLOCK_ROWS; i++)
                    below[i] -= real_load(rows[i + j] + k) < trials[i];
            }
        }
        UNROLL
        for (int i = 0; i < BLOCK_ROWS; i++)
            keys[i] |= (below[i] <= (2 * radius_x + 1) * height / 2) & (int)(1u << bit);
    }
    for (int i = 0; i < BLOCK_ROWS; i++)
        results[i] = value_of_key(keys[i], samples);
}

static void rank_rows(struct strip *strip, const float *const *rows, float *const *out)
{
    for (int x = strip->area.x0; x < strip->area.x1; x += LANES) {
        real results[BLOCK_ROWS];
        if (rank_has_network(strip->pass))
            rank_block(results, strip->pass, rows, x);
        else
            bisect_block(results, strip, rows, x);
        /* Processors differ on which of 0 and -0 is the less, and this makes both 0. */
        for (int i = 0; i < BLOCK_ROWS; i++)
            real_store(out[i] + x, results[i] + real_of(0));
    }
}

void FOR_THIS_ISA(rank)(struct strip *strip)
{
    const struct view *input = &strip->inputs[0];
    if (input->samples.type == SAMPLE_U8 && input->step == 1 && rank_has_network(strip->pass))
        FOR_THIS_ISA(rank_bytes)(strip);
    else
        filter_blocks(strip, rank_rows);
}
