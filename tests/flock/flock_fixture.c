#include "flock_fixture.h"

#include "cuda/device_memory.h"
#include "cuda/gpu.h"
#include "util/memory.h"

#include <stdlib.h>

static const SimulatorOps *backend;
static Isa current_isa;

bool is_running_on_gpu()
{
    return backend != &FLOCK_ON_CPU;
}

static BodyState *allocate_bodies(uint32_t count)
{
    return free_at_exit(array_allocate(count, sizeof(BodyState)));
}

static Vec3 random_vector(TestRng *rng, double max_value)
{
    double x = rng_uniform(rng, -max_value, max_value), y = rng_uniform(rng, -max_value, max_value);
    return vec3_make(x, y, rng_uniform(rng, -max_value, max_value));
}

Simulation make_random_flock(uint32_t count, float extent, uint64_t seed)
{
    Simulation flock = {.kind = SIMULATION_FLOCK,
                        .count = count,
                        .initial_bodies = allocate_bodies(count),
                        .flock = {.cohesion = {5.0f, 0.01f},
                                  .separation = {3.0f, 0.1f},
                                  .alignment = {5.0f, 0.1f},
                                  .half_extent = extent,
                                  .max_speed = 1.0f,
                                  .dt = 0.2f,
                                  .search = SEARCH_COHERENT}};
    TestRng rng = {seed};
    for (uint32_t i = 0; i < count; i++)
        flock.initial_bodies[i] =
            (BodyState){.position = random_vector(&rng, extent), .mass = 1.0f};
    return flock;
}

void randomize_velocities(Simulation *flock, double max_value)
{
    TestRng rng = {flock->count};
    for (uint32_t i = 0; i < flock->count; i++)
        flock->initial_bodies[i].velocity = random_vector(&rng, max_value);
}

static bool export_to_host(void *state, BodyState *bodies, uint32_t count, Error *error)
{
#ifdef TRACER_HAS_CUDA
    if (is_running_on_gpu()) {
        BodyState *device_bodies = nullptr;
        void *memory = nullptr;
        DeviceArray array = DEVICE_RESERVE(device_bodies, count);
        bool ok = device_allocate(&memory, &array, 1, error) &&
                  backend->export_bodies(state, device_bodies, error) &&
                  device_read(bodies, device_bodies, array.bytes, error);
        device_free(memory);
        return ok;
    }
#endif
    (void)count;
    return backend->export_bodies(state, bodies, error);
}

BodyState *run_flock(const Simulation *flock, FlockRunOptions options)
{
    ThreadPool *thread_pool =
        thread_pool_create(options.threads ? (int)options.threads : get_available_core_count());
    SimulatorSetup setup = {flock, thread_pool, current_isa, options.block_threads};
    BodyState *bodies = allocate_bodies(flock->count);
    Error error;
    void *state = backend->open(&setup, &error);
    bool ok = state != nullptr;
    uint32_t batch_size = options.steps_per_call ? options.steps_per_call : options.steps;
    for (uint32_t step = 0; ok && step < options.steps; step += batch_size)
        ok = backend->advance(state, min_u32(batch_size, options.steps - step), &error);
    if (!ok || !export_to_host(state, bodies, flock->count, &error))
        fail_test("%s", error.message);
    backend->close(state);
    thread_pool_destroy(thread_pool);
    return bodies;
}

void assert_bodies_equal(const BodyState *a, const BodyState *b, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        assert_memory_equal(&a[i], &b[i], sizeof a[i]);
}

static double get_component(Vec3 v, int axis)
{
    return axis == 0 ? v.x : axis == 1 ? v.y : v.z;
}

/* Returns false if a neighbour is within rounding error of a term's distance. */
static bool compute_expected_velocity(const Simulation *flock, uint32_t self, double velocity[3])
{
    const FlockRules *rules = &flock->flock;
    const SteeringTerm terms[3] = {rules->cohesion, rules->separation, rules->alignment};
    const Vec3 position = flock->initial_bodies[self].position;
    const double max_distance =
        1.01 * fmaxf(terms[0].distance, fmaxf(terms[1].distance, terms[2].distance));
    double sums[3][3] = {{0}}, counts[3] = {};
    for (uint32_t i = 0; i < flock->count; i++) {
        const BodyState *other = &flock->initial_bodies[i];
        double offset[3] = {(double)other->position.x - position.x,
                            (double)other->position.y - position.y,
                            (double)other->position.z - position.z};
        double distance =
            sqrt(offset[0] * offset[0] + offset[1] * offset[1] + offset[2] * offset[2]);
        for (int u = 0; u < 3 && i != self && distance < max_distance; u++) {
            if (fabs(distance - terms[u].distance) < 3e-7 * terms[u].distance)
                return false;
            if (distance >= terms[u].distance)
                continue;
            counts[u]++;
            for (int axis = 0; axis < 3; axis++)
                sums[u][axis] += u == 2 ? get_component(other->velocity, axis) : offset[axis];
        }
    }
    for (int axis = 0; axis < 3; axis++)
        velocity[axis] = get_component(flock->initial_bodies[self].velocity, axis) +
                         terms[0].weight * sums[0][axis] / fmax(counts[0], 1.0) -
                         terms[1].weight * sums[1][axis] +
                         terms[2].weight * sums[2][axis] / fmax(counts[2], 1.0);
    double speed = hypot(hypot(velocity[0], velocity[1]), velocity[2]);
    for (int axis = 0; axis < 3 && speed > rules->max_speed; axis++)
        velocity[axis] *= rules->max_speed / speed;
    return true;
}

static void assert_matches_reference(const Simulation *flock, const BodyState *result,
                                     double tolerance)
{
    const double extent = flock->flock.half_extent, rounding = 2e-7 * extent + tolerance;
    uint32_t ambiguous_count = 0;
    for (uint32_t i = 0; i < flock->count; i++) {
        double velocity[3];
        if (!compute_expected_velocity(flock, i, velocity)) {
            ambiguous_count++;
            continue;
        }
        for (int axis = 0; axis < 3; axis++) {
            assert_near(get_component(result[i].velocity, axis), velocity[axis], tolerance);
            double unwrapped = get_component(flock->initial_bodies[i].position, axis) +
                               flock->flock.dt * velocity[axis];
            double wrapped = unwrapped > extent    ? -extent
                             : unwrapped < -extent ? extent
                                                   : unwrapped;
            if (fabs(fabs(unwrapped) - extent) > rounding)
                assert_near(get_component(result[i].position, axis), wrapped, rounding);
        }
    }
    assert_true(ambiguous_count <= flock->count / 100);
}

void assert_step_matches_reference(Simulation flock, double tolerance)
{
    flock.flock.search = SEARCH_NAIVE;
    const BodyState *naive = run_flock(&flock, (FlockRunOptions){.steps = 1});
    assert_matches_reference(&flock, naive, tolerance);

    static const uint32_t LAYOUTS[] = {0, 8, 27};
    for (size_t i = 0; i < 2 * TR_COUNT_OF(LAYOUTS); i++) {
        flock.flock.search = i % 2 ? SEARCH_SCATTERED : SEARCH_COHERENT;
        flock.flock.search_cell_count = LAYOUTS[i / 2];
        assert_bodies_equal(run_flock(&flock, (FlockRunOptions){.steps = 1}), naive, flock.count);
    }
}

static int run_on_gpu(const struct CMUnitTest *tests, size_t count)
{
    Error error = {"this build has no CUDA"};
    bool is_present = false;
#ifdef TRACER_HAS_CUDA
    Gpu *gpu = gpu_count_devices(&is_present, &error) > 0 ? gpu_open(0, &error) : nullptr;
    if (gpu) {
        backend = &FLOCK_ON_GPU;
        int failure_count = _cmocka_run_group_tests("cuda", tests, count, nullptr, nullptr);
        gpu_close(gpu);
        return failure_count;
    }
#endif
    (void)tests, (void)count;
    printf("%s: flocks on the GPU: %s\n", is_present ? "FAILED" : "SKIP", error.message);
    return is_present;
}

int run_on_all_backends(const struct CMUnitTest *tests, size_t count)
{
    Error error;
    Isa best_isa;
    assert_true(isa_select(nullptr, &best_isa, &error));
    int failure_count = 0;
    backend = &FLOCK_ON_CPU;
    for (int level = ISA_BASELINE; level <= (int)best_isa; level++) {
        current_isa = (Isa)level;
        failure_count += _cmocka_run_group_tests("cpu", tests, count, nullptr, nullptr);
    }
    return failure_count + run_on_gpu(tests, count);
}
