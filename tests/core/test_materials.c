/* Each BSDF's samples follow its pdf, and it does not gain energy. */
#include "chi_square.h"
#include "core/device_scene.h"
#include "support/test_image.h"

static const Vec3 NORMAL = {0, 0, 1}, WHITE = {1, 1, 1};

typedef struct BsdfCase {
    MaterialKind kind;
    Vec3 ray_direction;
    float fuzz;
    PrincipledLobes lobes;
} BsdfCase;

static Vec3 make_ray_direction(double degrees)
{
    return vec3_make(-sin(degrees * M_PI / 180), 0, -cos(degrees * M_PI / 180));
}

static bool sample_bsdf(const void *context, TestRng *random, Vec3 *direction)
{
    const BsdfCase *bsdf = context;
    RandomPair u2 = generate_random_pair(random);
    BsdfSample result = bsdf->kind == MATERIAL_LAMBERTIAN ? bsdf_sample_lambertian(NORMAL, u2)
                        : bsdf->kind == MATERIAL_METAL
                            ? bsdf_sample_metal(bsdf->fuzz, bsdf->ray_direction, NORMAL, u2)
                        : bsdf->kind == MATERIAL_MEDIUM
                            ? phase_sample_isotropic(NORMAL, u2)
                            : bsdf_sample_principled(bsdf->lobes, bsdf->ray_direction, NORMAL, u2,
                                                     bits_to_float01(rng_next_u32(random)));
    *direction = result.direction;
    return result.side != 0;
}

static double eval_pdf(const void *context, Vec3 direction)
{
    const BsdfCase *bsdf = context;
    return bsdf->kind == MATERIAL_LAMBERTIAN ? bsdf_pdf_lambertian(NORMAL, direction)
           : bsdf->kind == MATERIAL_METAL
               ? bsdf_pdf_metal(bsdf->fuzz, bsdf->ray_direction, NORMAL, direction)
           : bsdf->kind == MATERIAL_MEDIUM
               ? ISOTROPIC_PDF
               : bsdf_eval_principled(bsdf->lobes, bsdf->ray_direction, NORMAL, direction).pdf;
}

static void basic_bsdf_sampling_passes_chi_square(void **)
{
    /* With a fuzz below 1 the pdf is singular at the lobe's edge, so quadrature fails. */
    const BsdfCase cases[] = {{.kind = MATERIAL_LAMBERTIAN},
                              {.kind = MATERIAL_MEDIUM},
                              {MATERIAL_METAL, make_ray_direction(20), .fuzz = 1},
                              {MATERIAL_METAL, make_ray_direction(60), .fuzz = 1.5f}};
    for (size_t i = 0; i < TR_COUNT_OF(cases); i++)
        assert_samples_match_pdf(&cases[i], sample_bsdf, eval_pdf);
}

static int setup_albedo_table(void **state)
{
    static DeviceScene world;
    static Material material = {.kind = MATERIAL_PBR};
    FlatScene scene = {.material_count = 1, .materials = &material};
    *state = &world;
    make_device_scene(&world, &scene);
    return 0;
}

static int teardown_albedo_table(void **state)
{
    device_scene_free(*state);
    return 0;
}

static BsdfCase make_principled_case(void **state, PrincipledParams params, double degrees)
{
    Vec3 ray_direction = make_ray_direction(degrees);
    return (BsdfCase){
        MATERIAL_PBR, ray_direction, 0,
        principled_compute_lobes(params, ((DeviceScene *)*state)->albedo_table, -ray_direction.z)};
}

static void principled_sampling_passes_chi_square(void **state)
{
    const Vec3 tan_color = {0.8f, 0.5f, 0.2f};
    const PrincipledParams cases[] = {
        {tan_color, .metallic = 1, .roughness = 0.4f, .ior = 1.5f},
        {tan_color, .roughness = 0.5f, .ior = 1.5f},
        {tan_color, .metallic = 0.3f, .roughness = 0.9f, .coat = 1, .coat_roughness = 0.35f,
         .ior = 1.5f},
        {tan_color, .roughness = 0.5f, .transmission = 0.7f, .ior = 1.5f},
        {tan_color, .roughness = 0.6f, .transmission = 0.8f, .ior = 1.5f, .is_solid = true},
        {tan_color, .roughness = 0.6f, .transmission = 1, .ior = 1.5f, .is_solid = true,
         .is_inside = true},
    };
    for (size_t i = 0; i < TR_COUNT_OF(cases); i++) {
        for (int degrees = 10; degrees < 90; degrees += 60) {
            BsdfCase bsdf = make_principled_case(state, cases[i], degrees);
            assert_samples_match_pdf(&bsdf, sample_bsdf, eval_pdf);
        }
    }
}

static double estimate_albedo(const BsdfCase *bsdf)
{
    enum { SAMPLE_COUNT = 20000 };
    TestRng random = {5};
    double sum = 0;
    for (int i = 0; i < SAMPLE_COUNT; i++) {
        Vec3 direction;
        if (!sample_bsdf(bsdf, &random, &direction))
            continue;
        BsdfEval result = bsdf_eval_principled(bsdf->lobes, bsdf->ray_direction, NORMAL, direction);
        sum += result.pdf > 0 ? result.value.x / result.pdf : 0;
    }
    return sum / SAMPLE_COUNT;
}

static void principled_white_conserves_energy(void **state)
{
    TestRng random = {9};
    for (int trial = 0; trial < 60; trial++) {
        PrincipledParams params = {.color = WHITE};
        float *const weights[] = {&params.metallic, &params.roughness, &params.transmission,
                                  &params.coat, &params.coat_roughness};
        for (size_t i = 0; i < TR_COUNT_OF(weights); i++)
            *weights[i] = saturate_float(rng_uniform(&random, -0.4, 1.4));
        params.ior = rng_uniform(&random, 1, 2.5);
        BsdfCase bsdf = make_principled_case(state, params, rng_uniform(&random, 0, 88));
        assert_near(estimate_albedo(&bsdf), 1, 0.025);
    }
}

/* Only multiple scattering between microfacets is lost, and a smooth surface has none. */
static void principled_solid_glass_gains_no_energy(void **state)
{
    for (int variant = 0; variant < 24; variant++) {
        PrincipledParams params = {WHITE,
                                   .roughness = (float)(variant % 4) / 3,
                                   .transmission = 1,
                                   .ior = 1.5f,
                                   .is_solid = true,
                                   .is_inside = variant / 4 % 2};
        BsdfCase bsdf = make_principled_case(state, params, 5 + 35 * (variant >> 3));
        double albedo = estimate_albedo(&bsdf);
        assert_true(albedo <= 1.0001 && albedo > 0.25);
        if (params.roughness == 0)
            assert_near(albedo, 1, 2e-3);
    }
}

/* A black base leaves the specular lobe: ((1.5 - 1) / (1.5 + 1))^2 at normal incidence. */
static void compensated_solid_glass_conserves_energy(void **state)
{
    TestRng random = {3};
    for (int i = 0; i < 100; i++) {
        const PrincipledParams params = {WHITE,
                                         .roughness = (float)rng_uniform(&random, 0, 1),
                                         .transmission = 1,
                                         .ior = (float)rng_uniform(&random, 1.05, 2.5),
                                         .is_solid = true,
                                         .is_inside = i % 2};
        BsdfCase bsdf = make_principled_case(state, params, rng_uniform(&random, 0, 85));
        bsdf.lobes = principled_compensate_glass(bsdf.lobes, get_glass_albedo_table(),
                                                 params.roughness, -bsdf.ray_direction.z);
        assert_near(estimate_albedo(&bsdf), 1, 0.025);
    }
}

static void principled_smooth_dielectric_reflects_four_percent(void **state)
{
    BsdfCase bsdf = make_principled_case(state, (PrincipledParams){.ior = 1.5f}, 0);
    assert_near(estimate_albedo(&bsdf), 0.04, 1e-4);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(basic_bsdf_sampling_passes_chi_square),
        cmocka_unit_test(principled_sampling_passes_chi_square),
        cmocka_unit_test(principled_white_conserves_energy),
        cmocka_unit_test(principled_solid_glass_gains_no_energy),
        cmocka_unit_test(compensated_solid_glass_conserves_energy),
        cmocka_unit_test(principled_smooth_dielectric_reflects_four_percent),
    };
    return cmocka_run_group_tests(tests, setup_albedo_table, teardown_albedo_table);
}
