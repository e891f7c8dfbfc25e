/* The textbook ways to convolve on a GPU, each adding one technique. All clamp at the border. */
#ifndef HALO_TESTS_RUNGS_H
#define HALO_TESTS_RUNGS_H

#include <cuda_runtime_api.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define MAX_RUNG_SIZE 15

struct rung_job {
    const float *input, *weights; /* on the device, as all of these are */
    float *between, *output;
    cudaTextureObject_t input_texture, between_texture;
    int width, height, size;
    cudaStream_t stream;
};

/* For the rungs that keep weights in constant memory: a square of them, or one line. */
cudaError_t set_constant_weights(const float *weights, int count);

void launch_naive(struct rung_job job);
void launch_shared_tile(struct rung_job job);
void launch_constant_weights(struct rung_job job);
void launch_separable_texture(struct rung_job job);
void launch_separable_shared(struct rung_job job);

/* One thread a pixel, each fetching its own three bytes. */
void launch_strided_bgr(const uint8_t *bgr, float *planes, int pixels, cudaStream_t stream);

/* The mean over a cube of `size`, one thread an output, straight from global memory. */
void launch_naive_box(const float *input, float *output, int side, int frames, int size,
                      cudaStream_t stream);

/* Nothing but FMAs. Returns how many. */
double launch_fma_loop(const float *input, float *output, cudaStream_t stream);

#ifdef __cplusplus
}
#endif

#endif
