/* How CUDA and OpenCL C spell the same things. No other kernel file knows which one it is. */
#ifndef HALO_GPU_KERNELS_DIALECT_H
#define HALO_GPU_KERNELS_DIALECT_H

#ifdef __OPENCL_VERSION__

#pragma OPENCL FP_CONTRACT OFF

#define INLINE static inline __attribute__((always_inline))
#define KERNEL(threads, blocks) __kernel __attribute__((reqd_work_group_size(threads, 1, 1)))
#define BY_VALUE const
#define GLOBAL __global
#define SHARED __local
#define SHARED_PARAMETER(name) , __local float4 *name
#define SHARED_DECLARATION(name)
#define INLINE_WEIGHTS FEW_WEIGHTS

#define THREAD ((int)get_local_id(0) & 0x7FFFFFFF)
#define BLOCK_X ((int)get_group_id(0))
#define BLOCK_Y ((int)get_group_id(1))
/* Never put one under a condition, even a uniform one: PoCL 3 miscompiles that. */
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define AWAIT_EARLIER_LAUNCH()
#define ADMIT_NEXT_LAUNCH()
#define PREFETCH(address) prefetch(address, 1)

#define make_float4(x, y, z, w) ((float4)(x, y, z, w))
#define make_uint2(x, y) ((uint2)(x, y))
#define make_uint4(x, y, z, w) ((uint4)(x, y, z, w))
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

/* Each of four hexadecimal digits picks one of the eight bytes. */
INLINE uint pick_bytes(uint low, uint high, uint digits)
{
    uint picked = 0;
#ifdef __NV_CL_C_VERSION
    asm("prmt.b32 %0, %1, %2, %3;" : "=r"(picked) : "r"(low), "r"(high), "r"(digits));
#else
    _Pragma("unroll") for (int i = 0; i < 4; i++, digits >>= 4) picked |=
        ((digits & 4 ? high : low) >> 8 * (digits & 3) & 255) << 8 * i;
#endif
    return picked;
}

#else

#include <stdint.h>

#define INLINE static __device__ __forceinline__ __attribute__((unused))
#define KERNEL(threads, blocks) static __global__ __launch_bounds__(threads, blocks)
#define BY_VALUE const __grid_constant__
#define GLOBAL
#define SHARED
#define SHARED_PARAMETER(name)
#define SHARED_DECLARATION(name) extern __shared__ float4 name[]

/* The mask shows the compiler that this is not negative, which makes its divisions shifts. */
#define THREAD ((int)threadIdx.x & 0x7FFFFFFF)
#define BLOCK_X ((int)blockIdx.x)
#define BLOCK_Y ((int)blockIdx.y)
#define BARRIER() __syncthreads()
#define PREFETCH(address) asm volatile("prefetch.global.L2 [%0];" ::"l"(address))

/* From Hopper on, a launch may begin while the one before it drains, or once all of that one's
 * blocks admit it. It must wait before it touches anything that an earlier launch does. */
#if __CUDA_ARCH__ >= 900
#define AWAIT_EARLIER_LAUNCH() asm volatile("griddepcontrol.wait;" ::: "memory")
#define ADMIT_NEXT_LAUNCH() asm volatile("griddepcontrol.launch_dependents;")
#else
#define AWAIT_EARLIER_LAUNCH()
#define ADMIT_NEXT_LAUNCH()
#endif

#define as_float __uint_as_float
#define as_uint __float_as_uint
#define count_leading_zeros __clz
#define pick_bytes __byte_perm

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
