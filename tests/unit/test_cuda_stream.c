/* Frames on a CUDA device wait for the caller's stream. */
#include <cuda_runtime_api.h>
#include <string.h>
#include <unistd.h>

#include "tests/unit/support/testing.h"

enum {
    SIDE = 64,
    BYTES = SIDE * SIDE,
    STALE = 1,
    FRESH = 200,
};

static void dawdle([[maybe_unused]] void *unused)
{
    usleep(100000);
}

static struct halo_frame frame_on(cudaStream_t stream, void *memory)
{
    return (struct halo_frame){ { memory }, { SIDE }, .on_device = true, .stream = stream };
}

static void assert_all(const void *memory, int value)
{
    uint8_t found[BYTES], expected[BYTES];
    memset(expected, value, BYTES);
    assert_int_equal(cudaMemcpy(found, memory, BYTES, cudaMemcpyDeviceToHost), cudaSuccess);
    assert_memory_equal(found, expected, BYTES);
}

/* One stream is late to write the input, and another is late to read the output's old contents. */
static void run_behind_streams(struct halo_chain *chain, int input_delays, int output_delays)
{
    cudaStream_t writer, reader;
    uint8_t *input;
    assert_int_equal(cudaStreamCreateWithFlags(&writer, cudaStreamNonBlocking), cudaSuccess);
    assert_int_equal(cudaStreamCreateWithFlags(&reader, cudaStreamNonBlocking), cudaSuccess);
    assert_int_equal(cudaMalloc((void **)&input, 3 * BYTES), cudaSuccess);
    uint8_t *output = input + BYTES, *saved = output + BYTES;
    cudaMemset(input, STALE, 2 * BYTES);
    cudaDeviceSynchronize();

    for (int i = 0; i < input_delays; i++)
        cudaLaunchHostFunc(writer, dawdle, nullptr);
    cudaMemsetAsync(input, FRESH, BYTES, writer);
    for (int i = 0; i < output_delays; i++)
        cudaLaunchHostFunc(reader, dawdle, nullptr);
    cudaMemcpyAsync(saved, output, BYTES, cudaMemcpyDeviceToDevice, reader);

    struct halo_error error;
    struct halo_job job = { .input = frame_on(writer, input), .output = frame_on(reader, output) };
    assert_ok(halo_chain_send(chain, &job, &error), &error);
    assert_ok(halo_chain_receive(chain, &job, &error), &error);
    assert_all(output, FRESH);
    assert_int_equal(cudaDeviceSynchronize(), cudaSuccess);
    assert_all(saved, STALE);
    cudaFree(input);
    cudaStreamDestroy(reader);
    cudaStreamDestroy(writer);
}

static void frames_wait_for_their_streams(struct halo_device *device)
{
    if (strcmp(halo_device_info(device)->backend, "cuda") != 0)
        skip();
    struct halo_error error;
    struct halo_filters *filters;
    struct halo_chain *chain;
    assert_ok(halo_filters_parse(&filters, "gaussian=1", &error), &error);
    struct halo_chain_params params = { device, filters,
                                        .format = { "gray", SIDE, SIDE, .full_range = true } };
    assert_ok(halo_chain_open(&chain, &params, &error), &error);
    run_behind_streams(chain, 1, 0);
    run_behind_streams(chain, 0, 1);
    halo_chain_close(&chain);
    halo_filters_free(&filters);
}

int main()
{
    static const struct device_test tests[] = { DEVICE_TEST(frames_wait_for_their_streams) };
    return run_on_every_device("cuda stream", tests, FF_ARRAY_ELEMS(tests)) != 0;
}
