/* Compares renders with Mitsuba's reference images, which bench/mitsuba_references.py generates. */
#include "render/fixture.h"

#include <string.h>

enum { MAX_MUTATIONS = 3 };

/* A scene edit that the comparison must detect, which verifies its sensitivity. */
typedef struct Mutation {
    const char *original, *replacement;
} Mutation;

typedef struct Comparison {
    const char *name;
    Mutation mutations[MAX_MUTATIONS];
} Comparison;

static Comparison comparisons[] = {
    {"rough_metal", {{"roughness 0.6", "roughness 0.57"}, {"metallic 1", "metallic 0.9"}}},
    {"rough_glass", {{"roughness 0.4", "roughness 0.35"}, {"ior 1.5", "ior 1.45"}}},
    {"medium", {{"density 3", "density 2.5"}, {"rotate y 30", "rotate y -30"}}},
    {"colored_media", {{"asymmetry 0.6", "asymmetry 0.4"}}},
    {"density_grid", {{"density 6", "density 5"}}},
    {"textured_mesh",
     {{"colors.png", "colors.png  repeat 1 -1"}, {"colors.png", "colors.png  edges clamp"}}},
    {"normal_map",
     {{"bumps\n", "bumps  normal_strength 0.7\n"}, {"normals.png", "normals.png  repeat 1 -1"}}},
    {"environment", {{"rotate 40", "rotate 37"}, {"strength 0.1", "strength 0.102"}}},
    {"point_spot_and_sun",
     {{"angle 40  inner 40", "angle 38  inner 38"}, {"from 1 2 -2", "from 1 2 2"}}},
    {"many_lamps", {{"200  sides 1", "200  sides 2"}, {"scale 0.5", "scale -0.5"}}},
    {"instances", {{"scale -0.4", "scale 0.4"}, {"rotate z 30", "rotate z -30"}}},

    {"shapes.xml", {{"-0.9 0.8 1", "0.9 0.8 1"}}},
    {"meshes.xml", {{"face_normals\" value=\"true", "face_normals\" value=\"false"}}},
    {"textures.xml", {{"mirror", "repeat"}}},
    {"spectra.xml", {{"500:0.2", "500:0.3"}}},
    {"lights.xml", {{"flip_normals\" value=\"true", "flip_normals\" value=\"false"}}},
    {"envmap.xml", {{"\"25\"", "\"20\""}}},
    {"instances.xml", {{"-1 0.3 0 0", "1 0.3 0 0"}}},
    {"thin_lens.xml", {{"diagonal", "x"}}},
    {"orthographic.xml", {{"x=\"3\" y=\"3\"", "x=\"3.1\" y=\"3.1\""}}},
    {"focal_length.xml", {{"40mm", "42mm"}}},
    {"media.xml", {{"\"0.6\"", "\"-0.6\""}}},
    {"exterior.xml", {{"0.15", "0.16"}}},
    {"conductors.xml", {{"Cu", "Au"}}},
    {"plastics.xml", {{"nonlinear\" value=\"true", "nonlinear\" value=\"false"}}},
    {"surface_maps.xml", {{"\"-2\"", "\"2\""}}},
    {"version_0_6.xml", {{"water", "bk7"}}},
};

static ProcessResult run_in_temp_directory(const char *const *arguments)
{
    return process_run((ProcessSpec){.argv = arguments, .directory = make_temp_path("")});
}

/* An XML scene sets its own size and depth. */
static bool is_xml(const char *name)
{
    return strstr(name, ".xml") != nullptr;
}

static void assert_comparison_result(const char *name, const char *text, bool expect_match)
{
    ProcessResult result = run_in_temp_directory(
        ARGV(get_program_path(), get_current_mode_name(),
             write_temp_text(is_xml(name) ? "scene.xml" : "scene.txt", text), "--samples", "512",
             "-o", "image.pfm", is_xml(name) ? nullptr : "--size", "64x64", "--depth", "50"));
    if (result.status != 0 || strstr(result.err, "warning"))
        fail_test("%s", result.err);
    result = run_in_temp_directory(ARGV(
        get_env_or("TRACER_PYTHON", TRACER_PYTHON), get_source_path("bench/compare.py"), "bias",
        "image.pfm", get_source_path(format_text("tests/mitsuba/references/%s.pfm", name))));
    print_message("%s%s", result.out, result.err);
    assert_contains(result.out, expect_match ? "\"pass\": true" : "\"pass\": false");
}

static const char *apply_mutation(const char *text, Mutation mutation)
{
    assert_contains(text, mutation.original);
    const char *match = strstr(text, mutation.original);
    return format_text("%.*s%s%s", (int)(match - text), text, mutation.replacement,
                       match + strlen(mutation.original));
}

static void scene_matches_mitsuba_unless_mutated(void **state)
{
    const Comparison *comparison = *state;
    const char *text =
        read_file(make_temp_path(format_text("%s%s", comparison->name,
                                             is_xml(comparison->name) ? "" : ".txt")),
                  nullptr);
    assert_comparison_result(comparison->name, text, true);
    if (get_current_options().mode != MODE_CPU)
        return;
    for (size_t i = 0; i < MAX_MUTATIONS && comparison->mutations[i].original; i++)
        assert_comparison_result(comparison->name, apply_mutation(text, comparison->mutations[i]),
                                 false);
}

int main()
{
    run_in_temp_directory(ARGV("cp", "-R", get_source_path("tests/mitsuba/scenes/."), "."));
    struct CMUnitTest tests[TR_COUNT_OF(comparisons)];
    for (size_t i = 0; i < TR_COUNT_OF(tests); i++)
        tests[i] = (struct CMUnitTest){.name = comparisons[i].name,
                                       .test_func = scene_matches_mitsuba_unless_mutated,
                                       .initial_state = &comparisons[i]};
    return run_in_all_modes(tests);
}
