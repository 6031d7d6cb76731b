/* The sweeps that time a step of a simulation. */
#include "api/sweeps/sweeps.h"

#include "sequence/simulate_only.h"

#include <math.h>

#define PREAMBLE "material plain lambertian color 0.5 0.5 0.5\n"

/* Boids per unit volume: 100000 within 100 of the origin, each with about 7 initial neighbours. */
static constexpr double BOID_DENSITY = 0.0125;

/* Few steps, so that every flock is measured before it has clustered. */
enum { WARM_UP_STEPS = 2, REPETITION_COUNT = 3, MAX_STEPS_PER_REPETITION = 30 };

static void print_flock_by_count(FILE *scene_text, const SweepSeries *series, uint32_t count)
{
    fprintf(scene_text, PREAMBLE "flock plain steps 1 count %u extent %g %s\n", count,
            0.5 * cbrt(count / BOID_DENSITY), series->text);
}

static void print_flock_by_density(FILE *scene_text, const SweepSeries *series,
                                   uint32_t density_per_million)
{
    enum { COUNT = 100000 };
    fprintf(scene_text, PREAMBLE "flock plain steps 1 count %d extent %g %s\n", COUNT,
            0.5 * cbrt(1e6 * COUNT / density_per_million), series->text);
}

static void print_cluster_by_count(FILE *scene_text, const SweepSeries *series, uint32_t count)
{
    fprintf(scene_text, PREAMBLE "nbody plain steps 1 start plummer count %u %s\n", count,
            series->text);
}

static void print_series_text(FILE *scene_text, const SweepSeries *series,
                              [[maybe_unused]] uint32_t level)
{
    fprintf(scene_text, PREAMBLE "%s steps 1\n", series->text);
}

static void set_block_size(RenderOptions *options, [[maybe_unused]] const SweepSeries *series,
                           uint32_t thread_count)
{
    options->has_block_size = true;
    options->block_width = thread_count;
    options->block_height = 1;
}

/* The mean step time of the fastest repetition. A frame is one step, and its build time is that of
 * its steps. */
static bool time_steps(RenderContext *context, double seconds, const atomic_bool *is_cancelled,
                       SweepTiming *timing, Error *error)
{
    RenderReport *report = &timing->report;
    uint32_t frame = WARM_UP_STEPS;
    if (!run_frame_blocking(context, frame - 1, is_cancelled, report, error) ||
        !run_frame_blocking(context, frame, is_cancelled, report, error))
        return false;
    double step_budget = ceil(seconds / REPETITION_COUNT / report->build_seconds), elapsed = 0.0;
    uint32_t step_count = (uint32_t)fmin(step_budget, MAX_STEPS_PER_REPETITION);
    timing->seconds = INFINITY;
    for (int repetition = 0; repetition < REPETITION_COUNT && elapsed < 2.0 * seconds;
         repetition++) {
        frame += step_count;
        if (!run_frame_blocking(context, frame, is_cancelled, report, error))
            return false;
        timing->seconds = fmin(timing->seconds, report->build_seconds / step_count);
        elapsed += report->build_seconds;
    }
    return true;
}

#define BODY_COUNTS {1000, 3000, 10000, 30000, 100000, 300000, 1000000}

const Sweep simulation_sweeps[SIMULATION_SWEEP_COUNT] = {
    {"boids", "search", "boids", "step_ms",
     .series = {{"naive", "search naive", 2.0},
                {"scattered", "search scattered", 1.0},
                {"coherent", "search coherent", 1.0}},
     .levels = BODY_COUNTS, .print_scene = print_flock_by_count, .measure = time_steps},
    {"cells", "cells", "boids_a_million_cubes", "step_ms",
     .series = {{"8", "cells 8", 1.0}, {"27", "cells 27", 1.0}, {"default", "", 1.0}},
     .levels = {1000, 3000, 10000, 30000, 100000, 300000}, .print_scene = print_flock_by_density,
     .measure = time_steps},
    {"block", "workload", "block_threads", "step_ms",
     .series = {{"30k boids naive", "flock plain count 30000 extent 67 search naive", 0.0},
                {"300k boids scattered", "flock plain count 300000 extent 144 search scattered",
                 0.0},
                {"300k boids coherent", "flock plain count 300000 extent 144 search coherent", 0.0},
                {"64k bodies direct", "nbody plain start plummer count 65536 method direct", 0.0},
                {"64k bodies tree", "nbody plain start plummer count 65536 method tree", 0.0}},
     .levels = {32, 64, 128, 256, 512, 1024}, .device = SWEEP_GPU_ONLY,
     .print_scene = print_series_text, .set_options = set_block_size, .measure = time_steps},
    {"nbody", "method", "bodies", "step_ms",
     .series = {{"direct", "method direct", 2.0},
                {"tree", "method tree", 1.2},
                {"auto", "method auto", 1.2}},
     .levels = BODY_COUNTS, .print_scene = print_cluster_by_count, .measure = time_steps},
};
