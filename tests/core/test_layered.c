/* The samples of each lobe of the layered BSDF follow its pdf, and it conserves energy. */
#include "chi_square.h"
#include "core/bsdf/layered_models.h"
#include "import/load_fixture.h"
#include "support/test_image.h"

#include <complex.h>

typedef struct LayeredCase {
    DeviceScene world;
    LayeredBsdf bsdf;
} LayeredCase;

/* A negative `cos_o` is on the inside. The coat's normal is tilted by `coat_slope`. */
static void init_case(LayeredCase *test, const char *material_text, double cos_o, float coat_slope)
{
    const FlatScene scene = load_text(format_text("camera from 0 0 3  at 0 0 0\nmaterial m %s\n"
                                                  "sphere m center 0 0 0  radius 1",
                                                  material_text))
                                .scene;
    make_device_scene(&test->world, &scene);
    const Material material = scene.materials[0];
    const MaterialParams *params = device_scene_get_params(&test->world, material);
    assert_true(params->extension.flags & EXTENSION_BSDF);
    const double sin_o = sqrt(1 - cos_o * cos_o);
    const LayeredInput input = {&test->world,
                                params,
                                .principled = {material.color, params->metallic, params->roughness,
                                               params->transmission, params->coat,
                                               params->coat_roughness, material.ior,
                                               material.is_solid, cos_o < 0},
                                .anisotropy = params->extension.anisotropy,
                                .wo = vec3_make(0.8 * sin_o, 0.6 * sin_o, fabs(cos_o)),
                                .coat_normal = vec3_normalize(vec3_make(-coat_slope, 0, 1))};
    layered_bsdf_init(&test->bsdf, &input);
}

static LayeredSample draw_sample(const LayeredBsdf *bsdf, TestRng *random)
{
    const RandomPair u2 = generate_random_pair(random);
    return bsdf_sample_layered(bsdf, u2, bits_to_float01(rng_next_u32(random)));
}

static bool sample_direction(const void *context, TestRng *random, Vec3 *direction)
{
    const LayeredSample result = draw_sample(context, random);
    *direction = result.sample.direction;
    return result.sample.side != 0 && !result.is_delta;
}

static double eval_pdf(const void *context, Vec3 direction)
{
    return bsdf_eval_layered(context, direction).pdf;
}

static void layered_sampling_passes_chi_square(void **)
{
    const struct {
        const char *material;
        double cos_o;
    } cases[] = {
        {"conductor roughness 0.6  roughness_v 0.3", 0.5},
        {"conductor roughness 0.5  distribution beckmann", 1},
        {"conductor roughness 0.4  roughness_v 0.8  distribution beckmann", 0.7},
        {"conductor roughness 0.7  distribution beckmann", 0.1},
        {"conductor roughness 0  coat 1  coat_roughness 0.5", 0.4},
        {"plastic color 0.2 0.1 0", 0.3},
        {"plastic color 0.2 0.1 0  roughness 0.5  distribution beckmann", 0.5},
        {"lambertian color 0.5 0.2 0.1  transmittance 0.1 0.2 0.3", 0.5},
        {"dielectric roughness 0.7  distribution beckmann", 0.6},
        {"dielectric roughness 0.5  roughness_v 0.8", -0.8},
        {"pbr color 0.1 0.1 0.1  sheen_color 1 0.5 0.5  coat 1  coat_roughness 0.4", 0.3},
        {"pbr metallic 0.5  anisotropy 0.7  iridescence 0.8", 0.6},
        {"pbr transmission 0.5  thin  diffuse_transmission 0.5  specular 0.5", 0.6},
        {"pbr transmission 0.8  roughness 0.7  iridescence 0.5  specular_color 9 1 0", 0.6},
    };
    for (size_t i = 0; i < TR_COUNT_OF(cases); i++) {
        LayeredCase test;
        init_case(&test, cases[i].material, cases[i].cos_o, 0.2f);
        assert_samples_match_pdf(&test.bsdf, sample_direction, eval_pdf);
        device_scene_free(&test.world);
    }
}

/* The largest channel. */
static double estimate_albedo(const char *material, double cos_o, float coat_slope)
{
    enum { SAMPLE_COUNT = 20000 };
    LayeredCase test;
    init_case(&test, material, cos_o, coat_slope);
    TestRng random = {5};
    Vec3 sum = {};
    for (int i = 0; i < SAMPLE_COUNT; i++) {
        const LayeredSample result = draw_sample(&test.bsdf, &random);
        const BsdfEval term = bsdf_eval_layered(&test.bsdf, result.sample.direction);
        if (result.is_delta)
            sum = vec3_add(sum, result.delta_weight);
        else if (result.sample.side != 0 && term.pdf > 0)
            sum = vec3_add_scaled(sum, term.value, 1 / term.pdf);
    }
    device_scene_free(&test.world);
    return (double)vec3_max_component(sum) / SAMPLE_COUNT;
}

static void assert_albedo(const char *material, double cos_o, float coat_slope, double min,
                          double max)
{
    const double albedo = estimate_albedo(material, cos_o, coat_slope);
    if (!(albedo >= min && albedo <= max))
        fail_test("%s: the albedo at cos_o %g is %g", material, cos_o, albedo);
}

static void white_principled_extensions_conserve_energy(void **)
{
    static const char *const names[] = {
        "metallic",       "roughness",       "transmission",         "coat",
        "coat_roughness", "sheen_roughness", "diffuse_transmission", "anisotropy"};
    TestRng random = {9};
    for (int trial = 0; trial < 60; trial++) {
        const char *material =
            format_text("pbr specular %g%s%s", rng_uniform(&random, 0, 0.99),
                        trial % 2 ? "  thin" : "", trial % 3 ? "  sheen_color 0.8 0.8 0.8" : "");
        for (size_t i = 0; i < TR_COUNT_OF(names); i++)
            material = format_text("%s  %s %g", material, names[i],
                                   saturate_float(rng_uniform(&random, -0.4, 1.4)));
        assert_albedo(material, rng_uniform(&random, 0.1, 1), trial % 4 ? 0 : 0.3f, 0.95, 1.05);
    }
}

static void white_single_scattering_models_gain_no_energy(void **)
{
    static const char *const materials[] = {"conductor", "plastic", "plastic ior 2.2  nonlinear",
                                            "dielectric single_scattering"};
    TestRng random = {2};
    for (int trial = 0; trial < 40; trial++)
        assert_albedo(format_text("%s  roughness %g  distribution %s", materials[trial % 4],
                                  0.05 + 0.1 * (trial >> 2), trial & 4 ? "ggx" : "beckmann"),
                      rng_uniform(&random, 0.05, 1), 0, trial < 8 ? 0.93 : 0.1, 1.015);
    for (int tenths = 1; tenths <= 10; tenths += 3) {
        assert_albedo("plastic", 0.1 * tenths, 0, 0.985, 1.015);
        assert_albedo("pbr iridescence 1  transmission 0.5", 0.1 * tenths, 0, 0.8, 1.02);
    }
}

static void conductor_fresnel_matches_complex_amplitudes(void **)
{
    TestRng random = {4};
    for (int trial = 0; trial < 200; trial++) {
        const double eta = rng_uniform(&random, 0.1, 4),
                     k = trial % 4 ? rng_uniform(&random, 0, 8) : 0,
                     cos_i = rng_uniform(&random, 0.01, 1);
        const double complex square = (eta + k * I) * (eta + k * I),
                             root = csqrt(square - 1 + cos_i * cos_i);
        const double expected = (pow(cabs((cos_i - root) / (cos_i + root)), 2) +
                                 pow(cabs((square * cos_i - root) / (square * cos_i + root)), 2)) /
                                2;
        assert_near(fresnel_conductor(eta, k, cos_i), expected, 1e-4);
    }
}

/* Green is centred near 550 nm. A quarter-wave film of IOR sqrt(n) cancels the reflection, a
 * half-wave film has no effect, and a thick one adds the two reflections without interference. */
static void thin_film_matches_interference_limits(void **)
{
    const float ior = sqrtf(1.5f), single = fresnel_compute_f0(ior);
    const Vec3 f0 = vec3_splat(0.04f);
    assert_near(fresnel_thin_film(ior, 550 / (4 * ior), f0, 1).y, 0, 1e-3);
    assert_near(fresnel_thin_film(ior, 550 / (2 * ior), f0, 1).y, 0.04, 2e-3);
    assert_near(fresnel_thin_film(ior, 1e4f, f0, 1).y, 2 * single / (1 + single), 1e-4);
    const Vec3 blue_peak = fresnel_thin_film(ior, 450 / ior, f0, 1);
    assert_true(blue_peak.z > 0.03f && blue_peak.x < 0.01f);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(layered_sampling_passes_chi_square),
        cmocka_unit_test(white_principled_extensions_conserve_energy),
        cmocka_unit_test(white_single_scattering_models_gain_no_energy),
        cmocka_unit_test(conductor_fresnel_matches_complex_amplitudes),
        cmocka_unit_test(thin_film_matches_interference_limits),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
