/* Compares boids with analytic results and an all-pairs reference, and tests determinism. */
#include "flock_fixture.h"

#include "demos/flock/grid.h"

static void assert_separation_speed(float distance, double speed)
{
    Simulation flock = make_random_flock(2, 100.0f, 1);
    flock.initial_bodies[0].position = vec3_make(-1.0f, 7.0f, 3.0f);
    flock.initial_bodies[1].position = vec3_make(distance - 1.0f, 7.0f, 3.0f);
    const BodyState *result = run_flock(&flock, (FlockRunOptions){.steps = 1});
    assert_near(result[0].velocity.x, -speed, 1e-7);
    assert_near(result[1].velocity.x, speed, 1e-7);
    assert_near(result[0].position.x, -1.0 - 0.2 * speed, 1e-6);
    assert_step_matches_reference(flock, 1e-7);
}

static void pair_repels_when_close_and_attracts_when_farther(void **)
{
    assert_separation_speed(2.0f, 0.18);
    assert_separation_speed(4.0f, -0.04);
    assert_separation_speed(6.0f, 0.0);
}

static void single_boid_moves_linearly_and_wraps_at_boundary(void **)
{
    Simulation flock = make_random_flock(1, 10.0f, 1);
    flock.flock.dt = 0.25f;
    flock.initial_bodies[0].position = vec3_make(9.0f, 0.0f, -9.5f);
    flock.initial_bodies[0].velocity = vec3_make(0.5f, 0.25f, -0.5f);
    assert_bodies_equal(run_flock(&flock, (FlockRunOptions){.steps = 0}), flock.initial_bodies, 1);
    const BodyState expected = {{-9.625f, 0.75f, 9.125f}, 1.0f, {0.5f, 0.25f, -0.5f}, 0.0f};
    assert_bodies_equal(run_flock(&flock, (FlockRunOptions){.steps = 12}), &expected, 1);
}

static void all_searches_match_reference_initially_and_after_100_steps(void **)
{
    Simulation flock = make_random_flock(1001, 21.0f, 2);
    assert_step_matches_reference(flock, 1e-6);
    flock.initial_bodies = run_flock(&flock, (FlockRunOptions){.steps = 100});
    assert_step_matches_reference(flock, 1e-6);
}

static void random_distances_and_weights_match_reference(void **)
{
    TestRng rng = {3};
    for (uint32_t trial = 0; trial < 16; trial++) {
        Simulation flock = make_random_flock(1 + rng_next_u32(&rng) % 400,
                                             (float)rng_uniform(&rng, 2.0, 25.0), trial);
        SteeringTerm *terms[] = {&flock.flock.cohesion, &flock.flock.separation,
                                 &flock.flock.alignment};
        for (uint32_t u = 0; u < 3; u++) {
            terms[u]->distance = trial == u ? 0.0f : rng_uniform(&rng, 0.5, 6.0);
            terms[u]->weight = trial == u + 3 ? 0.0f : rng_uniform(&rng, -0.02, 0.04);
        }
        randomize_velocities(&flock, 0.7);
        assert_step_matches_reference(flock, 1e-6);
    }
}

static void sums_do_not_overflow_in_dense_clusters(void **)
{
    /* Two clusters of coincident boids at maximum speed, just within each other's radius. */
    Simulation flock = make_random_flock(1400, 20.0f, 4);
    for (uint32_t i = 0; i < flock.count; i++) {
        flock.initial_bodies[i].position = vec3_make(i % 2 ? 4.99f : 0.0f, 1.0f, 1.0f);
        flock.initial_bodies[i].velocity = vec3_make(0.0f, 1.0f, 0.0f);
    }
    assert_step_matches_reference(flock, 1e-6);
}

static void initial_state_beyond_extent_and_max_speed_matches_reference(void **)
{
    Simulation flock = make_random_flock(600, 22.0f, 5);
    flock.flock.half_extent = 11.0f;
    flock.initial_bodies[0].position = vec3_make(1e15f, -1e15f, 0.0f);
    randomize_velocities(&flock, 5.0);
    assert_step_matches_reference(flock, 1e-6);
}

static void any_domain_extent_matches_reference(void **)
{
    static const float EXTENTS[] = {0.01f, 2.0f, 300.0f, 1e5f, 1e7f, 1e20f};
    for (size_t i = 0; i < TR_COUNT_OF(EXTENTS); i++) {
        Simulation flock = make_random_flock(300, fminf(EXTENTS[i], 12.0f), i);
        flock.flock.half_extent = EXTENTS[i];
        /* Half are near a corner, where float precision is lowest. */
        Vec3 corner =
            vec3_splat(EXTENTS[i] > 12.0f && EXTENTS[i] < 1e6f ? EXTENTS[i] - 12.0f : 0.0f);
        for (uint32_t k = 0; k < flock.count; k += 2)
            flock.initial_bodies[k].position = vec3_add(flock.initial_bodies[k].position, corner);
        flock.flock.separation.weight = 0.02f;
        randomize_velocities(&flock, 0.5);
        assert_step_matches_reference(flock, 1e-6);
        assert_true(flock_grid_make(&flock.flock, flock.count).cell_count <=
                    4 * flock.count + 4096);
    }
}

static void result_is_independent_of_scheduling_and_restart(void **)
{
    Simulation flock = make_random_flock(9000, 45.0f, 6);
    randomize_velocities(&flock, 2.0);
    const BodyState *expected = run_flock(&flock, (FlockRunOptions){.steps = 13, .threads = 1});
    static const FlockRunOptions RUNS[] = {{13, 1, 3, 32}, {13, 5, 2, 1024}, {13, 12, 7, 100}};
    for (size_t i = 0; i < TR_COUNT_OF(RUNS); i++)
        assert_bodies_equal(run_flock(&flock, RUNS[i]), expected, flock.count);

    flock.initial_bodies = run_flock(&flock, (FlockRunOptions){.steps = 6});
    flock.flock.search = SEARCH_SCATTERED;
    assert_bodies_equal(run_flock(&flock, (FlockRunOptions){.steps = 7}), expected, flock.count);
}

static double compute_mean_velocity_length(const BodyState *bodies, uint32_t count)
{
    double x = 0.0, y = 0.0, z = 0.0;
    for (uint32_t i = 0; i < count; i++) {
        x += bodies[i].velocity.x;
        y += bodies[i].velocity.y;
        z += bodies[i].velocity.z;
    }
    return hypot(hypot(x, y), z) / count;
}

/* Expected values are from two other programs. One seed deviates by about 0.09 early, 0.01 late. */
static void large_flock_aligns_to_one_heading(void **)
{
    if (!is_running_on_gpu())
        skip_test("5100 steps of 100,000 boids need a GPU");
    enum { SEEDS = 8 };
    double early = 0.0, late = 0.0;
    for (uint64_t seed = 7; seed < 7 + SEEDS; seed++) {
        Simulation flock = make_random_flock(100000, 100.0f, seed);
        flock.initial_bodies = run_flock(&flock, (FlockRunOptions){.steps = 2100});
        early += compute_mean_velocity_length(flock.initial_bodies, flock.count) / SEEDS;
        late += compute_mean_velocity_length(run_flock(&flock, (FlockRunOptions){.steps = 3000}),
                                             flock.count) /
                SEEDS;
    }
    assert_near(early, 0.88, 0.09);
    assert_near(late, 0.97, 0.015);
}

/* At the same density. Random headings would leave the mean velocity near 0.05. */
static void small_flock_aligns_to_one_heading(void **)
{
    Simulation flock = make_random_flock(340, 15.0f, 8);
    assert_true(compute_mean_velocity_length(run_flock(&flock, (FlockRunOptions){.steps = 2100}),
                                             flock.count) > 0.88);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pair_repels_when_close_and_attracts_when_farther),
        cmocka_unit_test(single_boid_moves_linearly_and_wraps_at_boundary),
        cmocka_unit_test(all_searches_match_reference_initially_and_after_100_steps),
        cmocka_unit_test(random_distances_and_weights_match_reference),
        cmocka_unit_test(sums_do_not_overflow_in_dense_clusters),
        cmocka_unit_test(initial_state_beyond_extent_and_max_speed_matches_reference),
        cmocka_unit_test(any_domain_extent_matches_reference),
        cmocka_unit_test(result_is_independent_of_scheduling_and_restart),
        cmocka_unit_test(large_flock_aligns_to_one_heading),
        cmocka_unit_test(small_flock_aligns_to_one_heading),
    };
    return run_on_all_backends(tests, TR_COUNT_OF(tests));
}
