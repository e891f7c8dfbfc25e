/* How CUDA and OpenCL C spell the same things. No other kernel file knows which one it is. */
#ifndef HALO_GPU_KERNELS_DIALECT_H
#define HALO_GPU_KERNELS_DIALECT_H

#ifdef __OPENCL_VERSION__

#pragma OPENCL FP_CONTRACT OFF

#define INLINE static inline __attribute__((always_inline))
#define KERNEL __kernel __attribute__((reqd_work_group_size(THREADS, 1, 1)))
#define GLOBAL __global
#define SHARED __local
#define SHARED_PARAMETER(name) , __local float4 *name
#define SHARED_DECLARATION(name)

#define THREAD ((int)get_local_id(0))
#define BLOCK_X ((int)get_group_id(0))
#define BLOCK_Y ((int)get_group_id(1))
/* Never put one under a condition, even a uniform one: PoCL 3 miscompiles that. */
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)

#define make_float4(x, y, z, w) ((float4)(x, y, z, w))
#define make_uint2(x, y) ((uint2)(x, y))
#define fmaf fma
#define fabsf fabs
#define sqrtf sqrt
#define fminf fmin
#define fmaxf fmax
#define count_leading_zeros clz

typedef uchar uint8_t;
typedef ushort uint16_t;
typedef uint uint32_t;
typedef long int64_t;

#else

#include <stdint.h>

#define INLINE static __device__ __forceinline__ __attribute__((unused))
#define KERNEL static __global__ __launch_bounds__(THREADS)
#define GLOBAL
#define SHARED
#define SHARED_PARAMETER(name)
#define SHARED_DECLARATION(name) extern __shared__ float4 name[]

#define THREAD ((int)threadIdx.x)
#define BLOCK_X ((int)blockIdx.x)
#define BLOCK_Y ((int)blockIdx.y)
#define BARRIER() __syncthreads()

#define as_float __uint_as_float
#define as_uint __float_as_uint
#define count_leading_zeros __clz

#endif

/* A loop whose count is not a constant stays a loop. */
#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("unroll 1")

typedef float real;
typedef int real_bits;
#define real_of(value) ((float)(value))
#define real_fma fmaf
#define real_abs fabsf
#define real_sqrt sqrtf
#define real_min fminf
#define real_max fmaxf
#define real_from_bits(bits) as_float((uint32_t)(bits))
#define real_if_less(a, b, then, otherwise) ((a) < (b) ? (then) : (otherwise))

#endif
