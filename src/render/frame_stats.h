#pragma once

#include <stddef.h>

enum { MAX_METRICS = 12 };

/* A frame's statistics other than timings. */
typedef struct FrameStats {
    char summary[200]; /* human-readable, such as "38.6 Mrays/s" */
    size_t metric_count;
    struct {
        const char *name; /* of a CSV column; a string constant */
        double value;
    } metrics[MAX_METRICS];
} FrameStats;

/* Does nothing if `stats` is full. */
static inline void frame_stats_add_metric(FrameStats *stats, const char *name, double value)
{
    if (stats->metric_count < MAX_METRICS) {
        stats->metrics[stats->metric_count].name = name;
        stats->metrics[stats->metric_count++].value = value;
    }
}
