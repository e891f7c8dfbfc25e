/* Every kernel: its name, the function that is its body, the size stamped into that function, the
 * threads that it wants in a block, and the blocks for which CUDA must leave room among a
 * multiprocessor's registers, if that matters.
 *
 * An `any` kernel takes its size at run time. A linear pass between two sizes takes the larger,
 * with zeros around its weights, which leaves the bits as they are. */
#ifndef HALO_GPU_KERNELS_CATALOGUE_H
#define HALO_GPU_KERNELS_CATALOGUE_H

#define KERNEL_CATALOGUE(X)                                                                        \
    X(combine, combine_tile, 0, 256, 0)                                                            \
    X(matrix, matrix_tile, 0, 256, 0)                                                              \
    X(resample_down_4, resample_down_tile, 4, 256, 0)                                              \
    X(resample_down_any, resample_down_tile, 8, 128, 0)                                            \
    X(resample_across_5, resample_across_tile, 5, 256, 0)                                          \
    X(resample_across_any, resample_across_tile, 33, 128, 0)                                       \
    X(slide_down, slide_tile, 1, 128, 0)                                                           \
    X(slide_across, slide_tile, 0, 128, 0)                                                         \
    X(temporal, temporal_tile, 0, 256, 0)                                                          \
    X(blend, blend_tile, 0, 256, 0)                                                                \
    X(extreme, extreme_tile, 0, 128, 0)                                                            \
    X(median_3x3, median_tile, 1, 128, 0)                                                          \
    X(median_5x5, median_tile, 2, 128, 0)                                                          \
    X(median_any, median_tile, 0, 128, 0)                                                          \
    X(range_patch_1, range_tile, 0, 128, 0)                                                        \
    X(range_patch_3, range_tile, 1, 128, 0)                                                        \
    X(range_patch_5, range_tile, 2, 128, 0)                                                        \
    X(range_patch_7, range_tile, 3, 128, 0)                                                        \
    X(range_patch_9, range_tile, 4, 128, 0)                                                        \
    X(range_patch_11, range_tile, 5, 128, 0)                                                       \
    X(dense_3x3_bytes, byte_dense_tile, 1, 128, 0)                                                 \
    X(dense_5x5_bytes, byte_dense_tile, 2, 128, 0)                                                 \
    X(dense_3x3, small_dense_tile, 1, 128, 8)                                                      \
    X(dense_5x5, small_dense_tile, 2, 128, 8)                                                      \
    X(dense_7x7, small_dense_tile, 3, 128, 8)                                                      \
    X(dense_9_wide, medium_dense_tile, 4, 128, 7)                                                  \
    X(dense_11_wide, medium_dense_tile, 5, 128, 7)                                                 \
    X(dense_13_wide, medium_dense_tile, 6, 128, 7)                                                 \
    X(dense_15_wide, medium_dense_tile, 7, 128, 6)                                                 \
    X(dense_7_wide, large_dense_tile, 3, 128, 0)                                                   \
    X(dense_17_wide, large_dense_tile, 8, 128, 0)                                                  \
    X(dense_19_wide, large_dense_tile, 9, 128, 0)                                                  \
    X(dense_21_wide, large_dense_tile, 10, 128, 0)                                                 \
    X(dense_23_wide, large_dense_tile, 11, 128, 0)                                                 \
    X(dense_25_wide, large_dense_tile, 12, 128, 0)                                                 \
    X(dense_27_wide, large_dense_tile, 13, 128, 0)                                                 \
    X(dense_29_wide, large_dense_tile, 14, 128, 0)                                                 \
    X(dense_31_wide, large_dense_tile, 15, 128, 0)                                                 \
    X(dense_any, large_dense_tile, 0, 128, 0)                                                      \
    X(symmetric_3_bytes, byte_symmetric_tile, 1, 128, 0)                                           \
    X(symmetric_5_bytes, byte_symmetric_tile, 2, 128, 0)                                           \
    X(symmetric_7_bytes, byte_symmetric_tile, 3, 128, 0)                                           \
    X(symmetric_3, small_symmetric_tile, 1, 128, 8)                                                \
    X(symmetric_5, small_symmetric_tile, 2, 128, 8)                                                \
    X(symmetric_7, small_symmetric_tile, 3, 128, 8)                                                \
    X(symmetric_9, symmetric_tile, 4, 256, 4)                                                      \
    X(symmetric_13, symmetric_tile, 6, 256, 4)                                                     \
    X(symmetric_17, symmetric_tile, 8, 256, 4)                                                     \
    X(symmetric_25, symmetric_tile, 12, 256, 4)                                                    \
    X(symmetric_31, symmetric_tile, 15, 256, 4)                                                    \
    X(symmetric_33, symmetric_tile, 16, 256, 4)                                                    \
    X(symmetric_any, symmetric_tile, 0, 256, 0)                                                    \
    X(asymmetric_3, small_asymmetric_tile, 1, 128, 8)                                              \
    X(asymmetric_5, small_asymmetric_tile, 2, 128, 8)                                              \
    X(asymmetric_7, small_asymmetric_tile, 3, 128, 8)                                              \
    X(asymmetric_17, asymmetric_tile, 8, 256, 4)                                                   \
    X(asymmetric_33, asymmetric_tile, 16, 256, 4)                                                  \
    X(asymmetric_any, asymmetric_tile, 0, 256, 0)                                                  \
    X(stack_3x3, stack_tile, 1, 128, 4)                                                            \
    X(stack_5x5, stack_tile, 2, 128, 4)                                                            \
    X(stack_7x7, stack_tile, 3, 128, 4)

#endif
