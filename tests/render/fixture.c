#include "fixture.h"

#include "scene_fixtures.h"

enum { PADDING_SHAPE_COUNT = 40 };

typedef enum BvhPadding {
    PADDING_NONE,
    PADDING_SPHERES,
    PADDING_QUADS,
    PADDING_TRIANGLES,
    PADDING_TYPE_COUNT
} BvhPadding;

static RenderMode current_mode;
static const char *current_padding;

static const char *make_bvh_padding(BvhPadding padding)
{
    const char *const shapes[PADDING_TYPE_COUNT] = {
        [PADDING_SPHERES] = "sphere black center 0 0 0  radius 0.001",
        [PADDING_QUADS] = "quad black corner 0 0 0  u 0.001 0 0  v 0 0.001 0",
        [PADDING_TRIANGLES] = "mesh black file padding.ply",
    };
    const char *text = "";
    if (padding == PADDING_NONE)
        return text;
    write_mesh("padding.ply", "0 0 0\n0.001 0 0\n0 0.001 0\n", "3 0 1 2\n");
    TestRng rng = {1};
    for (int i = 0; i < PADDING_SHAPE_COUNT; i++)
        text = format_text("%s%s  translate %f 0 0  rotate z %d  rotate y %d\n", text,
                           shapes[padding], rng_uniform(&rng, 20, 60), 37 * i + 11, 101 * i + 7);
    return text;
}

static bool has_gpu()
{
    Error error;
    RenderOptions options = render_get_default_options();
    options.mode = MODE_HYBRID;
    Renderer *renderer = renderer_open(&options, &error);
    if (!renderer)
        fail_test("%s", error.message);
    bool is_present = renderer_has_gpu(renderer, &error);
    if (!is_present)
        print_message("SKIP: cuda and hybrid modes: %s\n", error.message);
    tracer_close(renderer);
    return is_present;
}

int run_test_variants(const struct CMUnitTest *tests, size_t count, bool with_padding)
{
    static const char *const padding_names[PADDING_TYPE_COUNT] = {"no", "sphere", "quad",
                                                                  "triangle"};
    RenderMode last_mode = has_gpu() ? MODE_HYBRID : MODE_CPU;
    BvhPadding last_padding = with_padding ? PADDING_TRIANGLES : PADDING_NONE;
    int failure_count = 0;
    for (current_mode = MODE_CPU; current_mode <= last_mode; current_mode++)
        for (BvhPadding padding = PADDING_NONE; padding <= last_padding; padding++) {
            const char *name =
                format_text("%s, %s BVH padding", get_current_mode_name(), padding_names[padding]);
            print_message("%s\n", name);
            current_padding = make_bvh_padding(padding);
            failure_count += _cmocka_run_group_tests(name, tests, count, nullptr, nullptr);
        }
    return failure_count;
}

const char *get_current_mode_name()
{
    static const char *const names[] = {
        [MODE_CPU] = "cpu", [MODE_CUDA] = "cuda", [MODE_HYBRID] = "hybrid"};
    return names[current_mode];
}

RenderOptions get_current_options()
{
    RenderOptions options = render_get_default_options();
    options.mode = current_mode;
    return options;
}

const char *add_scene_fixtures(const char *text)
{
    return format_text("material black lambertian color 0 0 0\n"
                       "material grey lambertian color 0.5 0.5 0.5\n"
                       "material white lambertian color 1 1 1\n"
                       "material mirror metal color 1 1 1\n"
                       "material glass dielectric ior 1.5\n"
                       "material lamp light color 1 1 1\n"
                       "material spot light color 1 1 1  sides 1\n"
                       "%s\n%s",
                       text, current_padding);
}

TestImage render_scene(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = vformat_text(format, arguments);
    va_end(arguments);
    return render_text(add_scene_fixtures(text), get_current_options());
}
