/* Compares Barnes-Hut forces with double-precision direct sums, on every instruction set and the
 * GPU. */
#include "nbody/fixture.h"

#include "demos/nbody/tree.h"
#include "util/memory.h"

#ifdef TRACER_HAS_CUDA
#include "cuda/device_memory.h"
#endif

#include <stdlib.h>

enum { BODY_COUNT = 6000, CHECKED_BODIES = 300 };
static constexpr double DOCUMENTED_ERROR = 2.5e-3;
static constexpr double ROUNDING_ERROR = 2e-6;

typedef struct Cloud {
    PointMass *points;
    uint32_t count;
    GravityRules rules;
} Cloud;

static Error error;

static void assert_ok(bool ok)
{
    if (!ok)
        fail_test("%s", error.message);
}

static void *allocate_array(size_t count, size_t item_size)
{
    void *array = array_allocate(count, item_size);
    assert_non_null(array);
    return free_at_exit(array);
}

/* Both compute twice, to detect state left over from the first call. */
static void compute_on_cpu(const Cloud *bodies, const SimulatorSetup *setup, bool with_potentials,
                           Acceleration *accelerations)
{
    void *tree = TREE_ON_CPU.open(bodies->count, &bodies->rules, setup, &error);
    assert_ok(tree);
    for (int repeat = 0; repeat < 2; repeat++)
        assert_ok(TREE_ON_CPU.compute(tree, bodies->points, accelerations, with_potentials, nullptr,
                                      &error));
    TREE_ON_CPU.close(tree);
}

static void compute_on_gpu(const Cloud *bodies, const SimulatorSetup *setup, bool with_potentials,
                           Acceleration *accelerations)
{
#ifdef TRACER_HAS_CUDA
    PointMass *points = bodies->points;
    Acceleration *device_results = nullptr;
    void *memory = nullptr;
    const DeviceArray arrays[] = {DEVICE_COPY(points, bodies->count),
                                  DEVICE_RESERVE(device_results, bodies->count)};
    assert_ok(device_allocate(&memory, arrays, TR_COUNT_OF(arrays), &error));
    void *tree = TREE_ON_GPU.open(bodies->count, &bodies->rules, setup, &error);
    assert_ok(tree);
    for (int repeat = 0; repeat < 2; repeat++)
        assert_ok(
            TREE_ON_GPU.compute(tree, points, device_results, with_potentials, nullptr, &error));
    assert_ok(
        device_read(accelerations, device_results, bodies->count * sizeof *accelerations, &error));
    TREE_ON_GPU.close(tree);
    device_free(memory);
#else
    (void)bodies, (void)setup, (void)with_potentials, (void)accelerations;
#endif
}

static const Acceleration *run_tree_solver(TestDevice device, const Cloud *bodies,
                                           bool with_potentials)
{
    const SimulatorSetup setup = {
        .thread_pool = thread_pool_create(device.threads ? device.threads : 1), .isa = device.isa};
    Acceleration *accelerations = allocate_array(bodies->count, sizeof *accelerations);
    memset(accelerations, 0xff, bodies->count * sizeof *accelerations);
    if (!device.is_gpu)
        compute_on_cpu(bodies, &setup, with_potentials, accelerations);
    else
        compute_on_gpu(bodies, &setup, with_potentials, accelerations);
    thread_pool_destroy(setup.thread_pool);
    return accelerations;
}

typedef struct ExactAcceleration {
    double x, y, z, potential;
} ExactAcceleration;

static ExactAcceleration compute_direct_sum(const Cloud *bodies, Vec3 position)
{
    const double softening = bodies->rules.softening;
    ExactAcceleration sum = {};
    for (const PointMass *body = bodies->points; body < bodies->points + bodies->count; body++) {
        const double x = (double)body->position.x - position.x,
                     y = (double)body->position.y - position.y,
                     z = (double)body->position.z - position.z,
                     distance_squared = x * x + y * y + z * z;
        if (distance_squared == 0)
            continue;
        const double distance = sqrt(distance_squared + softening * softening);
        const double strength = body->mass / (distance * distance * distance);
        sum = (ExactAcceleration){sum.x + x * strength, sum.y + y * strength, sum.z + z * strength,
                                  sum.potential - body->mass / distance};
    }
    return sum;
}

typedef struct RmsErrors {
    double force, potential;
} RmsErrors;

/* RMS relative error over the first CHECKED_BODIES bodies; the rest need only be finite. */
static RmsErrors compute_tree_errors(TestDevice device, const Cloud *bodies)
{
    const Acceleration *accelerations = run_tree_solver(device, bodies, true);
    for (uint32_t i = 0; i < bodies->count; i++)
        assert_true(isfinite(vec3_sum(accelerations[i].vector) + accelerations[i].potential));
    const uint32_t checked_count = min_u32(bodies->count, CHECKED_BODIES);
    RmsErrors sum = {};
    for (uint32_t i = 0; i < checked_count; i++) {
        const ExactAcceleration exact = compute_direct_sum(bodies, bodies->points[i].position);
        const Vec3 actual = accelerations[i].vector;
        const double force_error =
            hypot(actual.x - exact.x, hypot(actual.y - exact.y, actual.z - exact.z));
        const double potential_error = accelerations[i].potential - exact.potential;
        sum.force +=
            force_error == 0 ? 0 : pow(force_error / hypot(exact.x, hypot(exact.y, exact.z)), 2);
        sum.potential += potential_error == 0 ? 0 : pow(potential_error / exact.potential, 2);
    }
    return (RmsErrors){sqrt(sum.force / checked_count), sqrt(sum.potential / checked_count)};
}

static void assert_error_within(TestDevice device, const Cloud *bodies, double tolerance)
{
    const RmsErrors actual = compute_tree_errors(device, bodies);
    assert_near(actual.force, 0, tolerance);
    assert_near(actual.potential, 0, tolerance);
}

static Cloud make_plummer_sphere(uint32_t count)
{
    Cloud cloud = {allocate_array(count, sizeof(PointMass)), count, {.softening = 0.05f}};
    TestRng rng = {count};
    for (uint32_t i = 0; i < count; i++) {
        const double enclosed = rng_uniform(&rng, 1e-9, 0.999);
        const double radius = 3 * M_PI / 16 / sqrt(pow(enclosed, -2.0 / 3) - 1);
        const double z = rng_uniform(&rng, -1, 1), phi = rng_uniform(&rng, 0, 2 * M_PI);
        const double ring_radius = radius * sqrt(1 - z * z);
        cloud.points[i] = (PointMass){
            vec3_make(ring_radius * cos(phi), ring_radius * sin(phi), radius * z), 1.0f / count};
    }
    return cloud;
}

static void default_theta_meets_documented_error(void **state)
{
    Cloud bodies = make_plummer_sphere(BODY_COUNT);
    assert_error_within(get_test_device(state), &bodies, DOCUMENTED_ERROR);
    bodies.rules.softening = 0;
    assert_error_within(get_test_device(state), &bodies, DOCUMENTED_ERROR);
}

/* The first omitted term is third order; without quadrupoles it would be second order. */
static void error_scales_with_theta_cubed(void **state)
{
    Cloud bodies = make_plummer_sphere(BODY_COUNT);
    RmsErrors previous = {INFINITY, INFINITY};
    for (int halvings = 0; halvings < 3; halvings++) {
        bodies.rules.theta = ldexpf(1.0f, -halvings);
        const RmsErrors current = compute_tree_errors(get_test_device(state), &bodies);
        assert_true(current.force > 0 && current.force < previous.force / 8);
        assert_true(current.potential > 0 && current.potential < previous.potential / 6);
        previous = current;
    }
}

static void tiny_theta_matches_direct_sum_at_any_count(void **state)
{
    static const uint32_t COUNTS[] = {1, 2, 3, 12, 13, 31, 33, 64, 65, 129, 2049};
    for (size_t i = 0; i < TR_COUNT_OF(COUNTS); i++) {
        Cloud bodies = make_plummer_sphere(COUNTS[i]);
        bodies.rules = (GravityRules){.softening = i % 2 ? 0.05f : 0.0f, .theta = 1e-6f};
        assert_error_within(get_test_device(state), &bodies, ROUNDING_ERROR);
    }
}

static void coincident_bodies_act_as_one_without_mutual_force(void **state)
{
    Cloud bodies = make_plummer_sphere(BODY_COUNT);
    bodies.rules.softening = 0;
    /* The coincident bodies all have the same error, so only one is checked. */
    for (uint32_t i = CHECKED_BODIES - 1; i < BODY_COUNT; i++)
        bodies.points[i].position = vec3_make(0.1f, 0.2f, 0.3f);
    assert_error_within(get_test_device(state), &bodies, DOCUMENTED_ERROR);
    for (uint32_t i = 0; i < BODY_COUNT; i++)
        bodies.points[i].position = vec3_make(0.1f, 0.2f, 0.3f);
    assert_error_within(get_test_device(state), &bodies, 0);
}

static void distant_outliers_do_not_increase_error(void **state)
{
    Cloud bodies = make_plummer_sphere(BODY_COUNT);
    bodies.points[1].position = vec3_make(-1e9f, 3e8f, 0);
    bodies.points[2].position = vec3_make(0, 1e6f, -1e6f);
    bodies.points[BODY_COUNT - 1].position = vec3_make(1e17f, -1e17f, 1e17f);
    assert_error_within(get_test_device(state), &bodies, DOCUMENTED_ERROR);
}

/* In a plane the forces nearly cancel, which increases the relative error. */
static void planar_disk_has_no_out_of_plane_force(void **state)
{
    Cloud bodies = make_plummer_sphere(BODY_COUNT);
    for (uint32_t i = 0; i < BODY_COUNT; i++)
        bodies.points[i].position.z = 0.3f;
    assert_error_within(get_test_device(state), &bodies, 4 * DOCUMENTED_ERROR);
    const Acceleration *accelerations = run_tree_solver(get_test_device(state), &bodies, false);
    for (uint32_t i = 0; i < BODY_COUNT; i++)
        assert_near(accelerations[i].vector.z, 0, 0);
}

static void massless_bodies_accelerate_but_exert_no_force(void **state)
{
    Cloud bodies = make_plummer_sphere(BODY_COUNT);
    for (uint32_t i = 1; i < BODY_COUNT; i++)
        bodies.points[i].mass *= bodies.points[i].position.x > 0 && i % 3;
    assert_error_within(get_test_device(state), &bodies, DOCUMENTED_ERROR);
    for (uint32_t i = 1; i < BODY_COUNT; i++)
        bodies.points[i].mass = 0;
    assert_error_within(get_test_device(state), &bodies, ROUNDING_ERROR);
    bodies.points[0].mass = 0;
    assert_error_within(get_test_device(state), &bodies, 0);
}

static void dominant_mass_has_no_self_force(void **state)
{
    Cloud bodies = make_plummer_sphere(BODY_COUNT);
    bodies.rules.softening = 0;
    for (uint32_t i = 0; i < BODY_COUNT; i++)
        bodies.points[i].mass = i == 7 ? 1.0f : 1e-12f;
    assert_error_within(get_test_device(state), &bodies, DOCUMENTED_ERROR / 10);
}

static void result_is_independent_of_thread_count(void **state)
{
    TestDevice device = get_test_device(state);
    const Cloud bodies = make_plummer_sphere(17000);
    const Acceleration *expected = run_tree_solver(device, &bodies, true);
    device.threads = 5;
    assert_memory_equal(run_tree_solver(device, &bodies, true), expected,
                        bodies.count * sizeof *expected);
}

static void potentials_do_not_change_the_forces(void **state)
{
    const Cloud bodies = make_plummer_sphere(BODY_COUNT);
    const Acceleration *with = run_tree_solver(get_test_device(state), &bodies, true);
    const Acceleration *without = run_tree_solver(get_test_device(state), &bodies, false);
    for (uint32_t i = 0; i < BODY_COUNT; i++)
        assert_memory_equal(&with[i].vector, &without[i].vector, sizeof(Vec3));
}

static void non_finite_point_has_non_finite_acceleration(void **state)
{
    Cloud bodies = make_plummer_sphere(BODY_COUNT);
    for (uint32_t i = 0; i < BODY_COUNT; i += 5)
        bodies.points[i].position = i % 2 ? vec3_splat(NAN) : vec3_make(INFINITY, -INFINITY, 0);
    const Acceleration *accelerations = run_tree_solver(get_test_device(state), &bodies, true);
    for (uint32_t i = 0; i < BODY_COUNT; i += 5)
        assert_false(isfinite(accelerations[i].vector.x));
}

int main()
{
    const struct CMUnitTest tests[] = {
        ON_EACH_DEVICE(default_theta_meets_documented_error),
        ON_EACH_DEVICE(error_scales_with_theta_cubed),
        ON_EACH_DEVICE(tiny_theta_matches_direct_sum_at_any_count),
        ON_EACH_DEVICE(coincident_bodies_act_as_one_without_mutual_force),
        ON_EACH_DEVICE(distant_outliers_do_not_increase_error),
        ON_EACH_DEVICE(planar_disk_has_no_out_of_plane_force),
        ON_EACH_DEVICE(massless_bodies_accelerate_but_exert_no_force),
        ON_EACH_DEVICE(dominant_mass_has_no_self_force),
        ON_EACH_DEVICE(result_is_independent_of_thread_count),
        ON_EACH_DEVICE(potentials_do_not_change_the_forces),
        ON_EACH_DEVICE(non_finite_point_has_non_finite_acceleration),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
