/* One scene with every feature, on every device and at several scales and offsets. */
#include "cpu/isa.h"
#include "render/fixture.h"
#include "render/scene_fixtures.h"

#include <stdlib.h>

/* Each is about 2 units wide and is scaled into one cell of a 5 x 5 grid of unit cells. */
static const char *const objects[] = {
    "quad veil corner -1 0 1  u 2 0 0  v 0 0 -2",
    "sphere brass center 0 0 0  radius 1",
    "sphere gold center 0 0 0  radius 1",
    "sphere lacquer center 0 0 0  radius 1",
    "sphere frosted center 0 0 0  radius 1",
    "sphere tinted center 0 0 0  radius 1",
    "sphere globe center 0 0 0  radius 1  rotate x 40",
    "sphere marble center 0 0 0  radius 1",
    "sphere smoke center 0 0 0  radius 1",
    "sphere ember center 0 0 0  radius 1",
    "box smoke min -0.8 -1 -0.8  max 0.8 1 0.8  rotate y 30",
    "box granite min -0.8 -1 -0.8  max 0.8 0 0.8  rotate y 20",
    "cylinder clay from -1 0 0  to 1 0 0.3  radius 0.7",
    "quad lace corner -1 0 1  u 2 0 0  v 0 0 -2",
    "quad sheet corner -1 0 1  u 2 0 0  v 0 0 -2",
    "quad screen corner -1 0 1  u 2 0 0  v 0 0 -2",
    "mesh mapped file tent.ply",
    "mesh glass file ball.ply",
    "mesh neon file ball.ply  scale 0.8",
    "model file colored.ply",
    "particles grey file colored.xyz  radius 0.55",
    "instance toy rotate y 50",
    "instance toy scale -1",
    "instance toy scale 0.8  move %.17g 0 0",
    "sphere black center 0 0 0  radius 0.8  move 0 0 %.17g",
};

enum { GRID_SIZE = 5, OMIT_NONE = -1, ALPHA_QUAD = 0 };

typedef struct SceneVariant {
    double scale, offset;
    int omitted_object;
    bool use_studio; /* orthographic camera and a shadow catcher */
} SceneVariant;

static void write_fixtures()
{
    const char *const copied_files[] = {"tent.ply", "colors.png", "normals.png", "sky.hdr"};
    for (size_t i = 0; i < TR_COUNT_OF(copied_files); i++) {
        size_t size;
        const char *bytes = read_file(
            get_source_path(format_text("tests/mitsuba/scenes/%s", copied_files[i])), &size);
        write_temp_bytes(copied_files[i], bytes, size);
    }
    write_sphere_mesh("ball.ply", 4, true);
    write_temp_text("colored.xyz", "-0.5 0 0.5 255 0 0\n0.5 0 0.5 0 255 0\n0 0 -0.5 0 0 255\n");
    write_temp_text("colored.ply", "ply\nformat ascii 1.0\nelement vertex 3\n"
                                   "property float x\nproperty float y\nproperty float z\n"
                                   "property uchar red\nproperty uchar green\nproperty uchar blue\n"
                                   "element face 1\nproperty list uchar int vertex_indices\n"
                                   "end_header\n"
                                   "-1 0 1 255 0 0\n1 0 1 0 255 0\n0 0 -1 0 0 255\n3 0 1 2\n");
}

static const char *format_point(SceneVariant variant, double x, double y, double z)
{
    return format_text("%.17g %.17g %.17g", variant.offset + variant.scale * x,
                       variant.offset + variant.scale * y, variant.offset + variant.scale * z);
}

static const char *format_materials(double scale)
{
    return format_text(
        "texture colors image file colors.png\n"
        "texture bumps image file normals.png\n"
        "texture squares checker size %1$.17g\n"
        "texture grains noise size %1$.17g\n"
        "texture veins marble size %1$.17g\n"
        "material clay lambertian color 0.7 0.2 0.1\n"
        "material brass metal color 0.9 0.7 0.4  fuzz 0.3\n"
        "material gold pbr color 0.9 0.6 0.2  metallic 1  roughness 0.4\n"
        "material lacquer pbr color 0.1 0.2 0.7  coat 1  coat_roughness 0.3\n"
        "material frosted dielectric color 0.9 0.5 0.9  roughness 0.4\n"
        "material tinted dielectric absorption 0.3 0.8 0.3  distance %1$.17g\n"
        "material globe lambertian texture colors\n"
        "material marble lambertian texture veins\n"
        "material granite lambertian texture grains\n"
        "material smoke medium color 0.3 0.6 0.9  density %2$.17g\n"
        "material ember pbr color 0.2 0.2 0.2  emission 2 1 0.5  emission_map colors\n"
        "material lace lambertian color 0.9 0.1 0.1  alpha_map squares  alpha_cutoff 0.5\n"
        "material veil lambertian color 0.1 0.9 0.1  alpha 0.9\n"
        "material sheet pbr color 0.2 0.2 0.9  transmission 1  thin\n"
        "material screen light texture colors  color 2 2 2  sides 1\n"
        "material neon light color 2 0.2 0.1\n"
        "material mapped pbr texture colors  normal_map bumps  roughness_map colors"
        "  metallic_map colors\n"
        "object toy\n"
        "sphere clay center 0.5 0.3 0  radius 0.6\n"
        "mesh globe file tent.ply\n"
        "cylinder gold from -1 0 0  to 0 0.5 1  radius 0.3\n"
        "end\n",
        scale / 4, 4 / scale);
}

static const char *format_camera_and_lights(SceneVariant variant)
{
    const double area = variant.scale * variant.scale;
    const char *lights = format_text("sun from 1 2 1  color 0.6 0.6 0.4  angle 5\n"
                                     "point from %s  color %g %g %g\n"
                                     "spot from %s  at %s  color %g %g %g  angle 120\n",
                                     format_point(variant, -2, 3, 0), 4 * area, area, area,
                                     format_point(variant, 2, 3, 1), format_point(variant, 0, 0, 0),
                                     area, area, 4 * area);
    const char *view = format_text("camera from %s  at %s  fov 34", format_point(variant, 1, 9, 4),
                                   format_point(variant, 0, 0, 0));
    if (variant.use_studio)
        return format_text("%s%s  orthographic\nsky studio\nbackground color 0.8 0.8 0.8\n"
                           "floor height %.17g\n",
                           lights, view, variant.offset - 0.5 * variant.scale);
    return format_text("%s%s  defocus 0.5\nsky image file sky.hdr  strength 0.03  rotate 70\n"
                       "sphere grey center %s  radius %.17g\n",
                       lights, view, format_point(variant, 0, -1000.5, 0), 1000 * variant.scale);
}

/* Compresses highlights; otherwise a few caustics would dominate the noise and mask other
 * differences. */
static TestImage apply_reinhard(TestImage image)
{
    const size_t count = (size_t)image.width * image.height * 3;
    float *mapped = free_at_exit(calloc(count, sizeof *mapped));
    for (size_t i = 0; i < count; i++)
        mapped[i] = image.rgb[i] / (1 + image.rgb[i]);
    image.rgb = mapped;
    return image;
}

static TestImage render_variant(SceneVariant variant, RenderOptions options)
{
    TextBuilder text;
    text_builder_begin(&text);
    fprintf(text.stream, "size 28 28\nsamples 24\n%s%s", format_materials(variant.scale),
            format_camera_and_lights(variant));
    for (int i = 0; i < (int)TR_COUNT_OF(objects); i++) {
        const int column = i % GRID_SIZE - GRID_SIZE / 2, row = i / GRID_SIZE - GRID_SIZE / 2;
        if (i != variant.omitted_object)
            fprintf(text.stream, "%s  scale %.17g  translate %s\n",
                    format_text(objects[i], 0.3 * variant.scale), 0.45 * variant.scale,
                    format_point(variant, column, 0, row));
    }
    return apply_reinhard(render_text(add_scene_fixtures(text_builder_end(&text)), options));
}

/* The CPU's image, and the maximum distance from it of a render with the same samples. */
typedef struct ReferenceRender {
    SceneVariant variant;
    RenderOptions options;
    TestImage image;
    double tolerance;
} ReferenceRender;

/* The stochastic alpha test hashes the ray's bits, so rounding differences decorrelate its noise.
 * Without the alpha quad, the tolerance is halved. */
static const SceneVariant variants[] = {{1, 0, OMIT_NONE, true},
                                        {1, 0, OMIT_NONE, false},
                                        {1, 0, ALPHA_QUAD, true},
                                        {1, 0, ALPHA_QUAD, false}};

static ReferenceRender render_reference(SceneVariant variant)
{
    ReferenceRender reference = {.variant = variant, .options = render_get_default_options()};
    reference.options.mode = MODE_CPU;
    reference.image = render_variant(reference.variant, reference.options);
    RenderOptions reseeded = reference.options;
    reseeded.seed++;
    TestImage reseeded_image = render_variant(reference.variant, reseeded);
    reference.tolerance = image_compute_rmse(&reference.image, &reseeded_image) /
                          (variant.omitted_object == ALPHA_QUAD ? 8 : 4);
    return reference;
}

static void assert_matches_reference(const ReferenceRender *expected, SceneVariant variant,
                                     RenderOptions options)
{
    TestImage image = render_variant(variant, options);
    print_message("%s, scale %g, offset %g: %.3f of the tolerance\n", image.report.device,
                  variant.scale, variant.offset,
                  image_compute_rmse(&image, &expected->image) / expected->tolerance);
    assert_near(image_compute_rmse(&image, &expected->image), 0, expected->tolerance);
    assert_near(image_compute_mean(&image) / image_compute_mean(&expected->image), 1, 0.002);
}

static void all_features_match_on_every_isa_and_device(void **)
{
    const char *const instruction_sets[] = {"baseline", "avx2", "avx512"};
    for (size_t k = 0; k < TR_COUNT_OF(variants); k++) {
        ReferenceRender expected = render_reference(variants[k]);
        RenderOptions options = get_current_options();
        assert_matches_reference(&expected, expected.variant, options);
        for (size_t i = 0; i < TR_COUNT_OF(instruction_sets) && options.mode == MODE_CPU; i++) {
            Error error;
            options.instruction_set = instruction_sets[i];
            if (isa_select(instruction_sets[i], &(Isa){ISA_BASELINE}, &error))
                assert_matches_reference(&expected, expected.variant, options);
            else
                print_message("SKIP: %s\n", error.message);
        }
    }
}

/* The offset exceeds 10,000 grid widths and is a multiple of each texture's period. */
static void all_features_are_invariant_to_scale_and_translation(void **)
{
    const double large_offset = 51200, transforms[][2] = {{0.001, 0},
                                                          {1000, 0},
                                                          {1, large_offset},
                                                          {0.001, -large_offset},
                                                          {1000, large_offset}};
    for (size_t k = 0; k < TR_COUNT_OF(variants); k++) {
        ReferenceRender expected = render_reference(variants[k]);
        for (size_t i = 0; i < TR_COUNT_OF(transforms); i++) {
            SceneVariant variant = expected.variant;
            variant.scale = transforms[i][0];
            variant.offset = variant.scale * transforms[i][1];
            assert_matches_reference(&expected, variant, get_current_options());
        }
    }
}

static void omitting_any_object_exceeds_tolerance(void **)
{
    ReferenceRender expected = render_reference(variants[0]);
    for (SceneVariant variant = expected.variant;
         ++variant.omitted_object < (int)TR_COUNT_OF(objects);) {
        TestImage image = render_variant(variant, expected.options);
        if (image_compute_rmse(&image, &expected.image) <= expected.tolerance)
            fail_test("omitting this object has no visible effect: %s",
                      objects[variant.omitted_object]);
    }
}

int main()
{
    write_fixtures();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_features_match_on_every_isa_and_device),
        cmocka_unit_test(all_features_are_invariant_to_scale_and_translation),
    };
    const struct CMUnitTest cpu_tests[] = {
        cmocka_unit_test(omitting_any_object_exceeds_tolerance),
    };
    return run_in_all_modes(tests) + cmocka_run_group_tests(cpu_tests, nullptr, nullptr);
}
