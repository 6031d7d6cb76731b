/* Resolves the histogram to pixels and statistics. */
#pragma once

#include "demos/buddhabrot/histogram.h"
#include "demos/buddhabrot/orbit.h"
#include "render/grid.h"
#include "scene/scene.h"
#include "util/thread_pool.h"

static inline const BuddhabrotView *buddhabrot_get_view(const Scene *scene)
{
    return scene->workload.settings;
}

typedef struct HistogramView {
    const Scene *scene;
    const BinGrid *grid;
    Histogram *histogram;
    ThreadPool *thread_pool;
    Rectangle crop;
} HistogramView;

/* Writes hits per value of c (of `point_count`) and per unit area. */
void histogram_resolve_linear(HistogramView view, double point_count, float *rgb);

/* Auto-exposes each channel separately, so brightness does not depend on render progress. */
void histogram_resolve_srgb(HistogramView view, uint8_t *pixels, int channels);

/* Over all pixels, for the highest iteration limit. */
typedef struct HistogramStats {
    double total;
    uint64_t min_count, max_count;
} HistogramStats;

HistogramStats histogram_compute_stats(HistogramView view);
