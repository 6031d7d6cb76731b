/* Which files a model may read. The model is in package/model, under the temporary directory. */
#include "../import/load_fixture.h"
#include "square_gltf.h"

#include <sys/stat.h>
#include <unistd.h>

#define TRIANGLE "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl m\nf 1/1 2/1 3/1\n"

static int create_files(void **)
{
    const char *const directories[] = {"package", "package/model", "package/model-other"};
    for (size_t i = 0; i < TR_COUNT_OF(directories); i++)
        assert_int_equal(mkdir(make_temp_path(directories[i]), 0700), 0);
    const float positions[9] = {0, 0, 0, 1, 0, 0, 0, 1, 0};
    write_temp_bytes("package/outside.bin", positions, sizeof positions);
    write_temp_bytes("package/model-other/outside.bin", positions, sizeof positions);
    write_temp_bytes("package/model/inside.bin", positions, sizeof positions);
    write_quadrant_texture("outside.tga");
    write_quadrant_texture("package/parent.tga");
    write_quadrant_texture("package/model/inside.tga");
    write_temp_text("outside.mtl", "newmtl m\nKe 1 1 1\n");
    assert_int_equal(symlink("../outside.bin", make_temp_path("package/model/link.bin")), 0);
    assert_int_equal(symlink("../../outside.tga", make_temp_path("package/model/link.tga")), 0);
    return 0;
}

static const char *write_gltf(const char *buffer_uri, const char *image_uri)
{
    char *text = free_at_exit(strdup(format_text(
        "{'asset':{'version':'2.0'}," ONE_NODE
        "'meshes':[{'primitives':[{'attributes':{'POSITION':0,'TEXCOORD_0':1},'material':0}]}],"
        "'materials':[{'pbrMetallicRoughness':{'baseColorTexture':{'index':0}}}],"
        "'textures':[{'source':0}],'images':[{'uri':'%s'}],"
        "'buffers':[{'uri':'%s','byteLength':36}],'bufferViews':[{'buffer':0,'byteLength':36}],"
        "'accessors':[{'bufferView':0,'componentType':5126,'count':3,'type':'VEC3'},"
        "{'bufferView':0,'componentType':5126,'count':3,'type':'VEC2'}]}",
        image_uri, buffer_uri)));
    for (char *c = text; (c = strchr(c, '\'')); c++)
        *c = '"';
    return write_temp_text("package/model/a.gltf", text);
}

static const char *write_obj(const char *library, const char *image)
{
    write_temp_text("package/model/m.mtl", format_text("newmtl m\nmap_Kd %s\n", image));
    return write_temp_text("package/model/a.obj", format_text("mtllib %s\n" TRIANGLE, library));
}

static void assert_denied(const char *path, const char *name)
{
    const FlatScene scene = load_file(path).scene;
    assert_contains(get_source(&scene)->warnings, "--asset-root");
    assert_null(strstr(get_source(&scene)->sources, name));
    assert_int_equal(scene.texture_count, 0);
}

static void assert_read(const char *path, const char *name)
{
    const FlatScene scene = load_file(path).scene;
    assert_null(get_source(&scene)->warnings);
    assert_contains(get_source(&scene)->sources, format_text("%s\n", name));
    assert_int_equal(scene.texture_count, 1);
}

static void buffer_outside_model_directory_is_rejected(void **)
{
    const char *const uris[] = {"../outside.bin",
                                "%2e%2e%2foutside.bin",
                                "..%5coutside.bin",
                                "../model-other/outside.bin",
                                "link.bin",
                                "C:/files/link.bin",
                                make_temp_path("package/outside.bin")};
    for (size_t i = 0; i < TR_COUNT_OF(uris); i++)
        assert_contains(get_file_error(write_gltf(uris[i], "inside.tga")), "--asset-root");
}

static void image_outside_parent_directory_is_ignored(void **)
{
    const char *const names[] = {"../../outside.tga", "link.tga", make_temp_path("outside.tga")};
    for (size_t i = 0; i < TR_COUNT_OF(names); i++) {
        assert_denied(write_gltf("inside.bin", names[i]), ".tga");
        assert_denied(write_obj("m.mtl", names[i]), ".tga");
    }
    assert_read(write_gltf("inside.bin", "../parent.tga"), "parent.tga");
    assert_read(write_obj("m.mtl", "..\\parent.tga"), "parent.tga");
}

static void material_library_outside_parent_directory_is_ignored(void **)
{
    assert_denied(write_obj("../../outside.mtl", ""), "outside.mtl");
    assert_denied(write_obj("..\\..\\outside.mtl", ""), "outside.mtl");
    assert_denied(write_obj(make_temp_path("outside.mtl"), ""), "outside.mtl");
}

static void foreign_absolute_path_resolves_to_base_name(void **)
{
    assert_read(write_gltf("/home/artist/inside.bin", "file:///C:/maps/inside.tga"), "inside.bin");
    assert_read(write_obj("C:\\models\\m.mtl", "D:\\maps\\inside.tga"), "model/inside.tga");
    assert_read(write_obj("/home/artist/m.mtl", "/home/artist/inside.tga"), "model/m.mtl");
}

static ProcessResult run_with_root(const char *path, const char *root)
{
    return process_run((ProcessSpec){
        .argv = ARGV(get_program_path(), "scene", path, "--asset-root", make_temp_path(root))});
}

static void asset_root_replaces_both_limits(void **)
{
    const char *path = write_gltf("../outside.bin", "inside.tga");
    assert_int_equal(run_with_root(path, "package").status, 0);
    path = write_gltf("inside.bin", "inside.tga");
    assert_contains(run_with_root(path, "package/model-other").err, "inside.bin is outside");
    assert_contains(run_with_root(path, "missing").err, "expected an existing directory");

    for (int is_allowed = 0; is_allowed < 2; is_allowed++) {
        const LoadOptions options = {.asset_root =
                                         make_temp_path(is_allowed ? "." : "package/model")};
        path = write_obj("m.mtl", is_allowed ? "../../outside.tga" : "../parent.tga");
        const FlatScene scene = load_or_fail(nullptr, path, options).scene;
        assert_int_equal(strstr(get_source(&scene)->sources, ".tga") != nullptr, is_allowed);
    }
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(buffer_outside_model_directory_is_rejected),
        cmocka_unit_test(image_outside_parent_directory_is_ignored),
        cmocka_unit_test(material_library_outside_parent_directory_is_ignored),
        cmocka_unit_test(foreign_absolute_path_resolves_to_base_name),
        cmocka_unit_test(asset_root_replaces_both_limits),
    };
    return cmocka_run_group_tests(tests, create_files, nullptr);
}
