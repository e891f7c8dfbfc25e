#include "tests/unit/support/clip.h"

#include <stdlib.h>
#include <string.h>

#include <libavutil/common.h>
#include <libavutil/imgutils.h>

static constexpr int JUNK = 0xA5;

static int sample_bytes(const struct clip *clip)
{
    return (clip->pixels->comp[0].depth + 7) / 8;
}

static bool is_chroma(const struct clip *clip, int component)
{
    return clip->pixels->nb_components > 2 && (component == 1 || component == 2);
}

int clip_width(const struct clip *clip, int component)
{
    int shift = is_chroma(clip, component) ? clip->pixels->log2_chroma_w : 0;
    return AV_CEIL_RSHIFT(clip->format.width, shift);
}

int clip_height(const struct clip *clip, int component)
{
    int shift = is_chroma(clip, component) ? clip->pixels->log2_chroma_h : 0;
    return AV_CEIL_RSHIFT(clip->format.height, shift);
}

struct clip clip_make(struct halo_format format, int frame_count, struct halo_device *owner,
                      AVLFG *random)
{
    enum AVPixelFormat id = av_get_pix_fmt(format.pixel_format);
    struct clip clip = { format, av_pix_fmt_desc_get(id), frame_count, .owner = owner };
    assert_true(av_image_fill_linesizes(clip.row_bytes, id, format.width) >= 0);
    for (int c = 0; c < clip.pixels->nb_components; c++)
        clip.rows[clip.pixels->comp[c].plane] = clip_height(&clip, c);

    int strides[4];
    bool padded = random_between(random, 0, 2);
    for (int i = 0; i < 4; i++) {
        strides[i] =
            clip.row_bytes[i] + padded * random_between(random, 0, 9) * sample_bytes(&clip);
        clip.size += (size_t)frame_count * strides[i] * clip.rows[i];
    }
    clip.memory = owner ? halo_host_alloc(owner, clip.size) : allocate(clip.size, 1);
    if (!clip.memory)
        abort();
    memset(clip.memory, JUNK, clip.size);

    clip.frames = allocate(frame_count, sizeof *clip.frames);
    uint8_t *next = clip.memory;
    for (int f = 0; f < frame_count; f++) {
        for (int i = 0; i < 4 && clip.rows[i]; i++) {
            bool upside_down = !random_between(random, 0, 5);
            clip.frames[f].data[i] = upside_down ? next + (clip.rows[i] - 1) * strides[i] : next;
            clip.frames[f].stride[i] = upside_down ? -strides[i] : strides[i];
            next += clip.rows[i] * strides[i];
        }
    }
    return clip;
}

void clip_free(struct clip *clip)
{
    if (clip->owner)
        halo_host_free(clip->owner, clip->memory);
    else
        free(clip->memory);
    free(clip->frames);
}

double clip_top_code(const struct clip *clip)
{
    return sample_bytes(clip) == 4 ? 1 : (1 << clip->pixels->comp[0].depth) - 1;
}

static void *address_of(const struct clip *clip, int frame, int component, int x, int y)
{
    const AVComponentDescriptor *c = &clip->pixels->comp[component];
    const struct halo_frame *f = &clip->frames[frame];
    return (uint8_t *)f->data[c->plane] + y * f->stride[c->plane] + x * c->step + c->offset;
}

double clip_get(const struct clip *clip, int frame, int component, int x, int y)
{
    void *sample = address_of(clip, frame, component, x, y);
    if (sample_bytes(clip) == 4)
        return *(float *)sample;
    if (sample_bytes(clip) == 2)
        return *(uint16_t *)sample / (double)(1 << clip->pixels->comp[component].shift);
    return *(uint8_t *)sample;
}

void clip_set(struct clip *clip, int frame, int component, int x, int y, double code)
{
    void *sample = address_of(clip, frame, component, x, y);
    if (sample_bytes(clip) == 4)
        *(float *)sample = code;
    else if (sample_bytes(clip) == 2)
        *(uint16_t *)sample = lrint(code) << clip->pixels->comp[component].shift;
    else
        *(uint8_t *)sample = lrint(code);
}

static void fill(struct clip *clip, double code, AVLFG *random)
{
    static const double ranges[][2] = { { 0, 1 }, { 0, 0.02 }, { 0, 1 }, { 0.98, 1 }, { .4, .6 } };
    for (int f = 0; f < clip->frame_count; f++)
        for (int c = 0; c < clip->pixels->nb_components; c++)
            for (int y = 0; y < clip_height(clip, c); y++)
                for (int x = 0; x < clip_width(clip, c); x++) {
                    const double *range = ranges[(x / 13 + y / 11 * 2) % FF_ARRAY_ELEMS(ranges)];
                    clip_set(clip, f, c, x, y,
                             random ? code * random_real(random, range[0], range[1]) : code);
                }
}

void clip_fill_noise(struct clip *clip, AVLFG *random)
{
    fill(clip, clip_top_code(clip), random);
}

void clip_fill_flat(struct clip *clip, double code)
{
    fill(clip, code, nullptr);
}

static void assert_padding_untouched(const struct clip *clip)
{
    for (int f = 0; f < clip->frame_count; f++)
        for (int i = 0; i < 4; i++)
            for (int y = 0; y < clip->rows[i]; y++) {
                ptrdiff_t stride = clip->frames[f].stride[i];
                const uint8_t *row = (uint8_t *)clip->frames[f].data[i] + y * stride;
                for (int x = clip->row_bytes[i]; x < labs(stride); x++)
                    assert_int_equal(row[x], JUNK);
            }
}

void clip_filter(struct clip *output, const struct clip *input, struct halo_device *device,
                 const char *filters)
{
    struct halo_error error;
    struct halo_filters *parsed;
    assert_ok(halo_filters_parse(&parsed, filters, &error), &error);
    struct halo_chain_params params = {
        .device = device,
        .filters = parsed,
        .format = input->format,
        .output_pixel_format = output->pixels == input->pixels ? nullptr : output->pixels->name,
    };
    struct halo_chain *chain;
    assert_ok(halo_chain_open(&chain, &params, &error), &error);

    for (int sent = 0, received = 0; received < input->frame_count;) {
        struct halo_job job;
        int status = HALO_AGAIN;
        if (sent < input->frame_count) {
            job = (struct halo_job){ input->frames[sent], output->frames[sent], sent / 10.0,
                                     &output->frames[sent], 0.1 };
            status = halo_chain_send(chain, &job, &error);
        }
        if (status == HALO_OK && ++sent == input->frame_count)
            status = halo_chain_send(chain, nullptr, &error);
        if (status == HALO_AGAIN) {
            status = halo_chain_receive(chain, &job, &error);
            assert_ok(status, &error);
            assert_ptr_equal(job.opaque, &output->frames[received++]);
        }
        assert_ok(status, &error);
    }
    halo_chain_close(&chain);
    halo_filters_free(&parsed);
    if (!output->frames[0].on_device)
        assert_padding_untouched(output);
}

void assert_clips_equal(const struct clip *a, const struct clip *b, const char *what)
{
    for (int f = 0; f < a->frame_count; f++)
        for (int c = 0; c < a->pixels->nb_components; c++)
            for (int y = 0; y < clip_height(a, c); y++)
                for (int x = 0; x < clip_width(a, c); x++)
                    if (memcmp(address_of(a, f, c, x, y), address_of(b, f, c, x, y),
                               sample_bytes(a)) != 0)
                        fail_msg("frame %d, component %d, at %d,%d: %.9g is not %.9g; %.300s", f, c,
                                 x, y, clip_get(a, f, c, x, y), clip_get(b, f, c, x, y), what);

    /* The bytes that belong to no component count in a checksum too. */
    for (int f = 0; f < a->frame_count; f++)
        for (int y = 0; y < a->rows[0]; y++)
            assert_memory_equal((uint8_t *)a->frames[f].data[0] + y * a->frames[f].stride[0],
                                (uint8_t *)b->frames[f].data[0] + y * b->frames[f].stride[0],
                                a->row_bytes[0]);
}
