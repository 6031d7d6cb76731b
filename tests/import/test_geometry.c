/* Shape placement: transforms, the origin, large spheres and default framing. */
#include "load_fixture.h"

static const char tetrahedron[] = "ply\nformat ascii 1.0\nelement vertex 4\n"
                                  "property float x\nproperty float y\nproperty float z\n"
                                  "property float nx\nproperty float ny\nproperty float nz\n"
                                  "element face 4\nproperty list uchar int vertex_indices\n"
                                  "end_header\n"
                                  "1 1 1 1 1 1\n1 -1 -1 1 -1 -1\n-1 1 -1 -1 1 -1\n-1 -1 1 -1 -1 1\n"
                                  "3 0 1 2\n3 0 3 1\n3 0 2 3\n3 1 3 2\n";

static Vec3d get_transformed_center(const char *transforms)
{
    FlatScene scene =
        load_text(format_text(GREY "sphere grey center 1 2 3 radius 1 %s", transforms)).scene;
    return to_file_position(&scene, scene.spheres[0].center);
}

static void rotate_positive_angle_is_right_handed(void **)
{
    assert_vector(get_transformed_center("rotate x 90"), 1, -3, 2, 0);
    assert_vector(get_transformed_center("rotate y 90"), 3, 2, -1, 0);
    assert_vector(get_transformed_center("rotate z -270"), -2, 1, 3, 0);
    assert_vector(get_transformed_center("rotate z 30"), sqrt(0.75) - 1, 0.5 + sqrt(3), 3, 1e-6);
}

static void transforms_apply_in_source_order(void **)
{
    assert_vector(get_transformed_center("scale 2 translate 1 0 0"), 3, 4, 6, 0);
    assert_vector(get_transformed_center("translate 1 0 0 scale 2"), 4, 4, 6, 0);
    assert_vector(get_transformed_center("translate 1 0 0 rotate z 90 rotate x 90 scale -1"), 2, 3,
                  -2, 0);
}

static const char *make_random_transforms(TestRng *rng, double scale)
{
    double shift = rng_uniform(rng, -9, 9), about_x = rng_uniform(rng, -400, 400);
    return format_text("translate %g 1 2 rotate x %g scale %.17g rotate y %g", shift, about_x,
                       scale, rng_uniform(rng, -400, 400));
}

/* By the divergence theorem, the volume is the sum over faces of dot(point, outward area) / 3. */
static void box_when_mirrored_faces_outward(void **)
{
    TestRng rng = {1};
    for (int trial = 0; trial < 50; trial++) {
        double scale = rng_uniform(&rng, 0.5, 2) * (trial % 2 ? -1 : 1), volume = 0;
        FlatScene scene = load_text(format_text(GREY "box grey min 1 1 1 max 2 3 4 %s",
                                                make_random_transforms(&rng, scale)))
                              .scene;
        assert_int_equal(scene.quad_count, 6);
        for (int i = 0; i < 6; i++)
            volume +=
                vec3_dot(scene.quads[i].corner, vec3_cross(scene.quads[i].u, scene.quads[i].v)) / 3;
        assert_near(volume, 6 * pow(fabs(scale), 3), 1e-4);
    }
}

static void mesh_when_mirrored_faces_outward(void **)
{
    TestRng rng = {2};
    write_temp_text("solid.ply", tetrahedron);
    for (int trial = 0; trial < 50; trial++) {
        double scale = rng_uniform(&rng, 0.5, 2) * (trial % 2 ? -1 : 1), volume = 0;
        FlatScene scene = load_text(format_text(GREY "mesh grey file solid.ply %s",
                                                make_random_transforms(&rng, scale)))
                              .scene;
        const Vec3 *v = scene.vertices;
        Vec3 center = vec3_scale(vec3_add(vec3_add(v[0], v[1]), vec3_add(v[2], v[3])), 0.25f);
        for (int i = 0; i < 4; i++) {
            const uint32_t *corner = scene.triangles[i].vertex;
            volume += vec3_dot(v[corner[0]], vec3_cross(v[corner[1]], v[corner[2]])) / 6;
            Vec3 outward = vec3_normalize(vec3_sub(v[i], center));
            assert_vector(scene.normals[i], outward.x, outward.y, outward.z, 1e-5);
        }
        assert_near(volume, 8.0 / 3 * pow(fabs(scale), 3), 1e-4);
    }
}

static void multiple_meshes_keep_separate_attributes(void **)
{
    write_temp_text("solid.ply", tetrahedron);
    write_temp_text("flat.ply", "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\n"
                                "property float y\nproperty float z\nelement face 1\n"
                                "property list uchar int vertex_indices\nend_header\n"
                                "5 0 0\n6 0 0\n5 1 0\n3 0 1 2\n");
    FlatScene scene = load_text(GREY "material glass dielectric\nmesh grey file solid.ply\n"
                                     "particles glass file solid.ply radius 0.5 scale -3\n"
                                     "mesh glass file flat.ply\ncamera from 0 0 9 at 0 0 0\n")
                          .scene;
    assert_true(scene.triangle_count == 5 && scene.vertex_count == 7 && scene.sphere_count == 4);
    assert_true(scene.triangles[3].material == 0 && scene.triangles[4].material == 1);
    assert_vector(to_file_position(&scene, scene.vertices[scene.triangles[4].vertex[1]]), 6, 0, 0,
                  0);
    assert_vector(scene.normals[scene.triangles[4].vertex[1]], 0, 0, 0, 0);
    assert_true(scene.spheres[3].radius == 1.5f && scene.sphere_materials[3] == 1);
}

static void shapes_far_from_origin_keep_precision(void **)
{
    write_temp_text("far.xyz", "2\n\nC 0 0 0\nC 50000000.002 0 0\n");
    FlatScene scene =
        load_text(GREY "camera from 50000000 0 0.25 at 50000000 0 0\n"
                       "sphere grey center 0.001 0 0 radius 0.0001 translate 5e7 0 0\n"
                       "particles grey file far.xyz radius 0.0001\n")
            .scene;
    assert_vector(scene.view.position, 0, 0, 0.25, 0);
    assert_near(scene.spheres[0].center.x, 0.001, 1e-8);
    assert_near(scene.spheres[2].center.x, 0.002, 1e-8);
}

static void origin_is_look_at_point_clamped_to_bounds(void **)
{
    FlatScene scene =
        load_text(GREY "camera from 0 0 5 at 0.5 0 -1e6\nbox grey min -1 -1 -1 max 1 1 1").scene;
    assert_vector(to_file_position(&scene, vec3_splat(0)), 0.5, 0, -1, 0);
}

static void large_sphere_is_converted_unless_emissive(void **)
{
    LoadResult result = load_text(GREY "material lamp light color 1 1 1\n"
                                       "camera from 0 2 9 at 0 1 0\n"
                                       "sphere grey center 0 -999999999.75 0 radius 1e9\n"
                                       "sphere lamp center 0 1010 0 radius 1000\n"
                                       "sphere grey center 0 0 0 radius 1000\n");
    assert_true(result.scene.large_sphere_count == 1 && result.scene.sphere_count == 2);
    assert_int_equal(result.info.sphere_count, 3);
    assert_vector(to_file_position(&result.scene, result.scene.large_spheres[0].pole), 0, 0.25, 0,
                  1e-6);
    assert_vector(result.scene.large_spheres[0].pole_normal, 0, 1, 0, 0);
}

static void large_spheres_over_limit_are_not_converted(void **)
{
    const char *text = GREY "camera from 0 2 9 at 0 0 0\n";
    for (int i = 0; i < SCENE_MAX_LARGE_SPHERES + 2; i++)
        text = format_text("%ssphere grey center 0 -1000 0 radius 1000\n", text);
    FlatScene scene = load_text(text).scene;
    assert_true(scene.large_sphere_count == SCENE_MAX_LARGE_SPHERES && scene.sphere_count == 2);
}

static void file_bounds_use_sphere_surface_and_particle_center(void **)
{
    write_temp_text("one.xyz", "1\n\nC 9 0 0\n");
    FileInfo info = load_text(GREY "sphere grey center 0 0 0 radius 2\n"
                                   "quad grey corner 0 0 0 u 0 3 1 v 0 3 -4\n"
                                   "particles grey file one.xyz radius 5\n")
                        .info;
    assert_true(info.sphere_count == 2 && info.quad_count == 1 && info.triangle_count == 0);
    assert_bounds(&info, (Vec3d){-2, -2, -4}, (Vec3d){9, 6, 2});
}

static void default_camera_nearly_fills_image(void **)
{
    TestRng rng = {3};
    for (int trial = 0; trial < 50; trial++) {
        unsigned width = 20 + rng_next_u32(&rng) % 400;
        const char *transforms = make_random_transforms(&rng, pow(10, rng_uniform(&rng, -6, 6)));
        FlatScene scene =
            load_text(format_text("size %u 100\n" GREY "box grey min 0 0 0 max 1 2 3 %s", width,
                                  transforms))
                .scene;
        Vec3 right = vec3_cross(scene.view.forward, scene.view.up);
        double slope = tan(0.5 * scene.view.fov * RADIANS_PER_DEGREE), fill = 0;
        for (int i = 0; i < 12; i++) {
            const Quad *face = &scene.quads[i / 2];
            Vec3 corner = vec3_add_scaled(face->corner, vec3_add(face->u, face->v), (float)(i % 2));
            Vec3 offset = vec3_sub(corner, scene.view.position);
            double half_height = slope * vec3_dot(offset, scene.view.forward);
            assert_true(half_height > 0);
            fill = fmax(fill, fabsf(vec3_dot(offset, scene.view.up)) / half_height);
            fill = fmax(fill, fabsf(vec3_dot(offset, right)) / (half_height * width / 100));
        }
        assert_true(fill > 0.3 && fill < 1);
    }
}

static void default_radius_on_grid_avoids_overlap(void **)
{
    const int sides[] = {729, 27, 9};
    for (size_t i = 0; i < TR_COUNT_OF(sides); i++) {
        int side = sides[i];
        TextBuilder builder;
        text_builder_begin(&builder);
        fprintf(builder.stream, "729\nunit spacing\n");
        for (int n = 0; n < 729; n++)
            fprintf(builder.stream, "C %d %d %d\n", n % side, n / side % side, n / side / side);
        FlatScene scene = load_file(write_temp_text("grid.xyz", text_builder_end(&builder))).scene;
        assert_near(scene.spheres[0].radius, 0.375, 0.125);
    }
    assert_valid_or_rejected(write_temp_text("same.xyz", "2\n\nC 1 1 1\nC 1 1 1\n"));
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rotate_positive_angle_is_right_handed),
        cmocka_unit_test(transforms_apply_in_source_order),
        cmocka_unit_test(box_when_mirrored_faces_outward),
        cmocka_unit_test(mesh_when_mirrored_faces_outward),
        cmocka_unit_test(multiple_meshes_keep_separate_attributes),
        cmocka_unit_test(shapes_far_from_origin_keep_precision),
        cmocka_unit_test(origin_is_look_at_point_clamped_to_bounds),
        cmocka_unit_test(large_sphere_is_converted_unless_emissive),
        cmocka_unit_test(large_spheres_over_limit_are_not_converted),
        cmocka_unit_test(file_bounds_use_sphere_surface_and_particle_center),
        cmocka_unit_test(default_camera_nearly_fills_image),
        cmocka_unit_test(default_radius_on_grid_avoids_overlap),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
