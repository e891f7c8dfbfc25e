#include "tests/bench/rungs.h"

enum {
    TILE_X = 32,
    TILE_Y = 16,
    APRONS = MAX_RUNG_SIZE - 1,
};

static __constant__ float constant_weights[MAX_RUNG_SIZE * MAX_RUNG_SIZE];

static __device__ int own_x(void)
{
    return blockIdx.x * TILE_X + threadIdx.x;
}

static __device__ int own_y(void)
{
    return blockIdx.y * TILE_Y + threadIdx.y;
}

static __device__ float read_clamped(struct rung_job job, int x, int y)
{
    return job.input[min(max(y, 0), job.height - 1) * job.width + min(max(x, 0), job.width - 1)];
}

static __device__ void write_own(struct rung_job job, float *plane, float value)
{
    if (own_x() < job.width && own_y() < job.height)
        plane[own_y() * job.width + own_x()] = value;
}

/* Textbook kernels fix the mask's size at compile time, so that their loops unroll. */
#define WITH_CONSTANT_SIZE(job, call)                                                              \
    _Pragma("unroll") for (int size = 3; size <= MAX_RUNG_SIZE; size += 2)                         \
    {                                                                                              \
        if (job.size == size) {                                                                    \
            job.size = size;                                                                       \
            call;                                                                                  \
        }                                                                                          \
    }

static __global__ void naive(struct rung_job job)
{
    float sum = 0;
    for (int j = 0; j < job.size; j++)
        for (int i = 0; i < job.size; i++)
            sum = fmaf(job.weights[j * job.size + i],
                       read_clamped(job, own_x() + i - job.size / 2, own_y() + j - job.size / 2),
                       sum);
    write_own(job, job.output, sum);
}

static __device__ __forceinline__ void convolve_tile(struct rung_job job, const float *weights)
{
    __shared__ float tile[TILE_Y + APRONS][TILE_X + APRONS];
    int left = blockIdx.x * TILE_X - job.size / 2, top = blockIdx.y * TILE_Y - job.size / 2;
    for (int y = threadIdx.y; y < TILE_Y + job.size - 1; y += TILE_Y)
        for (int x = threadIdx.x; x < TILE_X + job.size - 1; x += TILE_X)
            tile[y][x] = read_clamped(job, left + x, top + y);
    __syncthreads();

    float sum = 0;
    for (int j = 0; j < job.size; j++)
        for (int i = 0; i < job.size; i++)
            sum = fmaf(weights[j * job.size + i], tile[threadIdx.y + j][threadIdx.x + i], sum);
    write_own(job, job.output, sum);
}

static __global__ void shared_tile(struct rung_job job)
{
    WITH_CONSTANT_SIZE(job, convolve_tile(job, job.weights));
}

static __global__ void shared_tile_constant(struct rung_job job)
{
    WITH_CONSTANT_SIZE(job, convolve_tile(job, constant_weights));
}

/* Along the axis (dx, dy). The texture unit does the clamping. */
static __device__ __forceinline__ void texture_axis(struct rung_job job, cudaTextureObject_t from,
                                                    float *to, int dx, int dy)
{
    float sum = 0;
    for (int i = 0, k = -job.size / 2; i < job.size; i++, k++)
        sum =
            fmaf(constant_weights[i], tex2D<float>(from, own_x() + k * dx, own_y() + k * dy), sum);
    write_own(job, to, sum);
}

static __device__ __forceinline__ void shared_axis(struct rung_job job, cudaTextureObject_t from,
                                                   float *to, int dx, int dy)
{
    __shared__ float tile[TILE_Y + APRONS][TILE_X + APRONS];
    int left = blockIdx.x * TILE_X - job.size / 2 * dx,
        top = blockIdx.y * TILE_Y - job.size / 2 * dy;
    for (int y = threadIdx.y; y < TILE_Y + (job.size - 1) * dy; y += TILE_Y)
        for (int x = threadIdx.x; x < TILE_X + (job.size - 1) * dx; x += TILE_X)
            tile[y][x] = tex2D<float>(from, left + x, top + y);
    __syncthreads();

    float sum = 0;
    for (int i = 0; i < job.size; i++)
        sum = fmaf(constant_weights[i], tile[threadIdx.y + i * dy][threadIdx.x + i * dx], sum);
    write_own(job, to, sum);
}

static __global__ void texture_rows(struct rung_job job)
{
    WITH_CONSTANT_SIZE(job, texture_axis(job, job.input_texture, job.between, 1, 0));
}

static __global__ void texture_columns(struct rung_job job)
{
    WITH_CONSTANT_SIZE(job, texture_axis(job, job.between_texture, job.output, 0, 1));
}

static __global__ void shared_rows(struct rung_job job)
{
    WITH_CONSTANT_SIZE(job, shared_axis(job, job.input_texture, job.between, 1, 0));
}

static __global__ void shared_columns(struct rung_job job)
{
    WITH_CONSTANT_SIZE(job, shared_axis(job, job.between_texture, job.output, 0, 1));
}

#define OVER_TILES(job)                                                                            \
    dim3((job.width + TILE_X - 1) / TILE_X, (job.height + TILE_Y - 1) / TILE_Y),                   \
        dim3(TILE_X, TILE_Y), 0, job.stream

cudaError_t set_constant_weights(const float *weights, int count)
{
    cudaError_t result = cudaMemcpyToSymbol(constant_weights, weights, count * sizeof *weights);
    return result == cudaSuccess ? cudaDeviceSynchronize() : result;
}

void launch_naive(struct rung_job job)
{
    naive<<<OVER_TILES(job)>>>(job);
}

void launch_shared_tile(struct rung_job job)
{
    shared_tile<<<OVER_TILES(job)>>>(job);
}

void launch_constant_weights(struct rung_job job)
{
    shared_tile_constant<<<OVER_TILES(job)>>>(job);
}

void launch_separable_texture(struct rung_job job)
{
    texture_rows<<<OVER_TILES(job)>>>(job);
    texture_columns<<<OVER_TILES(job)>>>(job);
}

void launch_separable_shared(struct rung_job job)
{
    shared_rows<<<OVER_TILES(job)>>>(job);
    shared_columns<<<OVER_TILES(job)>>>(job);
}

static __global__ void strided_bgr(const uint8_t *bgr, float *planes, int pixels)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= pixels)
        return;
    float b = bgr[3 * i], g = bgr[3 * i + 1], r = bgr[3 * i + 2];
    float y = 0.2126f * r + 0.7152f * g + 0.0722f * b;
    planes[i] = y;
    planes[pixels + i] = (b - y) * (1 / 1.8556f);
    planes[2 * pixels + i] = (r - y) * (1 / 1.5748f);
}

void launch_strided_bgr(const uint8_t *bgr, float *planes, int pixels, cudaStream_t stream)
{
    strided_bgr<<<(pixels + 255) / 256, 256, 0, stream>>>(bgr, planes, pixels);
}

static __global__ void naive_box(const float *input, float *output, int side, int frames, int size)
{
    float sum = 0;
    for (int n = 0; n < size; n++) {
        int frame = min(max((int)blockIdx.z + n - size / 2, 0), frames - 1);
        struct rung_job job = {};
        job.input = input + frame * side * side;
        job.width = job.height = side;
        for (int j = 0; j < size; j++)
            for (int i = 0; i < size; i++)
                sum += read_clamped(job, own_x() + i - size / 2, own_y() + j - size / 2);
    }
    output[(blockIdx.z * side + own_y()) * side + own_x()] = sum / (size * size * size);
}

void launch_naive_box(const float *input, float *output, int side, int frames, int size,
                      cudaStream_t stream)
{
    naive_box<<<dim3(side / TILE_X, side / TILE_Y, frames), dim3(TILE_X, TILE_Y), 0, stream>>>(
        input, output, side, frames, size);
}

enum {
    FMA_CHAINS = 16,
    FMA_STEPS = 1024,
    FMA_BLOCKS = 8192,
    FMA_THREADS = 256,
};

static __global__ void fma_loop(const float *input, float *output, float weight)
{
    int thread = blockIdx.x * FMA_THREADS + threadIdx.x;
    float x = input[thread], sums[FMA_CHAINS], total = 0;
    for (int i = 0; i < FMA_CHAINS; i++)
        sums[i] = x + i;
#pragma unroll 32
    for (int step = 0; step < FMA_STEPS; step++)
        for (int i = 0; i < FMA_CHAINS; i++)
            sums[i] = fmaf(sums[i], weight, x);
    for (int i = 0; i < FMA_CHAINS; i++)
        total += sums[i];
    output[thread] = total;
}

double launch_fma_loop(const float *input, float *output, cudaStream_t stream)
{
    fma_loop<<<FMA_BLOCKS, FMA_THREADS, 0, stream>>>(input, output, 0.9f);
    return (double)FMA_BLOCKS * FMA_THREADS * FMA_CHAINS * FMA_STEPS;
}
