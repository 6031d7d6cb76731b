#include "demos/buddhabrot/histogram_resolve.h"

#include "util/srgb.h"

enum {
    SPAN_LENGTH = 256, /* bins per read */
    MAX_METERED_ROWS = 256,
    LEVEL_SHIFT = 18, /* applied to float bits: 32 levels per stop */
    FIRST_LEVEL = 127 << (23 - LEVEL_SHIFT),
    EXPOSURE_LEVELS = 65 << (23 - LEVEL_SHIFT),
};

/* Quantiles over the pixels with at least one hit. */
static constexpr double BLACK_QUANTILE = 0.01;
static constexpr double WHITE_QUANTILE = 0.998;

/* The hits of part of a row, for each iteration limit. In a folded image, of the right half. */
typedef struct RowSpan {
    uint32_t first_x, length;
    uint64_t hits[MAX_BANDS][SPAN_LENGTH];
} RowSpan;

/* Advances `span`, whose length is initially 0. Returns false at the end of the row. */
static bool read_next_span(const HistogramView *view, uint32_t y, RowSpan *span)
{
    const BinGrid *grid = view->grid;
    const uint32_t columns = grid->columns.length, width = view->scene->width;
    span->first_x = span->length ? span->first_x + span->length : width - columns;
    span->length = min_u32(SPAN_LENGTH, width - span->first_x);
    const uint32_t column = span->first_x - (width - columns);
    uint64_t sums[SPAN_LENGTH] = {};
    for (uint32_t band = 0; band < grid->band_count; band++) {
        size_t first = (size_t)band * get_band_size(grid) + (size_t)y * columns + column;
        histogram_read(view->histogram, first, span->length, sums);
        memcpy(span->hits[band], sums, sizeof sums);
        if (grid->is_folded && width % 2 && column == 0) /* the centre column is self-symmetric */
            span->hits[band][0] *= 2;
    }
    return span->length > 0;
}

static uint32_t mirror_x(const HistogramView *view, uint32_t x)
{
    return view->grid->is_folded ? view->scene->width - 1 - x : x;
}

typedef struct ResolveTask {
    HistogramView view;
    uint32_t channel_bands[3];
    float black_level[MAX_BANDS], gain[MAX_BANDS];
    SrgbTable srgb;
    double hit_scale;
    uint8_t *pixels;
    size_t pixel_bytes;
} ResolveTask;

static ResolveTask make_resolve_task(HistogramView view)
{
    ResolveTask task = {.view = view};
    for (int channel = 0; channel < 3; channel++)
        while (view.grid->limits[task.channel_bands[channel]] !=
               buddhabrot_get_view(view.scene)->iterations[channel])
            task.channel_bands[channel]++;
    return task;
}

/* Writes pixel x and its mirror image to `row` of the crop, if they are inside it. */
static void write_pixel(const ResolveTask *task, size_t row, uint32_t x, const void *value)
{
    const Rectangle crop = task->view.crop;
    const uint32_t columns[2] = {x - crop.x, mirror_x(&task->view, x) - crop.x};
    for (int i = 0; i < 2; i++)
        if (columns[i] < crop.width)
            memcpy(task->pixels + (row * crop.width + columns[i]) * task->pixel_bytes, value,
                   task->pixel_bytes);
}

static void resolve_linear_row(void *context, size_t row)
{
    const ResolveTask *task = context;
    const HistogramView *view = &task->view;
    for (RowSpan span = {}; read_next_span(view, view->crop.y + row, &span);)
        for (uint32_t i = 0; i < span.length; i++) {
            float rgb[3];
            for (int channel = 0; channel < 3; channel++)
                rgb[channel] =
                    (float)(task->hit_scale * (double)span.hits[task->channel_bands[channel]][i]);
            write_pixel(task, row, span.first_x + i, rgb);
        }
}

void histogram_resolve_linear(HistogramView view, double point_count, float *rgb)
{
    ResolveTask task = make_resolve_task(view);
    task.hit_scale = point_count > 0.0 ? 1.0 / (point_count * view.grid->pixel_area) : 0.0;
    task.pixels = (uint8_t *)rgb;
    task.pixel_bytes = sizeof(float[3]);
    thread_pool_run(view.thread_pool, view.crop.height, resolve_linear_row, &task);
}

/* Returns the hit count below which `fraction` of the metered pixels lie. */
static float find_quantile(const uint32_t pixel_counts[EXPOSURE_LEVELS], double fraction)
{
    double remaining = 0.0;
    for (uint32_t level = 0; level < EXPOSURE_LEVELS; level++)
        remaining += fraction * pixel_counts[level];
    uint32_t level = 0;
    for (; level + 1 < EXPOSURE_LEVELS && remaining > pixel_counts[level]; level++)
        remaining -= pixel_counts[level];
    return float_from_bits((FIRST_LEVEL + level) << LEVEL_SHIFT);
}

static void compute_exposure(ResolveTask *task)
{
    const HistogramView *view = &task->view;
    const uint32_t height = view->scene->height, band_count = view->grid->band_count;
    uint32_t pixel_counts[MAX_BANDS][EXPOSURE_LEVELS] = {};
    for (uint32_t y = 0; y < height; y += divide_ceil(height, MAX_METERED_ROWS))
        for (RowSpan span = {}; read_next_span(view, y, &span);)
            for (uint32_t band = 0; band < band_count; band++)
                for (uint32_t i = 0; i < span.length; i++)
                    if (span.hits[band][i] > 0)
                        pixel_counts[band]
                                    [(float_to_bits((float)span.hits[band][i]) >> LEVEL_SHIFT) -
                                     FIRST_LEVEL]++;
    /* A zoomed view has a uniform background level; subtract most of it. */
    for (uint32_t band = 0; band < band_count; band++) {
        task->black_level[band] = 0.8f * find_quantile(pixel_counts[band], BLACK_QUANTILE);
        task->gain[band] =
            1.0f / (find_quantile(pixel_counts[band], WHITE_QUANTILE) - task->black_level[band]);
    }
}

/* The toe keeps faint outer orbits dark, and the shoulder preserves highlight detail. */
static float apply_contrast_curve(float exposed)
{
    float value = 1.5f * exposed * exposed;
    return value * inverse_sqrt(1.0f + value * value);
}

static void resolve_srgb_row(void *context, size_t row)
{
    const ResolveTask *task = context;
    const HistogramView *view = &task->view;
    for (RowSpan span = {}; read_next_span(view, view->crop.y + row, &span);) {
        uint8_t codes[MAX_BANDS][SPAN_LENGTH];
        for (uint32_t band = 0; band < view->grid->band_count; band++)
            for (uint32_t i = 0; i < span.length; i++) {
                float signal = max_float((float)span.hits[band][i] - task->black_level[band], 0.0f);
                codes[band][i] =
                    srgb_encode(&task->srgb, apply_contrast_curve(signal * task->gain[band]));
            }
        const uint32_t *bands = task->channel_bands;
        for (uint32_t i = 0; i < span.length; i++)
            write_pixel(
                task, row, span.first_x + i,
                (uint8_t[]){codes[bands[0]][i], codes[bands[1]][i], codes[bands[2]][i], UINT8_MAX});
    }
}

void histogram_resolve_srgb(HistogramView view, uint8_t *pixels, int channels)
{
    ResolveTask task = make_resolve_task(view);
    task.pixels = pixels;
    task.pixel_bytes = (size_t)channels;
    srgb_table_fill(&task.srgb);
    compute_exposure(&task);
    thread_pool_run(view.thread_pool, view.crop.height, resolve_srgb_row, &task);
}

HistogramStats histogram_compute_stats(HistogramView view)
{
    HistogramStats stats = {.min_count = UINT64_MAX};
    for (uint32_t y = 0; y < view.scene->height; y++)
        for (RowSpan span = {}; read_next_span(&view, y, &span);)
            for (uint32_t i = 0, x = span.first_x; i < span.length; i++, x++) {
                /* NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): there is always a band */
                uint64_t hits = span.hits[view.grid->band_count - 1][i];
                stats.total += (double)(mirror_x(&view, x) == x ? hits : 2 * hits);
                stats.min_count = hits < stats.min_count ? hits : stats.min_count;
                stats.max_count = hits > stats.max_count ? hits : stats.max_count;
            }
    return stats;
}
