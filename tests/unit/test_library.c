/* What the library offers beyond one chain on host frames. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/unit/support/clip.h"

static AVLFG random_source;

static struct clip blank(const char *pixel_format, int width, int height, int frames)
{
    struct halo_format format = { pixel_format, width, height, .full_range = false };
    return clip_make(format, frames, nullptr, &random_source);
}

static struct clip noise(const char *pixel_format, int width, int height, int frames)
{
    struct clip clip = blank(pixel_format, width, height, frames);
    clip_fill_noise(&clip, &random_source);
    return clip;
}

static struct clip blank_like(const struct clip *clip)
{
    return clip_make(clip->format, clip->frame_count, nullptr, &random_source);
}

/* A view, which is not to be freed. */
static struct clip part_of(struct clip clip, int first, int count)
{
    clip.frames += first;
    clip.frame_count = count;
    return clip;
}

static void assert_filtered(const struct clip *output, const struct clip *input,
                            struct halo_device *device, const char *filters)
{
    struct clip expected = blank_like(input);
    clip_filter(&expected, input, device, filters);
    assert_clips_equal(output, &expected, filters);
    clip_free(&expected);
}

/* Opens `*chain` if it is nullptr. The filters are freed at once, as callers may do. */
static int change(struct halo_chain **chain, struct halo_device *device, struct halo_format format,
                  const char *text)
{
    struct halo_error error;
    struct halo_filters *filters;
    assert_ok(halo_filters_parse(&filters, text, &error), &error);
    struct halo_chain_params params = { .device = device, .filters = filters, .format = format };
    int status = *chain ? halo_chain_change(*chain, &params, &error)
                        : halo_chain_open(chain, &params, &error);
    halo_filters_free(&filters);
    return status;
}

static void receive(struct halo_chain *chain, int *received)
{
    struct halo_job job;
    struct halo_error error;
    assert_ok(halo_chain_receive(chain, &job, &error), &error);
    assert_int_equal(job.time, (*received)++);
}

static void a_change_loses_no_job(struct halo_device *device)
{
    static const char *const filters[] = { "temporal=5", "gaussian=2,box=frames=3", "median" };
    struct clip inputs[] = { noise("yuv420p", 40, 30, 7), noise("bgr24", 33, 9, 2),
                             noise("gray16le", 20, 50, 5) };
    struct clip outputs[FF_ARRAY_ELEMS(inputs)];
    struct halo_chain *chain = nullptr;
    int sent = 0, received = 0;
    for (size_t i = 0; i < FF_ARRAY_ELEMS(inputs); i++) {
        outputs[i] = blank_like(&inputs[i]);
        assert_int_equal(change(&chain, device, inputs[i].format, "sobel"), HALO_OK);
        assert_int_equal(change(&chain, device, inputs[i].format, filters[i]), HALO_OK);
        for (int f = 0; f < inputs[i].frame_count; f++) {
            struct halo_job job = { inputs[i].frames[f], outputs[i].frames[f], .time = sent++ };
            while (halo_chain_send(chain, &job, nullptr) == HALO_AGAIN)
                receive(chain, &received);
            assert_int_equal(change(&chain, device, inputs[i].format, "fill:rect=1x1+999+0"),
                             HALO_INVALID);
        }
    }
    while (received < sent)
        receive(chain, &received);
    halo_chain_close(&chain);
    for (size_t i = 0; i < FF_ARRAY_ELEMS(inputs); i++) {
        assert_filtered(&outputs[i], &inputs[i], device, filters[i]);
        clip_free(&outputs[i]);
        clip_free(&inputs[i]);
    }
}

static void assert_reach(struct halo_device *device, const char *text, int before, int after)
{
    struct halo_error error;
    struct halo_filters *filters;
    struct halo_reach reach;
    assert_ok(halo_filters_parse(&filters, text, &error), &error);
    assert_ok(halo_filters_reach(filters, &reach, &error), &error);
    halo_filters_free(&filters);
    assert_int_equal(reach.before, before);
    assert_int_equal(reach.after, after);

    int count = before + 1 + after;
    struct clip input = noise("gray", 24, 16, count + 4), whole = blank_like(&input);
    struct clip slice = part_of(input, 2, count), filtered = blank_like(&slice);
    clip_filter(&whole, &input, device, text);
    clip_filter(&filtered, &slice, device, text);
    struct clip from_whole = part_of(whole, 2 + before, 1),
                from_slice = part_of(filtered, before, 1);
    assert_clips_equal(&from_slice, &from_whole, text);
    clip_free(&filtered);
    clip_free(&whole);
    clip_free(&input);
}

static void the_reach_is_enough_for_a_slice(struct halo_device *device)
{
    assert_reach(device, "gaussian=2", 0, 0);
    assert_reach(device, "temporal=5:rect=9x9+2+2,box=frames=4", 4, 3);
    assert_reach(device, "temporal=3:causal,temporal=3:planes=y", 3, 1);
}

static void assert_rearranged(struct halo_device *device, const char *from, const char *to,
                              const char *filters)
{
    struct clip input = noise(from, 70, 22, 2), same = blank_like(&input);
    struct clip other = blank(to, 70, 22, 2);
    clip_filter(&same, &input, device, filters);
    clip_filter(&other, &input, device, filters);
    for (int c = 0; c < 3; c++)
        for (int y = 0; y < clip_height(&same, c); y++)
            for (int x = 0; x < clip_width(&same, c); x++)
                assert_int_equal(clip_get(&other, 1, c, x, y), clip_get(&same, 1, c, x, y));
    clip_free(&other);
    clip_free(&same);
    clip_free(&input);
}

static void samples_can_be_rearranged(struct halo_device *device)
{
    assert_rearranged(device, "nv12", "yuv420p", "");
    assert_rearranged(device, "p010le", "yuv420p10le", "");
    assert_rearranged(device, "yuv420p10le", "p010le", "gaussian=1");
    assert_rearranged(device, "bgr24", "gbrp", "unsharp");
}

/* The same frames, with the same awkward strides, in `memory`. */
static struct clip moved_to(const struct clip *clip, uint8_t *memory)
{
    struct clip moved = *clip;
    moved.frames = allocate(clip->frame_count, sizeof *moved.frames);
    for (int f = 0; f < clip->frame_count; f++) {
        moved.frames[f] = clip->frames[f];
        moved.frames[f].on_device = true;
        for (int i = 0; i < 4 && clip->rows[i]; i++)
            moved.frames[f].data[i] = memory + ((uint8_t *)clip->frames[f].data[i] - clip->memory);
    }
    moved.memory = memory;
    return moved;
}

static void assert_takes_no_device_frames(struct halo_device *device)
{
    struct clip clip = blank("gray", 8, 8, 2);
    struct halo_chain *chain = nullptr;
    struct halo_error error;
    assert_int_equal(change(&chain, device, clip.format, ""), HALO_OK);
    struct halo_job job = { .input = clip.frames[0], .output = clip.frames[1] };
    job.output.on_device = true;
    assert_int_equal(halo_chain_send(chain, &job, &error), HALO_INVALID);
    assert_non_null(strstr(error.message, "device memory"));
    halo_chain_close(&chain);
    clip_free(&clip);
}

static void frames_may_lie_on_a_cuda_device(struct halo_device *device)
{
    static const char *const formats[] = { "yuv420p", "bgr24", "p010le", "gbrpf32le" };
    if (strcmp(halo_device_info(device)->backend, "cuda") != 0) {
        assert_null(halo_device_alloc(device, 1));
        assert_takes_no_device_frames(device);
        return;
    }
    for (size_t i = 0; i < FF_ARRAY_ELEMS(formats); i++) {
        struct clip input = noise(formats[i], 75, 41, 9), output = blank_like(&input);
        struct clip first = moved_to(&input, halo_device_alloc(device, input.size));
        struct clip second = moved_to(&output, halo_device_alloc(device, output.size));
        clip_filter(&first, &input, device, "");
        clip_filter(&second, &first, device, "gaussian=1.5,temporal");
        clip_filter(&output, &second, device, "");
        assert_filtered(&output, &input, device, "gaussian=1.5,temporal");
        halo_device_free(device, second.memory);
        halo_device_free(device, first.memory);
        free(second.frames);
        free(first.frames);
        clip_free(&output);
        clip_free(&input);
    }
}

struct errand {
    struct halo_device *device;
    char filters[48];
    struct clip input, output;
    pthread_t thread;
};

static void *run_errand(void *opaque)
{
    struct errand *errand = opaque;
    clip_filter(&errand->output, &errand->input, errand->device, errand->filters);
    return nullptr;
}

static void chains_on_threads_share_nothing(struct halo_device *device)
{
    struct errand errands[4];
    for (int i = 0; i < (int)FF_ARRAY_ELEMS(errands); i++) {
        struct errand *errand = &errands[i];
        *errand = (struct errand){ .device = device, .input = noise("yuv420p", 160, 90, 30) };
        errand->output = blank_like(&errand->input);
        snprintf(errand->filters, sizeof errand->filters, "kernel=1 %d 1;0 2 %d;5 1 1,temporal", i,
                 9 - i);
    }
    for (size_t i = 0; i < FF_ARRAY_ELEMS(errands); i++)
        assert_int_equal(pthread_create(&errands[i].thread, nullptr, run_errand, &errands[i]), 0);
    for (size_t i = 0; i < FF_ARRAY_ELEMS(errands); i++)
        pthread_join(errands[i].thread, nullptr);
    for (struct errand *errand = errands; errand < errands + FF_ARRAY_ELEMS(errands); errand++) {
        assert_filtered(&errand->output, &errand->input, device, errand->filters);
        clip_free(&errand->output);
        clip_free(&errand->input);
    }
}

int main()
{
    static const struct device_test tests[] = {
        DEVICE_TEST(a_change_loses_no_job),           DEVICE_TEST(the_reach_is_enough_for_a_slice),
        DEVICE_TEST(samples_can_be_rearranged),       DEVICE_TEST(frames_may_lie_on_a_cuda_device),
        DEVICE_TEST(chains_on_threads_share_nothing),
    };
    av_lfg_init(&random_source, 1);
    return run_on_every_device("library", tests, FF_ARRAY_ELEMS(tests)) != 0;
}
