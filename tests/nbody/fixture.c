#include "nbody/fixture.h"

#include "cuda/device_memory.h"
#include "cuda/gpu.h"
#include "util/memory.h"

#include <stdlib.h>

static void assert_ok(bool ok, const Error *error)
{
    if (!ok)
        fail_test("%s", error->message);
}

static bool has_gpu()
{
    bool is_present = false;
#ifdef TRACER_HAS_CUDA
    Error error;
    Gpu *gpu = gpu_count_devices(&is_present, &error) > 0 ? gpu_open(0, &error) : nullptr;
    assert_ok(gpu || !is_present, &error);
    if (gpu)
        gpu_close(gpu);
#endif
    return is_present;
}

TestDevice get_test_device(void **state)
{
    TestDevice device = {.is_gpu = strcmp(*state, "cuda") == 0};
    Error error;
    if (device.is_gpu && !has_gpu())
        skip_test("no GPU");
    bool use_best_isa = device.is_gpu || strcmp(*state, "cpu") == 0;
    if (!isa_select(use_best_isa ? nullptr : *state, &device.isa, &error))
        skip_test(error.message);
    return device;
}

NbodyFixture nbody_fixture_open(const Simulation *simulation, TestDevice device)
{
    NbodyFixture fixture = {
        .simulator = &NBODY_ON_CPU,
        .setup = {.simulation = simulation,
                  .thread_pool = thread_pool_create(device.threads ? device.threads : 2),
                  .isa = device.isa,
                  .block_threads = device.block_threads},
        .is_gpu = device.is_gpu};
#ifdef TRACER_HAS_CUDA
    if (device.is_gpu)
        fixture.simulator = &NBODY_ON_GPU;
#endif
    Error error;
    fixture.state = fixture.simulator->open(&fixture.setup, &error);
    assert_ok(fixture.state, &error);
    return fixture;
}

void nbody_fixture_close(NbodyFixture *fixture)
{
    fixture->simulator->close(fixture->state);
    thread_pool_destroy(fixture->setup.thread_pool);
}

void nbody_fixture_advance(NbodyFixture *fixture, uint32_t step_count)
{
    Error error;
    assert_ok(fixture->simulator->advance(fixture->state, step_count, &error), &error);
}

BodyState *nbody_fixture_get_bodies(NbodyFixture *fixture)
{
    uint32_t count = fixture->setup.simulation->count;
    BodyState *bodies = free_at_exit(array_allocate(count, sizeof *bodies));
    Error error;
#ifdef TRACER_HAS_CUDA
    if (fixture->is_gpu) {
        void *memory = nullptr;
        BodyState *device_bodies = nullptr;
        DeviceArray array = DEVICE_RESERVE(device_bodies, count);
        assert_ok(device_allocate(&memory, &array, 1, &error) &&
                      fixture->simulator->export_bodies(fixture->state, device_bodies, &error) &&
                      device_read(bodies, device_bodies, array.bytes, &error),
                  &error);
        device_free(memory);
        return bodies;
    }
#endif
    assert_ok(fixture->simulator->export_bodies(fixture->state, bodies, &error), &error);
    return bodies;
}

double nbody_fixture_get_metric(NbodyFixture *fixture, const char *name)
{
    FrameStats stats = {};
    Error error;
    assert_ok(fixture->simulator->get_stats(fixture->state, 0.5, &stats, &error), &error);
    for (size_t i = 0; i < stats.metric_count; i++)
        if (strcmp(stats.metrics[i].name, name) == 0)
            return stats.metrics[i].value;
    fail_test("metric %s is missing", name);
}

BodyState *simulate_steps(const Simulation *simulation, TestDevice device, uint32_t step_count)
{
    NbodyFixture fixture = nbody_fixture_open(simulation, device);
    nbody_fixture_advance(&fixture, step_count);
    BodyState *bodies = nbody_fixture_get_bodies(&fixture);
    nbody_fixture_close(&fixture);
    return bodies;
}

Simulation make_simulation(const BodyState *bodies, uint32_t count, float dt)
{
    return (Simulation){.kind = SIMULATION_NBODY,
                        .count = count,
                        .steps_per_frame = 1,
                        .initial_bodies = free_at_exit(array_copy(bodies, count, sizeof *bodies)),
                        .gravity = {.constant = 1.0f, .dt = dt, .method = GRAVITY_DIRECT}};
}

Simulation make_random_cloud(uint32_t count, float dt)
{
    TestRng rng = {count};
    BodyState *bodies = array_allocate(count, sizeof *bodies);
    for (uint32_t i = 0; i < count; i++) {
        bodies[i] = (BodyState){.mass = (float)rng_uniform(&rng, 0.5, 1.5)};
        bodies[i].position.x = (float)rng_uniform(&rng, -10, 10);
        bodies[i].position.y = (float)rng_uniform(&rng, -10, 10);
        bodies[i].position.z = (float)rng_uniform(&rng, -10, 10);
    }
    Simulation cloud = make_simulation(bodies, count, dt);
    cloud.gravity.softening = 0.1f;
    free(bodies);
    return cloud;
}
