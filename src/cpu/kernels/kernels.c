#include "cpu/kernels/kernels.h"

cpu_kernel *const FOR_THIS_ISA(cpu_kernels)[KERNEL_COUNT] = {
    [PRIMITIVE_COMBINE] = FOR_THIS_ISA(combine),
    [PRIMITIVE_MATRIX] = FOR_THIS_ISA(matrix),
    [PRIMITIVE_DENSE] = FOR_THIS_ISA(dense),
    [PRIMITIVE_SEPARABLE] = FOR_THIS_ISA(separable),
    [PRIMITIVE_RESAMPLE] = FOR_THIS_ISA(resample),
    [PRIMITIVE_SLIDE] = FOR_THIS_ISA(slide),
    [PRIMITIVE_TEMPORAL] = FOR_THIS_ISA(temporal),
    [PRIMITIVE_RANK] = FOR_THIS_ISA(rank),
    [PRIMITIVE_RANGE] = FOR_THIS_ISA(range),
    [PRIMITIVE_BLEND] = FOR_THIS_ISA(blend),
    [KERNEL_BOX] = FOR_THIS_ISA(box),
    [KERNEL_WHOLE_DENSE] = FOR_THIS_ISA(whole_dense),
    [KERNEL_SPARSE_DENSE] = FOR_THIS_ISA(sparse_dense),
    [KERNEL_ESTIMATED_DENSE] = FOR_THIS_ISA(estimated_dense),
    [KERNEL_MUTUAL_RANGE] = FOR_THIS_ISA(mutual_range),
    [KERNEL_COUNTED_MEDIAN] = FOR_THIS_ISA(counted_median),
};
