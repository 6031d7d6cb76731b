#include "fixture.h"
#include "scene_fixtures.h"

#define GLASS_SPHERE "sphere glass center 0 0 0  radius 1\n"
#define BUBBLE "material air dielectric ior 0.666666667\nsphere air center 0 0 0  radius 0.8\n"
#define SPHERE_LIGHT "sphere lamp center 0 0 0  radius 0.5\n"

/* Rays along -z that would pass the origin at `offset`. */
static const char *format_offset_camera(double offset, double z)
{
    return format_text("camera from %g 0 %g  at %g 0 -1  fov 0.01\n", offset, z, offset);
}

static TestImage render_interface(double degrees, bool from_inside, const char *surroundings)
{
    return render_scene(PROBE "%s%squad glass " FLOOR "  rotate x %d",
                        format_origin_camera(degrees), surroundings, from_inside ? 180 : 0);
}

static void reflection_follows_fresnel(void **)
{
    const char *ceiling = BLACK_SKY "quad lamp " FLOOR "  scale 2  translate 0 1 0\n";
    /* Schlick's approximation is off by 0.02 at 60 degrees; from inside, 42 is past critical. */
    const double outside[] = {0, 60, 85}, inside[] = {40, 42};
    for (size_t i = 0; i < TR_COUNT_OF(outside); i++)
        assert_mean(render_interface(outside[i], false, ceiling),
                    compute_fresnel(sin(radians(outside[i])), 1.5), 0.003);
    for (size_t i = 0; i < TR_COUNT_OF(inside); i++)
        assert_mean(render_interface(inside[i], true, ceiling),
                    compute_fresnel(sin(radians(inside[i])), 1 / 1.5), 0.003);
}

static void refraction_follows_snell(void **)
{
    for (int from_inside = 0; from_inside <= 1; from_inside++) {
        double degrees = from_inside ? 35 : 70, ior = from_inside ? 1 / 1.5 : 1.5;
        double sin_i = sin(radians(degrees)), reflectance = compute_fresnel(sin_i, ior);
        double cos_i = cos(radians(degrees)), cos_t = sqrt(1 - pow(sin_i / ior, 2));
        assert_mean(render_interface(degrees, from_inside, GRADIENT_SKY),
                    reflectance * (1 + cos_i) / 2 + (1 - reflectance) * (1 - cos_t) / 2, 0.003);
    }
}

/* In concentric shells, ior * radius * sine is constant along a ray. So a light is magnified 1.5
 * times in solid glass, and not at all in a hollow sphere. */
static void solid_glass_magnifies_enclosed_light(void **)
{
    const char *scene_text = PROBE BLACK_SKY GLASS_SPHERE SPHERE_LIGHT;
    assert_mean(render_scene("%s%s", scene_text, format_offset_camera(0.74, 3)),
                1 - compute_fresnel(0.74, 1.5), PROBE_TOLERANCE);
    assert_black(render_scene("%s%s", scene_text, format_offset_camera(0.76, 3)));
}

static void hollow_glass_does_not_magnify(void **)
{
    const char *scene_text = PROBE BLACK_SKY GLASS_SPHERE BUBBLE SPHERE_LIGHT;
    double outer = compute_fresnel(0.49, 1.5), inner = compute_fresnel(0.49 / 0.8, 1.5);
    assert_mean(render_scene("%s%s", scene_text, format_offset_camera(0.49, 3)),
                (1 - outer) * (1 - inner) / (1 - outer * inner), PROBE_TOLERANCE);
    assert_black(render_scene("%s%s", scene_text, format_offset_camera(0.51, 3)));
}

static void hollow_glass_conserves_energy(void **)
{
    assert_mean(render_scene(PROBE "depth 1000\n" WHITE_SKY GLASS_SPHERE BUBBLE
                                   "camera from 0 0 4  at 0 0 0  fov 30"),
                1, 0.002);
}

static void camera_inside_glass_sees_the_sky_unscaled(void **)
{
    assert_mean(render_scene(PROBE WHITE_SKY GLASS_SPHERE "%s", format_offset_camera(0.5, 0)), 1,
                0.002);
    assert_mean(
        render_scene(PROBE "depth 2\n" WHITE_SKY GLASS_SPHERE "%s", format_offset_camera(0.6, 0)),
        1 - compute_fresnel(0.6, 1 / 1.5), PROBE_TOLERANCE);
}

static void camera_inside_glass_sees_nothing_past_the_critical_angle(void **)
{
    assert_black(render_scene("size 16 16\nsamples 16\n" WHITE_SKY GLASS_SPHERE "%s",
                              format_offset_camera(0.7, 0)));
}

static void tessellated_glass_sphere_matches_analytic_sphere(void **)
{
    const char *view = PROBE GRADIENT_SKY "camera from 0 1 4  at 0 0 0  fov 30\n";
    write_sphere_mesh("ball.ply", 48, true);
    TestImage exact = render_scene("%s" GLASS_SPHERE, view);
    TestImage tessellated = render_scene("%smesh glass file ball.ply", view);
    assert_near(image_compute_rmse(&exact, &tessellated), 0, PROBE_TOLERANCE);
}

#define CLEAR_PBR "pbr transmission 1  roughness 0  "

/* A ray along -z crosses 1 unit of the glass to reach the object. */
static void absorbing_glass_attenuates_enclosed_objects(void **)
{
    const char *const materials[] = {"dielectric ior 1", CLEAR_PBR "ior 1"};
    for (size_t i = 0; i < TR_COUNT_OF(materials); i++) {
        const char *tank = format_text(PROBE BLACK_SKY "%smaterial m %s  absorption 0.5 0.5 0.5\n"
                                                       "box m min -3 -3 -3  max 3 3 1.5\n",
                                       format_offset_camera(0, 3), materials[i]);
        assert_mean(render_scene("%s" SPHERE_LIGHT, tank), 0.5, 1e-4);
        /* The point light is a further 0.5 from the white quad. */
        assert_mean(render_scene("%squad white corner -1 -1 0.5  u 2 0 0  v 0 2 0\n"
                                 "point from 0 0 1  color 0.25 0.25 0.25",
                                 tank),
                    0.5 * sqrt(0.5) / M_PI, 1e-3);
        /* A clear bubble replaces 0.5 of the glass. */
        assert_mean(
            render_scene(
                "%smaterial air dielectric ior 1\nobject o\nsphere air center 0 0 0  radius 0.25\n"
                "end\ninstance o  scale 4\n" SPHERE_LIGHT,
                tank),
            sqrt(0.5), 1e-4);
    }
}

/* The light is at the centre of concentric spheres, so n r sin(theta) is constant along a ray, and
 * the interfaces' odds of reflection add. */
static void nested_pbr_glass_refracts_by_ratio_of_indices(void **)
{
    const char *text = PROBE BLACK_SKY
        "material tumbler " CLEAR_PBR "ior 1.5\nmaterial water " CLEAR_PBR "ior 1.33\n"
        "material ice " CLEAR_PBR "ior 1.31\nmaterial air " CLEAR_PBR "ior 1.1\n"
        "sphere tumbler center 0 0 0  radius 1\nsphere water center 0 0 0  radius 0.9\n"
        "sphere ice center 0 0 0  radius 0.8\nsphere air center 0 0 0  radius 0.7\n" SPHERE_LIGHT;
    const double iors[] = {1, 1.5, 1.33, 1.31, 1.1}, offset = 0.53;
    double odds = 0;
    for (int i = 0; i < 4; i++) {
        const double reflectance =
            compute_fresnel(offset / (iors[i] * (1 - 0.1 * i)), iors[i + 1] / iors[i]);
        odds += reflectance / (1 - reflectance);
    }
    assert_mean(render_scene("%s%s", text, format_offset_camera(offset, 3)), 1 / (1 + odds),
                PROBE_TOLERANCE);
    assert_mean(render_scene("%s%s", text, format_offset_camera(0.57, 3)), 0, 1e-3);
}

static void rough_dielectric_in_pbr_glass_keeps_relative_ior(void **)
{
    const char *text =
        PROBE BLACK_SKY "material outer " CLEAR_PBR "ior 1.5\nsphere outer center 0 0 0  radius 1\n"
                        "material air dielectric ior 0.666667  roughness 0.01\nsphere air center 0 "
                        "0 0  radius 0.8\n" SPHERE_LIGHT;
    assert_mean(render_scene("%s%s", text, format_offset_camera(0.47, 3)), 0.92, 0.02);
    assert_mean(render_scene("%s%s", text, format_offset_camera(0.53, 3)), 0, 0.005);
}

/* The ray enters `first` at z = 2 and `second` at z = 1, leaves `first` at z = 0, and ends at -1.
 */
static void overlapping_interiors_use_last_entered(void **)
{
    const double outer = compute_fresnel(0, 2), inner = compute_fresnel(0, 1.2 / 2);
    assert_mean(
        render_scene(PROBE BLACK_SKY
                     "%smaterial first " CLEAR_PBR "ior 2  absorption 0.5 0.5 0.5\n"
                     "material second " CLEAR_PBR "ior 1.2  absorption 0.9 0.9 0.9\n"
                     "box first min -2 -2 0  max 2 2 2\nbox second min -1 -1 -2  max 1 1 1\n"
                     "sphere lamp center 0 0 -1.5  radius 0.5",
                     format_offset_camera(0, 3)),
        (1 - outer) * 0.5 * (1 - inner) * 0.81 / (1 - outer * inner * 0.25), 0.003);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reflection_follows_fresnel),
        cmocka_unit_test(refraction_follows_snell),
        cmocka_unit_test(solid_glass_magnifies_enclosed_light),
        cmocka_unit_test(hollow_glass_does_not_magnify),
        cmocka_unit_test(hollow_glass_conserves_energy),
        cmocka_unit_test(camera_inside_glass_sees_the_sky_unscaled),
        cmocka_unit_test(camera_inside_glass_sees_nothing_past_the_critical_angle),
        cmocka_unit_test(absorbing_glass_attenuates_enclosed_objects),
        cmocka_unit_test(nested_pbr_glass_refracts_by_ratio_of_indices),
        cmocka_unit_test(rough_dielectric_in_pbr_glass_keeps_relative_ior),
        cmocka_unit_test(overlapping_interiors_use_last_entered),
        cmocka_unit_test(tessellated_glass_sphere_matches_analytic_sphere),
    };
    return run_with_bvh_padding(tests);
}
