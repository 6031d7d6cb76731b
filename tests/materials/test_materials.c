/* Reflection, absorption and emission of materials. */
#include "texture_fixture.h"

#define UNIT_SPHERE "sphere subject center 0 0 0  radius 1\n"

/* The same environment, with BSDF sampling only and with light sampling too. */
static const char *const white_environments[] = {WHITE_SKY, "sky image file white.png\n"};

/* The sphere just fills the view, so grazing angles are included. */
static TestImage render_furnace(size_t environment_index, const char *material)
{
    write_png("white.png", 1, 1, 1, 8, BYTES(255));
    write_random_normal_map();
    return render_scene("size 16 16\nsamples 256\ndepth 1000\n%s"
                        "camera from 1 2 4  at 0 0 0  fov 22\n"
                        "texture bumps image file bumps.png\nmaterial subject %s\n" UNIT_SPHERE,
                        white_environments[environment_index], material);
}

static void assert_furnace(const char *material, double min_mean, double max_mean)
{
    for (size_t environment_index = 0; environment_index < TR_COUNT_OF(white_environments);
         environment_index++) {
        TestImage image = render_furnace(environment_index, material);
        double mean = image_compute_mean(&image), min_value = image_compute_min(&image);
        if (!(mean >= min_mean && mean <= max_mean && min_value > 0.6 * min_mean))
            fail_test("%s%s: mean %g, darkest %g", white_environments[environment_index], material,
                      mean, min_value);
    }
}

static void white_materials_in_furnace_conserve_energy(void **)
{
    const char *const materials[] = {
        "lambertian color 1 1 1",
        "metal color 1 1 1",
        "dielectric",
        "medium density 2",
        "pbr roughness 0",
        "pbr roughness 0.5",
        "pbr roughness 1  ior 2",
        "pbr metallic 1  roughness 0",
        "pbr metallic 1  roughness 0.4",
        "pbr metallic 1  roughness 1",
        "pbr metallic 0.5  coat 1",
        "pbr coat 0.7  coat_roughness 0.6",
        "pbr transmission 1  roughness 0",
        "pbr transmission 0.5  roughness 0",
        "pbr transmission 1  roughness 0.6  thin",
        "lambertian color 1 1 1  normal_map bumps",
        "metal color 1 1 1  normal_map bumps",
        "dielectric normal_map bumps",
        "pbr coat 1  normal_map bumps",
        "pbr metallic 1  roughness 0.3  normal_map bumps",
    };
    for (size_t i = 0; i < TR_COUNT_OF(materials); i++)
        assert_furnace(materials[i], 0.99, 1.01);
}

static void rough_glass_in_furnace_conserves_energy(void **)
{
    const char *const materials[] = {
        "dielectric roughness 0.1",           "dielectric roughness 0.3",
        "dielectric roughness 0.6  ior 1.33", "dielectric roughness 1",
        "dielectric roughness 0.5  ior 0.7",  "dielectric roughness 0.5  ior 2.4",
        "pbr transmission 0.5  coat 1"};
    for (size_t i = 0; i < TR_COUNT_OF(materials); i++)
        assert_furnace(materials[i], 0.98, 1.02);
}

static void smooth_black_pbr_matches_fresnel_reflectance(void **)
{
    assert_mean(render_scene(PROBE WHITE_SKY "%smaterial m pbr color 0 0 0  roughness 0  ior 2\n"
                                             "quad m " FLOOR,
                             format_origin_camera(0)),
                compute_fresnel(0, 2), 0.001);
}

/* Normal incidence through a slab of thickness 3 with IOR 1. */
static TestImage render_through_slab(const char *material)
{
    return render_scene(PROBE WHITE_SKY "%smaterial m %s\nbox m min -9 -3 -9  max 9 0 9",
                        format_origin_camera(0), material);
}

static void dielectric_absorption_follows_beer_lambert_law(void **)
{
    assert_color(render_through_slab("dielectric ior 1  absorption 1 0.8 0.5  distance 1.5"), 1,
                 0.64, 0.25, 1e-3);
    assert_color(
        render_through_slab("pbr transmission 1  roughness 0  ior 1  absorption 1 0.8 0.5"), 1,
        0.512, 0.125, 2e-3);
    assert_color(render_through_slab("dielectric ior 1  color 1 0.8 0.5"), 1, 0.64, 0.25, 1e-3);
}

/* Instanced emitters are not sampled as lights, so instancing one disables light sampling. */
static void emitters_match_with_and_without_light_sampling(void **)
{
    write_png("glow.png", 2, 2, 3, 8, BYTES(255, 0, 0, 0, 255, 0, 0, 0, 255, 255, 255, 255));
    write_sphere_mesh("ball.ply", 3, false);
    const char *const materials[] = {"pbr color 0 0 0  emission 1 0.5 0.2", "light texture glow",
                                     "lambertian color 0 0 0  emission_map glow  sides 1",
                                     "light color 1 1 1  alpha_map glow"};
    const char *const shapes[] = {"quad m corner -1 1 -1  u 3 0 0  v 0 0 2",
                                  "sphere m center 0.3 1.7 0.2  radius 1",
                                  "mesh m file ball.ply  translate 0.3 1.7 0.2"};
    for (size_t i = 0; i < TR_COUNT_OF(materials) * TR_COUNT_OF(shapes); i++) {
        const char *shape = shapes[i % TR_COUNT_OF(shapes)],
                   *base_scene =
                       format_text("size 16 16\nsamples 256\ndepth 2\n" BLACK_SKY
                                   "%stexture glow image file glow.png\nmaterial m %s\n"
                                   "quad white " FLOOR "\n",
                                   format_origin_camera(30), materials[i / TR_COUNT_OF(shapes)]);
        TestImage bsdf_sampled = render_scene("%sobject o\n%s\nend\ninstance o", base_scene, shape);
        assert_true(image_compute_mean(&bsdf_sampled) > 0.05);
        assert_color(render_scene("%s%s", base_scene, shape),
                     image_compute_channel_mean(&bsdf_sampled, 0),
                     image_compute_channel_mean(&bsdf_sampled, 1),
                     image_compute_channel_mean(&bsdf_sampled, 2), 0.004);
    }
}

/* Radiance is emission / (1 - albedo). */
static void emissive_enclosure_matches_geometric_series(void **)
{
    assert_mean(render_scene(PROBE SQUARE_CAMERA
                             "material m lambertian color 0.5 0.5 0.5  emission 0.2 0.2 0.2\n"
                             "box m min -2 -2 -2  max 2 2 2"),
                0.4, PROBE_TOLERANCE);
}

static void material_chart_is_identical_for_any_tile_size_and_thread_count(void **)
{
    if (get_current_options().mode == MODE_HYBRID)
        return; /* the devices round differently */
    const char *text = format_text("%s\nsize 48 27\nsamples 24\nsun from 1 2 1  color 1 1 1\n"
                                   "point from 0 4 0  color 9 9 9\n",
                                   read_file(get_source_path("scenes/materials.txt"), nullptr));
    RenderOptions options = get_current_options();
    TestImage expected = render_text(text, options);
    for (uint32_t tile_size = 1; tile_size < 50; tile_size *= 7) {
        options.thread_count = (int)tile_size % 4;
        options.tile_width = options.tile_height = tile_size;
        assert_memory_equal(render_text(text, options).rgb, expected.rgb, sizeof(float[27][48][3]));
    }
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(white_materials_in_furnace_conserve_energy),
        cmocka_unit_test(rough_glass_in_furnace_conserves_energy),
        cmocka_unit_test(smooth_black_pbr_matches_fresnel_reflectance),
        cmocka_unit_test(dielectric_absorption_follows_beer_lambert_law),
        cmocka_unit_test(emitters_match_with_and_without_light_sampling),
        cmocka_unit_test(emissive_enclosure_matches_geometric_series),
        cmocka_unit_test(material_chart_is_identical_for_any_tile_size_and_thread_count),
    };
    return run_in_all_modes(tests);
}
