/* The wide BVH against brute-force intersection. Each shape emits its own id, so an image at depth
 * 1 with one sample identifies each camera ray's hit. */
#include "core/path.h"
#include "render/render.h"
#include "support/support.h"
#include "support/test_image.h"

#include <stdlib.h>

enum { IMAGE_SIZE = 48, SHAPES_PER_KIND = 700 };

typedef struct RandomScene {
    FlatScene scene;
    Material materials[3 * SHAPES_PER_KIND];
    Sphere spheres[SHAPES_PER_KIND];
    uint32_t sphere_materials[SHAPES_PER_KIND];
    Quad quads[SHAPES_PER_KIND];
    Triangle triangles[SHAPES_PER_KIND];
    Vec3 vertices[3 * SHAPES_PER_KIND];
} RandomScene;

static Vec3 random_vector(TestRng *random, double half_extent)
{
    float x = rng_uniform(random, -half_extent, half_extent),
          y = rng_uniform(random, -half_extent, half_extent);
    return vec3_make(x, y, rng_uniform(random, -half_extent, half_extent));
}

/* A few shapes are far larger than the rest, and some are long and thin enough to be pre-split.
 * With `spread` 0 all are at the origin. */
static void fill_random_scene(RandomScene *fixture, TestRng *random, double spread)
{
    for (uint32_t i = 0; i < 3 * SHAPES_PER_KIND; i++)
        fixture->materials[i] =
            (Material){vec3_splat((float)i + 1), MATERIAL_LIGHT, .emitting_sides = 2};
    for (uint32_t i = 0; i < SHAPES_PER_KIND; i++) {
        double size = i % 200 ? 0.08 : 0.6;
        fixture->spheres[i] = (Sphere){random_vector(random, spread), (float)size / 2};
        fixture->sphere_materials[i] = i;
        Vec3 corner = random_vector(random, spread);
        for (uint32_t k = 0; k < 3; k++)
            fixture->vertices[3 * i + k] = vec3_add(corner, random_vector(random, size));
        fixture->triangles[i] = (Triangle){{3 * i, 3 * i + 1, 3 * i + 2}, SHAPES_PER_KIND + i};
        fixture->quads[i].corner = random_vector(random, spread);
        fixture->quads[i].u = random_vector(random, size);
        fixture->quads[i].v = random_vector(random, size);
        if (i % 5 == 1) {
            fixture->vertices[3 * i + i % 3] = random_vector(random, 1.5);
            fixture->quads[i].u = random_vector(random, 1.5);
        }
        fixture->quads[i].material = 2 * SHAPES_PER_KIND + i;
    }
    fixture->scene = (FlatScene){.max_depth = 1,
                                 .material_count = 3 * SHAPES_PER_KIND,
                                 .materials = fixture->materials,
                                 .sphere_count = SHAPES_PER_KIND,
                                 .spheres = fixture->spheres,
                                 .sphere_materials = fixture->sphere_materials,
                                 .quad_count = SHAPES_PER_KIND,
                                 .quads = fixture->quads,
                                 .triangle_count = SHAPES_PER_KIND,
                                 .triangles = fixture->triangles,
                                 .vertex_count = 3 * SHAPES_PER_KIND,
                                 .vertices = fixture->vertices};
}

static float intersect_brute_force(const DeviceScene *world, uint32_t pixel)
{
    Path p;
    Tile tile = {pixel % IMAGE_SIZE, pixel / IMAGE_SIZE, 1, 1, 0, 1, nullptr};
    path_init(&p, world, world->features, false, &tile, 0);
    Hit nearest = {TR_FAR, 0};
    for (uint32_t kind = 0; kind <= SHAPE_QUAD; kind++)
        for (uint32_t i = 0; i < SHAPES_PER_KIND; i++)
            nearest =
                hit_keep_closer(nearest, device_scene_intersect_shape(world, kind, i, p.state.ray),
                                kind * SHAPES_PER_KIND + i + 1);
    return (float)nearest.shape;
}

static void assert_hits_match_brute_force(const FlatScene *scene)
{
    Error error;
    DeviceScene world;
    static float expected[IMAGE_SIZE * IMAGE_SIZE], rgb[3 * IMAGE_SIZE * IMAGE_SIZE];
    make_device_scene(&world, scene);
    const DeviceScene view = device_scene_for_view(
        &world, &(ViewParams){scene->view, IMAGE_SIZE, IMAGE_SIZE, AOV_BEAUTY});
    for (uint32_t pixel = 0; pixel < IMAGE_SIZE * IMAGE_SIZE; pixel++)
        expected[pixel] = intersect_brute_force(&view, pixel);
    device_scene_free(&world);

    const char *const isa_names[] = {"baseline", "avx2", "avx512"};
    for (size_t i = 0; i < TR_COUNT_OF(isa_names); i++) {
        RenderOptions options = render_get_default_options();
        options.mode = MODE_CPU;
        options.instruction_set = isa_names[i];
        Renderer *renderer = renderer_open(&options, &error);
        if (!renderer) {
            print_message("SKIP: %s\n", error.message);
            continue;
        }
        Scene committed = {IMAGE_SIZE, IMAGE_SIZE, .samples = 1, .flat = *scene};
        RenderJob *job = render_start(renderer, &committed, (FrameParams){}, &error);
        RenderReport report;
        assert_true(job && render_finish(job, &report, &error));
        tracer_render_read_linear(job, rgb);
        tracer_render_free(job);
        tracer_close(renderer);
        int mismatch_count = 0;
        for (size_t pixel = 0; pixel < (size_t)IMAGE_SIZE * IMAGE_SIZE; pixel++)
            mismatch_count += rgb[3 * pixel] != expected[pixel];
        /* Fused and unfused arithmetic can differ on a ray that grazes a silhouette. */
        assert_between(mismatch_count, 0, 1);
    }
}

/* Narrow views use packet traversal; wide and defocused ones make it abort. */
static void wide_bvh_random_scene_matches_brute_force(void **)
{
    const CameraParams views[] = {
        {{0, 0, 4}, {0, 0, -1}, {0, 1, 0}, 3, 0, 4, 4, false, false, 0},
        {{0, 0, 4}, {0, 0, -1}, {0, 1, 0}, 30, 20, 4, 4, false, false, 0},
        {{0.1f, 0.7f, 0.2f}, {0, -1, 0}, {1, 0, 0}, 150, 0, 1, 1, false, false, 0}};
    RandomScene *fixture = free_at_exit(malloc(sizeof *fixture));
    TestRng random = {7};
    for (int spread = 0; spread < 2; spread++) {
        fill_random_scene(fixture, &random, spread);
        for (size_t i = 0; i < TR_COUNT_OF(views); i++) {
            fixture->scene.view = views[i];
            assert_hits_match_brute_force(&fixture->scene);
        }
    }
}

int main()
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(wide_bvh_random_scene_matches_brute_force)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
