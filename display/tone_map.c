#include "display/tone_map.h"

#include <math.h>

#include <libavutil/common.h>

static constexpr double WHITE_NITS = 203.0; /* diffuse white, by ITU-R BT.2408 */
static constexpr double SCREEN_GAMMA = 2.4;
static constexpr float KNEE = 0.5f; /* light below this is left alone */

static bool is_hdr(enum AVColorTransferCharacteristic transfer)
{
    return transfer == AVCOL_TRC_SMPTE2084 || transfer == AVCOL_TRC_ARIB_STD_B67;
}

bool tone_map_is_needed(const AVFrame *frame)
{
    return is_hdr(frame->color_trc) || frame->color_primaries == AVCOL_PRI_BT2020;
}

static double pq_to_nits(double signal)
{
    double power = pow(signal, 32.0 / 2523);
    return 10000 * pow(fmax(power - 107.0 / 128, 0) / (2413.0 / 128 - 2392.0 / 128 * power),
                       16384.0 / 2610);
}

/* On a 1000-nit display, with the system gamma applied to each channel. */
static double hlg_to_nits(double signal)
{
    double scene = signal <= 0.5 ? signal * signal / 3
                                 : (exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12;
    return 1000 * pow(scene, 1.2);
}

static void prepare(struct tone_map *map, enum AVColorTransferCharacteristic transfer)
{
    for (int i = 0; i < TONE_STEPS; i++) {
        double step = (double)i / (TONE_STEPS - 1);
        map->to_light[i] = transfer == AVCOL_TRC_SMPTE2084 ? pq_to_nits(step) / WHITE_NITS
                           : is_hdr(transfer)              ? hlg_to_nits(step) / WHITE_NITS
                                                           : pow(step, SCREEN_GAMMA);
        /* Indexed by the square root of light, which leaves enough steps for the shadows. */
        map->to_screen[i] = lrint(255 * pow(step * step, 1 / SCREEN_GAMMA));
    }
    map->transfer = transfer;
    map->ready = true;
}

/* Bends light above the knee towards 1. All channels are scaled alike, which keeps the hue. */
static float highlight_gain(float peak)
{
    float excess = (peak - KNEE) / (1 - KNEE);
    return peak <= KNEE ? 1 : (KNEE + (1 - KNEE) * excess / (1 + excess)) / peak;
}

static uint32_t map_pixel(const struct tone_map *map, const uint16_t *rgba, const float gamut[3][3])
{
    float light[3];
    for (int c = 0; c < 3; c++)
        light[c] = gamut[c][0] * map->to_light[rgba[0] >> 4] +
                   gamut[c][1] * map->to_light[rgba[1] >> 4] +
                   gamut[c][2] * map->to_light[rgba[2] >> 4];
    float gain = is_hdr(map->transfer) ? highlight_gain(FFMAX3(light[0], light[1], light[2])) : 1;
    uint32_t pixel = rgba[3] >> 8;
    for (int c = 0; c < 3; c++) {
        float shown = av_clipf(light[c] * gain, 0, 1);
        pixel = pixel << 8 | map->to_screen[lrintf(sqrtf(shown) * (TONE_STEPS - 1))];
    }
    return pixel;
}

void tone_map_apply(struct tone_map *map, AVFrame *to, const AVFrame *from)
{
    static const float unchanged[3][3] = { { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } };
    static const float bt2020_to_bt709[3][3] = {
        { 1.6605f, -0.5876f, -0.0728f },
        { -0.1246f, 1.1329f, -0.0083f },
        { -0.0182f, -0.1006f, 1.1187f },
    };
    if (!map->ready || map->transfer != from->color_trc)
        prepare(map, from->color_trc);
    const float (*gamut)[3] =
        from->color_primaries == AVCOL_PRI_BT709 ? unchanged : bt2020_to_bt709;
    for (ptrdiff_t y = 0; y < from->height; y++) {
        const uint16_t *source = (const uint16_t *)(from->data[0] + y * from->linesize[0]);
        uint32_t *target = (uint32_t *)(to->data[0] + y * to->linesize[0]);
        for (int x = 0; x < from->width; x++)
            target[x] = map_pixel(map, source + 4 * x, gamut);
    }
}
