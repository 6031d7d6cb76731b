/* Numerical robustness of intersections and shading normals. */
#include "fixture.h"
#include "scene_fixtures.h"

#define SMALL_RENDER "size 16 16\nsamples 64\n"
#define OBLIQUE "rotate x 17  rotate z 23" /* so that no coordinate is a round number */
#define SQUARE_FACES "3 0 1 2\n3 0 2 3\n"

static const double ground_radii[] = {1e3, 1e6};

static const char *format_ground_sphere(const char *material_name, double radius)
{
    return format_text("sphere %s center 0 %.1f 0  radius %.1f\n", material_name, -radius, radius);
}

static void ground_sphere_does_not_self_shadow(void **)
{
    for (size_t i = 0; i < TR_COUNT_OF(ground_radii); i++)
        assert_mean(render_scene(SMALL_RENDER WHITE_SKY "camera from 13 2 3  at 0 0 0  fov 10\n%s",
                                 format_ground_sphere("grey", ground_radii[i])),
                    0.5, 2e-4);
}

static void coincident_spheres_hit_lowest_index(void **)
{
    const char *copies = "";
    for (int i = 0; i < 200; i++)
        copies = format_text("%s%s", copies, format_ground_sphere("white", 10));
    const char *view = SMALL_RENDER WHITE_SKY "camera from 0 3 1  at 0 0 0  fov 10\n";
    assert_black(render_scene("%s%s%s", view, format_ground_sphere("black", 10), copies));
    assert_mean(render_scene("%s%s%s", view, format_ground_sphere("grey", 10), copies), 0.5, 2e-4);
}

static void ground_sphere_surface_is_accurate_to_1e_3(void **)
{
    for (size_t i = 0; i < TR_COUNT_OF(ground_radii); i++) {
        const char *scene_text =
            format_text(SMALL_RENDER BLACK_SKY "%s%squad lamp " FLOOR, format_origin_camera(60),
                        format_ground_sphere("black", ground_radii[i]));
        assert_mean(render_scene("%s  translate 0 0.001 0", scene_text), 1, 1e-5);
        assert_black(render_scene("%s  translate 0 -0.001 0", scene_text));
    }
}

static void ground_sphere_horizon_matches_curvature(void **)
{
    for (size_t i = 0; i < TR_COUNT_OF(ground_radii); i++) {
        double radius = ground_radii[i], dip = acos(radius / (radius + 1));
        assert_mean(render_scene(SMALL_RENDER WHITE_SKY
                                 "camera from 0 1 0  at 1 %.12f 0  fov 0.05\n%s",
                                 1 - tan(dip), format_ground_sphere("black", radius)),
                    0.5, PROBE_TOLERANCE);
    }
}

static void ground_sphere_receives_direct_lighting(void **)
{
    for (size_t i = 0; i < TR_COUNT_OF(ground_radii); i++)
        assert_mean(render_scene(PROBE BLACK_SKY "%s%ssphere lamp center 0 2 0  radius 1",
                                 format_origin_camera(60),
                                 format_ground_sphere("white", ground_radii[i])),
                    0.25, 0.002);
}

static void sphere_at_10000_radii_is_uniform_disk(void **)
{
    const double half_view = 1.25, disk_coverage = M_PI / pow(2 * half_view, 2);
    const char *const targets[] = {"6000 0 8000", "0.6 0 0.8"};
    for (size_t i = 0; i < TR_COUNT_OF(targets); i++) {
        TestImage image = render_scene(PROBE WHITE_SKY "camera from 0 0 0  at %s  fov %.9f\n"
                                                       "sphere grey center 6000 0 8000  radius 1",
                                       targets[i], 2 * atan(half_view / 1e4) / radians(1));
        assert_near(image_compute_mean(&image), 1 - 0.5 * disk_coverage, 0.002);
        assert_near(image_compute_min(&image), 0.5, PROBE_TOLERANCE);
    }
}

static void duplicate_faces_do_not_self_shadow(void **)
{
    write_mesh("twice.ply", "-3 0 3\n3 0 3\n3 0 -3\n-3 0 -3\n",
               SQUARE_FACES "3 1 2 3\n3 1 3 0\n" SQUARE_FACES);
    const char *const floors[] = {
        "mesh grey file twice.ply  " OBLIQUE,
        "quad grey " FLOOR "  " OBLIQUE "\nquad grey " FLOOR "  " OBLIQUE,
    };
    for (size_t i = 0; i < TR_COUNT_OF(floors); i++) {
        assert_mean(render_scene(SMALL_RENDER WHITE_SKY "camera from 0 3 1  at 0 0 0  fov 30\n%s",
                                 floors[i]),
                    0.5, 2e-4);
        assert_mean(render_scene(SMALL_RENDER BLACK_SKY
                                 "%s%s\nsphere lamp center 0 2 0  radius 1  " OBLIQUE,
                                 format_origin_camera(30), floors[i]),
                    0.125, 0.002);
    }
}

static void degenerate_triangles_have_no_effect(void **)
{
    write_mesh("slivers.ply", "-1 0.1 0\n0 0.1 0\n1 0.1 0\n", "3 0 1 2\n3 0 0 1\n3 1 1 1\n");
    assert_mean(render_scene(SMALL_RENDER WHITE_SKY
                             "camera from 0 3 1  at 0 0 0  fov 30\n"
                             "quad grey " FLOOR "\n"
                             "mesh black file slivers.ply\n"
                             "mesh lamp file slivers.ply  translate 0 0 0.25"),
                0.5, 2e-4);
}

static TestImage render_mirror_with_normals(const char *left, const char *right)
{
    write_mesh(
        "square.ply",
        format_text("-1 0 1 %s\n1 0 1 %s\n1 0 -1 %s\n-1 0 -1 %s\n", left, right, right, left),
        SQUARE_FACES);
    return render_scene(SMALL_RENDER GRADIENT_SKY "%smesh mirror file square.ply",
                        format_origin_camera(0));
}

static void zero_normals_give_flat_shading(void **)
{
    assert_mean(render_mirror_with_normals("0 0 0", "0 0 0"), 1, 1e-3);
}

static void normals_are_interpolated(void **)
{
    /* At the midpoint the normal is tilted by atan(3 / 4) / 2, and the reflection by twice that. */
    assert_mean(render_mirror_with_normals("0 1 0", "0.6 0.8 0"), (1 + 0.8) / 2, 1e-3);
}

/* Near the silhouette of a coarse sphere, the shading normal faces away from the camera. */
static void smooth_normals_give_no_black_patches(void **)
{
    const char *const materials[] = {"white", "mirror", "glass"};
    write_sphere_mesh("coarse.ply", 3, true);
    for (size_t i = 0; i < TR_COUNT_OF(materials); i++) {
        TestImage image =
            render_scene("size 32 32\nsamples 64\ndepth 200\n" WHITE_SKY
                         "camera from 1 2 4  at 0 0 0  fov 25\nmesh %s file coarse.ply",
                         materials[i]);
        assert_near(image_compute_mean(&image), 1, 0.02);
        assert_near(image_compute_min(&image), 1, 0.25);
    }
}

static void smooth_normals_do_not_leak_light(void **)
{
    const char *const materials[] = {"white", "mirror"};
    write_sphere_mesh("coarse.ply", 3, true);
    for (size_t i = 0; i < TR_COUNT_OF(materials); i++)
        assert_black(render_scene(PROBE BLACK_SKY "camera from 1 2 4  at 0 0 0  fov 25\n"
                                                  "mesh %s file coarse.ply\n"
                                                  "sphere lamp center 0 0 0  radius 0.6",
                                  materials[i]));
}

static void negative_scale_preserves_outward_normals(void **)
{
    /* Each is mirrored through the origin, which puts it below y = 0 and tangent to that plane. */
    const char *const solids[] = {
        "sphere subject center 0 1 0  radius 1",
        "box subject min -1 0 -1  max 1 1 1",
        "mesh subject file wedge.ply",
    };
    write_mesh("wedge.ply", "-1 0 1\n1 0 1\n0 0 -1\n0 1 0\n",
               "3 0 2 1\n3 0 1 3\n3 1 2 3\n3 2 0 3\n");
    for (size_t i = 0; i < TR_COUNT_OF(solids); i++) {
        const char *view = format_text(SMALL_RENDER "depth 2\n%s", format_origin_camera(60));
        assert_mean(render_scene("%s" BLACK_SKY "material subject light color 1 1 1  sides 1\n"
                                 "%s  scale -1",
                                 view, solids[i]),
                    1, 1e-5);
        assert_mean(render_scene("%s" WHITE_SKY "material subject dielectric ior 1.5\n%s  scale -1",
                                 view, solids[i]),
                    compute_fresnel(sin(radians(60)), 1.5), 0.01);
    }
}

static void rays_aimed_at_shared_vertices_and_edges_hit_the_mesh(void **)
{
    const char *const targets[] = {"0 1 0", "1 0 0", "0.5 0.5 0"};
    for (int rings = 2; rings <= 16; rings *= 8) {
        write_sphere_mesh("ball.ply", rings, false);
        for (size_t i = 0; i < TR_COUNT_OF(targets); i++)
            assert_black(render_scene(SMALL_RENDER WHITE_SKY
                                      "depth 1\nmesh black file ball.ply\n"
                                      "camera from 0.11 0.23 0.37  at %s  fov 1e-4",
                                      targets[i]));
    }
}

static void closed_shapes_do_not_leak_light(void **)
{
    const char *const shells[] = {
        "sphere white center 0 0 0  radius 1",
        "box white min -1 -1 -1  max 1 1 1",
        "mesh white file ball.ply",
    };
    write_sphere_mesh("ball.ply", 16, false);
    for (size_t i = 0; i < TR_COUNT_OF(shells); i++)
        assert_black(render_scene(SMALL_RENDER WHITE_SKY
                                  "depth 8\n%s  " OBLIQUE "\n"
                                  "sphere lamp center 0 4 0  radius 1\n"
                                  "camera from 0.1 0.2 0.3  at 1 1 1  fov 120",
                                  shells[i]));
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ground_sphere_does_not_self_shadow),
        cmocka_unit_test(coincident_spheres_hit_lowest_index),
        cmocka_unit_test(ground_sphere_surface_is_accurate_to_1e_3),
        cmocka_unit_test(ground_sphere_horizon_matches_curvature),
        cmocka_unit_test(ground_sphere_receives_direct_lighting),
        cmocka_unit_test(sphere_at_10000_radii_is_uniform_disk),
        cmocka_unit_test(duplicate_faces_do_not_self_shadow),
        cmocka_unit_test(degenerate_triangles_have_no_effect),
        cmocka_unit_test(zero_normals_give_flat_shading),
        cmocka_unit_test(normals_are_interpolated),
        cmocka_unit_test(smooth_normals_give_no_black_patches),
        cmocka_unit_test(smooth_normals_do_not_leak_light),
        cmocka_unit_test(negative_scale_preserves_outward_normals),
        cmocka_unit_test(rays_aimed_at_shared_vertices_and_edges_hit_the_mesh),
        cmocka_unit_test(closed_shapes_do_not_leak_light),
    };
    return run_with_bvh_padding(tests);
}
