/* Textures and materials, under a uniform light of radiance 1. */
#include "pbrt_fixture.h"

#include <complex.h>
#include <math.h>

#define TEXTURED "Material 'diffuse' 'texture reflectance' 't'"
#define IMAGE_MAP "'imagemap' 'string filter' 'point' 'string filename' 'codes.png' "

/* The sRGB codes 255, 188, 137 and 0 decode to 1, 0.503, 0.250 and 0. */
static void write_codes()
{
    write_png("codes.png", 2, 2, 1, 8, BYTES(255, 188, 137, 0));
}

static void texture_expressions_match_definitions(void **)
{
    static const struct {
        const char *textures;
        double expected[4];
    } cases[] = {
        {"Texture 't' 'spectrum' " IMAGE_MAP, {1, 0.503, 0.25, 0}},
        {"Texture 't' 'spectrum' " IMAGE_MAP "'string encoding' 'linear'", {1, 0.737, 0.537, 0}},
        {"Texture 't' 'spectrum' " IMAGE_MAP "'float scale' 0.5 'bool invert' true",
         {0.5, 0.749, 0.875, 1}},
        {"Texture 't' 'spectrum' " IMAGE_MAP "'float udelta' 0.5", {0.503, 1, 0, 0.25}},
        {"Texture 't' 'spectrum' " IMAGE_MAP "'float vscale' 2 'string wrap' 'clamp'",
         {1, 0.503, 0.625, 0.251}},
        {"Texture 'i' 'spectrum' " IMAGE_MAP
         "Texture 't' 'spectrum' 'scale' 'texture tex' 'i' 'float scale' 1.6",
         {1, 0.805, 0.4, 0}},
        {"Texture 'i' 'float' " IMAGE_MAP "Texture 't' 'spectrum' 'mix' 'texture amount' 'i' "
         "'rgb tex1' [0.8 0 0] 'rgb tex2' [0.4 0 0]",
         {0.4, 0.599, 0.7, 0.8}},
        {"Texture 't' 'spectrum' 'checkerboard' 'float uscale' 2 'float vscale' 2 'rgb tex2' [0.25 "
         "0 0]",
         {0.25, 1, 1, 0.25}},
        {"Texture 'i' 'spectrum' " IMAGE_MAP
         "Texture 't' 'spectrum' 'checkerboard' 'texture tex1' 'i' "
         "'float uscale' 4 'float vscale' 4",
         {0.5, 0.251, 0.125, 0}},
        {"Texture 't' 'spectrum' 'constant' 'spectrum value' [300 0.3  900 0.3]",
         {0.3, 0.3, 0.3, 0.3}}};
    write_codes();
    for (size_t i = 0; i < TR_COUNT_OF(cases); i++)
        assert_quadrants(
            render_pbrt(FRONT_VIEW, UNIFORM_LIGHT TEXTURED PBRT_SQUARE "%s", cases[i].textures),
            cases[i].expected, 0.006);
}

/* u is the angle from +x toward +y. v grows with z, or toward the centre of a disk. */
static void quadrics_have_pbrt_texture_coordinates(void **)
{
    static const char *const shapes[] = {"Shape 'sphere' 'float radius' 2",
                                         "Shape 'sphere' 'float radius' 2 'float zmin' -1.9",
                                         "Shape 'disk' 'float radius' 3"};
    write_codes();
    for (size_t i = 0; i < TR_COUNT_OF(shapes); i++)
        assert_quadrants(
            render_pbrt(FRONT_VIEW, UNIFORM_LIGHT "Texture 't' 'spectrum' " IMAGE_MAP TEXTURED "%s",
                        shapes[i]),
            QUADRANTS(1, 1, 0.503, 0.503), 0.01);
    assert_quadrants(
        render_pbrt(FRONT_VIEW, UNIFORM_LIGHT
                    "Texture 't' 'spectrum' " IMAGE_MAP TEXTURED
                    "Rotate -90 1 0 0 Rotate 90 0 0 1 Shape 'cylinder' 'float radius' 2"),
        QUADRANTS(1, 0.503, 0.25, 0), 0.01);
}

static void area_light_image_keeps_high_range(void **)
{
    write_pfm("light.pfm", 1, 1, (float[]){40});
    assert_mean(render_pbrt(FRONT_VIEW,
                            EMITTER "'string filename' 'light.pfm' 'float scale' 2" PBRT_SQUARE),
                80, 0.1);
}

static void named_material_may_be_defined_later(void **)
{
    write_temp_text("flat.spd", "# nm, value\n300 0.25\n900 0.25\n");
    assert_mean(
        render_pbrt(
            TOP_VIEW, UNIFORM_LIGHT
            "NamedMaterial 'm'" PBRT_SQUARE
            "MakeNamedMaterial 'm' 'string type' 'diffuse' 'spectrum reflectance' 'flat.spd'"),
        0.25, 0.003);
}

static void smooth_materials_have_fresnel_reflectance(void **)
{
    static const struct {
        const char *material;
        double expected;
    } cases[] = {{"'conductor' 'rgb eta' [2 2 2] 'rgb k' [3 3 3]", 10.0 / 18},
                 {"'conductor' 'rgb reflectance' [0.3 0.3 0.3]", 0.3},
                 {"'dielectric' 'float eta' 2", 1.0 / 9},
                 {"'dielectric' 'spectrum eta' 'glass-BK7'", 0.0422},
                 {"'dielectric' 'spectrum eta' 'glass-F11'", 0.0794},
                 {"'thindielectric' 'float eta' 2", 0.2},
                 {"'coateddiffuse' 'rgb reflectance' [0 0 0] 'float eta' 2", 1.0 / 9},
                 {"'coatedconductor' 'rgb reflectance' [0 0 0]", 0.04},
                 {"'interface'", 0}};
    for (size_t i = 0; i < TR_COUNT_OF(cases); i++)
        assert_mean(render_pbrt(TOP_VIEW,
                                UNIFORM_LIGHT "Material %s" PBRT_SQUARE BLACK_MATERIAL
                                              "Translate 0 0 -0.1" PBRT_SQUARE,
                                cases[i].material),
                    cases[i].expected, 0.004);
}

static void named_conductor_is_coloured(void **)
{
    assert_color(render_pbrt(TOP_VIEW,
                             UNIFORM_LIGHT "Material 'conductor' 'spectrum eta' 'metal-Au-eta' "
                                           "'spectrum k' 'metal-Au-k'" PBRT_SQUARE),
                 1.0, 0.77, 0.34, 0.06);
}

/* At normal incidence, the GGX lobe of a perfect reflector peaks at 1 / (4 pi alpha_u alpha_v). */
static void roughness_maps_to_alpha(void **)
{
    static const char *const cases[] = {
        "'float roughness' 0.01",
        "'float uroughness' 0.1 'float vroughness' 0.1 'bool remaproughness' false",
        "'float uroughness' 0.0025 'float vroughness' 0.04", "'texture roughness' 't'"};
    write_png("white.png", 1, 1, 1, 8, BYTES(255));
    for (size_t i = 0; i < TR_COUNT_OF(cases); i++)
        assert_mean(
            render_pbrt(
                TOP_VIEW,
                "LightSource 'distant' 'point3 to' [0 0 -1]\n"
                "Texture 't' 'float' 'imagemap' 'string filename' 'white.png' 'float scale' 0.01\n"
                "Material 'conductor' 'rgb reflectance' [1 1 1] %s" PBRT_SQUARE,
                cases[i]),
            1 / (4 * M_PI * 0.01), 0.15);
}

static void normal_map_tilts_shading_normal(void **)
{
    write_png("normal.png", 1, 1, 3, 8, BYTES(204, 128, 230)); /* (0.6, 0, 0.8) */
    assert_mean(render_pbrt(TOP_VIEW,
                            "LightSource 'distant' 'point3 to' [-0.6 0 -0.8]\n"
                            "Material 'diffuse' 'string normalmap' 'normal.png'" PBRT_SQUARE),
                0.5 / M_PI, 0.004);
}

/* Light crosses a coating twice, and a fraction of 0.596 of it is reflected back inside. */
static void coated_diffuse_includes_internal_reflection(void **)
{
    const double inner = 0.596, base = 0.5 * (1 - inner) / (1 - 0.5 * inner);
    assert_mean(render_pbrt(TOP_VIEW, UNIFORM_LIGHT
                            "Material 'coateddiffuse' 'float thickness' 0" PBRT_SQUARE),
                0.04 + 0.96 * base, 0.004);
}

/* At 45 degrees, the p-polarised reflectance of any surface is the square of the s-polarised. */
static void conductor_follows_fresnel_equations(void **)
{
    const double complex root = csqrt((2 + 3 * I) * (2 + 3 * I) - 0.5);
    const double s = pow(cabs((M_SQRT1_2 - root) / (M_SQRT1_2 + root)), 2);
    assert_mean(render_pbrt(ORIGIN_VIEW, UNIFORM_LIGHT
                            "Material 'conductor' 'rgb eta' [2 2 2] 'rgb k' [3 3 3]" PBRT_SQUARE),
                0.5 * (s + s * s), 0.001);
}

static void diffuse_transmission_passes_light_from_behind(void **)
{
    assert_mean(
        render_pbrt(
            TOP_VIEW,
            "LightSource 'distant' Material 'diffusetransmission' 'float scale' 2" PBRT_SQUARE),
        0.5 / M_PI, 0.002);
}

static void mix_amount_is_weight_of_second_material(void **)
{
    write_codes();
    assert_quadrants(
        render_pbrt(
            FRONT_VIEW, UNIFORM_LIGHT
            "Texture 't' 'float' " IMAGE_MAP "MakeNamedMaterial 'grey' 'string type' 'diffuse'\n"
            "MakeNamedMaterial 'mirror' 'string type' 'conductor' 'rgb reflectance' [1 1 1]\n"
            "Material 'mix' 'string materials' ['grey' 'mirror'] 'texture amount' 't'" PBRT_SQUARE),
        QUADRANTS(1, 0.751, 0.625, 0.5), 0.01);
}

/* The height changes by 0.75 between texel centres that are 1 apart, and the light is along the
 * normal. */
static void displacement_tilts_shading_normal(void **)
{
    write_png("ramp.png", 2, 1, 1, 8, BYTES(0, 255));
    for (int sign = -1; sign <= 1; sign += 2)
        assert_mean(
            render_pbrt(
                TOP_VIEW,
                "LightSource 'distant' 'point3 to' [%g 0 -0.8]\n"
                "Texture 't' 'float' 'imagemap' 'string filename' 'ramp.png' 'float scale' %g\n"
                "Material 'diffuse' 'texture displacement' 't'" PBRT_SQUARE,
                0.6 * sign, 0.75 * sign),
            0.5 / M_PI, 0.004);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(texture_expressions_match_definitions),
        cmocka_unit_test(quadrics_have_pbrt_texture_coordinates),
        cmocka_unit_test(area_light_image_keeps_high_range),
        cmocka_unit_test(named_material_may_be_defined_later),
        cmocka_unit_test(smooth_materials_have_fresnel_reflectance),
        cmocka_unit_test(named_conductor_is_coloured),
        cmocka_unit_test(roughness_maps_to_alpha),
        cmocka_unit_test(normal_map_tilts_shading_normal),
        cmocka_unit_test(coated_diffuse_includes_internal_reflection),
        cmocka_unit_test(conductor_follows_fresnel_equations),
        cmocka_unit_test(diffuse_transmission_passes_light_from_behind),
        cmocka_unit_test(mix_amount_is_weight_of_second_material),
        cmocka_unit_test(displacement_tilts_shading_normal),
    };
    return run_in_all_modes(tests);
}
