/* Checks the generated initial conditions against their physical invariants. */
#include "load_fixture.h"

#include "demos/demos.h"

static Simulation load_simulation(const char *statement)
{
    const FlatScene scene = load_text(format_text(GREY "%s\n", statement)).scene;
    return *get_simulation(&scene);
}

static Vec3d get_position(const Simulation *sim, uint32_t i)
{
    return vec3d_from_float(sim->initial_bodies[i].position);
}

static Vec3d get_velocity(const Simulation *sim, uint32_t i)
{
    return vec3d_from_float(sim->initial_bodies[i].velocity);
}

static void assert_center_of_mass_frame(const Simulation *sim, double expected_mass)
{
    Vec3d moment = {}, momentum = {};
    double mass = 0.0;
    for (uint32_t i = 0; i < sim->count; i++) {
        mass += sim->initial_bodies[i].mass;
        moment = vec3d_add(moment, vec3d_scale(get_position(sim, i), sim->initial_bodies[i].mass));
        momentum =
            vec3d_add(momentum, vec3d_scale(get_velocity(sim, i), sim->initial_bodies[i].mass));
    }
    assert_near(mass, expected_mass, 1e-6);
    assert_vector(moment, 0, 0, 0, 1e-6);
    assert_vector(momentum, 0, 0, 0, 1e-6);
}

static void assert_uniform_and_at_rest(const Simulation *sim, double extent)
{
    uint32_t in_octant[8] = {};
    double sum_of_squares = 0.0;
    for (uint32_t i = 0; i < sim->count; i++) {
        Vec3d p = get_position(sim, i);
        assert_true(vec3d_is_within(p, extent));
        assert_vector(get_velocity(sim, i), 0, 0, 0, 0);
        in_octant[(p.x > 0) + 2 * (p.y > 0) + 4 * (p.z > 0)]++;
        sum_of_squares += vec3d_dot(p, p);
    }
    assert_near(sum_of_squares / sim->count / (extent * extent), 1.0, 0.015);
    for (int octant = 0; octant < 8; octant++)
        assert_near((double)in_octant[octant] / sim->count, 0.125, 0.01);
}

static void flock_preset_is_uniform_and_at_rest(void **)
{
    Simulation sim = load_simulation("flock grey count 20000  extent 7");
    assert_uniform_and_at_rest(&sim, 7.0);
}

static void cube_preset_has_uniform_masses(void **)
{
    Simulation sim = load_simulation("nbody grey count 20000  start cube");
    assert_uniform_and_at_rest(&sim, 10.0);
    double sum_of_squares = 0.0;
    for (uint32_t i = 0; i < sim.count; i++) {
        assert_near(sim.initial_bodies[i].mass, 1.0, 0.5);
        sum_of_squares += pow(sim.initial_bodies[i].mass - 1.0, 2);
    }
    assert_near(sum_of_squares / sim.count, 1.0 / 12, 0.003);
    assert_near(sim.gravity.softening, 0.1, 1e-7);
}

static void plummer_preset_is_in_virial_equilibrium(void **)
{
    for (int gravity = 1; gravity <= 9; gravity += 8) {
        Simulation sim = load_simulation(format_text("nbody grey count 4000  gravity %d", gravity));
        assert_center_of_mass_frame(&sim, 1.0);
        double kinetic = 0.0, potential = 0.0, inner_mass = 0.0, mass = sim.initial_bodies[0].mass;
        for (uint32_t i = 0; i < sim.count; i++) {
            kinetic += 0.5 * mass * vec3d_dot(get_velocity(&sim, i), get_velocity(&sim, i));
            inner_mass += vec3d_length(get_position(&sim, i)) < 0.7686 ? mass : 0.0;
            for (uint32_t j = 0; j < i; j++)
                potential -= gravity * mass * mass /
                             vec3d_length(vec3d_sub(get_position(&sim, i), get_position(&sim, j)));
        }
        assert_near(-2.0 * kinetic / potential, 1.0, 0.04);
        assert_near((kinetic + potential) / gravity, -0.25, 0.02);
        assert_near(inner_mass, 0.5, 0.03);
        assert_near(sim.gravity.dt, 0.025 / sqrt(gravity), 1e-8);
    }
}

static void assert_circular_orbits(const Simulation *sim, double gravity, double softening)
{
    assert_near(sim->initial_bodies[0].mass, 5e10, 5e3);
    assert_vector(get_position(sim, 0), 0, 0, 0, 0);
    for (uint32_t i = 1; i < sim->count; i++) {
        double r = vec3d_length(get_position(sim, i)), speed = vec3d_length(get_velocity(sim, i));
        double acceleration = gravity * 5e10 * r / pow(r * r + softening * softening, 1.5);
        assert_near(speed * speed / r / acceleration, 1.0, 1e-5);
        Vec3d axis = vec3d_cross(get_position(sim, i), get_velocity(sim, i));
        assert_vector(vec3d_scale(axis, 1.0 / (r * speed)), 0, 1, 0, 1e-6);
    }
}

static void disc_preset_has_circular_orbits(void **)
{
    Simulation disc = load_simulation("nbody grey count 500  start disc");
    assert_circular_orbits(&disc, 6.67384e-11, 1.0);
    assert_near(disc.initial_bodies[499].mass, 3e8, 0);
    assert_near(disc.gravity.dt, 0.2, 1e-7);

    Simulation ring = load_simulation(
        "nbody grey count 500  start disc  gravity 2  softening 0  ring 20 30  planet_mass 7");
    assert_circular_orbits(&ring, 2.0, 0.0);
    for (uint32_t i = 1; i < ring.count; i++) {
        assert_near(vec3d_length(get_position(&ring, i)), 25.0, 5.0001);
        assert_near(ring.initial_bodies[i].mass, 7, 0);
    }
}

static void galaxies_preset_is_bound_and_prograde(void **)
{
    Simulation sim = load_simulation("nbody grey count 5001  start galaxies");
    assert_center_of_mass_frame(&sim, 2.0);
    Vec3d separation = vec3d_sub(get_position(&sim, 0), get_position(&sim, 1));
    Vec3d relative_velocity = vec3d_sub(get_velocity(&sim, 0), get_velocity(&sim, 1));
    Vec3d orbit_axis = vec3d_cross(separation, relative_velocity);
    assert_true(vec3d_dot(separation, relative_velocity) < 0.0);
    double semi_major_axis = 1.0 / (2.0 / vec3d_length(separation) -
                                    vec3d_dot(relative_velocity, relative_velocity) / 2.0);
    double eccentricity = sqrt(1.0 - vec3d_dot(orbit_axis, orbit_axis) / (2.0 * semi_major_axis));
    assert_near(eccentricity, 0.5, 1e-4);
    assert_near(semi_major_axis * (1.0 - eccentricity), 1.1, 1e-4);
    for (uint32_t i = 2; i < sim.count; i++) {
        Vec3d offset = vec3d_sub(get_position(&sim, i), get_position(&sim, i % 2));
        Vec3d spin =
            vec3d_cross(offset, vec3d_sub(get_velocity(&sim, i), get_velocity(&sim, i % 2)));
        assert_true(vec3d_length(offset) < 1.01);
        assert_true(vec3d_length(offset) < 0.1 || vec3d_dot(spin, orbit_axis) > 0.0);
    }
}

static const char *const PRESET_STATEMENTS[] = {"flock grey", "nbody grey", "nbody grey start disc",
                                                "nbody grey start galaxies",
                                                "nbody grey start cube"};

static void presets_with_few_bodies_are_valid(void **)
{
    for (size_t kind = 0; kind < TR_COUNT_OF(PRESET_STATEMENTS); kind++)
        for (uint32_t count = 1; count <= 5; count++) {
            const FlatScene scene = load_text(format_text(GREY "%s count %u  color speed",
                                                          PRESET_STATEMENTS[kind], count))
                                        .scene;
            const Simulation sim = *get_simulation(&scene);
            assert_true(scene.body_style.max_speed > scene.body_style.min_speed);
            for (uint32_t i = 0; i < count; i++)
                assert_true(vec3d_is_within(get_position(&sim, i), 100) &&
                            vec3d_is_within(get_velocity(&sim, i), 10) &&
                            sim.initial_bodies[i].mass > 0.0f);
        }
}

static bool are_initial_states_equal(const char *statement, uint64_t seed, const char *other,
                                     uint64_t other_seed)
{
    Scene *scenes[2];
    for (int i = 0; i < 2; i++) {
        Error error;
        ThreadPool *thread_pool = thread_pool_create(1 + 3 * i);
        const char *text = format_text(GREY "%s count 70000", i ? other : statement);
        const LoadOptions options = {.seed = i ? other_seed : seed,
                                     .extra_statements = DEMO_STATEMENTS};
        scenes[i] = scene_load("s.txt", text, &options, thread_pool, &error);
        assert_non_null(scenes[i]);
        thread_pool_destroy(thread_pool);
    }
    const void *first = scenes[0]->bodies.initial_states,
               *second = scenes[1]->bodies.initial_states;
    bool is_equal = memcmp(first, second, 70000 * sizeof(BodyState)) == 0;
    scene_free(scenes[0]);
    scene_free(scenes[1]);
    return is_equal;
}

static void initial_state_depends_only_on_seed(void **)
{
    for (size_t kind = 0; kind < TR_COUNT_OF(PRESET_STATEMENTS); kind++) {
        const char *statement = PRESET_STATEMENTS[kind];
        assert_true(are_initial_states_equal(statement, 5, format_text("%s seed 5", statement), 6));
        assert_false(are_initial_states_equal(statement, 5, statement, 6));
    }
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flock_preset_is_uniform_and_at_rest),
        cmocka_unit_test(cube_preset_has_uniform_masses),
        cmocka_unit_test(plummer_preset_is_in_virial_equilibrium),
        cmocka_unit_test(disc_preset_has_circular_orbits),
        cmocka_unit_test(galaxies_preset_is_bound_and_prograde),
        cmocka_unit_test(presets_with_few_bodies_are_valid),
        cmocka_unit_test(initial_state_depends_only_on_seed),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
