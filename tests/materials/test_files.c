/* Image decoding, and parsing of material, texture and light statements. */
#include "image/image.h"

#include "../import/load_fixture.h"
#include "texture_fixture.h"

#include "image/image_file.h"

#include <stdlib.h>

static void assert_png_pixel(int channels, int bits, const uint8_t *values, Rgba8 expected)
{
    ByteImage decoded;
    Error error;
    assert_true(
        byte_image_read(write_png("one.png", 1, 1, channels, bits, values), &decoded, &error));
    assert_int_equal(decoded.texels[0], expected);
    assert_int_equal(decoded.has_transparency, expected >> 24 != 0xff);
    free(decoded.texels);
}

static void png_of_any_color_type_decodes_to_rgba(void **)
{
    assert_png_pixel(1, 8, BYTES(0x40), 0xff404040);
    assert_png_pixel(2, 8, BYTES(0x40, 0x80), 0x80404040);
    assert_png_pixel(3, 8, BYTES(1, 2, 3), 0xff030201);
    assert_png_pixel(4, 8, BYTES(1, 2, 3, 4), 0x04030201);
    assert_png_pixel(1, 16, BYTES(0x40, 0x41), 0xff404040);
    assert_png_pixel(3, 16, BYTES(1, 9, 2, 9, 3, 9), 0xff030201);
}

static const char *get_exr_fixture_path(const char *name)
{
    const char *path = get_source_path(format_text("tests/materials/exr/%s.exr", name));
    FloatImage decoded;
    Error error;
    if (!float_image_read(path, &decoded, &error) && strstr(error.message, "libopenexr-dev"))
        skip_test("EXR files: built without OpenEXR");
    free(decoded.texels);
    return path;
}

/* The fixtures were written by OpenEXR's Python module: 12 x 35 pixels of (x + 1/2, y / 4,
 * 1000). */
static void exr_supported_layouts_decode_exactly(void **)
{
    const char *const names[] = {"zip_half", "piz_half_alpha", "zip_float_offset", "zip_tiled",
                                 "zip_grey"};
    for (size_t i = 0; i < TR_COUNT_OF(names); i++) {
        const Environment map = load_text(format_text(SQUARE_CAMERA "sky image file \"%s\"",
                                                      get_exr_fixture_path(names[i])))
                                    .scene.environment;
        const bool is_gray = strstr(names[i], "grey");
        assert_int_equal(map.width, 12);
        assert_int_equal(map.height, 35);
        for (int y = 0; y < 35; y++)
            for (int x = 0; x < 12; x++)
                assert_vector(map.texels[12 * y + x], x + 0.5, is_gray ? x + 0.5 : y / 4.0,
                              is_gray ? x + 0.5 : 1000, 0);
    }
}

static const char *get_environment_error(const char *path)
{
    return get_text_error(format_text("sky image file \"%s\"", path));
}

static void assert_truncated_copies_are_rejected(const char *path)
{
    size_t size = 0;
    const char *bytes = read_file(path, &size);
    for (size_t eighths = 1; eighths < 7; eighths++)
        assert_contains(get_environment_error(write_temp_bytes("cut", bytes, size * eighths / 8)),
                        "cut: ");
}

static void exr_unsupported_or_truncated_is_rejected_with_cause(void **)
{
    assert_contains(get_environment_error(get_exr_fixture_path("dwaa")), "DWAA compression");
    assert_truncated_copies_are_rejected(get_exr_fixture_path("zip_half"));
}

static void image_truncated_or_oversized_is_rejected(void **)
{
    write_random_normal_map();
    assert_truncated_copies_are_rejected(make_temp_path("bumps.png"));
    const char *header = "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n";
    assert_contains(get_environment_error(
                        write_temp_text("a.hdr", format_text("%s-Y 30000 +X 30000\n1", header))),
                    "30000 x 30000");
    assert_contains(get_environment_error(
                        write_temp_text("c.hdr", format_text("%s-Y 16000 +X 16000\n1", header))),
                    "ends before");
    const char *partial_row = format_text("%s-Y 1 +X 257\n\2\2\1\1\x85\1", header);
    assert_contains(get_environment_error(write_temp_text("b.hdr", partial_row)), "ends before");
}

static FloatImage read_float_image(const char *path)
{
    FloatImage image;
    Error error;
    if (!float_image_read(path, &image, &error))
        fail_test("%s", error.message);
    free_at_exit(image.texels);
    return image;
}

/* One pixel, stored as (1, 0.5, 0.25). */
static const char *write_hdr_pixel(const char *variables)
{
    return write_temp_text("pixel.hdr",
                           format_text("#?RADIANCE\n%s\n\n-Y 1 +X 1\n\x80\x40\x20\x81", variables));
}

static void hdr_header_variables_apply_to_pixels(void **)
{
    const struct {
        const char *variables;
        double red, green, blue;
    } cases[] = {
        {"EXPOSURE=4\nFORMAT=32-bit_rle_rgbe\nEXPOSURE= 5.0e-01", 0.5, 0.25, 0.125},
        {"COLORCORR=2 1 0.5\nCOLORCORR=1 2 1", 0.5, 0.25, 0.5},
        {"EXPOSURE=0\nPRIMARIES=0 0 0 0 0 0 0 0\n\tEXPOSURE=2", 1, 0.5, 0.25},
        /* Rec. 2020, with the matrix of ITU-R BT.2407. */
        {"PRIMARIES=0.708 0.292 0.170 0.797 0.131 0.046 0.3127 0.3290", 1.3485, 0.4398, 0.2112},
    };
    for (size_t i = 0; i < TR_COUNT_OF(cases); i++)
        assert_vector(read_float_image(write_hdr_pixel(cases[i].variables)).texels[0], cases[i].red,
                      cases[i].green, cases[i].blue, 1e-3);
    const char *white = "#?RADIANCE\nFORMAT=32-bit_rle_xyze\n\n-Y 1 +X 1\n\xb3\xb3\xb3\x88";
    assert_vector(read_float_image(write_temp_text("xyz.hdr", white)).texels[0], 1, 1, 1, 1e-4);
    assert_contains(get_environment_error(write_hdr_pixel("EXPOSURE=-1")), "EXPOSURE");
    assert_contains(get_environment_error(write_hdr_pixel("FORMAT=ascii")), "\"ascii\"");
}

/* The image has the rows "abc" and "def"; a letter's code is its pixel's value. */
static void hdr_in_any_scan_order_decodes_to_same_image(void **)
{
    const char *const cases[][2] = {{"-Y 2 +X 3", "abcdef"}, {"-Y 2 -X 3", "cbafed"},
                                    {"+Y 2 +X 3", "defabc"}, {"+Y 2 -X 3", "fedcba"},
                                    {"+X 3 -Y 2", "adbecf"}, {"+X 3 +Y 2", "daebfc"},
                                    {"-X 3 -Y 2", "cfbead"}, {"-X 3 +Y 2", "fcebda"}};
    for (size_t i = 0; i < TR_COUNT_OF(cases); i++) {
        const char *text = format_text("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n%s\n", cases[i][0]);
        for (const char *value = cases[i][1]; *value; value++)
            text = format_text("%s%c%c%c\x88", text, *value, *value, *value);
        const FloatImage image = read_float_image(write_temp_text("order.hdr", text));
        assert_int_equal(image.width, 3);
        assert_int_equal(image.height, 2);
        for (int texel = 0; texel < 6; texel++)
            assert_near(image.texels[texel].y, 'a' + texel, 0);
    }
}

/* Each fixture is one colour, (0.4, 0.2, 0.1), written by OpenEXR's Python module. The expected
 * values use the ACEScg to Rec. 709 matrix of the ACES reference transforms. */
static void exr_header_attributes_apply_or_are_rejected(void **)
{
    assert_vector(read_float_image(get_exr_fixture_path("acescg")).texels[0], 0.5493, 0.1750,
                  0.0799, 1e-3);
    assert_contains(get_environment_error(get_exr_fixture_path("cube")),
                    "envmap attribute is cube");
}

/* 2 x 2 pixels. Top row: red, green. Bottom row: blue, white. */
#define TGA_HEADER(type, side) "\0\0" type "\0\0\0\0\0\0\0\0\0" side side "\x18\x20"
#define BMP_HEADER(side)                                                                           \
    "BM\x46\0\0\0\0\0\0\0\x36\0\0\0\x28\0\0\0" side "\0\0" side "\0\0\1\0\x18\0"                   \
    "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"
#define TOP_ROW "\0\0\xff\0\xff\0"
#define BOTTOM_ROW "\xff\0\0\xff\xff\xff"
#define LITERAL_VIEW(bytes) ((StringView){(bytes), &(bytes)[sizeof(bytes) - 1]})

static void assert_only_complete_file_decodes(StringView file, size_t optional_bytes,
                                              ByteImage *decoded)
{
    Error error;
    for (const char *end = file.begin; end < file.end - optional_bytes; end++)
        if (byte_image_decode("cut", (StringView){file.begin, end}, decoded, &error))
            fail_test("read %td bytes of %zu", end - file.begin, string_view_length(file));
    if (!byte_image_decode("whole", file, decoded, &error))
        fail_test("%s", error.message);
    free_at_exit(decoded->texels);
}

static void bmp_and_tga_decode_only_if_complete(void **)
{
    static const char raw_tga[] = TGA_HEADER("\2", "\2\0") TOP_ROW BOTTOM_ROW,
                      rle_tga[] = TGA_HEADER("\12", "\2\0") "\1" TOP_ROW "\1" BOTTOM_ROW,
                      padded_bmp[] = BMP_HEADER("\2\0") BOTTOM_ROW "\0\0" TOP_ROW "\0\0";
    const StringView files[] = {LITERAL_VIEW(raw_tga), LITERAL_VIEW(rle_tga),
                                LITERAL_VIEW(padded_bmp)};
    const Rgba8 expected[] = {0xff0000ff, 0xff00ff00, 0xffff0000, 0xffffffff};
    ByteImage decoded;
    for (size_t i = 0; i < TR_COUNT_OF(files); i++) {
        assert_only_complete_file_decodes(files[i], files[i].begin == padded_bmp ? 2 : 0, &decoded);
        assert_memory_equal(decoded.texels, expected, sizeof expected);
    }
    static const char oversized[] = BMP_HEADER("\0\x3e") TOP_ROW;
    Error error;
    assert_false(byte_image_decode("claim", LITERAL_VIEW(oversized), &decoded, &error));
    assert_contains(error.message, "ends before");
}

static void jpeg_decodes_only_if_complete(void **)
{
    enum { SIDE = 24 };
    uint8_t gradient[SIDE][SIDE][3];
    for (int i = 0; i < SIDE * SIDE; i++)
        memcpy(gradient[i / SIDE][i % SIDE], BYTES(i % SIDE * 9, i / SIDE * 7, 200), 3);
    Error error;
    assert_true(
        image_write(make_temp_path("a.jpg"), &(Image){SIDE, SIDE, .srgb = gradient[0][0]}, &error));
    size_t size = 0;
    char *bytes = (char *)read_file(make_temp_path("a.jpg"), &size);
    ByteImage decoded;
    assert_only_complete_file_decodes((StringView){bytes, bytes + size}, 2, &decoded);
    for (int i = 0; i < 3 * SIDE * SIDE; i++)
        assert_near(decoded.texels[i / 3] >> i % 3 * 8 & 0xff, ((uint8_t *)gradient)[i], 4);
    assert_false(decoded.has_transparency);

    char *height = (char *)memmem(bytes, size, "\xff\xc0", 2) + 5;
    height[0] = 0x3e;
    assert_false(byte_image_decode("claim", (StringView){bytes, bytes + size}, &decoded, &error));
    assert_contains(error.message, "premature end");
}

static void texture_file_referenced_twice_is_stored_once(void **)
{
    write_png("a.png", 2, 1, 1, 8, BYTES(1, 2));
    LoadResult result = load_text(SQUARE_CAMERA "texture a image file a.png\n"
                                                "texture b image file ./a.png  repeat 2 2\n"
                                                "material m pbr texture a  roughness_map b");
    assert_int_equal(result.scene.texel_count, 2);
}

static void material_lookup_skips_unnamed_materials(void **)
{
    const FlatScene scene = load_text(GREY "flock grey count 10  color heading\n"
                                           "material red metal color 1 0 0\n"
                                           "quad red " SQUARE)
                                .scene;
    assert_true(scene.material_count > 2);
    assert_int_equal(scene.materials[scene.quads[0].material].kind, MATERIAL_METAL);
}

static void invalid_material_and_light_statements_report_cause(void **)
{
    const char *const cases[][2] = {
        {"material a lambertian", "color or texture"},
        {"material a medium color 1 1 1", "the option density"},
        {"material a pbr roughness 2", "from 0 to 1"},
        {"material a pbr absorption 0.5 0.5 0.5", "needs a solid material"},
        {"texture tiles checker\nmaterial a pbr texture tile", "did you mean \"tiles\"?"},
        {"texture a noise\ntexture a marble", "already defined on line 1"},
        {"texture a checker size 0", "for size"},
        {"texture a image file nowhere.png", "nowhere.png: cannot open"},
        {"sky image strength 2", "the option file"},
        {"sky studio file a.hdr", "found \"file\""},
        {"sun from 0 0 0  color 1 1 1", "direction"},
        {"spot from 1 1 1  at 1 1 1  color 1 1 1", "from and at"},
        {"spot from 1 1 1  at 0 0 0  color 1 1 1  angle 10  inner 20", "at most"},
        {"object a\npoint from 0 0 0  color 1 1 1", "object"},
    };
    for (size_t i = 0; i < TR_COUNT_OF(cases); i++)
        assert_contains(get_text_error(cases[i][0]), cases[i][1]);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(png_of_any_color_type_decodes_to_rgba),
        cmocka_unit_test(exr_supported_layouts_decode_exactly),
        cmocka_unit_test(exr_unsupported_or_truncated_is_rejected_with_cause),
        cmocka_unit_test(image_truncated_or_oversized_is_rejected),
        cmocka_unit_test(hdr_header_variables_apply_to_pixels),
        cmocka_unit_test(hdr_in_any_scan_order_decodes_to_same_image),
        cmocka_unit_test(exr_header_attributes_apply_or_are_rejected),
        cmocka_unit_test(bmp_and_tga_decode_only_if_complete),
        cmocka_unit_test(jpeg_decodes_only_if_complete),
        cmocka_unit_test(texture_file_referenced_twice_is_stored_once),
        cmocka_unit_test(material_lookup_skips_unnamed_materials),
        cmocka_unit_test(invalid_material_and_light_statements_report_cause),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
