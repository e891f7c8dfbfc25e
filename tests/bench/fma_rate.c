/* Keeps one core's FMA units full, for the floors in opencv.py. Built for each instruction set. */
#include "cpu/kernels/vector.h"

/* More than are in flight at once, and fewer than there are registers. */
static constexpr int CHAINS = 12;

/* Returns how many samples it multiplied and added. */
// NOLINTNEXTLINE(misc-use-internal-linkage): opencv.py loads it
double FOR_THIS_ISA(run_fmas)(int rounds);

double FOR_THIS_ISA(run_fmas)(int rounds)
{
    volatile float opaque = 0.5f;
    real factor = real_of(opaque), sums[CHAINS];
    for (int i = 0; i < CHAINS; i++)
        sums[i] = real_of(opaque);
    for (int round = 0; round < rounds; round++) {
        UNROLL
        for (int i = 0; i < CHAINS; i++)
            sums[i] = real_fma(factor, factor, sums[i]);
    }
    UNROLL
    for (int i = 0; i < CHAINS; i++)
        opaque += sums[i][0];
    return (double)rounds * CHAINS * LANES;
}
