/* Ranks of samples of 9 to 16 bits. */
#include "cpu/kernels/isa.h"

typedef words real;
typedef uint16_t lane;
typedef int16_t key;
#define real_min words_min
#define real_max words_max

#include "cpu/kernels/rank.h"

void FOR_THIS_ISA(rank_words)(struct strip *strip)
{
    rank_strip(strip, compare_ranks);
}
