#include "mesh_queries.h"

#include <string.h>

#define SOLID(z)                                                                                   \
    "solid part\r\nfacet normal 0 0 -1\r\nouter loop\r\nvertex 0 0 " z "\r\nvertex 1. 0 " z "\r\n" \
    "vertex 0 +1 " z "\r\nendloop\r\nendfacet\r\nendsolid part"

static const struct __attribute__((packed)) {
    char header[80];
    uint32_t count;
    float normal[3], vertices[9];
    uint16_t attributes;
} binary_stl = {"solid, but binary", 1, {0, 0, -1}, {0, 0, 0, 1, 0, 0, 0, 1, 0}, 0};

static void stl_binary_with_solid_header_loads_using_winding(void **)
{
    write_temp_bytes("part.STL", &binary_stl, sizeof binary_stl);
    FlatScene scene = load_text(GREY "mesh grey file part.STL").scene;
    assert_int_equal(scene.triangle_count, 1);
    assert_vector(compute_area_vector(&scene, 0), 0, 0, 0.5, 1e-6);
    assert_null(scene.normals);
}

static void stl_ascii_with_multiple_solids_loads_all(void **)
{
    LoadResult result = load_file(write_temp_text("two.stl", SOLID(".5") "\r\n" SOLID("-1E-3")));
    assert_int_equal(result.info.triangle_count, 2);
    assert_bounds(&result.info, (Vec3d){0, 0, -0.001}, (Vec3d){1, 1, 0.5});
}

static void stl_truncated_at_any_offset_is_rejected(void **)
{
    for (size_t length = 1; length < sizeof binary_stl; length++)
        assert_contains(get_file_error(write_temp_bytes("short.stl", &binary_stl, length)),
                        "truncated");
    for (size_t length = 1; length < strlen(SOLID("0")) - strlen(" part"); length++)
        assert_contains(get_file_error(write_temp_bytes("short.stl", SOLID("0"), length)),
                        "truncated");
}

static void stl_corrupted_file_loads_valid_scene_or_fails(void **)
{
    assert_mutations_handled("damaged.stl", &binary_stl, sizeof binary_stl);
    assert_mutations_handled("damaged.stl", SOLID("0"), strlen(SOLID("0")));
}

/* assimp 5.2 leaks a mesh and a node when it rejects an ASCII STL. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
const char *__lsan_default_suppressions()
{
    return "leak:libassimp";
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stl_binary_with_solid_header_loads_using_winding),
        cmocka_unit_test(stl_ascii_with_multiple_solids_loads_all),
        cmocka_unit_test(stl_truncated_at_any_offset_is_rejected),
        cmocka_unit_test(stl_corrupted_file_loads_valid_scene_or_fails),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
