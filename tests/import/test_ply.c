#include "load_fixture.h"

#define POSITIONS "property float x\nproperty float y\nproperty float z\n"
#define THREE_POINTS "ply\nformat ascii 1.0\nelement vertex 3\n" POSITIONS
#define ONE_FACE "element face 1\nproperty list uchar int vertex_indices\nend_header\n"

typedef enum Encoding { TEXT, LITTLE, BIG } Encoding;

typedef struct PlyType {
    const char *name;
    size_t size;
    bool is_float, is_signed;
} PlyType;

static const PlyType types[] = {
    {"char", 1, false, true},    {"uint8", 1, false, false}, {"short", 2, false, true},
    {"ushort", 2, false, false}, {"int32", 4, false, true},  {"uint", 4, false, false},
    {"float", 4, true, true},    {"float64", 8, true, true},
};

static void write_value(FILE *file, Encoding format, const PlyType *type, int value)
{
    if (format == TEXT) {
        fprintf(file, "%d ", value);
        return;
    }
    union {
        float f32;
        uint32_t u32;
    } narrow = {(float)value};
    union {
        double f64;
        uint64_t u64;
    } wide = {value};
    uint64_t bits = !type->is_float ? (uint64_t)value : type->size == 4 ? narrow.u32 : wide.u64;
    for (size_t i = 0; i < type->size; i++)
        fputc((int)(bits >> 8 * (format == BIG ? type->size - 1 - i : i) & 255), file);
}

static void end_row(FILE *file, Encoding format)
{
    if (format == TEXT)
        fputc('\n', file);
}

/* Vertex i is (10 + i % 100, +-(i % 7), i % 3) and face f has vertices f, f + 1, ... The file also
 * has properties and elements that the reader must skip. */
typedef struct PlyFixture {
    Encoding format;
    const PlyType *coordinate, *length, *index;
    int vertex_count, face_count, last_face_corners;
    bool has_extra_list;
} PlyFixture;

static int get_vertex_y(PlyFixture mesh, int vertex)
{
    return mesh.coordinate->is_signed ? -(vertex % 7) : vertex % 7;
}

static void write_extra_list(FILE *file, PlyFixture mesh, int length)
{
    for (int i = 0; mesh.has_extra_list && i <= length; i++)
        write_value(file, mesh.format, &types[1], length);
}

static TextBuilder build_ply(PlyFixture mesh)
{
    static const char *const formats[] = {"ascii", "binary_little_endian", "binary_big_endian"};
    const char *list = mesh.has_extra_list ? "property list uchar uchar more\n" : "";
    const char *type = mesh.coordinate->name;
    TextBuilder builder;
    text_builder_begin(&builder);
    FILE *file = builder.stream;
    fprintf(file,
            "ply\nformat %s 1.0\ncomment end_header\nelement vertex %d\nproperty %s x\n"
            "property short quality\nproperty %s z\n%sproperty %s y\n"
            "element camera 1\nproperty double x\n"
            "element face %d\nproperty uchar flags\nproperty list %s %s vertex_index\n%s"
            "end_header\r\n",
            formats[mesh.format], mesh.vertex_count, type, type, list, type, mesh.face_count,
            mesh.length->name, mesh.index->name, list);
    for (int i = 0; i < mesh.vertex_count; i++) {
        write_value(file, mesh.format, mesh.coordinate,
                    10 + i % 100); /* as a byte, 10 is a line feed */
        write_value(file, mesh.format, &types[2], 99);
        write_value(file, mesh.format, mesh.coordinate, i % 3);
        write_extra_list(file, mesh, i % 4);
        write_value(file, mesh.format, mesh.coordinate, get_vertex_y(mesh, i));
        end_row(file, mesh.format);
    }
    write_value(file, mesh.format, &types[7], 5);
    end_row(file, mesh.format);
    for (int face = 0; face < mesh.face_count; face++) {
        int corners = face + 1 == mesh.face_count ? mesh.last_face_corners : 3;
        write_value(file, mesh.format, &types[1], 1);
        write_value(file, mesh.format, mesh.length, corners);
        for (int i = 0; i < corners; i++)
            write_value(file, mesh.format, mesh.index, face + i);
        write_extra_list(file, mesh, face % 4);
        end_row(file, mesh.format);
    }
    text_builder_end(&builder);
    return builder;
}

static const char *write_ply_file(PlyFixture mesh)
{
    TextBuilder bytes = build_ply(mesh);
    return write_temp_bytes("sample.ply", bytes.text, bytes.size);
}

static void assert_round_trip(PlyFixture mesh)
{
    FlatScene scene = load_file(write_ply_file(mesh)).scene;
    assert_int_equal(scene.vertex_count, mesh.vertex_count);
    assert_int_equal(scene.triangle_count, mesh.face_count + mesh.last_face_corners - 3);
    assert_null(scene.normals);
    for (int i = 0; i < mesh.vertex_count; i++)
        assert_vector(to_file_position(&scene, scene.vertices[i]), 10 + i % 100,
                      get_vertex_y(mesh, i), i % 3, 1e-4);
    for (int i = 0; i < (int)scene.triangle_count; i++) {
        /* The last face may be a concave polygon, which has several valid triangulations. */
        bool in_polygon = i >= mesh.face_count - 1 && mesh.last_face_corners > 3;
        for (int corner = 0; corner < 3; corner++) {
            if (in_polygon)
                assert_between(scene.triangles[i].vertex[corner], mesh.face_count - 1,
                               mesh.face_count + mesh.last_face_corners - 2);
            else
                assert_int_equal(scene.triangles[i].vertex[corner], i + corner);
        }
    }
}

static PlyFixture make_default_fixture(Encoding format)
{
    return (PlyFixture){format, &types[6], &types[1], &types[4], 8, 4, 3, false};
}

static void ply_in_any_encoding_and_type_loads_same_mesh(void **)
{
    TestRng rng = {4};
    for (int trial = 0; trial < 240; trial++) {
        PlyFixture mesh = {(Encoding)(trial % 3), &types[trial % 8], .vertex_count = 60,
                           .face_count = 20};
        mesh.length = &types[rng_next_u32(&rng) % 8];
        mesh.index = &types[rng_next_u32(&rng) % 8];
        mesh.last_face_corners = rng_next_u32(&rng) % 2 ? 3 : 2 + (int)(rng_next_u32(&rng) % 30);
        mesh.has_extra_list = rng_next_u32(&rng) % 3 == 0;
        assert_round_trip(mesh);
    }
}

static void large_ply_with_final_polygon_round_trips(void **)
{
    PlyFixture mesh = make_default_fixture(LITTLE);
    mesh.vertex_count = 140010;
    mesh.face_count = 140000;
    assert_round_trip(mesh);
    mesh.last_face_corners = 5;
    assert_round_trip(mesh);
}

static void ply_truncated_at_any_offset_is_rejected(void **)
{
    for (Encoding format = TEXT; format <= BIG; format++) {
        TextBuilder bytes = build_ply(make_default_fixture(format));
        size_t needed = format == TEXT ? bytes.size - strlen(" \n") : bytes.size;
        for (size_t size = 0; size < needed; size++)
            assert_contains(get_file_error(write_temp_bytes("cut.ply", bytes.text, size)),
                            "cut.ply");
    }
}

static void mutated_ply_is_valid_or_rejected(void **)
{
    for (Encoding format = TEXT; format <= BIG; format++) {
        TextBuilder bytes = build_ply(make_default_fixture(format));
        assert_mutations_handled("damaged.ply", bytes.text, bytes.size);
    }
}

static void ply_index_out_of_range_reports_face(void **)
{
    for (Encoding format = TEXT; format <= BIG; format++) {
        PlyFixture mesh = make_default_fixture(format);
        mesh.face_count = 7;
        assert_contains(get_file_error(write_ply_file(mesh)),
                        "face 7 of 7: expected a vertex index from 0 to 7, found 8");
    }
}

static void malformed_ply_reports_location(void **)
{
    const char *const cases[][2] = {
        {THREE_POINTS ONE_FACE "0 0 0\n1 0 0\n0 1 0\n3 0 1 -1\n", "bad.ply:13: face 1 of 1"},
        {THREE_POINTS ONE_FACE "0 0 0\n1 nan 0\n0 1 0\n3 0 1 2\n", "bad.ply:11: vertex 2 of 3"},
        {THREE_POINTS ONE_FACE "0 0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n", "more values"},
        {THREE_POINTS ONE_FACE "0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n3 0 1 2\n", "more data"},
        {THREE_POINTS "property flaot w\n", "did you mean \"float\"?"},
        {THREE_POINTS "element tristrips 1\n", "triangle strips"},
        {"ply\nformat ascii 1.0\nelement vertex 1\nproperty float x\nend_header\n1\n",
         "x, y and z"},
        {"ply\nformat binary_big_endian 1.0\nelement vertex 200000000\n" POSITIONS "end_header\n",
         "more than the file contains"},
        {"solid\n", "expected \"ply\""},
    };
    for (size_t i = 0; i < TR_COUNT_OF(cases); i++)
        assert_contains(get_file_error(write_temp_text("bad.ply", cases[i][0])), cases[i][1]);
}

static void ply_normals_are_normalized_or_zero(void **)
{
    const char *text =
        THREE_POINTS "property float nz\nproperty float ny\nproperty float nx\n" ONE_FACE
                     "0 0 0 4 0 3\n1 0 0 0 0 0\n0 1 0 nan 1 1\n3 0 1 2";
    FlatScene scene = load_file(write_temp_text("normals.ply", text)).scene;
    assert_vector(scene.normals[0], 0.6, 0, 0.8, 1e-7);
    assert_vector(scene.normals[1], 0, 0, 0, 0);
    assert_vector(scene.normals[2], 0, 0, 0, 0);
}

static void ply_without_faces_loads_as_particles(void **)
{
    const char *path =
        write_temp_text("dots.ply", THREE_POINTS "end_header\n0 0 0\n1 0 0\n0 1 0\n");
    assert_int_equal(load_file(path).scene.sphere_count, 3);
    assert_int_equal(load_text(GREY "particles grey file dots.ply").scene.sphere_count, 3);
    assert_contains(get_text_error(GREY "mesh grey file dots.ply"), "load them with particles");
}

static void corpus_ply_matches_known_counts_and_bounds(void **)
{
    FileInfo mesh = load_file(get_corpus_path("ply/reference.ply")).info;
    assert_true(mesh.triangle_count == 1610 && mesh.sphere_count == 0 && mesh.frame_count == 1);
    assert_bounds(&mesh, (Vec3d){-74.127, -82.787, -100.44}, (Vec3d){74.127, 105.78, 2.8653});
    FileInfo cloud = load_file(get_corpus_path("ply/pond.ply")).info;
    assert_true(cloud.triangle_count == 0 && cloud.sphere_count == 70051);
    assert_bounds(&cloud, (Vec3d){-1.5021, 0.57137, -2.6317}, (Vec3d){1.9765, 1.0916, 0.50994});
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ply_in_any_encoding_and_type_loads_same_mesh),
        cmocka_unit_test(large_ply_with_final_polygon_round_trips),
        cmocka_unit_test(ply_truncated_at_any_offset_is_rejected),
        cmocka_unit_test(mutated_ply_is_valid_or_rejected),
        cmocka_unit_test(ply_index_out_of_range_reports_face),
        cmocka_unit_test(malformed_ply_reports_location),
        cmocka_unit_test(ply_normals_are_normalized_or_zero),
        cmocka_unit_test(ply_without_faces_loads_as_particles),
        cmocka_unit_test(corpus_ply_matches_known_counts_and_bounds),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
