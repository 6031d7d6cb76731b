/* Real-world files that have exposed bugs in other renderers. */
#include "render/fixture.h"
#include "render/scene_fixtures.h"

#include <string.h>

/* Nearly all of the map's energy is in a few texels. Without importance sampling the variance is
 * very high. */
static void environment_map_with_small_sun_converges_on_floor(void **)
{
    TestImage image = render_scene(PROBE "%ssky image file \"%s\"\nquad grey " FLOOR,
                                   format_origin_camera(0), get_corpus_path("env/sunrise.hdr"));
    const double red = image_compute_channel_mean(&image, 0);
    for (uint32_t i = 0; i < image.width * image.height; i++)
        assert_near(image_get_value(&image, i % image.width, i / image.width, 0), red, 0.05 * red);
}

static TestImage render_cornell_box(const char *path)
{
    return render_scene("size 32 32\nsamples 16\ndepth 2\n" BLACK_SKY
                        "camera from 0 1 4  at 0 1 0\npoint from 0 1 4  color 30 30 30\n"
                        "mesh grey file \"%s\"",
                        path);
}

static void cornell_box_with_duplicate_faces_renders_identically(void **)
{
    skip_unless_assimp();
    const char *path = get_corpus_path("obj/CornellBox-Original.obj");
    const char *const duplicate_faces[] = {"f -12 -11 -10 -9", "f -8 -7 -6 -5"};
    char *text = free_at_exit(strdup(read_file(path, nullptr)));
    for (size_t i = 0; i < TR_COUNT_OF(duplicate_faces); i++) {
        assert_contains(text, duplicate_faces[i]);
        *strstr(text, duplicate_faces[i]) = '#';
    }
    write_temp_text("CornellBox-Original.mtl",
                    read_file(get_corpus_path("obj/CornellBox-Original.mtl"), nullptr));
    TestImage with_duplicates = render_cornell_box(path),
              deduplicated = render_cornell_box(write_temp_text("single.obj", text));
    assert_near(image_compute_rmse(&with_duplicates, &deduplicated), 0,
                1e-3 * image_compute_mean(&deduplicated));
}

static TestImage render_scaled_spheres(double scale, uint64_t seed)
{
    RenderOptions options = get_current_options();
    options.seed = seed;
    return render_text(format_text("size 48 48\nsamples 16\nsky studio\n"
                                   "camera from %g %g %g  at %g %g 0\nmodel file \"%s\"  scale %g",
                                   0.004 * scale, 0.004 * scale, 0.01 * scale, 0.003 * scale,
                                   0.003 * scale,
                                   get_corpus_path("gltf/MetalRoughSpheresNoTextures.gltf"), scale),
                       options);
}

static void millimeter_scale_model_matches_enlarged_model(void **)
{
    skip_unless_assimp();
    TestImage tiny = render_scaled_spheres(1, 1), large = render_scaled_spheres(1000, 1),
              reseeded = render_scaled_spheres(1, 2);
    assert_near(image_compute_rmse(&tiny, &large), 0, image_compute_rmse(&tiny, &reseeded) / 4);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(environment_map_with_small_sun_converges_on_floor),
        cmocka_unit_test(cornell_box_with_duplicate_faces_renders_identically),
        cmocka_unit_test(millimeter_scale_model_matches_enlarged_model),
    };
    return run_in_all_modes(tests);
}
