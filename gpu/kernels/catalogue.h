/* Every kernel: its name, the function that is its body, and the size stamped into that function.
 * An `any` kernel takes its size at run time. A linear pass between two sizes takes the larger,
 * with zeros around its weights, which leaves the bits as they are. */
#ifndef HALO_GPU_KERNELS_CATALOGUE_H
#define HALO_GPU_KERNELS_CATALOGUE_H

#define KERNEL_CATALOGUE(X)                                                                        \
    X(combine, combine_tile, 0)                                                                    \
    X(matrix, matrix_tile, 0)                                                                      \
    X(resample_down_4, resample_down_tile, 4)                                                      \
    X(resample_down_any, resample_down_tile, 8)                                                    \
    X(resample_across_4, resample_across_tile, 4)                                                  \
    X(resample_across_any, resample_across_tile, 8)                                                \
    X(slide, slide_tile, 0)                                                                        \
    X(temporal, temporal_tile, 0)                                                                  \
    X(blend, blend_tile, 0)                                                                        \
    X(extreme, extreme_tile, 0)                                                                    \
    X(median_3x3, median_tile, 1)                                                                  \
    X(median_5x5, median_tile, 2)                                                                  \
    X(median_any, median_tile, 0)                                                                  \
    X(range_patch_1, range_tile, 0)                                                                \
    X(range_patch_3, range_tile, 1)                                                                \
    X(range_patch_5, range_tile, 2)                                                                \
    X(range_patch_7, range_tile, 3)                                                                \
    X(range_patch_9, range_tile, 4)                                                                \
    X(range_patch_11, range_tile, 5)                                                               \
    X(dense_3x3, small_dense_tile, 1)                                                              \
    X(dense_5x5, small_dense_tile, 2)                                                              \
    X(dense_7x7, small_dense_tile, 3)                                                              \
    X(dense_9x9, small_dense_tile, 4)                                                              \
    X(dense_7_wide, wide_dense_tile, 3)                                                            \
    X(dense_11_wide, wide_dense_tile, 5)                                                           \
    X(dense_13_wide, wide_dense_tile, 6)                                                           \
    X(dense_15_wide, wide_dense_tile, 7)                                                           \
    X(dense_17_wide, wide_dense_tile, 8)                                                           \
    X(dense_21_wide, wide_dense_tile, 10)                                                          \
    X(dense_25_wide, wide_dense_tile, 12)                                                          \
    X(dense_31_wide, wide_dense_tile, 15)                                                          \
    X(dense_any, wide_dense_tile, 0)                                                               \
    X(symmetric_3, symmetric_tile, 1)                                                              \
    X(symmetric_5, symmetric_tile, 2)                                                              \
    X(symmetric_7, symmetric_tile, 3)                                                              \
    X(symmetric_9, symmetric_tile, 4)                                                              \
    X(symmetric_13, symmetric_tile, 6)                                                             \
    X(symmetric_17, symmetric_tile, 8)                                                             \
    X(symmetric_25, symmetric_tile, 12)                                                            \
    X(symmetric_31, symmetric_tile, 15)                                                            \
    X(symmetric_any, symmetric_tile, 0)                                                            \
    X(asymmetric_3, asymmetric_tile, 1)                                                            \
    X(asymmetric_7, asymmetric_tile, 3)                                                            \
    X(asymmetric_17, asymmetric_tile, 8)                                                           \
    X(asymmetric_any, asymmetric_tile, 0)

#endif
