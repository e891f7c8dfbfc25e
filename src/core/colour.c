#include "core/colour.h"

#define KR 0.2126
#define KB 0.0722
#define KG (1 - KR - KB)
#define U_SPAN (2 * (1 - KB))
#define V_SPAN (2 * (1 - KR))

static const double to_yuv[3][3] = {
    { KR, KG, KB },
    { -KR / U_SPAN, -KG / U_SPAN, 0.5 },
    { 0.5, -KG / V_SPAN, -KB / V_SPAN },
};

static const double to_rgb[3][3] = {
    { 1, 0, V_SPAN },
    { 1, -(KB / KG) * U_SPAN, -(KR / KG) * V_SPAN },
    { 1, U_SPAN, 0 },
};

static void transform(struct channel channels[3], const double matrix[3][3])
{
    float weights[9];
    for (int i = 0; i < 9; i++)
        weights[i] = matrix[i / 3][i % 3];
    struct pass pass = {
        .primitive = PRIMITIVE_MATRIX,
        .input_count = 3,
        .inputs = { channels[0].plane, channels[1].plane, channels[2].plane },
        .output_count = 3,
        .weights = weights,
        .weight_count = 9,
    };
    int first = channel_apply(channels[0], pass).plane;
    for (int i = 0; i < 3; i++)
        channels[i].plane = first + i;
}

void colour_rgb_to_yuv(struct channel channels[3])
{
    transform(channels, to_yuv);
}

void colour_yuv_to_rgb(struct channel channels[3])
{
    transform(channels, to_rgb);
}

void colour_yuv_of(const double rgb[3], double yuv[3])
{
    for (int i = 0; i < 3; i++)
        yuv[i] = to_yuv[i][0] * rgb[0] + to_yuv[i][1] * rgb[1] + to_yuv[i][2] * rgb[2];
}

struct channel colour_to_video(struct channel x, const struct component_layout *target, int field)
{
    static const double spans[COMPONENT_COUNT] = { 219, 224, 224, 255 };
    double gain = spans[x.component] * target->level / (255 * x.level);
    if (!target->shift_x && !target->shift_y)
        return channel_scale(x, gain, 0);

    x.border = BORDER_CLAMP;
    if (target->shift_y) {
        /* A field's chroma lies a quarter of the way from the nearer of its two luma rows. */
        float upper = field < 0 ? 0.5f : field ? 0.25f : 0.75f;
        int rows = field < 0 ? target->height : (target->height + 1 - field) / 2;
        struct resampling down = { .vertical = true, .up = 1, .down = 2, .taps = 2 };
        x = channel_resample(x, down, (float[]){ upper, 1 - upper }, target->shift_x ? 1 : gain,
                             rows);
    }
    if (target->shift_x) {
        struct resampling across = { .up = 1, .down = 2, .origin = -1, .taps = 3 };
        x = channel_resample(x, across, (float[]){ 0.25f, 0.5f, 0.25f }, gain, target->width);
    }
    return x;
}
