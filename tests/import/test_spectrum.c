#include "load_fixture.h"

#include "import/spectrum.h"

static Vec3d convert_text(const char *text, SpectrumKind kind)
{
    Vec3d rgb;
    Error error;
    if (!spectrum_text_to_rgb(string_view_make(text), kind, &rgb, &error))
        fail_test("%s", error.message);
    return rgb;
}

static void constant_spectrum_is_grey_or_illuminant_e(void **)
{
    const char *text = "# nm value\n300 0.5\n600:0.5, 900 0.5#end";
    assert_vector(convert_text(text, SPECTRUM_REFLECTANCE), 0.5, 0.5, 0.5, 1e-12);
    Vec3d e;
    assert_true(spectrum_find_illuminant(string_view_make("E"), &e));
    assert_vector(convert_text(text, SPECTRUM_RADIANCE), 0.5 * e.x, 0.5 * e.y, 0.5 * e.z, 0.003);
}

/* The expected values are Mitsuba 3's, from the tabulated CIE curves and D65. */
static void ramp_matches_tabulated_curves(void **)
{
    const char *text = "400:0, 500:0.2, 600:0.9, 700:0.8";
    assert_vector(convert_text(text, SPECTRUM_RADIANCE), 1.1909, 0.4759, 0.0333, 0.003);
    assert_vector(convert_text(text, SPECTRUM_REFLECTANCE), 1.0375, 0.4941, 0.0477, 0.003);
}

static void blackbody_at_2856_kelvin_is_illuminant_a(void **)
{
    Vec3d a, d65;
    assert_true(spectrum_find_illuminant(string_view_make("A"), &a));
    assert_true(spectrum_find_illuminant(string_view_make("D65"), &d65));
    assert_vector(d65, 1.0, 1.0, 1.0, 1e-3);
    const Vec3d rgb = blackbody_to_rgb(2856.0);
    assert_vector(vec3d_scale(rgb, 1.0 / rgb_to_luminance(rgb)), a.x, a.y, a.z, 0.003);

    /* The former candela: 60 cd/cm^2 at the freezing point of platinum. */
    assert_near(683.0 * 106.857 * rgb_to_luminance(blackbody_to_rgb(2042.0)), 6e5, 1.5e4);
}

static void invalid_spectrum_is_rejected(void **)
{
    const char *cases[][2] = {{"400 1", "at least 2 samples"},
                              {"400 1 500", "found 3 numbers"},
                              {"500 1 400 1", "found 400 after 500"},
                              {"400 1 500 nan", "nan"}};
    for (size_t i = 0; i < TR_COUNT_OF(cases); i++) {
        Error error;
        assert_false(spectrum_text_to_rgb(string_view_make(cases[i][0]), SPECTRUM_RADIANCE,
                                          &(Vec3d){}, &error));
        assert_contains(error.message, cases[i][1]);
    }
}

static void named_materials_have_known_constants(void **)
{
    Vec3d eta, k;
    double ior;
    assert_true(spectrum_find_conductor(string_view_make("Al"), &eta, &k));
    assert_vector(conductor_compute_reflectance(eta, k), 0.92, 0.92, 0.92, 0.01);
    assert_true(spectrum_find_ior(string_view_make("Water"), &ior));
    assert_near(ior, 4.0 / 3.0, 1e-3);
    assert_false(spectrum_find_ior(string_view_make("Al"), &ior));
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(constant_spectrum_is_grey_or_illuminant_e),
        cmocka_unit_test(ramp_matches_tabulated_curves),
        cmocka_unit_test(blackbody_at_2856_kelvin_is_illuminant_a),
        cmocka_unit_test(invalid_spectrum_is_rejected),
        cmocka_unit_test(named_materials_have_known_constants),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
