#include "mesh_queries.h"

static void corpus_models_match_known_counts_and_bounds(void **)
{
    static const struct {
        const char *name;
        uint64_t triangle_count, point_count;
        Vec3d min, max;
    } files[] = {
        {"gltf/ClearcoatWicker.glb",
         3072,
         0,
         {-0.50008, 0.0098455, -0.50008},
         {0.50008, 0.99015, 0.50008}},
        {"gltf/MetalRoughSpheresNoTextures.gltf",
         1040409,
         0,
         {-0.00092432, -0.0010105, -0.00335},
         {0.0064766, 0.0064941, 0.00034996}},
        {"gltf/TransmissionTest.glb",
         128775,
         0,
         {-0.97637, -0.4, -0.52101},
         {0.82624, 0.62055, 1.368}},
        {"gltf/EmissiveStrengthTest.glb", 90, 0, {-8.0026, -6.0011, -2}, {8.0011, 4.0094, 1.9989}},
        {"gltf/AlphaBlendModeTest.glb", 61, 0, {-4.3, -0.1, -0.75}, {4.3, 2.2995, 0.55}},
        {"obj/CornellBox-Original.obj", 36, 0, {-1.02, 0, -1.04}, {1, 1.99, 0.99}},
        {"ply/reference.ply", 1610, 0, {-74.127, -82.787, -100.44}, {74.127, 105.78, 2.8653}},
        {"ply/pond.ply", 0, 70051, {-1.5021, 0.57137, -2.6317}, {1.9765, 1.0916, 0.50994}},
        {"stl/angle_block.STL", 704, 0, {-0.66929, -5.1222e-17, -1.352}, {0.66929, 1, 3.0616e-17}},
        {"stl/multibody.stl", 32, 0, {-0.51079, -0.71881, -0.051932}, {0.12524, 0.36962, 0.288}},
    };
    for (size_t i = 0; i < TR_COUNT_OF(files); i++) {
        FileInfo info = load_file(get_corpus_path(files[i].name)).info;
        assert_int_equal(info.triangle_count, files[i].triangle_count);
        assert_int_equal(info.sphere_count, files[i].point_count);
        assert_bounds(&info, files[i].min, files[i].max);
    }
}

static FlatScene load_model(const char *name, const char *options)
{
    return load_text(format_text("model file \"%s\" %s", get_corpus_path(name), options)).scene;
}

static void assert_camera(FlatScene scene, Vec3d from, double radians)
{
    assert_vector(to_file_position(&scene, scene.view.position), from.x, from.y, from.z, 1e-4);
    assert_near(scene.view.fov * RADIANS_PER_DEGREE, radians, 1e-5);
    assert_false(scene.view.orthographic);
}

static void corpus_cameras_match_known_position_and_fov(void **)
{
    assert_camera(load_model("gltf/TransmissionTest.glb", ""), (Vec3d){-0.0768, 0.3394, 1.8028},
                  0.60242);
    assert_camera(load_model("gltf/AlphaBlendModeTest.glb", ""), (Vec3d){0.8979, 2.1893, 7.8738},
                  0.7854);
    assert_camera(load_model("gltf/Cameras.gltf", ""), (Vec3d){0.5, 0.5, 3}, 0.7);
    CameraParams second_camera = load_model("gltf/Cameras.gltf", "camera 1").view;
    assert_true(second_camera.orthographic);
    assert_near(second_camera.focus_distance * tan(0.5 * second_camera.fov * RADIANS_PER_DEGREE),
                1.0, 1e-5);
}

static void corpus_emitters_match_known_strengths(void **)
{
    FlatScene scene = load_model("gltf/EmissiveStrengthTest.glb", "");
    double strength_sum = 0.0;
    for (uint32_t i = 0; i < scene.material_params_count; i++)
        strength_sum += scene.material_params[i].emission.y / 0.5;
    assert_near(strength_sum, 1 + 2 + 4 + 8 + 16, 1e-4);
    scene = load_model("obj/CornellBox-Original.obj", "");
    assert_vector(get_triangle_params(&scene, scene.triangle_count - 1).emission, 17, 12, 4, 0);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(corpus_models_match_known_counts_and_bounds),
        cmocka_unit_test(corpus_cameras_match_known_position_and_fov),
        cmocka_unit_test(corpus_emitters_match_known_strengths),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
