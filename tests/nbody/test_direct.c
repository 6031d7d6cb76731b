/* Compares forces and energies with double-precision sums. */
#include "nbody/fixture.h"

typedef struct ExactAcceleration {
    double x, y, z, potential;
} ExactAcceleration;

static ExactAcceleration compute_exact_acceleration(const Simulation *simulation, uint32_t i)
{
    const BodyState *bodies = simulation->initial_bodies;
    double softening = simulation->gravity.softening;
    ExactAcceleration sum = {};
    for (uint32_t j = 0; j < simulation->count; j++) {
        if (j == i)
            continue;
        double x = (double)bodies[j].position.x - bodies[i].position.x;
        double y = (double)bodies[j].position.y - bodies[i].position.y;
        double z = (double)bodies[j].position.z - bodies[i].position.z;
        double distance_squared = x * x + y * y + z * z + softening * softening;
        double potential =
            (double)simulation->gravity.constant * bodies[j].mass / sqrt(distance_squared);
        double strength = potential / distance_squared;
        sum = (ExactAcceleration){sum.x + x * strength, sum.y + y * strength, sum.z + z * strength,
                                  sum.potential - potential};
    }
    return sum;
}

/* Relative L2 error over about 200 bodies. From rest with dt = 1, velocity equals acceleration. */
static double compute_force_error(const Simulation *simulation, TestDevice device)
{
    const BodyState *result = simulate_steps(simulation, device, 1);
    double squared_error = 0.0, squared_norm = 0.0;
    for (uint32_t i = 0; i < simulation->count; i += simulation->count / 200 | 1) {
        uint32_t body = simulation->count - 1 - i;
        ExactAcceleration exact = compute_exact_acceleration(simulation, body);
        Vec3 actual = result[body].velocity;
        squared_error +=
            pow(actual.x - exact.x, 2) + pow(actual.y - exact.y, 2) + pow(actual.z - exact.z, 2);
        squared_norm += exact.x * exact.x + exact.y * exact.y + exact.z * exact.z;
    }
    return sqrt(squared_error / squared_norm);
}

static void forces_match_double_precision_at_any_count(void **state)
{
    TestDevice device = get_test_device(state);
    static const uint32_t COUNTS[] = {2, 3, 17, 31, 33, 383, 385, 512, 513, 1031, 1537, 2048};
    for (size_t i = 0; i < TR_COUNT_OF(COUNTS); i++) {
        Simulation cloud = make_random_cloud(COUNTS[i], 1.0f);
        assert_near(compute_force_error(&cloud, device), 0.0, 2e-6);
        cloud.gravity.softening = 0.0f;
        assert_near(compute_force_error(&cloud, device), 0.0, 2e-6);
    }
}

/* The last count on each device needs several ring passes. */
static void forces_match_double_precision_in_large_clouds(void **state)
{
    TestDevice device = get_test_device(state);
    static const uint32_t ON_GPU[] = {10240, 65536, 100003, 1048576}, ON_CPU[] = {16001};
    const uint32_t *counts = device.is_gpu ? ON_GPU : ON_CPU;
    for (size_t i = 0; i < (device.is_gpu ? TR_COUNT_OF(ON_GPU) : TR_COUNT_OF(ON_CPU)); i++) {
        Simulation cloud = make_random_cloud(counts[i], 1.0f);
        double error = compute_force_error(&cloud, device);
        print_message("%u bodies: force error %.2g\n", counts[i], error);
        assert_near(error, 0.0, 2e-6);
    }
}

static void forces_match_double_precision_in_any_units(void **state)
{
    TestDevice device = get_test_device(state);
    static const struct {
        float length, mass, constant;
    } UNITS[] = {{10.0f, 5e10f, 6.67384e-11f},
                 {1e12f, 2e30f, 6.67384e-11f},
                 {1e20f, 1e37f, 6.67384e-11f},
                 {1e-15f, 1e-27f, 1.0f}};
    for (size_t u = 0; u < TR_COUNT_OF(UNITS); u++) {
        Simulation cloud = make_random_cloud(100, 1.0f);
        cloud.gravity.softening = 0.0f;
        cloud.gravity.constant = UNITS[u].constant;
        for (BodyState *body = cloud.initial_bodies; body < cloud.initial_bodies + cloud.count;
             body++) {
            body->position = vec3_scale(body->position, UNITS[u].length);
            body->mass *= UNITS[u].mass;
        }
        assert_near(compute_force_error(&cloud, device), 0.0, 2e-6);
    }
}

static void massless_bodies_accelerate_but_exert_no_force(void **state)
{
    TestDevice device = get_test_device(state);
    Simulation cloud = make_random_cloud(700, 1.0f);
    cloud.gravity.softening = 0.0f;
    for (uint32_t i = 1; i < cloud.count; i++)
        cloud.initial_bodies[i].mass = 0.0f;
    assert_near(compute_force_error(&cloud, device), 0.0, 2e-6);
    assert_near(vec3_length(simulate_steps(&cloud, device, 1)[0].velocity), 0.0, 0.0);
}

static void coincident_bodies_exert_no_mutual_force(void **state)
{
    const BodyState coincident[] = {{.mass = 5e10f}, {.mass = 5e10f}};
    Simulation simulation = make_simulation(coincident, 2, 1.0f);
    assert_memory_equal(simulate_steps(&simulation, get_test_device(state), 3), coincident,
                        sizeof coincident);
}

static void energy_matches_double_precision(void **state)
{
    TestDevice device = get_test_device(state);
    for (int softened = 0; softened < 2; softened++) {
        Simulation cloud = make_random_cloud(1031, 1.0f);
        cloud.gravity.softening = softened ? 0.5f : 0.0f;
        cloud.gravity.constant = 3.0f;
        double energy = 0.0;
        for (uint32_t i = 0; i < cloud.count; i++) {
            cloud.initial_bodies[i].velocity = vec3_make(1.0f, -2.0f, 2.0f);
            energy += 0.5 * cloud.initial_bodies[i].mass *
                      (9.0 + compute_exact_acceleration(&cloud, i).potential);
        }
        NbodyFixture fixture = nbody_fixture_open(&cloud, device);
        assert_near(nbody_fixture_get_metric(&fixture, "energy") / energy, 1.0, 1e-6);
        assert_near(nbody_fixture_get_metric(&fixture, "energy_drift"), 0.0, 0.0);
        assert_near(nbody_fixture_get_metric(&fixture, "interactions_per_s"), 1031.0 * 1031.0 / 0.5,
                    0.0);
        nbody_fixture_close(&fixture);
    }
}

int main()
{
    const struct CMUnitTest tests[] = {
        ON_EACH_DEVICE(forces_match_double_precision_at_any_count),
        ON_BOTH_DEVICES(forces_match_double_precision_in_large_clouds),
        ON_EACH_DEVICE(forces_match_double_precision_in_any_units),
        ON_EACH_DEVICE(massless_bodies_accelerate_but_exert_no_force),
        ON_EACH_DEVICE(coincident_bodies_exert_no_mutual_force),
        ON_EACH_DEVICE(energy_matches_double_precision),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
