/* Ranks of floats, and the choice of lanes. */
#include "cpu/kernels/vector.h"

typedef float lane;
typedef int32_t key;
#define FLOAT_LANES

#include "cpu/kernels/rank.h"

void FOR_THIS_ISA(rank)(struct strip *strip)
{
    int type = strip->inputs[0].samples.type;
    if (type == SAMPLE_U8)
        FOR_THIS_ISA(rank_bytes)(strip);
    else if (type == SAMPLE_U16)
        FOR_THIS_ISA(rank_words)(strip);
    else
        rank_strip(strip, compare_ranks);
}
