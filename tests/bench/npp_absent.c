#include "tests/bench/npp.h"

double time_npp(struct rig *rig, enum operation operation, const struct mask *mask)
{
    (void)rig;
    (void)operation;
    (void)mask;
    return NAN;
}
