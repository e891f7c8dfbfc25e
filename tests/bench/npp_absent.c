#include "tests/bench/npp.h"

double time_npp([[maybe_unused]] struct rig *rig, [[maybe_unused]] enum operation operation,
                [[maybe_unused]] const struct mask *mask)
{
    return NAN;
}
