#include "render/film_resolve.h"

#include "util/srgb.h"

typedef struct ResolveState {
    double inverse_scale;
    uint32_t film_channel_count;
    size_t channel_count;
    float *linear;
    uint8_t *encoded;
    float gain;
    bool filmic, has_transparency;
    SrgbTable table;
} ResolveState;

static float span_get_value(const ResolveState *state, FilmSpan span, size_t pixel, size_t channel)
{
    if (span.sample_count == 0)
        return 0.0f;
    const double sum =
        read_sum(span.sums + state->film_channel_count * pixel, state->film_channel_count, channel);
    return max_float((float)(sum * (state->inverse_scale / span.sample_count)), 0.0f);
}

static Vec3 span_get_color(const ResolveState *state, FilmSpan span, size_t pixel)
{
    return vec3_make(span_get_value(state, span, pixel, 0), span_get_value(state, span, pixel, 1),
                     span_get_value(state, span, pixel, 2));
}

static void resolve_linear_span(void *context, FilmSpan span)
{
    const ResolveState *state = context;
    Vec3 *restrict out = (Vec3 *)state->linear + span.first_pixel;
    for (size_t i = 0; i < span.length; i++)
        out[i] = span_get_color(state, span, i);
}

/* Colours below the knee are unchanged. Above it the largest channel approaches 1 asymptotically,
 * and the colour desaturates toward white. */
static Vec3 apply_filmic_curve(Vec3 color)
{
    const float knee = 0.6f, headroom = 1.0f - knee, peak = vec3_max_component(color);
    if (peak <= knee)
        return color;
    float compressed = 1.0f - headroom * headroom / (peak - knee + headroom),
          excess = peak - compressed;
    return vec3_lerp(vec3_scale(color, compressed / peak), vec3_splat(compressed),
                     excess / (excess + 4.0f));
}

static void resolve_srgb_span(void *context, FilmSpan span)
{
    const ResolveState *state = context;
    const size_t channel_count = state->channel_count;
    uint8_t *restrict out = state->encoded + channel_count * span.first_pixel;
    for (size_t i = 0; i < span.length; i++, out += channel_count) {
        float alpha = state->has_transparency
                          ? saturate_float(1.0f - span_get_value(state, span, i, 3))
                          : 1.0f;
        Vec3 color = vec3_scale(span_get_color(state, span, i), state->gain);
        if (alpha < 1.0f)
            color = vec3_scale(color, 1.0f / max_float(alpha, 1e-3f));
        if (state->filmic)
            color = apply_filmic_curve(color);
        if (alpha < 1.0f && channel_count == 3)
            color = vec3_lerp(vec3_splat(1.0f), color, alpha);
        out[channel_count - 1] = (uint8_t)(255.0f * alpha + 0.5f);
        out[0] = srgb_encode(&state->table, color.x);
        out[1] = srgb_encode(&state->table, color.y);
        out[2] = srgb_encode(&state->table, color.z);
    }
}

void film_resolve_linear(Film *film, float fixed_point_scale, ThreadPool *thread_pool, float *rgb)
{
    ResolveState state = {1.0 / fixed_point_scale, film->channel_count, .linear = rgb};
    film_read(film, thread_pool, resolve_linear_span, &state);
}

void film_resolve_srgb(Film *film, float fixed_point_scale, ToneMapping tone_mapping,
                       ThreadPool *thread_pool, uint8_t *pixels, int channel_count)
{
    ResolveState state = {1.0 / fixed_point_scale,
                          film->channel_count,
                          (size_t)channel_count,
                          .encoded = pixels,
                          .gain = exp2f(tone_mapping.exposure),
                          .filmic = tone_mapping.filmic,
                          .has_transparency = film_has_transparency(film)};
    srgb_table_fill(&state.table);
    film_read(film, thread_pool, resolve_srgb_span, &state);
}

typedef struct ChannelResolveState {
    double inverse_scale;
    uint32_t film_channel_count;
    size_t first, count;
    float *values;
} ChannelResolveState;

static void resolve_channels_span(void *context, FilmSpan span)
{
    const ChannelResolveState *state = context;
    float *restrict out = state->values + state->count * span.first_pixel;
    for (size_t i = 0; i < span.length; i++)
        for (size_t channel = state->first; channel < state->first + state->count; channel++)
            *out++ = span.sample_count == 0
                         ? 0.0f
                         : (float)(read_sum(span.sums + state->film_channel_count * i,
                                            state->film_channel_count, channel) *
                                   (state->inverse_scale / span.sample_count));
}

void film_resolve_channels(Film *film, float fixed_point_scale, uint32_t first, uint32_t count,
                           ThreadPool *thread_pool, float *values)
{
    film_read(
        film, thread_pool, resolve_channels_span,
        &(ChannelResolveState){1.0 / fixed_point_scale, film->channel_count, first, count, values});
}

void film_store_channels(Film *film, float fixed_point_scale, uint32_t first, uint32_t count,
                         const float *values)
{
    const uint32_t low_word_offset = get_low_word_offset(film->channel_count);
    for (size_t pixel = 0; pixel < (size_t)film->grid.width * film->grid.height; pixel++)
        for (size_t channel = first; channel < first + count; channel++) {
            const float scaled = min_float(max_float(*values++ * fixed_point_scale, 0.0f), 0x1p62f);
            uint64_t *sum = &film->sums[pixel * film->channel_count + channel];
            *sum = sample_to_high_word(scaled);
            if (low_word_offset)
                sum[low_word_offset] = sample_to_low_word(scaled);
        }
    for (uint32_t cell = 0; cell < grid_count_cells(&film->grid); cell++)
        film->cell_samples[cell] = 1;
}
