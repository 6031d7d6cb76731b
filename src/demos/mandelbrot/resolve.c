#include "demos/mandelbrot/resolve.h"

#include "demos/mandelbrot/shade.h"
#include "util/srgb.h"

typedef struct ResolveTask {
    bool has_sums;
    float *values;
    uint8_t *colors;
    size_t channels;
    SrgbTable table;
} ResolveTask;

static float compute_mean(FilmSpan span, size_t pixel, size_t channel, double scale)
{
    return (float)((double)(int64_t)span.sums[pixel * SUM_CHANNEL_COUNT + channel] /
                   (scale * span.sample_count));
}

static void resolve_value_span(void *context, FilmSpan span)
{
    const ResolveTask *task = context;
    float *restrict out = task->values + 3 * span.first_pixel;
    for (size_t i = 0; i < span.length; i++, out += 3)
        out[0] = out[1] = out[2] = span.sample_count == 0 ? 0.0f
                                   : task->has_sums
                                       ? compute_mean(span, i, VALUE_CHANNEL, VALUE_SUM_SCALE)
                                       : float_from_bits((uint32_t)span.sums[i]);
}

static uint32_t compute_mean_color(const ResolveTask *task, FilmSpan span, size_t pixel)
{
    uint32_t color = 0;
    for (size_t channel = 0; channel < 3; channel++)
        color |=
            (uint32_t)srgb_encode(&task->table, compute_mean(span, pixel, channel, COLOR_SUM_SCALE))
            << 8 * channel;
    return color;
}

static void resolve_color_span(void *context, FilmSpan span)
{
    const ResolveTask *task = context;
    uint8_t *restrict out = task->colors + task->channels * span.first_pixel;
    for (size_t i = 0; i < span.length; i++, out += task->channels) {
        uint32_t color = span.sample_count == 0 ? 0
                         : task->has_sums       ? compute_mean_color(task, span, i)
                                                : (uint32_t)(span.sums[i] >> 32);
        out[task->channels - 1] = UINT8_MAX;
        for (size_t channel = 0; channel < 3; channel++)
            out[channel] = (uint8_t)(color >> 8 * channel);
    }
}

void mandelbrot_resolve_values(Film *film, ThreadPool *thread_pool, float *rgb)
{
    ResolveTask task = {.has_sums = film->channel_count > 1, .values = rgb};
    film_read(film, thread_pool, resolve_value_span, &task);
}

void mandelbrot_resolve_colors(Film *film, ThreadPool *thread_pool, uint8_t *pixels, int channels)
{
    ResolveTask task = {
        .has_sums = film->channel_count > 1, .colors = pixels, .channels = channels};
    srgb_table_fill(&task.table);
    film_read(film, thread_pool, resolve_color_span, &task);
}
