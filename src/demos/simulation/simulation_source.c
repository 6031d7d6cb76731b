#include "demos/simulation/simulation_source.h"

#include "cuda/device_memory.h"
#include "demos/flock/flock.h"
#include "demos/nbody/nbody.h"
#include "render/workload.h"
#include "scene/scene.h"
#include "util/clock.h"
#include "util/hash.h"
#include "util/memory.h"

#include <stdio.h>
#include <stdlib.h>

/* Approximate duration of a batch of steps. Cancellation is checked between batches. */
static constexpr double BATCH_SECONDS = 0.1;

#ifdef TRACER_HAS_CUDA
#define IF_CUDA(address) address
#else
#define IF_CUDA(address) nullptr
#endif

static const SimulatorOps *const SIMULATORS[SIMULATION_NBODY + 1][2] = {
    [SIMULATION_FLOCK] = {&FLOCK_ON_CPU, IF_CUDA(&FLOCK_ON_GPU)},
    [SIMULATION_NBODY] = {&NBODY_ON_CPU, IF_CUDA(&NBODY_ON_GPU)},
};

/* The part of a source that is reset when it restarts. */
typedef struct SimulationRunner {
    const SimulatorOps *ops;
    void *state;
    uint64_t step_count;
    double step_seconds; /* total */
    BodyState *host_bodies, *device_bodies;
    void *device_memory;
    bool is_exported, is_downloaded; /* since the last step */
} SimulationRunner;

typedef struct SimulationSource {
    FrameSource base;
    Simulation simulation, resumed; /* the second starts at first_frame */
    uint32_t first_frame;
    SimulatorSetup setup;
    bool on_gpu;
    SimulationRunner runner;
} SimulationSource;

static void start_source(FrameSource *base, const WorkloadSetup *setup)
{
    SimulationSource *source = (SimulationSource *)base;
    source->resumed = source->simulation;
    if (setup->resumed_bodies)
        source->resumed.initial_bodies = (BodyState *)setup->resumed_bodies;
    source->first_frame = setup->resumed_frame;
    source->setup = (SimulatorSetup){&source->resumed, setup->thread_pool, setup->isa,
                                     setup->tuning.block_threads};
    source->on_gpu = setup->simulate_on_gpu;
}

static void stop_source(FrameSource *base)
{
    SimulationRunner *runner = &((SimulationSource *)base)->runner;
    if (runner->state)
        runner->ops->close(runner->state);
#ifdef TRACER_HAS_CUDA
    device_free(runner->device_memory);
#endif
    free(runner->host_bodies);
    *runner = (SimulationRunner){};
}

static double get_mean_step_seconds(const SimulationRunner *runner)
{
    return runner->step_count ? runner->step_seconds / (double)runner->step_count : 0.0;
}

/* Restarts for a frame in the past. */
static bool advance_to_frame(SimulationSource *source, const FrameRequest *request, Error *error)
{
    assert(request->frame >= source->first_frame);
    SimulationRunner *runner = &source->runner;
    const uint64_t target_step =
        (uint64_t)(request->frame - source->first_frame) * source->simulation.steps_per_frame;
    if (target_step < runner->step_count)
        stop_source(&source->base);
    runner->ops = SIMULATORS[source->simulation.kind][source->on_gpu];
    if (!runner->state && !(runner->state = runner->ops->open(&source->setup, error)))
        return false;
    while (runner->step_count < target_step && !*request->cancelled) {
        double batch_steps =
            runner->step_count ? BATCH_SECONDS / get_mean_step_seconds(runner) : 1.0;
        uint32_t step_count = (uint32_t)fmin(fmin(ceil(batch_steps), 1e6),
                                             (double)(target_step - runner->step_count));
        runner->is_exported = runner->is_downloaded = false;
        double start = clock_get_seconds();
        if (!runner->ops->advance(runner->state, step_count, error))
            return false;
        runner->step_seconds += clock_get_seconds() - start;
        runner->step_count += step_count;
    }
    return true;
}

#ifdef TRACER_HAS_CUDA
static bool export_to_device(SimulationRunner *runner, uint32_t count, Error *error)
{
    DeviceArray allocation = DEVICE_RESERVE(runner->device_bodies, count);
    runner->is_exported = runner->is_exported ||
                          ((runner->device_bodies ||
                            device_allocate(&runner->device_memory, &allocation, 1, error)) &&
                           runner->ops->export_bodies(runner->state, runner->device_bodies, error));
    return runner->is_exported;
}
#endif

static bool export_to_host(SimulationSource *source, Error *error)
{
    SimulationRunner *runner = &source->runner;
    const uint32_t count = source->simulation.count;
    if (!runner->host_bodies && !(runner->host_bodies = array_allocate(count, sizeof(BodyState))))
        return error_set_out_of_memory(error);
#ifdef TRACER_HAS_CUDA
    if (source->on_gpu)
        return export_to_device(runner, count, error) &&
               device_read(runner->host_bodies, runner->device_bodies, count * sizeof(BodyState),
                           error);
#endif
    return runner->ops->export_bodies(runner->state, runner->host_bodies, error);
}

static bool seek_frame(FrameSource *base, Scene *scene, const FrameRequest *request, Error *error)
{
    SimulationSource *source = (SimulationSource *)base;
    SimulationRunner *runner = &source->runner;
    scene->bodies.host_states = scene->bodies.device_states = nullptr;
    if (!advance_to_frame(source, request, error))
        return false;
    if (*request->cancelled) /* the frame may not have been reached */
        return true;
#ifdef TRACER_HAS_CUDA
    if (request->needs_device_bodies && !export_to_device(runner, source->simulation.count, error))
        return false;
#endif
    if (request->needs_host_bodies &&
        !(runner->is_downloaded = runner->is_downloaded || export_to_host(source, error)))
        return false;
    scene->bodies.device_states = request->needs_device_bodies ? runner->device_bodies : nullptr;
    scene->bodies.host_states = request->needs_host_bodies ? runner->host_bodies : nullptr;
    return true;
}

static bool get_stats(FrameSource *base, FrameStats *stats, Error *error)
{
    const SimulationSource *source = (SimulationSource *)base;
    const SimulationRunner *runner = &source->runner;
    const double seconds = get_mean_step_seconds(runner);
    *stats = (FrameStats){.metric_count = 3,
                          .metrics = {{"bodies", source->simulation.count},
                                      {"steps", (double)runner->step_count},
                                      {"step_ms", 1e3 * seconds}}};
    if (runner->state && runner->ops->get_stats &&
        !runner->ops->get_stats(runner->state, seconds, stats, error))
        return false;
    const FrameStats simulator_stats = *stats;
    snprintf(stats->summary, sizeof stats->summary, "%u bodies, %llu steps of %.3g ms%s%.120s",
             source->simulation.count, (unsigned long long)runner->step_count, 1e3 * seconds,
             simulator_stats.summary[0] ? ", " : "", simulator_stats.summary);
    return true;
}

static uint32_t hash_source(const FrameSource *base, const FlatScene *scene, uint32_t hash)
{
    static const HashField BODY_FIELDS[] = {
        HASH_FIELD(BodyState, position), HASH_FIELD(BodyState, mass),
        HASH_FIELD(BodyState, velocity), HASH_FIELD(BodyState, unused)};
    static const HashField STYLE_FIELDS[] = {HASH_FIELD(BodyStyle, axes),
                                             HASH_FIELD(BodyStyle, offset),
                                             HASH_FIELD(BodyStyle, coloring),
                                             HASH_FIELD(BodyStyle, first_material),
                                             HASH_FIELD(BodyStyle, first_colored_body),
                                             HASH_FIELD(BodyStyle, min_speed),
                                             HASH_FIELD(BodyStyle, max_speed)};
    static const HashField FLOCK_FIELDS[] = {
        HASH_FIELD(FlockRules, cohesion),  HASH_FIELD(FlockRules, separation),
        HASH_FIELD(FlockRules, alignment), HASH_FIELD(FlockRules, half_extent),
        HASH_FIELD(FlockRules, max_speed), HASH_FIELD(FlockRules, dt),
        HASH_FIELD(FlockRules, search),    HASH_FIELD(FlockRules, search_cell_count)};
    static const HashField GRAVITY_FIELDS[] = {
        HASH_FIELD(GravityRules, constant), HASH_FIELD(GravityRules, softening),
        HASH_FIELD(GravityRules, dt), HASH_FIELD(GravityRules, method),
        HASH_FIELD(GravityRules, theta)};
    const Simulation *simulation = &((const SimulationSource *)base)->simulation;
    hash = HASH_NUMBERS(hash, simulation->kind, simulation->steps_per_frame);
    hash = HASH_ITEMS(hash, simulation->initial_bodies, simulation->count, BODY_FIELDS);
    hash = HASH_ITEMS(hash, &scene->body_style, 1, STYLE_FIELDS);
    return simulation->kind == SIMULATION_FLOCK
               ? HASH_ITEMS(hash, &simulation->flock, 1, FLOCK_FIELDS)
               : HASH_ITEMS(hash, &simulation->gravity, 1, GRAVITY_FIELDS);
}

static void free_source(FrameSource *base)
{
    free(((SimulationSource *)base)->simulation.initial_bodies);
    free(base);
}

FrameSource *simulation_source_create(Simulation simulation, uint32_t last_frame, Error *error)
{
    static const FrameSourceOps OPS = {start_source, stop_source, seek_frame,
                                       get_stats,    hash_source, free_source};
    SimulationSource *source = malloc(sizeof *source);
    if (!source) {
        free(simulation.initial_bodies);
        error_set_out_of_memory(error);
        return nullptr;
    }
    *source = (SimulationSource){{&OPS, .last_frame = last_frame}, .simulation = simulation};
    return &source->base;
}

const Simulation *simulation_source_get_settings(const FrameSource *source)
{
    return &((const SimulationSource *)source)->simulation;
}
