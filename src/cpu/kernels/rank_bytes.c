/* Ranks of 8-bit samples. */
#include "cpu/kernels/isa.h"

typedef bytes real;
typedef uint8_t lane;
typedef int8_t key;
#define real_min bytes_min
#define real_max bytes_max

#include "cpu/kernels/counted_median.h"
#include "cpu/kernels/rank.h"

void FOR_THIS_ISA(rank_bytes)(struct strip *strip)
{
    rank_strip(strip, compare_ranks);
}

void FOR_THIS_ISA(counted_median)(struct strip *strip)
{
    rank_strip(strip, count_medians);
}
