/* The flock and nbody statements: their options, files, spheres and colours. */
#include "load_fixture.h"

#define LIGHT "material lamp light color 3.3 0.7 11.1  sides 1\n"
#define COLUMNS "Properties=species:S:1:pos:R:3:velo:R:3:mass:R:1\n"

static LoadResult load_with_bodies(const char *bodies, const char *text)
{
    write_temp_text("bodies.xyz", bodies);
    return load_text(format_text(GREY LIGHT "%s", text));
}

static Simulation load_simulation(const char *bodies, const char *text)
{
    const FlatScene scene = load_with_bodies(bodies, text).scene;
    return *get_simulation(&scene);
}

static void flock_options_override_default_rules(void **)
{
    FlatScene defaults = load_text(GREY "flock grey count 3").scene;
    FlockRules expected = {{5, 0.01f}, {3, 0.1f}, {5, 0.1f}, 100, 1, 0.2f, SEARCH_COHERENT, 0};
    assert_memory_equal(&get_simulation(&defaults)->flock, &expected, sizeof expected);
    assert_int_equal(get_simulation(&defaults)->kind, SIMULATION_FLOCK);
    assert_int_equal(get_simulation(&defaults)->steps_per_frame, 1);
    assert_int_equal(scene_get_last_frame(get_source(&defaults)), 299);

    LoadResult custom =
        load_text(GREY "flock grey count 3  cohesion 1 2  separation 3 4  alignment 5 6  "
                       "extent 7  speed 8  dt 9  search scattered  cells 8  steps 10  frames 11");
    expected = (FlockRules){{1, 2}, {3, 4}, {5, 6}, 7, 8, 9, SEARCH_SCATTERED, 8};
    assert_memory_equal(&get_simulation(&custom.scene)->flock, &expected, sizeof expected);
    assert_int_equal(get_simulation(&custom.scene)->steps_per_frame, 10);
    assert_int_equal(scene_get_last_frame(custom.source), 10);
    assert_int_equal(custom.info.frame_count, 11);
}

static void nbody_options_set_gravity_rules(void **)
{
    FlatScene custom =
        load_text(GREY "nbody grey count 3  gravity 2  softening 0  dt 4  method tree  theta 0.5")
            .scene;
    GravityRules expected = {2, 0, 4, GRAVITY_TREE, 0.5f};
    assert_memory_equal(&get_simulation(&custom)->gravity, &expected, sizeof expected);
    assert_int_equal(get_simulation(&custom)->kind, SIMULATION_NBODY);
}

static void bodies_are_last_spheres_and_transformed(void **)
{
    LoadResult result = load_with_bodies(
        "2\n\nH 1 0 0\nH 0 2 0\n",
        "camera from 1e6 0 9  at 1e6 0 0\n"
        "nbody lamp file bodies.xyz  radius 1000  scale 3  rotate z 90  translate 1e6 0 0\n"
        "sphere grey center 1e6 0 0  radius 1\n"
        "particles grey file bodies.xyz  translate 1e6 0 0\n");
    const FlatScene *scene = &result.scene;
    assert_int_equal(result.info.sphere_count, 5);
    assert_int_equal(scene->large_sphere_count, 0);
    assert_int_equal(flat_scene_get_first_body(scene), 3);
    assert_vector(to_file_position(scene, scene->spheres[3].center), 1e6, 3, 0, 1e-6);
    assert_vector(to_file_position(scene, scene->spheres[4].center), 1e6 - 6, 0, 0, 1e-6);
    assert_near(scene->spheres[4].radius, 3000, 0);
    assert_int_equal(scene->sphere_materials[4], 1);
    assert_vector(get_simulation(scene)->initial_bodies[1].position, 0, 2, 0, 0);
    assert_bounds(&result.info, (Vec3d){1e6 - 6, -1, -1}, (Vec3d){1e6 + 1, 3, 1});
}

static void default_camera_frames_flock_at_requested_size(void **)
{
    const FlatScene scene = load_or_fail(GREY "flock grey count 500  translate 900 0 0", "s.txt",
                                         (LoadOptions){.width = 100, .height = 400})
                                .scene;
    assert_int_equal(get_source(&scene)->width, 100);
    Vec3 right = vec3_cross(scene.view.forward, scene.view.up);
    double max_slope = 0.0, half_width = 0.25 * tan(0.5 * scene.view.fov * RADIANS_PER_DEGREE);
    for (uint32_t i = 0; i < scene.sphere_count; i++) {
        Vec3 offset = vec3_sub(scene.spheres[i].center, scene.view.position);
        max_slope =
            fmax(max_slope, fabsf(vec3_dot(offset, right) / vec3_dot(offset, scene.view.forward)));
    }
    assert_near(max_slope / half_width, 0.85, 0.1);
}

static void body_file_selects_columns_by_name_and_frame(void **)
{
    const char *file = "1\nProperties=masses:R:1:id:I:1:velocities:R:3:pos:R:3\n9 0  4 5 6  1 2 3\n"
                       "2\nProperties=pos:R:3:vel:R:3\n0 0 0 0 0 0\n1 1 1  7 8 9\n"
                       "1\nplain\nH 3 2 1\n";
    Simulation simulation = load_simulation(file, "nbody grey file bodies.xyz");
    assert_memory_equal(simulation.initial_bodies, (&(BodyState){{1, 2, 3}, 9, {4, 5, 6}, 0}),
                        sizeof(BodyState));
    simulation = load_simulation(file, "flock grey file bodies.xyz");
    assert_near(simulation.initial_bodies[0].mass, 1, 0);
    simulation = load_simulation(file, "nbody grey file bodies.xyz  frame 1");
    assert_int_equal(simulation.count, 2);
    assert_memory_equal(simulation.initial_bodies + 1, (&(BodyState){{1, 1, 1}, 1, {7, 8, 9}, 0}),
                        sizeof(BodyState));
    simulation = load_simulation(file, "nbody grey file bodies.xyz  frame 2");
    assert_memory_equal(simulation.initial_bodies, (&(BodyState){{3, 2, 1}, 1, {0, 0, 0}, 0}),
                        sizeof(BodyState));
    assert_contains(get_text_error(GREY "nbody grey file bodies.xyz  frame 3"),
                    "has no frame 3; the last is 2");
}

static void body_file_floats_round_trip(void **)
{
    enum { COUNT = 2000 };
    static BodyState expected[COUNT];
    TestRng rng = {3};
    TextBuilder file;
    text_builder_begin(&file);
    /* Parsing this number as a double first would round it to the next float up. */
    fprintf(file.stream, "%d\n" COLUMNS "H 7.038531e-26 -0 1e-45  0 0 0  0\n", COUNT);
    expected[0].position = vec3_make(7.038531e-26f, -0.0f, 1e-45f);
    for (int i = 1; i < COUNT; i++) {
        float v[7];
        fputs("H", file.stream);
        for (int k = 0; k < 7; k++) {
            v[k] = float_from_bits(rng_next_u32(&rng) % float_to_bits(1e17f));
            fprintf(file.stream, " %.9g", v[k]);
        }
        fputs("\n", file.stream);
        expected[i] = (BodyState){{v[0], v[1], v[2]}, v[6], {v[3], v[4], v[5]}, 0};
    }
    LoadResult result = load_with_bodies(text_builder_end(&file), "nbody grey file bodies.xyz");
    assert_memory_equal(get_simulation(&result.scene)->initial_bodies, expected, sizeof expected);
}

#define FOUR_BODIES                                                                                \
    "4\n" COLUMNS "H 0 0 0  0 0 0  64\nH 1 0 0  5 0 0  8\nH 2 0 0  0 1 0  1\nH 3 0 0  0 0 -3  0\n"

static Vec3 get_body_color(const FlatScene *scene, uint32_t body)
{
    return scene->materials[scene->sphere_materials[body]].color;
}

static void radius_scales_with_mass_and_star_overrides_style(void **)
{
    FlatScene scene =
        load_with_bodies(
            FOUR_BODIES,
            "nbody grey file bodies.xyz  radius 2  radius_mass 8  star lamp  color heading")
            .scene;
    const double radii[] = {4, 2, 1, 0.2};
    for (int i = 0; i < 4; i++) {
        assert_near(scene.spheres[i].radius, radii[i], 1e-6);
        assert_int_equal(scene.materials[scene.sphere_materials[i]].kind,
                         i ? MATERIAL_LAMBERTIAN : MATERIAL_LIGHT);
    }
    scene =
        load_with_bodies(FOUR_BODIES, "nbody grey star lamp 7  file bodies.xyz  radius 2").scene;
    assert_near(scene.spheres[0].radius, 7, 0);
    assert_near(scene.spheres[1].radius, 2, 0);
    assert_int_equal(scene.sphere_materials[1], 0);
}

static void body_color_encodes_speed_or_heading(void **)
{
    FlatScene scene =
        load_with_bodies(FOUR_BODIES, "nbody grey file bodies.xyz  color speed 1 5").scene;
    const uint32_t palette_indices[] = {0, 255, 0, 128};
    for (int i = 0; i < 4; i++)
        assert_int_equal(scene.sphere_materials[i], 2 + palette_indices[i]);
    assert_true(get_body_color(&scene, 0).z > get_body_color(&scene, 0).x &&
                get_body_color(&scene, 1).x > get_body_color(&scene, 1).z);

    scene = load_with_bodies(FOUR_BODIES, "flock grey file bodies.xyz  color heading").scene;
    assert_true(get_body_color(&scene, 1).x >
                2.0f * fmaxf(get_body_color(&scene, 1).y, get_body_color(&scene, 1).z));
    assert_true(get_body_color(&scene, 2).y >
                2.0f * fmaxf(get_body_color(&scene, 2).x, get_body_color(&scene, 2).z));
    assert_true(get_body_color(&scene, 3).z <
                0.5f * fminf(get_body_color(&scene, 3).x, get_body_color(&scene, 3).y));
    for (uint32_t i = 2; i < scene.material_count; i++)
        assert_vector(scene.materials[i].color, 0.5, 0.5, 0.5, 0.5);
}

static void emissive_palette_preserves_power(void **)
{
    const char *const colors[] = {"3.3 0.7 11.1", "0 0 0", "1 2 1", "1e18 1e18 1e18", "1e-40 0 0"};
    for (size_t i = 0; i < 2 * TR_COUNT_OF(colors); i++) {
        FlatScene scene =
            load_text(format_text("material l light color %s  sides 1\nflock l count 2  color %s",
                                  colors[i / 2], i % 2 ? "speed" : "heading"))
                .scene;
        assert_int_equal(scene.material_count,
                         1 + (i % 2 ? SPEED_PALETTE_SIZE : HEADING_PALETTE_SIZE));
        for (uint32_t k = 1; k < scene.material_count; k++) {
            Material material = scene.materials[k];
            assert_true(material.kind == MATERIAL_LIGHT && material.emitting_sides == 1);
            assert_true(vec3_max_component(vec3_negate(material.color)) <= 0.0f);
            assert_near(vec3_sum(material.color), vec3_sum(scene.materials[0].color), 0);
        }
    }
}

static void invalid_statement_reports_line(void **)
{
    write_temp_text("bodies.xyz", FOUR_BODIES);
    static const char *const cases[][2] = {
        {"flock grey", "either count or file"},
        {"flock grey count 2  file bodies.xyz", "either count or file"},
        {"flock grey count 0", "from 1 to 67108864 for count"},
        {"nbody grey count 1e9", "from 1 to 67108864 for count"},
        {"flock grey count 2  frame 3", "did you mean \"frames\""},
        {"flock grey count 2  steps 0", "for steps"},
        {"flock grey count 2  extent -1", "for extent"},
        {"flock grey count 2  cohesion 0 1", "for cohesion"},
        {"flock grey count 2  cells 9", "8 or 27"},
        {"flock grey count 2  search coherant", "did you mean \"coherent\""},
        {"flock grey count 2  color speed 2 1", "minimum speed first"},
        {"flock grey count 2  translate 1e19 0 0", "coordinate beyond"},
        {"flock grey count 2  radius 1e-30", "the radius is"},
        {"flock glass count 2  color speed", "a dielectric has no diffuse color"},
        {"nbody grey count 2  dt 0", "for dt"},
        {"nbody grey count 2  softening -1", "for softening"},
        {"nbody grey count 2  gravity nan", "for gravity"},
        {"nbody grey count 2  theta 3", "for theta"},
        {"nbody grey count 2  star sun", "the name of a material"},
        {"nbody grey count 2  ring 1 2", "require start disc"},
        {"nbody grey count 2  start disc  ring 2 1", "inner radius"},
        {"nbody grey start cube  file bodies.xyz", "either start or file"},
    };
    for (size_t i = 0; i < TR_COUNT_OF(cases); i++) {
        const char *message =
            get_text_error(format_text(GREY "material glass dielectric\n%s", cases[i][0]));
        assert_contains(message, "scene.txt:3: ");
        assert_contains(message, cases[i][1]);
    }
    assert_contains(get_text_error(GREY "flock grey count 1\nnbody grey count 1"), "only one");
}

static void invalid_body_file_reports_line(void **)
{
    static const char *const cases[][2] = {
        {"0\n\n", "bodies.xyz:2: expected from 1 to"},
        {"1\n" COLUMNS "H 0 0 0  0 0 0  -1\n", "bodies.xyz:3: expected a number from 0"},
        {"1\n" COLUMNS "H 0 0 0  0 nan 0  1\n", "for the velocity"},
        {"1\n" COLUMNS "H 0 1e39 0  0 0 0  1\n", "for the position"},
        {"1\n" COLUMNS "H 0 0 0  0 0 0\n", "the mass, but the line ends"},
        {"2\n" COLUMNS "H 0 0 0  0 0 0  1\n", "truncated"},
        {"1\n\nH 0 0 0\nH 1 1 1\n", "bodies.xyz:4: "},
    };
    for (size_t i = 0; i < TR_COUNT_OF(cases); i++) {
        write_temp_text("bodies.xyz", cases[i][0]);
        assert_contains(get_text_error(GREY "nbody grey file bodies.xyz"), cases[i][1]);
    }
}

static void mutated_statement_is_valid_or_rejected(void **)
{
    static const char text[] = GREY "nbody grey start disc ring 5 9 radius 1 radius_mass 2 star "
                                    "grey 3 color speed 0 1 scale 2 gravity 4 count 9";
    assert_mutations_handled("damaged.txt", text, sizeof text - 1);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flock_options_override_default_rules),
        cmocka_unit_test(nbody_options_set_gravity_rules),
        cmocka_unit_test(bodies_are_last_spheres_and_transformed),
        cmocka_unit_test(default_camera_frames_flock_at_requested_size),
        cmocka_unit_test(body_file_selects_columns_by_name_and_frame),
        cmocka_unit_test(body_file_floats_round_trip),
        cmocka_unit_test(radius_scales_with_mass_and_star_overrides_style),
        cmocka_unit_test(body_color_encodes_speed_or_heading),
        cmocka_unit_test(emissive_palette_preserves_power),
        cmocka_unit_test(invalid_statement_reports_line),
        cmocka_unit_test(invalid_body_file_reports_line),
        cmocka_unit_test(mutated_statement_is_valid_or_rejected),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
