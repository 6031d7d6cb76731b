/* The table of what `tracer bench` measures. A sweep times each of its series at each level. */
#pragma once

#include "render/render.h"

#include <stdatomic.h>
#include <stdio.h>

enum { SWEEP_MAX_SERIES = 6, SWEEP_MAX_LEVELS = 12 };

typedef struct SweepSeries {
    const char *name;
    const char *text; /* its scene statements */
    double exponent;  /* time grows at most as level^exponent */
    uint32_t sphere_count;
    BvhBuilderKind bvh_builder;
} SweepSeries;

typedef struct SweepTiming {
    double seconds; /* per step or image */
    double build_seconds;
    RenderReport report;
} SweepTiming;

typedef enum SweepDevice { SWEEP_ANY_DEVICE, SWEEP_CPU_ONLY, SWEEP_GPU_ONLY } SweepDevice;

/* LEVEL_THREADS stops at the available thread count. */
typedef enum LevelKind { LEVEL_COUNT, LEVEL_THREADS, LEVEL_AREA } LevelKind;

#define SWEEP_AREA(width, height) ((width) << 16 | (height))
#define SWEEP_WIDTH(area) ((area) >> 16)
#define SWEEP_HEIGHT(area) ((area) & 0xffff)

typedef struct Sweep {
    const char *name;
    const char *series_column, *level_column, *time_column;
    SweepSeries series[SWEEP_MAX_SERIES + 1]; /* terminated by an unnamed entry */
    uint32_t levels[SWEEP_MAX_LEVELS + 1];    /* ascending; terminated by 0 */
    LevelKind level_kind;
    SweepDevice device;
    bool reports_build;

    void (*print_scene)(FILE *scene_text, const SweepSeries *series, uint32_t level);
    /* These two may be nullptr. */
    bool (*fill_scene)(Scene *scene, const SweepSeries *series, uint32_t level,
                       const RenderOptions *options, Error *error);
    void (*set_options)(RenderOptions *options, const SweepSeries *series, uint32_t level);
    /* Should take about `seconds`, if the work is small enough. */
    bool (*measure)(RenderContext *context, double seconds, const atomic_bool *is_cancelled,
                    SweepTiming *timing, Error *error);
} Sweep;

enum {
    SIMULATION_SWEEP_COUNT = 4,
    RENDER_SWEEP_COUNT = 6,
    SWEEP_COUNT = SIMULATION_SWEEP_COUNT + RENDER_SWEEP_COUNT
};

extern const Sweep simulation_sweeps[SIMULATION_SWEEP_COUNT], render_sweeps[RENDER_SWEEP_COUNT];

static inline const Sweep *get_sweep(int index)
{
    return index < SIMULATION_SWEEP_COUNT ? &simulation_sweeps[index]
                                          : &render_sweeps[index - SIMULATION_SWEEP_COUNT];
}
