/* Builds the whole catalogue ahead of time. */
#include "gpu/kernels/catalogue.h"
#include "gpu/kernels/dense.h"
#include "gpu/kernels/pointwise.h"
#include "gpu/kernels/range.h"
#include "gpu/kernels/rank.h"
#include "gpu/kernels/resample.h"
#include "gpu/kernels/separable.h"
#include "gpu/kernels/slide.h"
#include "gpu/kernels/small.h"
#include "gpu/kernels/stack.h"

KERNEL_CATALOGUE(DEFINE_KERNEL)

#define KERNEL_ADDRESS(name, body, size, threads, blocks) (const void *)halo_##name,
extern "C" const void *const cuda_kernels[] = { KERNEL_CATALOGUE(KERNEL_ADDRESS) };
