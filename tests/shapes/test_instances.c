/* An instance must render like the same shapes without instancing. */
#include "../render/fixture.h"
#include "../render/scene_fixtures.h"

#include <math.h>

#define TILT "rotate x 31  rotate y 17  rotate z -23"

/* Every kind of shape, within about 1.5 of the origin. */
static const char *const prototype_shapes[] = {
    "sphere glass center 0.7 0.5 0.3  radius 0.45",
    "box glass min -0.3 -0.3 -0.3  max 0.3 0.3 0.3  rotate y 20  translate -0.7 -0.6 0.4",
    "mesh mirror file smooth.ply  scale 0.4  translate -0.6 0.6 0",
    "mesh glass file facets.ply  scale 0.4  translate 0.6 -0.6 0.5",
    "cylinder grey from -1 0 -0.3  to 1 0.1 0.6  radius 0.12",
    "quad grey corner -1 -1 -0.6  u 2 0 0  v 0 1.2 0",
    "quad spot corner -0.2 0.5 0.6  u 0.5 0 0  v 0 0.5 0",
    "mesh spot file facets.ply  scale 0.15  translate 0 -0.5 0.8",
};

static void write_shapes(FILE *text, const char *transform)
{
    for (size_t i = 0; i < TR_COUNT_OF(prototype_shapes); i++)
        fprintf(text, "%s  %s\n", prototype_shapes[i], transform);
}

/* The prototypes, with a non-instanced floor and light, all scaled by `scale` and moved by
 * `offset`. */
static const char *make_scene_text(const char *const *transforms, size_t count, double scale,
                                   double offset, bool instanced)
{
    write_sphere_mesh("smooth.ply", 4, true);
    write_sphere_mesh("facets.ply", 3, false);
    const char *scene_transform =
        format_text("scale %.17g  translate %.17g %.17g %.17g", scale, offset, offset, offset);
    TextBuilder text;
    text_builder_begin(&text);
    fprintf(text.stream,
            "size 32 32\nsamples 32\ndepth 12\n" GRADIENT_SKY
            "camera from %.17g %.17g %.17g  at %.17g %.17g %.17g  fov 40\n"
            "material bright light color 6 6 6\n"
            "quad grey " FLOOR "  translate 0 -2 0  %s\n"
            "sphere bright center 1 5 1  radius 1  %s\nobject toy\n",
            offset, offset + scale, offset + 6 * scale, offset, offset, offset, scene_transform,
            scene_transform);
    write_shapes(text.stream, "");
    fputs("end\n", text.stream);
    for (size_t i = 0; i < count; i++) {
        const char *transform = format_text("%s  %s", transforms[i], scene_transform);
        if (instanced)
            fprintf(text.stream, "instance toy  %s\n", transform);
        else
            write_shapes(text.stream, transform);
    }
    return text_builder_end(&text);
}

/* Most paths are identical in both, so the RMSE is well below that between two seeds. */
static void assert_matches_non_instanced(const char *const *transforms, size_t count, double scale,
                                         double offset)
{
    const char *text = add_scene_fixtures(make_scene_text(transforms, count, 1, 0, false));
    RenderOptions reseeded = get_current_options();
    reseeded.seed++;
    TestImage direct = render_text(text, get_current_options()),
              reseeded_image = render_text(text, reseeded);
    TestImage instanced =
        render_scene("%s", make_scene_text(transforms, count, scale, offset, true));
    assert_near(image_compute_rmse(&instanced, &direct), 0,
                0.75 * image_compute_rmse(&reseeded_image, &direct));
    assert_near(image_compute_mean(&instanced), image_compute_mean(&direct),
                0.005 * image_compute_mean(&direct));
}

static void single_instance_matches_non_instanced(void **)
{
    const char *const transforms[] = {"", TILT, "scale 1.4  translate 0.2 0.1 -1", "scale -1",
                                      "scale -0.8  rotate x 40  rotate y 25"};
    for (size_t i = 0; i < TR_COUNT_OF(transforms); i++)
        assert_matches_non_instanced(&transforms[i], 1, 1, 0);
}

static void instances_match_at_any_scale_and_offset(void **)
{
    const char *const pair[] = {TILT "  translate -0.6 0 0", "scale -0.7  translate 0.9 0.3 0.8"};
    assert_matches_non_instanced(pair, 2, 0.001, 0);
    assert_matches_non_instanced(pair, 2, 1000, 0);
    assert_matches_non_instanced(pair, 2, 1, 1e7);
}

static void many_instances_match_non_instanced(void **)
{
    const char *transforms[100];
    TestRng rng = {3};
    for (size_t i = 0; i < TR_COUNT_OF(transforms); i++) {
        double x = rng_uniform(&rng, -2, 2), y = rng_uniform(&rng, -2, 2);
        transforms[i] =
            format_text("scale %f  rotate x %zu  rotate y %zu  translate %f %f %f",
                        i % 3 ? 0.25 : -0.3, 37 * i, 59 * i, x, y, rng_uniform(&rng, -2, 2));
    }
    assert_matches_non_instanced(transforms, TR_COUNT_OF(transforms), 1, 0);
}

/* A self-intersection would make a pixel darker than the albedo. */
static void convex_and_flat_instances_do_not_self_intersect(void **)
{
    write_sphere_mesh("facets.ply", 3, false);
    write_mesh("flat.ply", "-3 -3 0\n3 -3 0\n3 3 0\n-3 3 0\n0 0 0\n",
               "3 0 1 4\n3 1 2 4\n3 2 3 4\n3 3 0 4\n");
    const char *const shapes[] = {"quad grey corner -3 -3 0  u 6 0 0  v 0 6 0",
                                  "quad grey corner -300 -300 0  u 600 0 0  v 0 600 0",
                                  "mesh grey file flat.ply",
                                  "mesh grey file facets.ply",
                                  "sphere grey center 0 0 0  radius 1",
                                  "box grey min -1 -1 -1  max 1 1 1",
                                  "cylinder grey from 0 -9 0  to 0 9 0  radius 1"};
    const struct {
        const char *inner, *outer;
        double size;
    } cases[] = {{"", TILT, 1},
                 {"", "scale -0.001  " TILT, 0.001},
                 {"", "scale 1000  " TILT, 1000},
                 {"", "rotate z 90", 1},
                 {"translate 30 20 0", "translate -30 -20 0  " TILT, 1},
                 {"translate 1e6 0 1e6", "translate -1e6 0 -1e6  " TILT, 1},
                 {"", TILT "  move 0.1 0.2 -3", 1}};
    for (size_t i = 0; i < TR_COUNT_OF(shapes); i++)
        for (size_t k = 0; k < TR_COUNT_OF(cases); k++)
            for (int target_depth = 0; target_depth <= 300;
                 target_depth += 300) { /* moves the scene origin */
                TestImage image = render_scene(
                    "size 16 16\nsamples 16\n" WHITE_SKY "camera from 0 0 %g  at 0 0 %g  fov 5\n"
                    "sphere grey center 0 0 %g  radius %g\n"
                    "object it\n%s  %s\nend\ninstance it  %s",
                    5 * cases[k].size, -target_depth * cases[k].size, -1e4 * cases[k].size,
                    1e-3 * cases[k].size, shapes[i], cases[k].inner, cases[k].outer);
                if (fabs(image_compute_min(&image) - 0.5) + fabs(image_compute_mean(&image) - 0.5) >
                    1e-3)
                    fail_test("%s, %s: minimum value is %g", shapes[i], cases[k].outer,
                              image_compute_min(&image));
            }
}

static void mirrored_light_emits_outward(void **)
{
    for (int has_motion = 0; has_motion <= 1; has_motion++) /* a moving light stays instanced */
        for (int scale = -1; scale <= 1; scale += 2) {
            const char *text = format_text("size 8 8\nsamples 4\n" BLACK_SKY
                                           "object it\nbox spot min -1 -1 -1  max 1 1 1\n"
                                           "end\ninstance it  scale %d  " TILT "  move %g 0 0\n",
                                           scale, 0.01 * has_motion);
            assert_mean(render_scene("%scamera from 0 0 5  at 0 0 0  fov 5", text), 1, 1e-4);
            assert_black(render_scene("%scamera from 0 0 0  at 0 0 1", text));
        }
}

/* One row of texels: white for u < 0.5. */
static const char *make_two_tone_material()
{
    uint8_t tga[18 + 8] = {[2] = 3, [12] = 8, [14] = 1, [16] = 8, [18] = 255, 255, 255, 255};
    write_temp_bytes("halves.tga", tga, sizeof tga);
    return "size 8 8\nsamples 4\n" WHITE_SKY "texture halves image file halves.tga\n"
           "material halved lambertian texture halves\n";
}

static void image_texture_follows_shape_transform(void **)
{
    const struct {
        const char *shape;
        double albedo;
    } cases[] = {
        {"sphere halved center 0 0 0  radius 1", 1},
        {"sphere halved center 0 0 0  radius 1  rotate y 180", 0},
        {"sphere halved center 0 0 0  radius 1  rotate y 180  move 0 0 -1", 0},
        {"sphere halved center 0 0 0  radius 1  scale -1", 0},
        {"object it\nsphere halved center 0 0 0  radius 1  rotate y 90\nend\n"
         "instance it  rotate y 90",
         0},
        {"quad halved corner -1 -3 0  u 4 0 0  v 0 4 0", 1},
        {"quad halved corner -1 -3 0  u 4 0 0  v 0 4 0  scale -1", 1},
    };
    for (size_t i = 0; i < TR_COUNT_OF(cases); i++)
        assert_mean(render_scene("%scamera from 0 0 5  at 0 0 0  fov 1\n%s",
                                 make_two_tone_material(), cases[i].shape),
                    cases[i].albedo, 1e-3);
}

static void image_is_independent_of_threads_and_tiles(void **)
{
    if (get_current_options().mode == MODE_HYBRID) /* the devices round differently */
        return;
    const char *const transforms[] = {TILT, TILT, "scale -0.7  translate 1 0 1  move 0.5 0 0"};
    const char *text = add_scene_fixtures(
        format_text("%smaterial fog medium color 0.9 0.8 0.7  density 0.3\n"
                    "sphere fog center 0 0 0  radius 2\nbox fog min 0 0 0  max 3 3 3",
                    make_scene_text(transforms, TR_COUNT_OF(transforms), 1, 0, true)));
    RenderOptions options = get_current_options();
    TestImage expected = render_text(text, options);
    for (uint32_t step = 1; step <= 3; step++) {
        options.thread_count = (int)step;
        options.tile_width = 3 * step;
        options.tile_height = 23 - 7 * step;
        assert_memory_equal(render_text(text, options).rgb, expected.rgb,
                            sizeof(float[3]) * expected.width * expected.height);
    }
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(single_instance_matches_non_instanced),
        cmocka_unit_test(instances_match_at_any_scale_and_offset),
        cmocka_unit_test(many_instances_match_non_instanced),
        cmocka_unit_test(convex_and_flat_instances_do_not_self_intersect),
        cmocka_unit_test(mirrored_light_emits_outward),
        cmocka_unit_test(image_texture_follows_shape_transform),
        cmocka_unit_test(image_is_independent_of_threads_and_tiles),
    };
    return run_in_all_modes(tests);
}
