/* General affine transforms, against analytic results and shapes transformed by hand. */
#include "../import/load_fixture.h"
#include "../render/fixture.h"
#include "../render/scene_fixtures.h"

#include <math.h>

#define TILT "rotate x 31  rotate y 17  rotate z -23"

typedef struct Matrix {
    double rows[3][4];
} Matrix;

/* Diagonally dominant, and so invertible; it mirrors half of the time. */
static Matrix make_random_matrix(TestRng *rng)
{
    Matrix m;
    for (int row = 0; row < 3; row++) {
        const double scale = rng_uniform(rng, 0.4, 1.3) * (rng_next_u32(rng) >> 31 ? -1 : 1);
        for (int column = 0; column < 4; column++)
            m.rows[row][column] = scale * (row == column ? 1 : rng_uniform(rng, -0.4, 0.4));
    }
    return m;
}

static const char *format_matrix(const Matrix *m)
{
    const char *text = "matrix";
    for (int i = 0; i < 12; i++)
        text = format_text("%s %.17g", text, m->rows[i / 4][i % 4]);
    return text;
}

/* Returns M (v, w), where w is 1 for a point and 0 for a vector. */
static Vec3d multiply_matrix(const Matrix *m, Vec3d v, double w)
{
    double result[3];
    for (int row = 0; row < 3; row++)
        result[row] = vec3d_dot(vec3d_load(m->rows[row]), v) + w * m->rows[row][3];
    return vec3d_load(result);
}

/* Solves M (x, 0) = b by Jacobi iteration. */
static Vec3d solve_linear_system(const Matrix *m, Vec3d b)
{
    Vec3d x = {};
    for (int step = 0; step < 150; step++) {
        const Vec3d r = vec3d_sub(b, multiply_matrix(m, x, 0));
        x = vec3d_add(x, (Vec3d){r.x / m->rows[0][0], r.y / m->rows[1][1], r.z / m->rows[2][2]});
    }
    return x;
}

/* The unit sphere, or the unit cylinder about y, is the quadric |mask * p| = 1. */
static void assert_quadric_aovs(const Matrix *m, const char *shapes, bool is_cylinder)
{
    enum { SIDE = 48 };
    static float depths[SIDE][SIDE];
    static Vec3 normals[SIDE][SIDE];
    TestRender render = test_render_start_frame(
        add_scene_fixtures(format_text("size %d %d\nsamples 16\ndepth 1\n"
                                       "camera from 0 0 40  at 0 0 0  orthographic 3\n%s\n",
                                       SIDE, SIDE, shapes)),
        get_current_options(), (FrameParams){.aov_mask = 1U << AOV_DEPTH | 1U << AOV_NORMAL});
    tracer_render_wait(render.job, INFINITY);
    render_read_aov(render.job, AOV_DEPTH, depths);
    render_read_aov(render.job, AOV_NORMAL, normals);
    test_render_finish(render);

    Vec3d direction = solve_linear_system(m, (Vec3d){0, 0, -1});
    const Vec3d full_direction = direction;
    direction.y *= !is_cylinder;
    int hit_count = 0;
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++) {
            const Vec3d start = {(x + 0.5) * 3 / SIDE - 1.5, 1.5 - (y + 0.5) * 3 / SIDE, 40};
            const Vec3d full_origin =
                solve_linear_system(m, vec3d_sub(start, multiply_matrix(m, (Vec3d){}, 1)));
            const Vec3d origin = {full_origin.x, is_cylinder ? 0 : full_origin.y, full_origin.z};
            const double a = vec3d_dot(direction, direction),
                         closest = -vec3d_dot(origin, direction) / a;
            const double miss_distance =
                vec3d_length(vec3d_add(origin, vec3d_scale(direction, closest)));
            if (miss_distance > 1.001)
                assert_true(depths[y][x] >= TR_FAR);
            if (miss_distance > 0.7)
                continue;
            const double depth = closest - sqrt((1 - miss_distance * miss_distance) / a);
            assert_near(depths[y][x], depth, 2e-4);

            /* The normal is perpendicular to the images of two local tangents. */
            Vec3d radial = vec3d_add(full_origin, vec3d_scale(full_direction, depth));
            radial.y *= !is_cylinder;
            const Vec3d tangent = vec3d_cross(radial, (Vec3d){0, 1, 0});
            Vec3d normal =
                vec3d_normalize(vec3d_cross(multiply_matrix(m, tangent, 0),
                                            multiply_matrix(m, vec3d_cross(radial, tangent), 0)));
            normal = vec3d_scale(normal, copysign(1, normal.z));
            assert_vector(normals[y][x], normal.x, normal.y, normal.z, 0.03);
            hit_count++;
        }
    assert_true(hit_count > 40);
}

static void deformed_quadrics_have_analytic_depths_and_normals(void **)
{
    const char *const sphere = "sphere grey center 0 0 0  radius 1";
    const Matrix diagonal = {{{1.4, 0, 0, 0.1}, {0, 0.6, 0, 0}, {0, 0, -0.3, 0}}};
    assert_quadric_aovs(&diagonal, format_text("%s  scale 1.4 0.6 -0.3  translate 0.1 0 0", sphere),
                        false);
    assert_quadric_aovs(
        &diagonal,
        format_text("object inner\n%s  scale 2 1 1\nend\n"
                    "object outer\ninstance inner  scale 0.7 0.6 1\nend\n"
                    "instance outer  matrix 1 0 0 0.1  0 1 0 0  0 0 -0.3 0  0 0 0 1",
                    sphere),
        false);
    TestRng rng = {1};
    for (int i = 0; i < 6; i++) {
        const Matrix m = make_random_matrix(&rng);
        assert_quadric_aovs(
            &m,
            format_text("%s  %s",
                        i % 2 ? "cylinder grey from 0 -30 0  to 0 30 0  radius 1" : sphere,
                        format_matrix(&m)),
            i % 2);
    }
}

/* An octahedron with outward faces. All its vertex normals are along z, and so stay parallel. */
static void write_octahedron(const char *name, const Matrix *m, bool is_smooth)
{
    const Vec3d x = multiply_matrix(m, (Vec3d){1, 0, 0}, 0),
                y = multiply_matrix(m, (Vec3d){0, 1, 0}, 0);
    const Vec3d normal = vec3d_normalize(vec3d_cross(x, y));
    const bool is_mirrored = vec3d_dot(normal, multiply_matrix(m, (Vec3d){0, 0, 1}, 0)) < 0;
    const char *vertices = "", *faces = "";
    for (int i = 0; i < 6; i++) {
        double point[3] = {};
        point[i / 2] = i % 2 ? -1 : 1;
        const Vec3d p = multiply_matrix(m, vec3d_load(point), 1);
        vertices = format_text(
            "%s%.9f %.9f %.9f%s\n", vertices, p.x, p.y, p.z,
            is_smooth ? format_text(" %.9f %.9f %.9f", normal.x, normal.y, normal.z) : "");
    }
    for (int i = 0; i < 8; i++) {
        const int b = 2 + (i >> 1 & 1), c = 4 + (i >> 2);
        const bool is_reversed = __builtin_parity(i) != is_mirrored;
        faces =
            format_text("%s3 %d %d %d\n", faces, i & 1, is_reversed ? c : b, is_reversed ? b : c);
    }
    write_mesh(name, vertices, faces);
}

/* Most paths are identical in both, so the RMSE is well below that between two seeds. */
static void assert_same_image(const char *shapes, const char *expected_shapes)
{
    const char *const header =
        "size 24 24\nsamples 32\n" GRADIENT_SKY "camera from 0.3 1 5  at 0 0 0  fov 35\n"
        "material tinted dielectric ior 1.5  absorption 0.8 0.4 0.05\n"
        "texture slope image file slope.tga\n"
        "material bumpy pbr color 0.8 0.8 0.8  metallic 1  roughness 0.3  normal_map slope\n"
        "quad grey " FLOOR "  translate 0 -2.5 0\n";
    /* An uncompressed 24-bit TGA file of 2 x 1 pixels. */
    const uint8_t tga[] = {[2] = 2, [12] = 2, [14] = 1, [16] = 24, [18] = 224,
                           96,      192,      224,      176,       80};
    write_temp_bytes("slope.tga", tga, sizeof tga);
    const char *text = add_scene_fixtures(format_text("%s%s\n", header, expected_shapes));
    RenderOptions reseeded = get_current_options();
    reseeded.seed++;
    const TestImage expected = render_text(text, get_current_options()),
                    noise = render_text(text, reseeded);
    const TestImage image = render_scene("%s%s\n", header, shapes);
    if (image_compute_rmse(&image, &expected) > 0.5 * image_compute_rmse(&noise, &expected))
        fail_test("%s: RMSE is %g, and %g between seeds", shapes,
                  image_compute_rmse(&image, &expected), image_compute_rmse(&noise, &expected));
}

static void sheared_meshes_match_transformed_vertices(void **)
{
    const char *const materials[] = {"grey", "mirror", "glass", "tinted", "spot"};
    TestRng rng = {2};
    for (size_t i = 0; i < 2 * TR_COUNT_OF(materials); i++) {
        const Matrix m = make_random_matrix(&rng), identity = {{{1}, {0, 1}, {0, 0, 1}}};
        write_octahedron("local.ply", &identity, i % 2);
        write_octahedron("world.ply", &m, i % 2);
        const char *mesh = format_text("mesh %s file local.ply", materials[i / 2]),
                   *expected = format_text("mesh %s file world.ply", materials[i / 2]);
        assert_same_image(format_text("%s  %s", mesh, format_matrix(&m)), expected);
        assert_same_image(
            format_text("object it\n%s\nend\ninstance it  %s", mesh, format_matrix(&m)), expected);
    }
}

static void sheared_instances_match_quads_with_normal_maps_and_motion(void **)
{
    const char *const object = "object it\nquad bumpy corner -1 -1 0  u 2 0 0  v 0 2 0\nend\n"
                               "instance it  matrix 1 0.5 0 0  0.25 0.5 0 0  0 -0.5 3 0";
    const char *const quad = "quad bumpy corner -1.5 -0.75 0.5  u 2 0.5 0  v 1 1 -1";
    assert_same_image(object, quad);
    assert_same_image(format_text("%s  move 0.5 0.3 0", object),
                      format_text("%s  move 0.5 0.3 0", quad));
}

static void similar_instances_are_unaffected_by_a_general_one(void **)
{
    const char *const shapes =
        "object it\nsphere tinted center 1 0 0  radius 2\nend\ninstance it  scale -0.5  " TILT;
    assert_same_image(format_text("%s\nsphere grey center 0 -9 0  radius 1  scale 2 1 1", shapes),
                      shapes);
}

/* A self-intersection would make a pixel darker than the albedo, and so would a ray that is lost in
 * glass. */
static void deformed_convex_shapes_pass_furnace_test(void **)
{
    write_sphere_mesh("facets.ply", 3, false);
    const char *const shapes[] = {"sphere grey center 0 0 0  radius 1", "mesh grey file facets.ply",
                                  "box grey min -1 -1 -1  max 1 1 1",
                                  "quad grey corner -3 -3 0  u 6 0 0  v 0 6 0",
                                  "cylinder grey from 0 -9 0  to 0 9 0  radius 1"};
    const char *const transforms[] = {"scale 2 1 0.5  " TILT, "scale 1 -1 0.01  " TILT,
                                      "scale 1 100 1  " TILT, "rotate x 10  scale 100 1 1  " TILT,
                                      "scale 30 30 1  " TILT "  scale 1 2 0.1  move 0.1 0.2 -3"};
    const double sizes[] = {1e-3, 1, 1e3};
    for (size_t i = 0; i < TR_COUNT_OF(shapes); i++)
        for (size_t k = 0; k < TR_COUNT_OF(transforms) * TR_COUNT_OF(sizes); k++) {
            const double size = sizes[k % 3];
            const TestImage image = render_scene(
                "size 16 16\nsamples 16\n" WHITE_SKY "camera from 0 0 %g  at 0 0 %g  fov 0.5\n"
                "object it\n%s\nend\nobject deformed\ninstance it  %s\nend\ninstance deformed  "
                "scale %g",
                60 * size, -300 * size * (double)(k % 2), shapes[i], transforms[k / 3], size);
            if (fabs(image_compute_min(&image) - 0.5) + fabs(image_compute_mean(&image) - 0.5) >
                1e-3)
                fail_test("%s, %s, size %g: minimum value is %g, mean %g", shapes[i],
                          transforms[k / 3], size, image_compute_min(&image),
                          image_compute_mean(&image));
        }
    assert_mean(render_scene(PROBE "depth 200\n" WHITE_SKY "camera from 0 0 5  at 0 0 0  fov 10\n"
                                   "sphere glass center 0 0 0  radius 1  scale 2 1 0.5  " TILT),
                1, PROBE_TOLERANCE);
}

/* A spheroid with horizontal radius a and vertical radius c, centred at height h, subtends a cone
 * with sin^2 = a^2 / (a^2 + h^2 - c^2), which is its form factor. */
static double compute_spheroid_form_factor(double a, double c, double h)
{
    return a * a / (a * a + h * h - c * c);
}

static const char *format_lit_floor(const char *shapes)
{
    return format_text(PROBE "depth 2\n" BLACK_SKY "%s\nquad white " FLOOR "\n%s\n",
                       format_origin_camera(85), shapes);
}

static void deformed_emitters_give_analytic_irradiance(void **)
{
    const double expected = compute_spheroid_form_factor(2, 0.5, 3);
    const char *const ellipsoid =
        "sphere spot center 0 0 0  radius 1  scale 2 -0.5 2  translate 0 3 0";
    assert_mean(render_scene("%s", format_lit_floor(ellipsoid)), expected, PROBE_TOLERANCE);

    /* A sampled light that the ellipsoid hides must not change its weight. */
    assert_mean(render_scene("%s", format_lit_floor(format_text(
                                       "%s\nsphere lamp center 0 9 0  radius 1", ellipsoid))),
                expected, PROBE_TOLERANCE);

    /* A square of side 2h at height h. */
    assert_mean(
        render_scene("%s",
                     format_lit_floor("object it\nquad spot corner -1 1 -4  u 2 0 0  v 0 0 8\nend\n"
                                      "instance it  scale 2 2 0.5")),
        4 / M_PI * M_SQRT1_2 * atan(M_SQRT1_2), PROBE_TOLERANCE);
}

static void instance_transform_update_accepts_general_transforms(void **)
{
    Error error;
    const RenderOptions options = get_current_options();
    TestRender render = {.renderer = renderer_open(&options, &error)};
    assert_non_null(render.renderer);
    Scene *scene = render.scene = scene_create(renderer_get_thread_pool(render.renderer), &error);
    scene->is_editable = true;
    write_sphere_mesh("facets.ply", 3, false);
    const char *text = add_scene_fixtures(format_lit_floor(
        "object it\nsphere lamp center 0 0 0  radius 1\nmesh lamp file facets.ply  scale 0.5\n"
        "box lamp min 0 0 0  max 0.1 0.1 0.1\nend"));
    assert_true(scene_import(scene, make_temp_path("scene.txt"), text, &(LoadOptions){}, &error));
    InstanceHandle handles[2];
    Transform transform = transform_identity();
    transform_translate(&transform, (Vec3d){0, -5, 0});
    for (int i = 0; i < 2; i++)
        assert_true(scene_add_object_instance(scene, 0, &transform, &handles[i], &error));
    assert_true(scene_commit(scene, &error));

    /* Each step has one instance above the floor.  */
    const struct {
        int instance;
        double a, c;
    } steps[] = {{0, 2, 0.5}, {0, 1, 2}, {1, 2, 2}, {0, 1.5, 1.5}, {1, 3, 1}};
    for (size_t i = 0; i < TR_COUNT_OF(steps); i++) {
        for (int k = 0; k < 2; k++) {
            const bool is_above = k == steps[i].instance;
            const double a = is_above ? steps[i].a : 1, c = is_above ? steps[i].c : 1;
            assert_true(transform_from_matrix(
                (double[12]){a, 0, 0, 0, 0, c, 0, is_above ? 3 : -5, 0, 0, a, 0}, &transform,
                &error));
            assert_true(scene_set_instance_transform(scene, handles[k], &transform, &error));
        }
        assert_true(scene_commit(scene, &error));
        RenderJob *job = render_start(render.renderer, scene, (FrameParams){}, &error);
        assert_non_null(job);
        float rgb[16 * 16 * 3];
        TestImage image = {16, 16, .rgb = rgb};
        assert_true(render_finish(job, &image.report, &error));
        tracer_render_read_linear(job, rgb);
        tracer_render_free(job);
        assert_mean(image, compute_spheroid_form_factor(steps[i].a, steps[i].c, 3),
                    PROBE_TOLERANCE);
    }
    scene_free(scene);
    tracer_close(render.renderer);
}

static void sheared_media_attenuate_by_chord_length(void **)
{
    /* The z axis maps to local (-z / 2, 0, z / 2). */
    const char *const shapes[] = {"sphere ink center 0 0 0  radius 1",
                                  "box ink min -1 -1 -1  max 1 1 1"};
    const double chords[] = {2 * M_SQRT2, 4};
    for (int i = 0; i < 2; i++)
        assert_mean(render_scene(PROBE WHITE_SKY "camera from 0 0 9  at 0 0 0  fov 0.01\n"
                                                 "material ink medium color 0 0 0  density 0.3\n%s "
                                                 " matrix 1 0 1 0  0 3 0 0  0 0 2 0",
                                 shapes[i]),
                    exp(-0.3 * chords[i]), PROBE_TOLERANCE);
}

static void deformed_particles_stay_spheres(void **)
{
    write_temp_text("points.csv", "x,y,z\n1,1,1\n");
    const FlatScene scene =
        load_text(GREY "particles grey file points.csv  radius 0.5  scale 1 2 4").scene;
    assert_int_equal(scene.instance_count, 0);
    assert_vector(to_file_position(&scene, scene.spheres[0].center), 1, 2, 4, 1e-6);
    assert_near(scene.spheres[0].radius, 1, 1e-6);
}

static void matrices_of_similarities_need_no_instance(void **)
{
    const char *const transforms[] = {
        "scale 2 2 2", "scale -2 2 2", "scale 2 1 1  scale 1 2 2",
        "matrix 1.414214 -1.414214 0 0  1.414214 1.414214 0 0  0 0 2 0"};
    for (size_t i = 0; i < TR_COUNT_OF(transforms); i++) {
        const FlatScene scene =
            load_text(format_text(GREY "sphere grey center 0 0 0  radius 1  %s", transforms[i]))
                .scene;
        assert_int_equal(scene.instance_count, 0);
        assert_near(scene.spheres[0].radius, 2, 1e-5);
    }
}

static void invalid_transforms_fail_with_location(void **)
{
    const char *const cases[][2] = {
        {"scale 1 0 1", "singular"},
        {"scale 1 2", "scale"},
        {"scale 1 1e-30 1", "the scale"},
        {"scale 1e300 1 1e300", "not finite"},
        {"matrix 0.1 0.2 0.3 0  0.4 0.5 0.6 0  0.7 0.8 0.9 0", "singular"},
        {"matrix 1 0 0  0 1 0  0 0 1", "12 or 16 numbers for matrix, found 9"},
        {"matrix 1 0 0 0  0 1 0 0  0 0 1 0  4 5 6 1", "last row"}};
    for (size_t i = 0; i < TR_COUNT_OF(cases); i++) {
        const char *message =
            get_text_error(format_text(GREY "sphere grey center 0 0 0  radius 1  %s", cases[i][0]));
        assert_contains(message, "scene.txt:2: ");
        assert_contains(message, cases[i][1]);
    }
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(deformed_quadrics_have_analytic_depths_and_normals),
        cmocka_unit_test(sheared_meshes_match_transformed_vertices),
        cmocka_unit_test(sheared_instances_match_quads_with_normal_maps_and_motion),
        cmocka_unit_test(similar_instances_are_unaffected_by_a_general_one),
        cmocka_unit_test(deformed_convex_shapes_pass_furnace_test),
        cmocka_unit_test(deformed_emitters_give_analytic_irradiance),
        cmocka_unit_test(instance_transform_update_accepts_general_transforms),
        cmocka_unit_test(sheared_media_attenuate_by_chord_length),
        cmocka_unit_test(deformed_particles_stay_spheres),
        cmocka_unit_test(matrices_of_similarities_need_no_instance),
        cmocka_unit_test(invalid_transforms_fail_with_location),
    };
    return run_in_all_modes(tests);
}
