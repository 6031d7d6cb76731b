/* Bugs that other renderers have shipped, for features that tests/render does not cover. */
#include "image/image.h"
#include "render/fixture.h"
#include "render/scene_fixtures.h"

#define SMALL_RENDER "size 16 16\nsamples 64\n"
#define SPHERE_CAMERA "camera from 1 2 4  at 0 0 0  fov 25\n"

/* Defines the texture `name` as a single texel. */
static const char *define_constant_texture(const char *name, uint8_t red, uint8_t green,
                                           uint8_t blue)
{
    Error error;
    Image image = {.width = 1, .height = 1, .srgb = (uint8_t[]){red, green, blue}};
    if (!image_write(make_temp_path(format_text("%s.png", name)), &image, &error))
        fail_test("%s", error.message);
    return format_text("texture %s image file %s.png\n", name, name);
}

/* The left pixel covers a wall so close to a light that its radiance overflows; the right covers
 * the sky. */
static void non_finite_sample_is_dropped_and_counted(void **)
{
    const char *path = write_temp_text(
        "overflow.txt", add_scene_fixtures("size 2 1\nsamples 64\n" WHITE_SKY
                                           "camera from 0 0 1e-9  at 0 0 0  fov 0.3\n"
                                           "quad white corner 0 -1e-9 0  u -1e-9 0 0  v 0 2e-9 0\n"
                                           "point from 0 0 5e-12  color 1e18 1e18 1e18"));
    const char *output = make_temp_path("overflow.pfm");
    ProcessResult result = process_run((ProcessSpec){
        .argv = ARGV(get_program_path(), get_current_mode_name(), path, "-o", output)});
    assert_int_equal(result.status, 0);
    assert_contains(result.err, "dropped 64 samples");
    size_t size;
    const char *bytes = read_file(output, &size);
    const float expected[] = {0, 0, 0, 1, 1, 1};
    assert_memory_equal(bytes + size - sizeof expected, expected, sizeof expected);
}

/* Returns the mean radiance under a white environment. `material` may use the texture `void`. */
static double render_furnace_mean(double degrees, const char *material, const char *shape)
{
    TestImage image = render_scene(SMALL_RENDER WHITE_SKY "%s%smaterial subject %s\n%s",
                                   format_origin_camera(degrees),
                                   define_constant_texture("void", 128, 128, 128), material, shape);
    return image_compute_mean(&image);
}

static void degenerate_normals_and_grazing_angles_conserve_energy(void **)
{
    skip_unless_assimp();
    /* A zero-area triangle joins the square's halves, the normals are zero, and the UVs are
     * constant. */
    write_temp_text("flat.obj",
                    "v -1 0 1\nv 1 0 1\nv 1 0 -1\nv -1 0 -1\nv 0 0 0\nvt 0.5 0.5\nvn 0 0 0\n"
                    "f 1/1/1 2/1/1 3/1/1\nf 1/1/1 3/1/1 4/1/1\nf 1/1/1 5/1/1 3/1/1\n");
    const char *const materials[] = {"lambertian color 1 1 1  normal_map void",
                                     "pbr normal_map void  emission 1e-6 0 0  coat 1",
                                     "pbr metallic 1  roughness 0",
                                     "pbr transmission 1  roughness 0  thin", "dielectric ior 1.5"};
    const char *const shapes[] = {"mesh subject file flat.obj", "quad subject " FLOOR};
    for (size_t i = 0; i < TR_COUNT_OF(materials); i++)
        for (size_t k = 0; k < TR_COUNT_OF(shapes); k++) {
            assert_near(render_furnace_mean(0, materials[i], shapes[k]), 1, 0.01);
            assert_near(render_furnace_mean(89.9, materials[i], shapes[k]), 1, 0.01);
        }
}

/* The BSDF models single scattering only, so it loses the masked energy. */
static void rough_dielectric_at_grazing_angle_is_finite_without_gain(void **)
{
    const char *const materials[] = {"dielectric ior 1.5  roughness 0.01",
                                     "dielectric ior 1  roughness 0.1"};
    for (size_t i = 0; i < TR_COUNT_OF(materials); i++)
        assert_near(render_furnace_mean(89.9, materials[i], "quad subject " FLOOR), 0.9, 0.1);
}

static void point_light_on_surface_drops_no_samples(void **)
{
    TestImage image =
        render_scene(SMALL_RENDER WHITE_SKY SPHERE_CAMERA "quad grey " FLOOR "\n"
                                                          "point from 0 0 0  color 1 1 1");
    assert_near(image_compute_mean(&image), 0.5, PROBE_TOLERANCE);
}

static void instanced_sphere_at_10000_radii_shades_uniformly(void **)
{
    TestImage image = render_scene(SMALL_RENDER WHITE_SKY
                                   "camera from 0 0 0  at 6000 0 8000  fov 0.008\n"
                                   "object ball\nsphere grey center 0 0 0  radius 50\nend\n"
                                   "instance ball scale 0.02  rotate x 30  translate 6000 0 8000\n"
                                   "instance ball scale 0.02  translate -6000 0 -8000");
    assert_near(image_compute_min(&image), 0.5, 1e-3);
    assert_near(image_compute_max(&image), 0.5, 1e-3);
}

static void instanced_smooth_pbr_glass_conserves_energy(void **)
{
    const char *const shapes[] = {"sphere clear center 0 0 0  radius 1",
                                  "box clear min -0.6 -0.6 -0.6  max 0.6 0.6 0.6",
                                  "mesh clear file gem.ply"};
    write_sphere_mesh("gem.ply", 3, false);
    for (size_t i = 0; i < TR_COUNT_OF(shapes) * 2; i++) {
        TestImage image =
            render_scene(SMALL_RENDER "depth 1000\n" WHITE_SKY SPHERE_CAMERA
                                      "material clear pbr transmission 1  roughness 0\n"
                                      "object gem\n%s\nend\ninstance gem scale %d\n"
                                      "instance gem translate 0 0 9",
                         shapes[i / 2], i % 2 ? -1 : 1);
        assert_near(image_compute_mean(&image), 1, 0.002);
        assert_near(image_compute_min(&image), 1, 0.05);
    }
}

/* At 60 degrees the outside reflects little; a flipped normal would cause total internal
 * reflection. */
static void mirrored_dielectric_instance_preserves_orientation(void **)
{
    const char *const shapes[] = {"sphere subject center 0 1 0  radius 1",
                                  "box subject min -1 0 -1  max 1 1 1"};
    for (size_t i = 0; i < TR_COUNT_OF(shapes) * 2; i++)
        assert_mean(render_scene(PROBE WHITE_SKY
                                 "depth 2\n%smaterial subject dielectric roughness %g\n"
                                 "object lens\n%s\nend\ninstance lens scale -1\n"
                                 "instance lens translate 0 -9 0",
                                 format_origin_camera(60), i % 2 ? 0.01 : 0, shapes[i / 2]),
                    compute_fresnel(sin(radians(60)), 1.5), PROBE_TOLERANCE);
}

static const char *const opaque_white_materials[] = {"lambertian color 1 1 1", "metal color 1 1 1",
                                                     "pbr metallic 1  roughness 0.3", "pbr coat 1"};

/* The map tilts the normal by 60 degrees, so it faces away from the camera on much of the
 * sphere. */
static TestImage render_sphere_with_tilted_normals(const char *material, const char *lights)
{
    return render_scene("size 16 16\nsamples 256\n" SPHERE_CAMERA "%s%s\n"
                        "material subject %s  normal_map leaning\n"
                        "sphere subject center 0 0 0  radius 1",
                        define_constant_texture("leaning", 238, 128, 191), lights, material);
}

static void normal_map_produces_no_black_pixels(void **)
{
    for (size_t i = 0; i < TR_COUNT_OF(opaque_white_materials); i++) {
        TestImage image = render_sphere_with_tilted_normals(opaque_white_materials[i], WHITE_SKY);
        assert_near(image_compute_mean(&image), 1, 0.01);
        assert_near(image_compute_min(&image), 1, 0.1);
    }
}

static void normal_map_leaks_no_light(void **)
{
    for (size_t i = 0; i < TR_COUNT_OF(opaque_white_materials); i++)
        assert_black(render_sphere_with_tilted_normals(opaque_white_materials[i], BLACK_SKY
                                                       "sphere lamp center 0 0 0  radius 0.6\n"
                                                       "point from 0.8 0 0  color 1 1 1"));
}

static void coincident_instances_do_not_shadow_each_other(void **)
{
    assert_mean(render_scene(SMALL_RENDER WHITE_SKY SPHERE_CAMERA
                             "object tile\nquad grey " FLOOR "\nend\n"
                             "instance tile rotate z 10\n"
                             "instance tile rotate y 70  scale 3  rotate z 10\n"
                             "quad grey " FLOOR "  rotate z 10"),
                0.5, 2e-4);
}

static void sun_reflected_in_mirror_is_not_clamped(void **)
{
    assert_mean(render_scene(SMALL_RENDER BLACK_SKY "%squad mirror " FLOOR "\n"
                                                    "sun from 1 1 0  color 1 1 1  angle 0.2",
                             format_origin_camera(45)),
                1 / (M_PI * pow(sin(radians(0.1)), 2)), 100);
}

static void srgb_texture_is_decoded_before_color_factor(void **)
{
    const char *const cases[][2] = {{WHITE_SKY, "lambertian texture middle  color 0.5 0.5 0.5"},
                                    {BLACK_SKY, "light texture middle  color 0.5 0.5 0.5"},
                                    {BLACK_SKY, "pbr emission_map middle  emission 0.5 0.5 0.5"}};
    for (size_t i = 0; i < TR_COUNT_OF(cases); i++)
        assert_mean(render_scene(
                        SMALL_RENDER SPHERE_CAMERA "%s%smaterial subject %s\nquad subject " FLOOR,
                        cases[i][0], define_constant_texture("middle", 188, 188, 188), cases[i][1]),
                    0.5 * pow((188 / 255.0 + 0.055) / 1.055, 2.4), 1e-4);
}

/* The left pixel sees the emitter, and the right pixel the sky. */
static void bright_emitter_and_dim_sky_are_both_resolved(void **)
{
    const double cases[][2] = {{1e9, 0.02}, {1e15, 0.02}, {1e18, 2}, {1, 1e-14}};
    for (size_t i = 0; i < TR_COUNT_OF(cases); i++) {
        const double emitter = cases[i][0], sky = cases[i][1];
        TestImage image = render_scene("size 2 1\nsamples 64\nsky color %g %g %g\ncamera from 0 0 "
                                       "5  at 0 0 0  orthographic 1\n"
                                       "material bright light color %g %g %g\nquad bright corner "
                                       "-0.001 -1 0  u -2 0 0  v 0 2 0",
                                       sky, sky, sky, emitter, emitter, emitter);
        assert_near(image_get_value(&image, 0, 0, 1) / emitter, 1, 0.02);
        assert_near(image_get_value(&image, 1, 0, 1) / sky, 1, 1e-3);
    }
}

static void distant_point_light_follows_inverse_square_law(void **)
{
    for (const char *const *background = ARGV("sky", "transparent"); *background; background++)
        assert_mean(render_scene("size 4 4\nsamples 4\n" BLACK_SKY "%sbackground %s\n"
                                 "quad white " FLOOR "\npoint from 0 1e7 0  color 1e14 1e14 1e14",
                                 format_origin_camera(30), *background),
                    1 / M_PI, 1e-4);
}

/* The view is inside the silhouette, and the terminator crosses it. The facets are 22.5 degrees
 * wide, and their plane is up to 0.04 inside the sphere. */
static void smooth_mesh_has_shadow_terminator_of_analytic_sphere(void **)
{
    write_sphere_mesh("coarse.ply", 8, true);
    const char *const lights[] = {"sun from 1 0.4 0.2  color 3.14 3.14 3.14",
                                  "point from 100 40 20  color 37700 37700 37700",
                                  "material bright light color 377 377 377\nquad bright corner 100 "
                                  "35 15  u 0 10 0  v 0 0 10"};
    const char *const meshes[] = {"mesh white file coarse.ply",
                                  "object o\nmesh white file coarse.ply  scale 0.01\nend\ninstance "
                                  "o  scale 100  rotate x 40",
                                  "object o\nmesh white file coarse.ply  scale 0.011 0.01 "
                                  "0.01\nend\ninstance o  scale 90.909 100 100"};
    for (size_t i = 0; i < TR_COUNT_OF(lights) * TR_COUNT_OF(meshes); i++) {
        const char *view = format_text("size 48 48\nsamples 16\n" BLACK_SKY
                                       "camera from 0 0 5  at 0 0 0  orthographic 1\n%s\n",
                                       lights[i / TR_COUNT_OF(meshes)]);
        const TestImage expected = render_scene("%ssphere white center 0 0 0  radius 1", view),
                        actual = render_scene("%s%s", view, meshes[i % TR_COUNT_OF(meshes)]);
        for (size_t value = 0; value < (size_t)3 * 48 * 48; value++)
            assert_near(actual.rgb[value], expected.rgb[value], 0.025);
    }
}

/* No ray from a convex mesh hits it again. */
static void smooth_convex_mesh_in_furnace_returns_albedo(void **)
{
    write_sphere_mesh("coarse.ply", 4, true);
    assert_mean(
        render_scene(PROBE WHITE_SKY
                     "camera from 1 2 5  at 0 0 0  orthographic 1\nmesh grey file coarse.ply"),
        0.5, 0.002);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(non_finite_sample_is_dropped_and_counted),
        cmocka_unit_test(degenerate_normals_and_grazing_angles_conserve_energy),
        cmocka_unit_test(rough_dielectric_at_grazing_angle_is_finite_without_gain),
        cmocka_unit_test(point_light_on_surface_drops_no_samples),
        cmocka_unit_test(instanced_sphere_at_10000_radii_shades_uniformly),
        cmocka_unit_test(instanced_smooth_pbr_glass_conserves_energy),
        cmocka_unit_test(mirrored_dielectric_instance_preserves_orientation),
        cmocka_unit_test(normal_map_produces_no_black_pixels),
        cmocka_unit_test(normal_map_leaks_no_light),
        cmocka_unit_test(coincident_instances_do_not_shadow_each_other),
        cmocka_unit_test(sun_reflected_in_mirror_is_not_clamped),
        cmocka_unit_test(bright_emitter_and_dim_sky_are_both_resolved),
        cmocka_unit_test(distant_point_light_follows_inverse_square_law),
        cmocka_unit_test(smooth_mesh_has_shadow_terminator_of_analytic_sphere),
        cmocka_unit_test(smooth_convex_mesh_in_furnace_returns_albedo),
        cmocka_unit_test(srgb_texture_is_decoded_before_color_factor),
    };
    return run_in_all_modes(tests);
}
