/* Renders of the materials that have a MaterialExtension, of curved cutouts, and of wide texels. */
#include "import/load_fixture.h"
#include "texture_fixture.h"

#define SMALL "size 8 8\nsamples 1024\n"
#define TINY "size 2 2\nsamples 4\n"
#define AXIAL_CAMERA "camera from 0 0 9  at 0 0 0  fov 0.01\n"
#define GOLD "conductor eta 0.143 0.375 1.442  k 3.983 2.386 1.603  "
#define ORANGE "plastic color 0.8 0.4 0.1  "

/* The same square, with u along x and v along y. */
static const char *const SQUARES[] = {
    "quad m " SQUARE,
    "object o\nquad m corner -2 2 0  u 0 -4 0  v 4 0 0\nend\ninstance o scale 0.5  rotate z 90",
    "object o\nquad m corner -2 -1 0  u 4 0 0  v 0 2 0\nend\ninstance o scale 0.5 1 3",
};

/* BSDF x cosine at the origin for wo along (-1, 0, 1), from a point light at distance 1. */
static TestImage render_bsdf(const char *material, const char *shape, Vec3d wi)
{
    wi = vec3d_normalize(wi);
    return render_scene(TINY BLACK_SKY "depth 2\ncamera from -3 0 3  at 0 0 0  fov 0.01\n"
                                       "point from %.9f %.9f %.9f  color 1 1 1\n%s\n%s\n",
                        wi.x, wi.y, wi.z, material, shape);
}

/* The expected values are from BSDF.eval of Mitsuba 3.10, in importance mode. Its rough plastic
 * is up to 2% darker, because it integrates the coating's internal reflectance with 64 nodes. */
static void bsdf_values_match_mitsuba(void **)
{
    const Vec3d above = {2, 1, 3}, below = {1, 0.2, -2};
    const struct {
        const char *material;
        Vec3d wi, expected;
    } cases[] = {
        {GOLD "roughness 0.5", above, {0.6326, 0.5248, 0.2166}},
        {GOLD "roughness 0.5  roughness_v 0.2  roughness_exponent 1  distribution beckmann",
         above,
         {0.5136, 0.4261, 0.1759}},
        {GOLD "roughness 0.01  roughness_v 0.16  roughness_exponent 0.5",
         above,
         {0.4689, 0.3890, 0.1606}},
        {GOLD "roughness 0.4  roughness_v 0.1  roughness_exponent 1  anisotropy_rotation 90",
         above,
         {0.4689, 0.3890, 0.1606}},
        {ORANGE, above, {0.2044, 0.1022, 0.0255}},
        {ORANGE "ior 1.9  nonlinear", above, {0.1166, 0.0327, 0.0061}},
        {ORANGE "roughness 0.5  distribution beckmann", above, {0.2243, 0.1341, 0.0664}},
        {ORANGE "roughness 0.7  nonlinear", above, {0.1129, 0.0575, 0.0248}},
        {"dielectric roughness 0.6  distribution beckmann", above, {0.0305, 0.0305, 0.0305}},
        {"dielectric roughness 0.6  distribution beckmann", below, {7.4678, 7.4678, 7.4678}},
        {"dielectric roughness 0.70711  roughness_v 0.5  single_scattering",
         below,
         {3.4807, 3.4807, 3.4807}},
    };
    for (size_t i = 0; i < TR_COUNT_OF(cases); i++)
        for (size_t k = 0; k < TR_COUNT_OF(SQUARES); k++) {
            const Vec3d expected = cases[i].expected;
            assert_color(render_bsdf(format_text("material m %s", cases[i].material), SQUARES[k],
                                     cases[i].wi),
                         expected.x, expected.y, expected.z,
                         (strstr(cases[i].material, ORANGE "roughness") ? 0.025 : 0.01) *
                             expected.x);
        }
}

static void assert_same_bsdf(const char *actual, const char *shape, const char *expected,
                             const char *expected_shape)
{
    const Vec3d wi = {2, 1, 3};
    const TestImage reference = render_bsdf(expected, expected_shape, wi);
    const double red = image_compute_channel_mean(&reference, 0);
    assert_true(red > 0);
    assert_color(render_bsdf(actual, shape, wi), red, image_compute_channel_mean(&reference, 1),
                 image_compute_channel_mean(&reference, 2), 0.01 * red);
}

static void constant_maps_equal_their_parameters(void **)
{
    write_png("fifth.png", 1, 1, 1, 8, BYTES(51));
    write_png("diagonal.png", 1, 1, 3, 8, BYTES(255, 255, 153));
    const char *const cases[][2] = {
        {ORANGE "roughness_map t", ORANGE "roughness 0.2"},
        {GOLD "roughness 0.5  roughness_v_map t", GOLD "roughness 0.5  roughness_v 0.2"},
        {"pbr specular_map t", "pbr specular 0.2"},
        {"pbr specular_color_map t", "pbr specular_color 0.0331 0.0331 0.0331"},
        {"pbr sheen_color_map t", "pbr sheen_color 0.0331 0.0331 0.0331"},
        {"pbr sheen_color 1 1 1  sheen_roughness_map t",
         "pbr sheen_color 1 1 1  sheen_roughness 0.2"},
        {"pbr metallic 0.5  iridescence_map t  iridescence_thickness_map t",
         "pbr metallic 0.5  iridescence 0.2  iridescence_thickness 160"},
        {"pbr diffuse_transmission_map t", "pbr diffuse_transmission 0.2"},
        {"pbr metallic 1  anisotropy_map d",
         "pbr metallic 1  anisotropy 0.6  anisotropy_rotation 45"},
        {"pbr coat 1  coat_roughness 0.5  metallic 0.3  specular 0.9999",
         "pbr coat 1  coat_roughness 0.5  metallic 0.3"},
        {"pbr transmission 1  specular 0.9999", "pbr transmission 1"},
    };
    for (size_t i = 0; i < TR_COUNT_OF(cases); i++)
        assert_same_bsdf(
            format_text(
                "texture t image file fifth.png\ntexture d image file diagonal.png\nmaterial m %s",
                cases[i][0]),
            SQUARES[0], format_text("material m %s", cases[i][1]), SQUARES[0]);
}

/* The ramp rises by 1 over the middle half of the square, whose side is 2. */
static void bump_and_coat_normal_maps_equal_tilted_surface(void **)
{
    write_png("ramp.png", 2, 1, 1, 8, BYTES(0, 255));
    write_png("tilt.png", 1, 1, 3, 16, BYTES(0x60, 0xf4, 0x80, 0, 0xfc, 0x2d));
    const char *tilted = "quad m corner -1 -1 -0.25  u 2 0 0.5  v 0 2 0";
    for (size_t k = 0; k < TR_COUNT_OF(SQUARES); k++) {

        const char *const cases[][2] = {
            {"lambertian color 1 1 1  bump_map t  bump_height 0.25", "lambertian color 1 1 1"},
            {"pbr metallic 1  bump_map t  bump_height 0.25", "pbr metallic 1"},
            {"pbr color 0 0 0  specular 0  coat 1  coat_roughness 0.5  coat_normal_map n",
             "pbr color 0 0 0  specular 0  coat 1  coat_roughness 0.5"}};
        for (size_t i = 0; i < TR_COUNT_OF(cases); i++)
            assert_same_bsdf(
                format_text(
                    "texture t image file ramp.png\ntexture n image file tilt.png\nmaterial m %s",
                    cases[i][0]),
                SQUARES[k], format_text("material m %s", cases[i][1]), tilted);
    }
}

static void white_extended_materials_in_furnace_conserve_energy(void **)
{
    write_png("white.png", 1, 1, 1, 8, BYTES(255));
    write_random_normal_map();
    write_sphere_mesh("smooth.ply", 6, true);
    const char *const materials[] = {
        "conductor",
        "plastic",
        "lambertian color 0.3 0.3 0.3  transmittance 0.7 0.7 0.7",
        "pbr sheen_color 1 1 1  diffuse_transmission 0.5",
        "pbr metallic 1  anisotropy 0.8",
        "pbr coat 1  coat_normal_map bumps  specular 0.3",
        "pbr bump_map noise  bump_height 0.1",
        "dielectric bump_map noise  bump_height 0.02",
        "dielectric dispersion 3",
        "pbr unlit",
        "pbr subsurface_radius 0.3 0.3 0.3  bump_map noise  bump_height 0.02",
        "pbr transmission 1  specular 0.5  roughness 0.2",
        "mix glass white  weight_map noise"};
    for (size_t i = 0; i < 2 * TR_COUNT_OF(materials); i++) {
        const TestImage image = render_scene(
            "size 16 16\nsamples 64\n%scamera from 1 2 4  at 0 0 0  fov 22\n"
            "texture bumps image file bumps.png\ntexture noise noise\nmaterial m %s\n%s",
            i % 2 ? WHITE_SKY : "sky image file white.png\n", materials[i / 2],
            i % 2 ? "mesh m file smooth.ply" : "sphere m center 0 0 0  radius 1");
        if (!(fabs(image_compute_mean(&image) - 1) < 0.015))
            fail_test("%s: mean %g in furnace %zu", materials[i / 2], image_compute_mean(&image),
                      i % 2);
    }
}

static TestImage render_on_axis(const char *statements)
{
    return render_scene(SMALL AXIAL_CAMERA "%s", statements);
}

/* ((eta - 1)^2 + k^2) / ((eta + 1)^2 + k^2). */
static void smooth_conductor_reflects_fresnel_fraction(void **)
{
    assert_color(
        render_on_axis(WHITE_SKY "material m conductor eta 1 2 0.5  k 2 0 1.5\nquad m " SQUARE),
        0.5, 1.0 / 9, 2.5 / 4.5, 1e-4);
    assert_color(render_on_axis(WHITE_SKY "material m conductor color 0.9 0.5 0.1\nquad m " SQUARE),
                 0.9, 0.5, 0.1, 1e-4);
}

static void diffuse_transmission_passes_light_from_behind(void **)
{
    assert_color(
        render_on_axis(
            BLACK_SKY
            "point from 0 0 -1  color 2 2 2\npoint from 0 0 -2  color 4.566 4.566 4.566\n"
            "material m lambertian color 0.1 0.1 0.1  transmittance 0.2 0.4 0.6\nquad m " SQUARE),
        0.2, 0.4, 0.6, 0.005);
}

static void mix_averages_its_materials_and_has_its_own_emission(void **)
{
    assert_color(
        render_on_axis(
            WHITE_SKY
            "material red lambertian color 1 0 0  emission 5 5 5\nmaterial green conductor color 0 "
            "1 0\n"
            "material inner mix red green  weight 0.25\ntexture t checker colors 0.2 0 0  0.2 0 0\n"
            "material m mix inner black  weight_map t  emission 0 0 0.5\nquad m " SQUARE),
        0.6, 0.2, 0.5, 0.003);
}

/* Shadow rays do not cross these sheets, so BSDF sampling must find the sky at full weight. */
static void extended_sheets_conserve_light_in_scene_with_panes(void **)
{
    write_png("white.png", 1, 1, 1, 8, BYTES(255));
    const char *const materials[] = {"mix sheet sheet",
                                     "pbr transmission 1  roughness 0  thin  specular 0"};
    for (size_t i = 0; i < TR_COUNT_OF(materials); i++)
        assert_mean(
            render_scene(SMALL
                         "sky image file white.png\ncamera from 0 0 1  at 0 0 0  fov 10\n"
                         "material sheet pbr transmission 1  roughness 0  thin\nmaterial m %s\n"
                         "quad white " SQUARE "\nsphere m center 0 0 0  radius 3",
                         materials[i]),
            1, 0.01);
}

static void unlit_material_shows_its_color_without_lights(void **)
{
    assert_color(
        render_on_axis(BLACK_SKY "material m pbr color 0.2 0.4 0.6  unlit\nquad m " SQUARE), 0.2,
        0.4, 0.6, 1e-6);
}

/* At normal incidence glass reflects ((n - 1) / (n + 1))^2, where n follows Cauchy's equation with
 * an Abbe number of 20 / 5. The channels are centred at 612, 545 and 460 nm. */
static void dispersion_follows_abbe_number(void **)
{
    const TestImage image =
        render_scene("size 16 16\nsamples 2048\n" AXIAL_CAMERA WHITE_SKY
                     "material m dielectric color 0 0 0  ior 3  dispersion 5\nquad m " SQUARE);
    const double wavelengths[] = {612, 545, 460}, b = 2.0 / 4 / (pow(486.13, -2) - pow(656.27, -2));
    for (int channel = 0; channel < 3; channel++) {
        const double ior = 3 + b * (pow(wavelengths[channel], -2) - pow(587.56, -2));
        assert_near(image_compute_channel_mean(&image, channel), compute_fresnel(0, ior), 0.004);
    }
}

static void curved_cutouts_test_both_intersections(void **)
{
    const char *const shapes[] = {
        "sphere m center 0.2 0 0  radius 1", "cylinder m from 0.2 -1 0.5  to 0.2 1 0  radius 1",
        "sphere m center 0 0 -1000  radius 1000",
        "object o\nsphere m center 0 0 0  radius 1\nend\ninstance o scale 1 2 3"};
    for (size_t i = 0; i < TR_COUNT_OF(shapes); i++)
        assert_mean(render_scene(SMALL "camera from 0 0 9  at 0 0 0  fov 2\n" WHITE_SKY
                                       "material m lambertian color 0 0 0  alpha 0.3\n%s",
                                 shapes[i]),
                    0.49, 0.01);
}

/* A sphere of radiance L and angular radius asin(1/2) gives a white floor L / 4. */
static void emissive_sphere_with_cutout_lights_from_both_sides(void **)
{
    assert_mean(render_scene("size 16 16\nsamples 512\n" BLACK_SKY
                             "%smaterial m light color 1 1 1  alpha 0.5\n"
                             "sphere m center 0 2 0  radius 1\nquad white " FLOOR,
                             format_origin_camera(30)),
                0.75 / 4, 0.004);
}

static void textures_keep_16_bits_and_floats(void **)
{
    write_png("wide.png", 1, 1, 3, 16, BYTES(0, 0x80, 0x80, 0x80, 0xff, 0xff));
    write_hdr("wide.hdr", 1, 1, BYTES(128, 64, 1, 146));
    assert_color(
        render_on_axis("texture t image file wide.png\nmaterial m light texture t\nquad m " SQUARE),
        128.0 / 65535 / 12.92, pow((32896.0 / 65535 + 0.055) / 1.055, 2.4), 1, 1e-5);
    assert_color(
        render_on_axis("texture t image file wide.hdr\nmaterial m light texture t\nquad m " SQUARE),
        131072, 65536, 1024, 0.1);
    assert_color(
        render_on_axis(
            WHITE_SKY
            "texture t image file wide.hdr\nmaterial m lambertian texture t\nquad m " SQUARE),
        1, 1, 1, 1e-5);
}

static void invalid_combinations_report_cause(void **)
{
    assert_contains(get_text_error("material m pbr subsurface_radius 1 1 1  specular 0"),
                    "cannot be combined");
    assert_contains(get_text_error(GREY "material m mix grey gray"), "did you mean \"grey\"?");
    assert_contains(get_text_error(GREY "material a light color 1 1 1\nmaterial m mix grey a"),
                    "found a light");
    const char *text = GREY "material m0 mix grey grey\n";
    for (int i = 0; i < 16; i++)
        text = format_text("%smaterial m%d mix grey m%d\n", text, i + 1, i);
    assert_contains(get_text_error(text), "nested at most 16 deep");
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bsdf_values_match_mitsuba),
        cmocka_unit_test(constant_maps_equal_their_parameters),
        cmocka_unit_test(bump_and_coat_normal_maps_equal_tilted_surface),
        cmocka_unit_test(white_extended_materials_in_furnace_conserve_energy),
        cmocka_unit_test(smooth_conductor_reflects_fresnel_fraction),
        cmocka_unit_test(diffuse_transmission_passes_light_from_behind),
        cmocka_unit_test(mix_averages_its_materials_and_has_its_own_emission),
        cmocka_unit_test(extended_sheets_conserve_light_in_scene_with_panes),
        cmocka_unit_test(unlit_material_shows_its_color_without_lights),
        cmocka_unit_test(dispersion_follows_abbe_number),
        cmocka_unit_test(curved_cutouts_test_both_intersections),
        cmocka_unit_test(emissive_sphere_with_cutout_lights_from_both_sides),
        cmocka_unit_test(textures_keep_16_bits_and_floats),
        cmocka_unit_test(invalid_combinations_report_cause),
    };
    return run_in_all_modes(tests);
}
