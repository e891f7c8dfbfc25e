/* Range-weighted means in which two samples weigh the same to each other. Only the later half of
 * the neighbours are weighed, each into a ring of rows, where its opposite finds a weight further
 * up or further back. */
#include "cpu/kernels/kernels.h"
#include "cpu/kernels/neighbours.h"
#include "cpu/kernels/rows.h"
#include "cpu/kernels/runs.h"

/* What one row of a block sums, indexed by the x of its outputs. */
struct terms {
    const float *samples[MUTUAL_NEIGHBOURS], *weights[MUTUAL_NEIGHBOURS];
};

INLINE float *weights_row(struct row_ring ring, int y)
{
    return ring_row(&ring, (y + ring.rows) % ring.rows);
}

/* For the block that lies `up` rows above the chunk's. It keeps a vector ahead of the chunk, which
 * is as far as a neighbour reaches. */
static void weigh_block(const struct strip *strip, struct chunk chunk, struct neighbour n,
                        struct row_ring ring, int up)
{
    float *rows[BLOCK_ROWS];
    for (int i = 0; i < BLOCK_ROWS; i++)
        rows[i] = weights_row(ring, chunk.y - up + i);
    n.centre -= up;
    n.rows -= up;
    int x0 = chunk.x0 == strip->area.x0 ? chunk.x0 - LANES : chunk.x0 + LANES;
    sweep_neighbour(nullptr, rows, n, x0, chunk.x1 + LANES, MUTUAL_PATCH_RADIUS);
}

static void mean_of_terms(float *out, const float *centre, const struct terms *terms, int x0,
                          int x1)
{
    for (ptrdiff_t x = x0; x < x1; x += RUN) {
        real centres[RUN_VECTORS], differences[RUN_VECTORS] = {}, totals[RUN_VECTORS] = {};
        read_floats(centres, centre + x);
        for (int k = 0; k < MUTUAL_NEIGHBOURS; k++) {
            UNROLL
            for (int v = 0; v < RUN_VECTORS; v++) {
                real weight = real_load(terms->weights[k] + x + v * LANES);
                real difference = real_load(terms->samples[k] + x + v * LANES) - centres[v];
                differences[v] = real_fma(weight, difference, differences[v]);
                totals[v] += weight;
            }
        }
        UNROLL
        for (int v = 0; v < RUN_VECTORS; v++)
            real_store(out + x - x0 + v * LANES, range_mean(centres[v], differences[v], totals[v]));
    }
}

static void mutual_chunk(const struct strip *strip, struct chunk chunk)
{
    struct terms terms[BLOCK_ROWS];
    const float *const *centre = neighbour_at(strip->pass, chunk.rows, 0).centre;
    float *kept = kept_rows(strip);
    for (int later = MUTUAL_NEIGHBOURS / 2; later < MUTUAL_NEIGHBOURS; later++) {
        struct neighbour n = neighbour_at(strip->pass, chunk.rows, later * NEIGHBOUR_FIELDS);
        struct row_ring ring = { kept, strip->window.stride, BLOCK_ROWS + n.y };
        kept = ring_row(&ring, ring.rows);
        if (chunk.begins && n.y)
            weigh_block(strip, chunk, n, ring, n.y);
        weigh_block(strip, chunk, n, ring, 0);

        for (int i = 0, earlier = MUTUAL_NEIGHBOURS - 1 - later; i < BLOCK_ROWS; i++) {
            terms[i].samples[later] = n.rows[i] + n.x;
            terms[i].weights[later] = weights_row(ring, chunk.y + i);
            terms[i].samples[earlier] = centre[i - n.y] - n.x;
            terms[i].weights[earlier] = weights_row(ring, chunk.y + i - n.y) - n.x;
        }
    }
    for (int i = 0; i < BLOCK_ROWS; i++)
        mean_of_terms(chunk.out[i], centre[i], &terms[i], chunk.x0, chunk.x1);
}

void FOR_THIS_ISA(mutual_range)(struct strip *strip)
{
    filter_chunks(strip, unpack_row, mutual_chunk);
}
