/* Renders simulation frames end to end. */
#include "../render/fixture.h"

#include "demos/demos.h"
#include "import/load.h"
#include "util/memory.h"

#define VIEW "size 48 32\nsamples 4\ndepth 4\ncamera from 0 2 9  at 0 0 0\n"
#define FLOOR "quad grey corner -9 -3 9  u 18 0 0  v 0 0 -18\n"
#define FLOCK "extent 10  cohesion 12 0.05  speed 4  dt 0.5  radius 1.5  scale 0.2  rotate y 30"

typedef struct RenderedFrame {
    TestImage image;
    BodyState *bodies;
    uint32_t count;
} RenderedFrame;

typedef struct SimulationFixture {
    Renderer *renderer;
    Scene *scene;
    RenderContext *context;
} SimulationFixture;

static SimulationFixture fixture_open(const char *text, RenderOptions options)
{
    Error error;
    SimulationFixture fixture = {.renderer = renderer_open(&options, &error)};
    const LoadOptions load_options = {.seed = options.seed, .extra_statements = DEMO_STATEMENTS};
    if (!fixture.renderer ||
        !(fixture.scene =
              scene_load(make_temp_path("scene.txt"), add_scene_fixtures(text), &load_options,
                         renderer_get_thread_pool(fixture.renderer), &error)))
        fail_test("%s", error.message);
    return fixture;
}

static void fixture_close(SimulationFixture *fixture)
{
    render_context_close(fixture->context);
    scene_free(fixture->scene);
    tracer_close(fixture->renderer);
}

static RenderedFrame finish_frame(RenderJob *job, const Scene *scene, Error *error)
{
    RenderedFrame frame = {{.width = scene->width, .height = scene->height},
                           .count = scene->bodies.count};
    if (!job || !render_finish(job, &frame.image.report, error))
        fail_test("%s", error->message);
    assert_int_equal(frame.image.report.dropped_samples, 0);
    float *rgb =
        free_at_exit(array_allocate((size_t)scene->width * scene->height, 3 * sizeof(float)));
    tracer_render_read_linear(job, rgb);
    frame.image.rgb = rgb;
    if (frame.count > 0)
        frame.bodies =
            free_at_exit(array_copy(render_get_bodies(job), frame.count, sizeof(BodyState)));
    tracer_render_free(job);
    return frame;
}

static RenderedFrame fixture_render_frame(SimulationFixture *fixture, uint32_t frame_index)
{
    Error error;
    if (!fixture->context)
        fixture->context =
            render_context_open(fixture->renderer, fixture->scene,
                                (RenderContextOptions){.retain_bodies = true}, &error);
    if (!fixture->context)
        fail_test("%s", error.message);
    return finish_frame(
        render_context_start_job(fixture->context, (FrameParams){.number = frame_index}, &error),
        fixture->scene, &error);
}

/* Renders the scene without its simulation, with static spheres at the body positions. */
static TestImage render_static_equivalent(const SimulationFixture *fixture, const BodyState *bodies)
{
    Scene static_scene = *fixture->scene;
    FlatScene *flat = &static_scene.flat;
    uint32_t index = flat_scene_get_first_body(flat);
    static_scene.bodies = (SceneBodies){};
    flat->body_count = 0;
    flat->dynamic_shapes[SHAPE_SPHERE] = (IndexRange){};
    flat->spheres = free_at_exit(array_copy(flat->spheres, flat->sphere_count, sizeof(Sphere)));
    flat->sphere_materials =
        free_at_exit(array_copy(flat->sphere_materials, flat->sphere_count, sizeof(uint32_t)));
    for (uint32_t i = 0; index < flat->sphere_count; i++, index++) {
        flat->spheres[index].center = body_compute_center(&flat->body_style, bodies[i].position);
        flat->sphere_materials[index] = body_select_material(
            &flat->body_style, i, bodies[i].velocity, flat->sphere_materials[index]);
    }
    Error error;
    return finish_frame(render_start(fixture->renderer, &static_scene, (FrameParams){}, &error),
                        &static_scene, &error)
        .image;
}

/* GPU rounding changes a few paths, whereas a misplaced body changes many pixels. */
static void assert_images_match(const TestImage *a, const TestImage *b)
{
    size_t value_count = (size_t)3 * a->width * a->height, mismatch_count = 0;
    if (get_current_options().mode == MODE_CPU)
        assert_memory_equal(a->rgb, b->rgb, value_count * sizeof(float));
    for (size_t i = 0; i < value_count; i++)
        mismatch_count += fabsf(a->rgb[i] - b->rgb[i]) > 0.01f;
    assert_between(mismatch_count, 0, value_count / 100.0);
}

/* Returns the RMSE between the first and last frames. */
static double compare_with_static(const char *text)
{
    static const uint32_t frame_indices[] = {0, 1, 6};
    SimulationFixture fixture = fixture_open(format_text(VIEW "%s", text), get_current_options());
    RenderedFrame frames[TR_COUNT_OF(frame_indices)];
    for (size_t i = 0; i < TR_COUNT_OF(frame_indices); i++) {
        frames[i] = fixture_render_frame(&fixture, frame_indices[i]);
        TestImage expected = render_static_equivalent(&fixture, frames[i].bodies);
        assert_images_match(&frames[i].image, &expected);
    }
    assert_memory_equal(frames[0].bodies, fixture.scene->bodies.initial_states,
                        frames[0].count * sizeof(BodyState));
    fixture_close(&fixture);
    return image_compute_rmse(&frames[0].image, &frames[2].image);
}

static void assert_matches_static(const char *text)
{
    assert_true(compare_with_static(text) > 0.005);
}

static void any_body_count_matches_static_spheres(void **)
{
    write_temp_text("one.xyz", "1\nProperties=pos:R:3:velo:R:3\n-1 0 0  1 0.2 0\n");
    assert_matches_static("nbody grey file one.xyz  dt 0.3  radius 1");
    assert_matches_static("nbody grey start galaxies  count 2  steps 20  radius 0.7");
    assert_matches_static("flock mirror count 20  " FLOCK);
    assert_matches_static("nbody glass count 20  steps 5  radius 0.3");
    assert_matches_static("flock grey count 3000  extent 30  steps 3  scale 0.1");
    assert_matches_static("nbody grey count 3000  dt 0.1  radius 0.05");
}

static void coincident_bodies_match_static_spheres(void **)
{
    const char *rows = "";
    for (int i = 0; i < 100; i++)
        rows = format_text("%s-1 0 0  1 0 0\n", rows);
    write_temp_text("heap.xyz", format_text("100\nProperties=pos:R:3:velo:R:3\n%s", rows));
    assert_matches_static("nbody grey file heap.xyz  softening 0.1  dt 0.3  radius 1");
    assert_matches_static("flock grey file heap.xyz  radius 1");
}

static void bodies_among_static_shapes_match_static_scene(void **)
{
    const char *shapes = FLOOR "sphere glass center 2 0 3  radius 0.6\n"
                               "sphere grey center 0 -1004 0  radius 1000\n";
    for (int pass = 0; pass < 2; pass++) {
        assert_matches_static(format_text("flock grey count 3  " FLOCK "\n%s", shapes));
        assert_matches_static(format_text("flock grey count 200  " FLOCK "\n%s", shapes));
        for (int i = 0; i < 30; i++)
            shapes = format_text("%ssphere mirror center 3 1 0  radius 0.2  rotate y %d\n"
                                 "box white min 3 -2 0  max 3.3 -1 0.3  rotate y %d\n",
                                 shapes, 12 * i, 12 * i);
    }
}

static void lights_and_colors_follow_bodies(void **)
{
    static const char *const statements[] = {
        "flock lamp count 20  color speed  " FLOCK,
        "flock lamp count 300  color heading  " FLOCK "\nsphere lamp center 0 9 0  radius 2",
        "flock grey count 300  color heading  " FLOCK
        "\nquad lamp corner -9 9 9  u 18 0 0  v 0 0 -18",
        "nbody grey start galaxies  count 200  steps 20  radius 0.1  star lamp 0.8  color speed",
    };
    for (size_t i = 0; i < TR_COUNT_OF(statements); i++)
        assert_matches_static(format_text("sky color 0 0 0\n" FLOOR "%s", statements[i]));
}

static const char *const SCENES[] = {
    VIEW "flock grey count 500  steps 2  color heading  " FLOCK,
    VIEW "nbody grey count 500  steps 2  method direct",
    VIEW "nbody grey count 500  steps 2  method tree",
};

static RenderedFrame render_frame_5(const char *text, uint32_t first, uint64_t seed, int threads)
{
    RenderOptions options = get_current_options();
    options.seed = seed;
    options.thread_count = threads;
    SimulationFixture fixture = fixture_open(text, options);
    for (uint32_t frame_index = first; frame_index < 5; frame_index++)
        fixture_render_frame(&fixture, frame_index);
    RenderedFrame frame = fixture_render_frame(&fixture, 5);
    fixture_close(&fixture);
    return frame;
}

static void assert_frames_match(const RenderedFrame *a, const RenderedFrame *b)
{
    assert_memory_equal(a->bodies, b->bodies, a->count * sizeof(BodyState));
    assert_images_match(&a->image, &b->image);
}

static void skipping_frames_matches_sequential_rendering(void **)
{
    for (size_t i = 0; i < TR_COUNT_OF(SCENES); i++) {
        RenderedFrame stepped = render_frame_5(SCENES[i], 0, 1, 2),
                      skipped = render_frame_5(SCENES[i], 5, 1, 2);
        assert_frames_match(&stepped, &skipped);
    }
}

static void simulation_with_same_seed_is_deterministic(void **)
{
    for (size_t i = 0; i < TR_COUNT_OF(SCENES); i++) {
        RenderedFrame first = render_frame_5(SCENES[i], 5, 7, 1),
                      repeat = render_frame_5(SCENES[i], 5, 7, 3);
        RenderedFrame reseeded = render_frame_5(SCENES[i], 5, 8, 1);
        assert_frames_match(&first, &repeat);
        assert_memory_not_equal(first.bodies, reseeded.bodies, first.count * sizeof(BodyState));
    }
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_body_count_matches_static_spheres),
        cmocka_unit_test(coincident_bodies_match_static_spheres),
        cmocka_unit_test(bodies_among_static_shapes_match_static_scene),
        cmocka_unit_test(lights_and_colors_follow_bodies),
        cmocka_unit_test(skipping_frames_matches_sequential_rendering),
        cmocka_unit_test(simulation_with_same_seed_is_deterministic),
    };
    return run_in_all_modes(tests);
}
