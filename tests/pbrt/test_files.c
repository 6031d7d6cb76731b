/* Includes, referenced files, messages and limits. */
#include "../import/load_fixture.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <sys/stat.h>

#define TRIANGLE_PLY                                                                               \
    "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\n"                \
    "property float z\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n"       \
    "0 0 0\n1 0 0\n0 2 0\n3 0 1 2\n"

/* Single quotes stand for double ones. */
static const char *replace_quotes(const char *text)
{
    char *copy = free_at_exit(strdup(text));
    for (char *c = copy; (c = strchr(c, '\''));)
        *c = '"';
    return copy;
}

static const char *write_pbrt(const char *name, const char *text)
{
    return write_temp_text(name, replace_quotes(text));
}

static LoadResult load_world(const char *world)
{
    return load_file(write_pbrt("a.pbrt", format_text("WorldBegin %s", world)));
}

static void assert_world_error(const char *world, const char *expected)
{
    assert_contains(get_file_error(write_pbrt("a.pbrt", format_text("WorldBegin %s", world))),
                    expected);
}

static void write_gzip(const char *name, const char *text, size_t missing_size)
{
    char bytes[1024];
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(6);
    const size_t size =
        libdeflate_gzip_compress(compressor, text, strlen(text), bytes, sizeof bytes);
    libdeflate_free_compressor(compressor);
    write_temp_bytes(name, bytes, size - missing_size);
}

static void settings_have_pbrt_defaults(void **)
{
    const Scene *scene = load_world("").source;
    assert_int_equal(scene->samples, 16);
    assert_int_equal(scene->depth, 6);
    assert_int_equal(scene->filter.kind, FILTER_GAUSSIAN);
    assert_near(scene->filter.radius, 1.5, 0);
    assert_near(scene->camera.fov, 90, 1e-9);
    assert_null(scene->warnings);
    scene = load_file(write_pbrt("a.pbrt", "Sampler 'stratified' 'integer xsamples' 3 WorldBegin"))
                .source;
    assert_int_equal(scene->samples, 12);
}

static void tokens_need_no_spaces_and_allow_comments(void **)
{
    const LoadResult result =
        load_world("Shape'trianglemesh''point3 P'[0 0 0 # ] 'a\r\n +1e0 0 0#\n0 .5 0]#");
    assert_bounds(&result.info, (Vec3d){}, (Vec3d){1, 0.5, 0});
}

static void include_keeps_state_and_import_restores_it(void **)
{
    mkdir(make_temp_path("parts"), 0700);
    write_pbrt("parts/outer.pbrt", "Include 'parts/inner.pbrt'");
    write_pbrt("parts/inner.pbrt", "Translate 5 0 0");
    const LoadResult result =
        load_world("Include 'parts/outer.pbrt' Import 'parts/outer.pbrt' Shape 'sphere'");
    assert_bounds(&result.info, (Vec3d){4, -1, -1}, (Vec3d){6, 1, 1});
    assert_contains(result.source->sources, "parts/inner.pbrt\n");
}

static void parameters_may_continue_after_include(void **)
{
    write_pbrt("part.pbrt", "Shape 'disk' 'float height' 3");
    const LoadResult result = load_world("Include 'part.pbrt' 'float radius' 2");
    assert_vector(vec3d_load(result.info.bounds[1]), 2, 2, 3, 1e-3);
}

static void gzip_files_are_decompressed(void **)
{
    write_gzip("mesh.ply.gz", TRIANGLE_PLY, 0);
    write_gzip("part.pbrt.gz", replace_quotes("Shape 'plymesh' 'string filename' 'mesh.ply.gz'"),
               0);
    const LoadResult result = load_world("Include 'part.pbrt.gz'");
    assert_bounds(&result.info, (Vec3d){}, (Vec3d){1, 2, 0});
    assert_contains(result.source->sources, "mesh.ply.gz\n");
    write_gzip("mesh.ply.gz", TRIANGLE_PLY, 9);
    assert_world_error("Include 'part.pbrt.gz'", "mesh.ply.gz: cannot decompress it");
}

static void meshes_of_several_batches_keep_order(void **)
{
    write_temp_text("mesh.ply", TRIANGLE_PLY);
    TextBuilder world;
    text_builder_begin(&world);
    for (int i = 0; i < 1200; i++)
        fputs("Translate 0 0 1 Shape 'plymesh' 'string filename' 'mesh.ply'\n", world.stream);
    const FlatScene scene = load_world(text_builder_end(&world)).scene;
    assert_int_equal(scene.triangle_count, 1200);
    assert_int_equal(scene.material_count, 1);
    for (uint32_t i = 0; i < scene.triangle_count; i++)
        assert_near(to_file_position(&scene, scene.vertices[scene.triangles[i].vertex[0]]).z, i + 1,
                    1e-3);
}

/* The limit stencil at valence 4 gives the point a weight of 1/2, and its neighbours cancel. */
static void loop_subdivision_reaches_limit_points(void **)
{
    for (int levels = 0; levels < 4; levels++) {
        const LoadResult result = load_world(
            format_text("Shape 'loopsubdiv' 'integer levels' %d 'point3 P' [1 0 0 -1 0 0 0 1 0 0 "
                        "-1 0 0 0 1 0 0 -1]\n"
                        "'integer indices' [0 2 4 2 1 4 1 3 4 3 0 4 2 0 5 1 2 5 3 1 5 0 3 5]",
                        levels));
        assert_int_equal(result.info.triangle_count, 8 << 2 * levels);
        assert_bounds(&result.info, vec3d_splat(-0.5), vec3d_splat(0.5));
        assert_vector(result.scene.normals[0], 1, 0, 0, 1e-6);
    }
}

static void asset_root_restricts_every_kind_of_reference(void **)
{
    mkdir(make_temp_path("root"), 0700);
    write_temp_text("mesh.ply", TRIANGLE_PLY);
    static const char *const references[] = {
        "Include '../mesh.ply'",
        "Shape 'plymesh' 'string filename' '../mesh.ply'",
        "LightSource 'infinite' 'string filename' '../mesh.ply'",
        "LightSource 'point' 'spectrum I' '../mesh.ply'",
        "Material 'diffuse' 'string normalmap' '../mesh.ply' Shape 'disk'",
        "AreaLightSource 'diffuse' 'string filename' '../mesh.ply' Shape 'disk'"};
    for (size_t i = 0; i < TR_COUNT_OF(references); i++) {
        const char *path = write_pbrt("root/a.pbrt", format_text("WorldBegin %s", references[i]));
        Error error;
        assert_false(try_load(nullptr, path, (LoadOptions){.asset_root = make_temp_path("root")},
                              &(LoadResult){}, &error));
        assert_contains(error.message, "--asset-root");
    }
}

static void unsupported_feature_warns_once_with_line(void **)
{
    const char *warnings =
        load_world("\nShape 'curve'\nShape 'curve'\nMaterial 'measured'\n"
                   "Shape 'sphere'\n'float wobble' 1 Shape 'sphere' 'float wobble' 1")
            .source->warnings;
    assert_contains(warnings, "a.pbrt:2: curves are not supported");
    assert_null(strstr(warnings, "a.pbrt:3"));
    assert_contains(warnings, "a.pbrt:4: the material \"measured\" is replaced");
    assert_contains(warnings, "a.pbrt:6: the parameter \"wobble\" of Shape is ignored");
}

static void invalid_statement_reports_file_and_line(void **)
{
    static const char *const cases[][2] = {
        {"Sphere", "expected a pbrt-v4 statement, found Sphere"},
        {"Shape 'spere'", "expected a type"},
        {"Shape 'sphere", "expected a type in quotes"},
        {"Shape 'sphere' 'radius' 1", "expected a parameter type"},
        {"Shape 'sphere' 'float radius' [1", "expected a ]"},
        {"Shape 'sphere' 'float radius' [1 2]", "expected 1 number for radius, found 2"},
        {"Shape 'sphere' 'float radius' -1", "the radius is -1"},
        {"Shape 'trianglemesh' 'point3 P' [0 0 0 1 0 0 0 1 x]", "expected a number for P"},
        {"Shape 'trianglemesh' 'point3 P' [0 0 0] 'integer indices' [0 0 1]",
         "expected indices from 0 to 0"},
        {"Shape 'loopsubdiv' 'point3 P' [0 0 0 1 0 0 0 1 0] 'integer levels' 16", "16 levels"},
        {"Shape 'plymesh' 'string filename' 'missing.ply'", "/"},
        {"Scale 0 1 1 Shape 'disk'", "expected an invertible transform"},
        {"Translate 1 2", "expected a number"},
        {"AttributeEnd", "AttributeEnd does not match"},
        {"AttributeBegin\n\n", "this block is still open"},
        {"Camera 'perspective'", "Camera is not allowed after WorldBegin"},
        {"NamedMaterial 'x'\nShape 'disk'", "the material \"x\" is not defined"},
        {"MediumInterface 'x' ''\nShape 'sphere'", "the medium \"x\" is not defined"},
        {"ObjectInstance 'x'", "the object \"x\" is not defined"},
        {"ObjectBegin 'x' ObjectEnd ObjectBegin 'x'", "\"x\" is already defined"},
        {"Texture 't' 'float' 'scale' 'texture tex' 't'\nShape 'disk' 'texture alpha' 't'",
         "the float texture \"t\" refers to itself"},
        {"MakeNamedMaterial 'm' 'string type' 'mix' 'string materials' ['m' 'm']\nNamedMaterial "
         "'m' Shape 'disk'",
         "the material \"m\" refers to itself"},
        {"WorldEnd", "WorldEnd is from pbrt-v3"}};
    for (size_t i = 0; i < TR_COUNT_OF(cases); i++) {
        write_pbrt("part.pbrt", format_text("# A comment.\n\n%s", cases[i][0]));
        assert_world_error("Include 'part.pbrt'", format_text("part.pbrt:3: %s", cases[i][1]));
    }
}

static void recursion_and_nesting_are_limited(void **)
{
    assert_world_error("Include 'a.pbrt'", "includes itself");
    TextBuilder blocks, textures;
    text_builder_begin(&blocks);
    for (int i = 0; i < 2000; i++)
        fputs("AttributeBegin\n", blocks.stream);
    assert_world_error(text_builder_end(&blocks),
                       "a.pbrt:1025: blocks may be nested at most 1024 deep");
    text_builder_begin(&textures);
    fputs("Texture 't0' 'float' 'checkerboard' Shape 'disk' 'texture alpha' 't20'\n",
          textures.stream);
    for (int i = 0; i < 20; i++)
        fprintf(textures.stream,
                "Texture 't%d' 'float' 'scale' 'texture tex' 't%d' 'texture scale' 't%d'\n", i + 1,
                i, i);
    assert_world_error(text_builder_end(&textures), "a texture may combine at most 64 textures");
}

static const char *get_sample_scene()
{
    return replace_quotes(
        "LookAt 3 4 1.5  0 0 0  0 0 1 Camera 'perspective' 'float fov' [45] 'float lensradius' "
        "0.1\n"
        "Film 'rgb' 'integer xresolution' 40 PixelFilter 'gaussian' 'float sigma' 0.4 WorldBegin\n"
        "LightSource 'infinite' 'blackbody L' 3000 LightSource 'spot' 'spectrum I' [400 1 700 2]\n"
        "Texture 'c' 'spectrum' 'checkerboard' 'float uscale' 16 'rgb tex1' [.1 .2 .3]\n"
        "MakeNamedMedium 'm' 'string type' 'homogeneous' 'rgb sigma_a' [1 2 3]\n"
        "AttributeBegin MediumInterface 'm' '' Material 'dielectric' Shape 'sphere' AttributeEnd\n"
        "ObjectBegin 'o' Material 'coateddiffuse' 'texture reflectance' 'c' Shape 'cylinder'\n"
        "Shape 'loopsubdiv' 'point3 P' [0 0 0 1 0 0 0 1 0] 'integer indices' [0 1 2] ObjectEnd\n"
        "Rotate 30 1 2 3 ObjectInstance 'o' ActiveTransform EndTime Translate 1 0 0\n"
        "Shape 'bilinearmesh' 'point3 P' [0 0 0 1 0 0 0 1 0 1 1 1] Shape 'sphere' 'float zmax' "
        "0.5");
}

static void exported_text_loads_same_scene(void **)
{
    const char *path = write_temp_text("a.pbrt", get_sample_scene());
    Error error;
    const char *text = free_at_exit(scene_export_text(path, &(LoadOptions){}, nullptr, &error));
    assert_non_null(text);
    const LoadResult expected = load_file(path), actual = load_text(text);
    assert_true(expected.source->is_z_up);
    assert_same_scene(&actual.scene, &expected.scene);
}

static void damaged_file_loads_or_is_rejected(void **)
{
    const char *text = get_sample_scene();
    assert_mutations_handled("damaged.pbrt", text, strlen(text));
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(settings_have_pbrt_defaults),
        cmocka_unit_test(tokens_need_no_spaces_and_allow_comments),
        cmocka_unit_test(include_keeps_state_and_import_restores_it),
        cmocka_unit_test(parameters_may_continue_after_include),
        cmocka_unit_test(gzip_files_are_decompressed),
        cmocka_unit_test(meshes_of_several_batches_keep_order),
        cmocka_unit_test(loop_subdivision_reaches_limit_points),
        cmocka_unit_test(asset_root_restricts_every_kind_of_reference),
        cmocka_unit_test(unsupported_feature_warns_once_with_line),
        cmocka_unit_test(invalid_statement_reports_file_and_line),
        cmocka_unit_test(recursion_and_nesting_are_limited),
        cmocka_unit_test(exported_text_loads_same_scene),
        cmocka_unit_test(damaged_file_loads_or_is_rejected),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
