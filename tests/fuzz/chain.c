/* Any text is either refused with a reason, or filters a few small frames. */
#include <stdint.h>
#include <string.h>

#include <libavutil/avassert.h>
#include <libavutil/mem.h>

#include "halo.h"

enum {
    WIDTH = 21,
    HEIGHT = 10,
    FRAMES = 2
};

static void run(struct halo_chain *chain)
{
    static uint8_t planes[1 + FRAMES][3][WIDTH * HEIGHT];
    struct halo_job job = {};
    for (int f = 1; f <= FRAMES; f++) {
        for (int i = 0; i < 3; i++) {
            job.input.data[i] = planes[0][i];
            job.output.data[i] = planes[f][i];
            job.input.stride[i] = job.output.stride[i] = WIDTH;
        }
        while (halo_chain_send(chain, &job, nullptr) == HALO_AGAIN)
            av_assert0(halo_chain_receive(chain, &(struct halo_job){}, nullptr) == HALO_OK);
    }
    av_assert0(halo_chain_send(chain, nullptr, nullptr) == HALO_OK);
    av_assert0(halo_chain_receive(chain, &job, nullptr) == HALO_OK);
}

// NOLINTNEXTLINE(misc-use-internal-linkage): libFuzzer calls it
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct halo_device *cpu;
    if (!cpu)
        av_assert0(halo_device_open(&cpu, &(struct halo_device_params){ "cpu", .threads = 1 },
                                    nullptr) == HALO_OK);

    char *text = av_strndup((const char *)data, size);
    struct halo_filters *filters = nullptr;
    struct halo_chain *chain = nullptr;
    struct halo_error error = { "" };
    /* Without a slash, a chain can name no file outside the working folder. */
    bool stays_here = !strchr(text, '/') || !strstr(text, "kernel");
    if (stays_here && halo_filters_parse(&filters, text, &error) == HALO_OK) {
        struct halo_format format = { "yuv420p", WIDTH, HEIGHT, .interlaced = size % 2 };
        if (halo_chain_open(&chain, &(struct halo_chain_params){ cpu, filters, .format = format },
                            &error) == HALO_OK)
            run(chain);
    }
    av_assert0(chain || *error.message || !stays_here);
    halo_chain_close(&chain);
    halo_filters_free(&filters);
    av_free(text);
    return 0;
}
