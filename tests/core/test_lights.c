/* Light selection and environment sampling agree with the probabilities that they report. */
#include "chi_square.h"
#include "core/device_scene.h"
#include "support/test_image.h"

static bool sample_environment(const void *context, TestRng *random, Vec3 *direction)
{
    const DeviceScene *world = context;
    *direction =
        environment_sample(&world->scene.environment, world->light_sampler.environment_distribution,
                           generate_random_pair(random))
            .direction;
    return true;
}

static double eval_environment_pdf(const void *context, Vec3 direction)
{
    const DeviceScene *world = context;
    const Environment *map = &world->scene.environment;
    return environment_pdf(map, world->light_sampler.environment_distribution,
                           environment_direction_to_uv(map, direction));
}

static void environment_sampling_passes_chi_square(void **)
{
    Vec3 texels[16 * 7];
    TestRng random = {1};
    for (size_t i = 0; i < TR_COUNT_OF(texels); i++)
        texels[i] = vec3_splat(pow(rng_uniform(&random, 0, 2), 8));
    FlatScene scene = {.environment = {texels, 16, 7, 1.0f, 0.3f}};
    DeviceScene world;
    make_device_scene(&world, &scene);
    assert_samples_match_pdf(&world, sample_environment, eval_environment_pdf);
    device_scene_free(&world);
}

static void light_tree_selection_frequencies_match_pmf(void **)
{
    enum { LIGHT_COUNT = 300, SAMPLE_COUNT = 1 << 18 };
    PointLight points[LIGHT_COUNT];
    TestRng random = {2};
    for (int i = 0; i < LIGHT_COUNT; i++) {
        float x = rng_uniform(&random, -9, 9), z = rng_uniform(&random, -9, 9);
        points[i] = (PointLight){
            {i < 5 ? 1 : x, 1, i < 5 ? 1 : z}, vec3_splat(1 + i % 7), {0, 1, 0}, -2, -2};
    }
    FlatScene scene = {
        .view.focus_distance = 1, .point_light_count = LIGHT_COUNT, .point_lights = points};
    DeviceScene world;
    make_device_scene(&world, &scene);

    const Vec3 point = {2, 0, -3}, normal = {0.6f, 0.8f, 0};
    const LightTreeNode *nodes = world.light_sampler.nodes;
    int counts[LIGHT_COUNT] = {};
    float pmfs[LIGHT_COUNT] = {};
    for (int i = 0; i < SAMPLE_COUNT; i++) {
        LightTreeTraversal traversal = {point, normal, ((float)i + 0.5f) / SAMPLE_COUNT, 1, 1, 0};
        while (light_tree_is_inner_node(traversal.node))
            traversal = light_tree_descend(traversal, nodes[traversal.node].bounds[0],
                                           nodes[traversal.node].bounds[1]);
        uint32_t light_index = traversal.node & ~LIGHT_LEAF;
        pmfs[light_index] = traversal.pmf;
        if (counts[light_index]++ == 0)
            assert_near(
                light_tree_mis_pmf(nodes, point, world.light_sampler.parent_links[light_index]),
                traversal.mis_pmf, 1e-5 * traversal.mis_pmf);
    }
    double mis_pmf_sum = 0;
    for (int i = 0; i < LIGHT_COUNT; i++) {
        assert_near(counts[i], pmfs[i] * SAMPLE_COUNT, 1.1);
        float mis_pmf = light_tree_mis_pmf(nodes, point, world.light_sampler.parent_links[i]);
        assert_true(mis_pmf > 0);
        mis_pmf_sum += mis_pmf;
    }
    assert_near(mis_pmf_sum, 1, 1e-5);
    device_scene_free(&world);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(environment_sampling_passes_chi_square),
        cmocka_unit_test(light_tree_selection_frequencies_match_pmf),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
