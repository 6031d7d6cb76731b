/* The sweeps that time a render. */
#include "api/sweeps/sweeps.h"

#include "sequence/simulate_only.h"

#include <stdlib.h>

#define SPHERES_SCENE                                                                              \
    "size 640 360\ncamera from 0 1.2 3.4  at 0 0 0  fov 35\n"                                      \
    "material matte lambertian color 0.7 0.4 0.3\n"                                                \
    "material steel metal color 0.8 0.8 0.8  fuzz 0.1\n"                                           \
    "material glass dielectric ior 1.5\n"                                                          \
    "quad matte corner -50 -1 50  u 100 0 0  v 0 0 -100\n"                                         \
    "sphere steel center 0 0 0  radius 1\nsphere glass center 0 0 0  radius 1\n"

#define CORNELL_SCENE                                                                              \
    "size 480 480\ncamera from 0 0 3.9  at 0 0 0  fov 40\nsky color 0 0 0\n"                       \
    "material wall lambertian color 0.7 0.7 0.7\n"                                                 \
    "material lamp light color 15 15 15  sides 1\n"                                                \
    "quad wall corner -1 -1 -1  u 2 0 0  v 0 2 0\nquad wall corner -1 -1 -1  u 2 0 0  v 0 0 2\n"   \
    "quad wall corner -1 1 -1  u 2 0 0  v 0 0 2\nquad wall corner -1 -1 -1  u 0 2 0  v 0 0 2\n"    \
    "quad wall corner 1 -1 -1  u 0 2 0  v 0 0 2\n"                                                 \
    "quad lamp corner -0.2 0.99 -0.2  u 0.4 0 0  v 0 0 0.4\n"                                      \
    "box wall min -0.3 -1 -0.3  max 0.3 0.2 0.3  rotate y 20\n"

enum { CPU_SAMPLES = 8, GPU_SAMPLES = 128, MIN_REPETITIONS = 3 };

static void print_series_text(FILE *scene_text, const SweepSeries *series,
                              [[maybe_unused]] uint32_t level)
{
    fputs(series->text, scene_text);
}

static bool scatter_spheres(Scene *scene, uint32_t count, uint64_t seed, Error *error)
{
    const Transform identity = transform_identity();
    bool ok = true;
    for (uint32_t i = 0; ok && i < count; i++) {
        const PhiloxBlock bits = philox_generate_block(seed, i, 0);
        const Vec3d center = {1.6 * bits_to_float01(bits.x) - 0.8,
                              1.6 * bits_to_float01(bits.y) - 0.8,
                              1.6 * bits_to_float01(bits.z) - 0.8};
        const SceneSphere sphere = {center, 0.9 / sqrt(count),
                                    .material = bits.w % (uint32_t)scene->material_count};
        ok = scene_add_sphere(scene, sphere, &identity, error);
    }
    return ok;
}

static bool fill_by_level(Scene *scene, [[maybe_unused]] const SweepSeries *series, uint32_t level,
                          const RenderOptions *options, Error *error)
{
    scene->samples = options->mode == MODE_CPU ? CPU_SAMPLES : GPU_SAMPLES;
    return level == 0 || scatter_spheres(scene, level, options->seed, error);
}

static bool fill_by_series(Scene *scene, const SweepSeries *series, [[maybe_unused]] uint32_t level,
                           const RenderOptions *options, Error *error)
{
    return fill_by_level(scene, series, series->sphere_count, options, error);
}

static void set_threads(RenderOptions *options, [[maybe_unused]] const SweepSeries *series,
                        uint32_t thread_count)
{
    options->thread_count = (int)thread_count;
}

static void set_tile(RenderOptions *options, [[maybe_unused]] const SweepSeries *series,
                     uint32_t area)
{
    options->tile_width = SWEEP_WIDTH(area);
    options->tile_height = SWEEP_HEIGHT(area);
}

static void set_block(RenderOptions *options, [[maybe_unused]] const SweepSeries *series,
                      uint32_t area)
{
    options->has_block_size = true;
    options->block_width = SWEEP_WIDTH(area);
    options->block_height = SWEEP_HEIGHT(area);
}

static void set_registers(RenderOptions *options, [[maybe_unused]] const SweepSeries *series,
                          uint32_t max_registers)
{
    options->gpu_registers = max_registers;
}

static void set_bvh_builder(RenderOptions *options, const SweepSeries *series,
                            [[maybe_unused]] uint32_t level)
{
    options->gpu_bvh_builder = series->bvh_builder;
}

/* The fastest of several renders. Only the first builds the GPU's BVH. */
static bool time_renders(RenderContext *context, double seconds, const atomic_bool *is_cancelled,
                         SweepTiming *timing, Error *error)
{
    timing->seconds = INFINITY;
    double elapsed = 0.0;
    for (int repetition = 0; elapsed < (repetition < MIN_REPETITIONS ? 4.0 : 1.0) * seconds;
         repetition++) {
        if (!run_frame_blocking(context, 0, is_cancelled, &timing->report, error))
            return false;
        if (!timing->report.is_complete)
            break;
        if (repetition == 0)
            timing->build_seconds = timing->report.build_seconds;
        timing->seconds = fmin(timing->seconds, timing->report.render_seconds);
        elapsed += timing->report.render_seconds;
    }
    return true;
}

#define FEW_SPHERES {"500 balls", SPHERES_SCENE, .sphere_count = 500}
#define MANY_SPHERES {"300k balls", SPHERES_SCENE, .sphere_count = 300000}
#define RENDER_FIELDS                                                                              \
    .print_scene = print_series_text, .measure = time_renders, .reports_build = true
#define SCENE_FIELDS                                                                               \
    RENDER_FIELDS, .series = {FEW_SPHERES, MANY_SPHERES, {"room", CORNELL_SCENE}},                 \
        .fill_scene = fill_by_series
#define COUNT_FIELDS                                                                               \
    RENDER_FIELDS, .levels = {30, 300, 3000, 30000, 300000, 1000000, 3000000, 10000000},           \
        .fill_scene = fill_by_level
#define A SWEEP_AREA

const Sweep render_sweeps[RENDER_SWEEP_COUNT] = {
    {"threads", "scene", "pool_threads", "render_ms", SCENE_FIELDS, .device = SWEEP_CPU_ONLY,
     .levels = {1, 2, 4, 8, 16, 32, 64, 128, 256}, .level_kind = LEVEL_THREADS,
     .set_options = set_threads},
    {"tile", "scene", "tile", "render_ms", SCENE_FIELDS,
     .levels = {A(4, 4), A(8, 8), A(16, 16), A(32, 20), A(32, 32), A(64, 64), A(128, 128)},
     .level_kind = LEVEL_AREA, .set_options = set_tile},
    {"shape", "scene", "block", "render_ms", SCENE_FIELDS, .device = SWEEP_GPU_ONLY,
     .levels = {A(8, 4), A(8, 8), A(32, 4), A(16, 16), A(32, 16), A(32, 20), A(32, 32)},
     .level_kind = LEVEL_AREA, .set_options = set_block},
    {"registers", "scene", "maxrregcount", "render_ms", RENDER_FIELDS,
     .series = {FEW_SPHERES, MANY_SPHERES}, .fill_scene = fill_by_series, .device = SWEEP_GPU_ONLY,
     .levels = {32, 40, 48, 64, 255}, .set_options = set_registers},
    {"objects", "scene", "spheres", "render_ms", COUNT_FIELDS,
     .series = {{"balls", SPHERES_SCENE}}},
    {"trees", "tree", "spheres", "render_ms", COUNT_FIELDS, .device = SWEEP_GPU_ONLY,
     .series = {{"quick", SPHERES_SCENE, .bvh_builder = BVH_BUILDER_LBVH},
                {"good", SPHERES_SCENE, .bvh_builder = BVH_BUILDER_SAH}},
     .set_options = set_bvh_builder},
};
