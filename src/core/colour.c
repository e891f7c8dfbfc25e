#include "core/colour.h"

static constexpr double KR = 0.2126;
static constexpr double KB = 0.0722;
static constexpr double KG = 1 - KR - KB;
static constexpr double U_SPAN = 2 * (1 - KB);
static constexpr double V_SPAN = 2 * (1 - KR);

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

/* The 8-bit levels that each component spans at limited range. */
static const double video_spans[COMPONENT_COUNT] = { 219, 224, 224, 255 };

double colour_value(struct channel x, const uint8_t rgba[4])
{
    const struct layout *in = &x.plan->input;
    double luma = rgba[1] + in->kr * (rgba[0] - rgba[1]) + in->kb * (rgba[2] - rgba[1]);
    double values[COMPONENT_COUNT] = { luma, (rgba[2] - luma) / (2 * (1 - in->kb)),
                                       (rgba[0] - luma) / (2 * (1 - in->kr)), rgba[3] };
    return values[x.component] * x.level * (in->full_range ? 1 : video_spans[x.component] / 255);
}

static int weigh_row_pair(float *weights, int output, const void *field)
{
    /* A field's chroma lies a quarter of the way from the nearer of its two luma rows. */
    int f = *(const int *)field;
    weights[0] = f < 0 ? 0.5f : f ? 0.25f : 0.75f;
    weights[1] = 1 - weights[0];
    return 2 * output;
}

static int weigh_left_sited(float *weights, int output, [[maybe_unused]] const void *unused)
{
    weights[0] = weights[2] = 0.25f;
    weights[1] = 0.5f;
    return 2 * output - 1;
}

struct channel colour_to_video(struct channel x, const struct component_layout *target, int field)
{
    x.border = BORDER_CLAMP;
    if (target->shift_y) {
        int rows = field < 0 ? target->height : (target->height + 1 - field) / 2;
        x = channel_resample(x, (struct resampler){ true, rows, 2, weigh_row_pair, &field }, 1);
    }
    double gain = video_spans[x.component] * target->level / (255 * x.level);
    if (!target->shift_x)
        return channel_scale(x, gain, 0);
    return channel_resample(
        x, (struct resampler){ false, target->width, 3, weigh_left_sited, nullptr }, gain);
}
