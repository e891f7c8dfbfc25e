/* Range-weighted means. A chunk takes all its neighbours in turn, with its sums in L1. */
#include "cpu/kernels/kernels.h"
#include "cpu/kernels/neighbours.h"
#include "cpu/kernels/rows.h"

INLINE void mean_of_chunk(const struct pass *pass, struct chunk chunk, int radius)
{
    struct sums sums[CHUNK / LANES] = {};
    for (int index = 0; index < pass->weight_count; index += NEIGHBOUR_FIELDS)
        sweep_neighbour(sums, nullptr, neighbour_at(pass, chunk.rows, index), chunk.x0, chunk.x1,
                        radius);

    const float *const *centre = neighbour_at(pass, chunk.rows, 0).centre;
    for (int i = 0; i < BLOCK_ROWS; i++)
        for (int x = chunk.x0, v = 0; x < chunk.x1; x += LANES, v++)
            real_store(
                chunk.out[i] + v * LANES,
                range_mean(real_load(centre[i] + x), sums[v].differences[i], sums[v].weights[i]));
}

static void range_chunk(const struct strip *strip, struct chunk chunk)
{
    UNROLL
    for (int radius = 0; radius <= MAX_PATCH_RADIUS; radius++)
        if (strip->pass->patch_radius == radius)
            mean_of_chunk(strip->pass, chunk, radius);
}

void FOR_THIS_ISA(range)(struct strip *strip)
{
    filter_chunks(strip, unpack_row, range_chunk);
}
