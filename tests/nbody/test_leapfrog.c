/* Orbits with known solutions, and determinism. */
#include "nbody/fixture.h"

#include "demos/nbody/tree.h"

static constexpr double EIGHT_PERIOD = 6.32591398;
static constexpr double EIGHT_ENERGY = -1.28714199;

static Simulation make_figure_eight(uint32_t steps_per_period)
{
    const Vec3 position = {0.97000436f, -0.24308753f, 0.0f};
    const Vec3 center_velocity = {-0.93240737f, -0.86473146f, 0.0f},
               outer_velocity = vec3_scale(center_velocity, -0.5f);
    const BodyState bodies[] = {
        {.position = position, .mass = 1.0f, .velocity = outer_velocity},
        {.position = vec3_negate(position), .mass = 1.0f, .velocity = outer_velocity},
        {.mass = 1.0f, .velocity = center_velocity}};
    return make_simulation(bodies, 3, (float)(EIGHT_PERIOD / steps_per_period));
}

static double compute_period_error(uint32_t steps, TestDevice device)
{
    Simulation eight = make_figure_eight(steps);
    return vec3_length(simulate_steps(&eight, device, steps)[2].position);
}

/* Returns the maximum |dE/E|, sampled `checks_per_period` times per period. */
static double compute_max_drift(uint32_t steps, uint32_t periods, uint32_t checks_per_period,
                                TestDevice device)
{
    Simulation eight = make_figure_eight(steps);
    NbodyFixture fixture = nbody_fixture_open(&eight, device);
    assert_near(nbody_fixture_get_metric(&fixture, "energy"), EIGHT_ENERGY, 1e-6);
    double max_drift = 0.0;
    for (uint32_t check = 0; check < periods * checks_per_period; check++) {
        nbody_fixture_advance(&fixture, steps / checks_per_period);
        max_drift = fmax(max_drift, fabs(nbody_fixture_get_metric(&fixture, "energy_drift")));
    }
    nbody_fixture_close(&fixture);
    return max_drift;
}

/* In double precision the position error is 1.99e-4 at 1000 steps (REBOUND), and 3.159e-3 at 250
 * and 7.93e-4 at 500 (the same method in numpy). Rounding to floats changes the energy, and so the
 * period: numpy in single precision differs from those values by up to 4e-5. */
static void figure_eight_converges_at_second_order(void **state)
{
    TestDevice device = get_test_device(state);
    const double rounding = 6e-5;
    assert_near(compute_period_error(250, device), 3.159e-3, rounding);
    assert_near(compute_period_error(500, device), 7.93e-4, rounding);
    assert_near(compute_period_error(1000, device), 1.99e-4, rounding);
}

/* In double precision |dE/E| stays under 2.0e-6 at 1000 steps per period. Rounding the bodies to
 * floats adds a random walk of up to 6e-8 per step, which is as large within one period. So the
 * truncation error is checked where it is 100 and 25 times that, and the long run's tolerance is
 * three standard deviations of the random walk. */
static void figure_eight_conserves_energy(void **state)
{
    TestDevice device = get_test_device(state);
    double coarse = compute_max_drift(100, 1, 100, device),
           fine = compute_max_drift(200, 1, 100, device);
    double long_run = compute_max_drift(1000, 100, 4, device);
    print_message("drift %.3g, %.3g; in 100 periods %.3g\n", coarse, fine, long_run);
    assert_near(coarse, 100 * 2.0e-6, 2e-5);
    assert_near(coarse / fine, 4.0, 0.3);
    assert_near(long_run, 0.0, 2.0e-6 + 3 * 6e-8 * sqrt(1e5));
}

static void circular_orbit_has_kepler_period(void **state)
{
    const double constant = 6.67384e-11, star_mass = 5e10, radius = 50.0;
    double speed = sqrt(constant * star_mass / radius), half_period = M_PI * radius / speed;
    const BodyState bodies[] = {
        {.mass = (float)star_mass},
        {.position = {(float)radius, 0.0f, 0.0f}, .velocity = {0.0f, (float)speed, 0.0f}}};
    Simulation orbit = make_simulation(bodies, 2, (float)(half_period / 3000));
    orbit.gravity.constant = (float)constant;
    Vec3 opposite = simulate_steps(&orbit, get_test_device(state), 3000)[1].position;
    assert_near(opposite.x, -radius, 2e-3);
    assert_near(opposite.y, 0.0, 2e-3);
    assert_near(opposite.z, 0.0, 0.0);
}

static void single_body_has_constant_velocity(void **state)
{
    const BodyState body = {.mass = 2.0f, .velocity = {1.0f, -2.0f, 0.5f}};
    Simulation simulation = make_simulation(&body, 1, 0.25f);
    NbodyFixture fixture = nbody_fixture_open(&simulation, get_test_device(state));
    nbody_fixture_advance(&fixture, 8);
    const BodyState expected = {{2.0f, -4.0f, 1.0f}, body.mass, body.velocity, 0.0f};
    assert_memory_equal(nbody_fixture_get_bodies(&fixture), &expected, sizeof expected);
    assert_near(nbody_fixture_get_metric(&fixture, "energy"), 5.25, 0.0);
    assert_near(nbody_fixture_get_metric(&fixture, "energy_drift"), 0.0, 0.0);
    nbody_fixture_close(&fixture);
}

static void assert_deterministic(Simulation cloud, TestDevice device)
{
    size_t bytes = cloud.count * sizeof(BodyState);
    const BodyState *expected = simulate_steps(&cloud, device, 6);

    static const uint32_t BLOCKS[] = {32, 100, 512, 1024};
    for (int i = 0; i < (device.is_gpu ? 4 : 2); i++) {
        TestDevice varied = device;
        varied.threads = 1 + 4 * i;
        varied.block_threads = BLOCKS[i];
        assert_memory_equal(simulate_steps(&cloud, varied, 6), expected, bytes);
    }

    NbodyFixture fixture = nbody_fixture_open(&cloud, device);
    nbody_fixture_advance(&fixture, 1);
    nbody_fixture_advance(&fixture, 0);
    nbody_fixture_get_metric(&fixture, "energy");
    nbody_fixture_advance(&fixture, 3);
    Simulation restarted = cloud;
    restarted.initial_bodies = nbody_fixture_get_bodies(&fixture);
    nbody_fixture_advance(&fixture, 2);
    assert_memory_equal(nbody_fixture_get_bodies(&fixture), expected, bytes);
    nbody_fixture_close(&fixture);
    assert_memory_equal(simulate_steps(&restarted, device, 2), expected, bytes);
}

/* The cloud expands, so the restarted run chooses different units. */
static void direct_solver_is_independent_of_scheduling_and_restart(void **state)
{
    TestDevice device = get_test_device(state);
    Simulation cloud = make_random_cloud(1777, 0.05f);
    for (uint32_t i = 0; i < cloud.count; i++)
        cloud.initial_bodies[i].velocity = vec3_scale(cloud.initial_bodies[i].position, 8.0f);
    assert_deterministic(cloud, device);
    cloud.gravity.softening = 0.0f;
    assert_deterministic(cloud, device);
}

static void tree_solver_is_independent_of_scheduling_and_restart(void **state)
{
    Simulation cloud = make_random_cloud(1777, 0.05f);
    for (uint32_t i = 0; i < cloud.count; i++)
        cloud.initial_bodies[i].velocity = vec3_scale(cloud.initial_bodies[i].position, 8.0f);
    cloud.gravity.method = GRAVITY_TREE;
    assert_deterministic(cloud, get_test_device(state));
}

static void both_solvers_conserve_energy_in_collapse(void **state)
{
    TestDevice device = get_test_device(state);
    Simulation cloud = make_random_cloud(1000, 0.01f);
    cloud.gravity.softening = 0.5f;
    NbodyFixture direct = nbody_fixture_open(&cloud, device);
    Simulation by_tree = cloud;
    by_tree.gravity.method = GRAVITY_TREE;
    NbodyFixture tree = nbody_fixture_open(&by_tree, device);
    nbody_fixture_advance(&direct, 50);
    nbody_fixture_advance(&tree, 50);
    assert_near(nbody_fixture_get_metric(&direct, "energy_drift"), 0.0, 1e-4);
    assert_near(nbody_fixture_get_metric(&tree, "energy_drift"), 0.0, 1e-3);
    assert_near(nbody_fixture_get_metric(&tree, "energy") /
                    nbody_fixture_get_metric(&direct, "energy"),
                1.0, 1e-3);
    assert_near(nbody_fixture_get_metric(&direct, "tree"), 0.0, 0.0);
    assert_near(nbody_fixture_get_metric(&tree, "tree"), 1.0, 0.0);
    nbody_fixture_close(&direct);
    nbody_fixture_close(&tree);
}

static void auto_method_selects_tree_at_crossover_count(void **state)
{
    TestDevice device = get_test_device(state);
    uint32_t crossover = device.is_gpu ? TREE_MIN_BODIES_GPU : TREE_MIN_BODIES_CPU;
    for (uint32_t count = crossover - 1; count <= crossover; count++) {
        Simulation cloud = make_random_cloud(count, 0.01f);
        cloud.gravity.method = GRAVITY_AUTO;
        NbodyFixture fixture = nbody_fixture_open(&cloud, device);
        assert_near(nbody_fixture_get_metric(&fixture, "tree"), count == crossover, 0.0);
        nbody_fixture_close(&fixture);
    }
}

static void overflow_is_an_error(void **state)
{
    TestDevice device = get_test_device(state);
    Simulation cloud = make_random_cloud(300, 1e10f);
    cloud.gravity.constant = 1e20f;
    for (int by_tree = 0; by_tree < 2; by_tree++) {
        cloud.gravity.method = by_tree ? GRAVITY_TREE : GRAVITY_DIRECT;
        NbodyFixture fixture = nbody_fixture_open(&cloud, device);
        Error error;
        assert_false(fixture.simulator->advance(fixture.state, 5, &error));
        assert_contains(error.message, "no longer finite");
        nbody_fixture_close(&fixture);
    }
}

int main()
{
    const struct CMUnitTest tests[] = {
        ON_EACH_DEVICE(figure_eight_converges_at_second_order),
        ON_BOTH_DEVICES(figure_eight_conserves_energy),
        ON_EACH_DEVICE(circular_orbit_has_kepler_period),
        ON_EACH_DEVICE(single_body_has_constant_velocity),
        ON_EACH_DEVICE(direct_solver_is_independent_of_scheduling_and_restart),
        ON_BOTH_DEVICES(tree_solver_is_independent_of_scheduling_and_restart),
        ON_BOTH_DEVICES(both_solvers_conserve_energy_in_collapse),
        ON_BOTH_DEVICES(auto_method_selects_tree_at_crossover_count),
        ON_EACH_DEVICE(overflow_is_an_error),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
