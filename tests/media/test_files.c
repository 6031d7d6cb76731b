/* Grid files, and the statements of media. */
#include "core/medium/density_grid.h"
#include "import/load_fixture.h"
#include "media_fixture.h"

#include <libdeflate.h>
#include <stdlib.h>

/* Written by NanoVDB 32.3's GridBuilder and io::writeGrids, with ZIP. The voxels from (-3, 2, -18)
 * to (9, 6, -14) hold 40 + x + 2 y + z / 2; they have a size of 0.25, and voxel 0 is at (1, 2, 3).
 * The grids are "temperature" (ten times that), "density", and the quantised "fp16" and "fpn". */
#define RAMPS get_source_path("tests/media/data/ramps.nvdb")

static const uint32_t SIZE[3] = {3, 2, 2};
static const float VALUES[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, -11};

static const char *format_scene(const char *path, const char *options)
{
    return format_text("texture g grid file %s  %s\nmaterial m medium density_map g\n"
                       "sphere m center 0 0 0  radius 1",
                       path, options);
}

static double eval_at(const FlatScene *scene, Vec3d point)
{
    const DensityGrid *grid = &scene->media[0].grid;
    const Vec3 relative = vec3d_to_float(vec3d_sub(point, vec3d_load(scene->origin)));
    return density_grid_eval(grid, scene->voxels,
                             density_grid_transform_vector(grid, vec3_sub(relative, grid->corner)));
}

static void skip_unless_nanovdb()
{
    if (!TRACER_HAS_NANOVDB)
        skip_test("NanoVDB files need libnanovdb-dev");
}

static void vol_voxels_fill_the_bounds(void **)
{
    const FlatScene scene =
        load_text(format_scene(write_vol_file("a.vol", VALUES, SIZE), "")).scene;
    assert_near(eval_at(&scene, (Vec3d){0, 0.5, -0.5}), 4, 1e-5);
    assert_near(eval_at(&scene, (Vec3d){-1.0 / 3, -0.5, 0}), 3.5, 1e-5);
    assert_near(eval_at(&scene, (Vec3d){0.9, 0.9, 0.9}), 0, 0);
}

static void vol_bytes_with_three_channels_give_their_mean(void **)
{
    const uint32_t file[13] = {
        'V' | 'O' << 8 | 'L' << 16 | 3 << 24, 3, 1, 1, 1, 3, [12] = 0xff3300};
    const LoadResult result = load_text(format_scene(write_temp_bytes("b.vol", file, 51), ""));
    assert_near(eval_at(&result.scene, (Vec3d){0.5, 0.5, 0.5}), 0.4, 1e-6);
    assert_contains(result.source->warnings, "b.vol: the mean of its three channels");
}

static void damaged_vol_error_names_the_file(void **)
{
    size_t size = 0;
    const char *bytes = read_file(write_vol_file("a.vol", VALUES, SIZE), &size);
    const struct {
        size_t offset;
        uint32_t word;
        const char *message;
    } cases[] = {{0, 0, "expected a Mitsuba .vol"},
                 {4, 2, "the encoding 2"},
                 {8, 0, "0 x 2 x 2"},
                 {8, UINT32_MAX, "-1 x 2 x 2"},
                 {12, 1 << 30, "at most"},
                 {16, 3, "has 96 bytes; expected 120"},
                 {20, 6, "channel count 6"},
                 {24, 0x7fc00000, "finite"},
                 {52, 0x7f800000, "voxel 1 is inf"}};
    char *copy = free_at_exit(malloc(size));
    for (size_t i = 0; i < TR_COUNT_OF(cases); i++) {
        memcpy(copy, bytes, size);
        memcpy(copy + cases[i].offset, &cases[i].word, sizeof(uint32_t));
        const char *message =
            get_text_error(format_scene(write_temp_bytes("c.vol", copy, size), ""));
        assert_contains(message, "scene.txt:1: ");
        assert_contains(message, "c.vol: ");
        assert_contains(message, cases[i].message);
    }
    for (size_t length = 0; length < size; length += 5)
        assert_contains(get_text_error(format_scene(write_temp_bytes("c.vol", bytes, length), "")),
                        "c.vol: ");
}

static void nanovdb_voxels_keep_their_values_and_positions(void **)
{
    skip_unless_nanovdb();
    const char *const options[] = {"", "name temperature", "name fp16", "name fpn"};
    const double tolerances[] = {1e-3, 1e-2, 2e-3, 0.05};
    TestRng random = {3};
    for (size_t i = 0; i < TR_COUNT_OF(options); i++) {
        const FlatScene scene = load_text(format_scene(RAMPS, options[i])).scene;
        for (int sample = 0; sample < 200; sample++) {
            const double x = rng_uniform(&random, -3, 9), y = rng_uniform(&random, 2, 6),
                         z = rng_uniform(&random, -18, -14);
            assert_near(eval_at(&scene, (Vec3d){1 + x / 4, 2 + y / 4, 3 + z / 4}),
                        (i == 1 ? 10 : 1) * (40 + x + 2 * y + z / 2), tolerances[i]);
        }
        assert_near(eval_at(&scene, (Vec3d){1 + 10.0 / 4, 3, -1}), 0, tolerances[i]);
    }
    assert_contains(get_text_error(format_scene(RAMPS, "name fire")), "no grid named \"fire\"");
}

/* The first grid of RAMPS as a file without compression. */
static char *inflate_first_grid(size_t *size)
{
    enum { RECORD = 16, NAME = RECORD + 176, HEADER_SIZE = NAME + sizeof "temperature" };
    const size_t data = HEADER_SIZE + 3 * 176 + sizeof "density" + sizeof "fp16" + sizeof "fpn";
    const char *packed = read_file(RAMPS, nullptr);
    uint64_t grid_size = 0, packed_size = 0;
    memcpy(&grid_size, packed + RECORD, sizeof grid_size);
    memcpy(&packed_size, packed + data, sizeof packed_size);
    char *file = free_at_exit(malloc(*size = HEADER_SIZE + grid_size));
    memcpy(file, packed, HEADER_SIZE);
    memcpy(file + 12, (uint16_t[]){1, 0}, 4); /* the grid count and the codec */
    memcpy(file + RECORD + 8, &grid_size, sizeof grid_size);
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    assert_int_equal(libdeflate_zlib_decompress(decompressor, packed + data + 8, packed_size,
                                                file + HEADER_SIZE, grid_size, nullptr),
                     LIBDEFLATE_SUCCESS);
    libdeflate_free_decompressor(decompressor);
    return file;
}

static void damaged_nanovdb_loads_or_names_the_file(void **)
{
    skip_unless_nanovdb();
    size_t size = 0;
    char *file = inflate_first_grid(&size);
    const FlatScene scene =
        load_text(format_scene(write_temp_bytes("d.nvdb", file, size), "")).scene;
    assert_near(eval_at(&scene, (Vec3d){1, 3, -1}), 400, 1e-2);
    for (size_t length = 7; length < size; length *= 2)
        assert_contains(get_text_error(format_scene(write_temp_bytes("d.nvdb", file, length), "")),
                        "d.nvdb: the file is truncated");

    /* The headers, the tree's offsets and the root lie in these bytes. */
    for (size_t offset = 3; offset < 1150; offset += 4) {
        file[offset] ^= 0x7f;
        LoadResult result;
        Error error;
        if (!try_load(format_scene(write_temp_bytes("d.nvdb", file, size), ""),
                      make_temp_path("scene.txt"), (LoadOptions){}, &result, &error))
            assert_contains(error.message, "d.nvdb: ");
        file[offset] ^= 0x7f;
    }
}

static void invalid_medium_statements_are_rejected(void **)
{
    write_vol_file("a.vol", VALUES, SIZE);
    const char *const cases[][2] = {
        {"material m medium asymmetry 0.5", "the option density, density_map, sigma_a or sigma_s"},
        {"material m medium density 1  asymmetry 1", "a mean cosine"},
        {"material m medium density 1e10  sigma_s 1e10 1 1", "expected at most 1e+18"},
        {"material m medium density_map c", "a texture of kind grid"},
        {"material m lambertian texture g", "can only be a density_map"},
        {"material m pbr sigma_s 1 1 1", "needs a solid material"},
        {"material m pbr transmission 1  subsurface_radius 1 1 1", "needs an opaque material"},
        {"material m pbr subsurface_radius 1 0 1", "in every channel"},
        {"exterior grey", "a material of kind medium"},
        {"texture h grid file a.vol  move 1 0 0", "a grid cannot move"},
        {"texture h grid file absent.vol", "absent.vol"},
    };
    for (size_t i = 0; i < TR_COUNT_OF(cases); i++) {
        const char *message = get_text_error(
            format_text(GREY "texture g grid file a.vol\ntexture c checker\n%s", cases[i][0]));
        assert_contains(message, "scene.txt:4: ");
        assert_contains(message, cases[i][1]);
    }
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(vol_voxels_fill_the_bounds),
        cmocka_unit_test(vol_bytes_with_three_channels_give_their_mean),
        cmocka_unit_test(damaged_vol_error_names_the_file),
        cmocka_unit_test(nanovdb_voxels_keep_their_values_and_positions),
        cmocka_unit_test(damaged_nanovdb_loads_or_names_the_file),
        cmocka_unit_test(invalid_medium_statements_are_rejected),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
