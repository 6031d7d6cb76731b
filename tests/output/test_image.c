#include "output/output_readers.h"

#include <stdlib.h>

enum { WIDTH = 67, HEIGHT = 41, VALUE_COUNT = 3 * WIDTH * HEIGHT };

/* Red increases to the right and green downward, which exposes flips and channel swaps. */
static Image make_gradient_image()
{
    Image image = {WIDTH, HEIGHT, .srgb = free_at_exit(malloc(VALUE_COUNT)),
                   .linear = free_at_exit(malloc(VALUE_COUNT * sizeof(float)))};
    for (int i = 0; i < VALUE_COUNT; i++) {
        int levels[3] = {3 * (i / 3 % WIDTH), 5 * (i / 3 / WIDTH), 200};
        image.srgb[i] = (uint8_t)levels[i % 3];
        image.linear[i] = 0.37f * (float)levels[i % 3];
    }
    return image;
}

static const char *write_temp_image(const char *name, const Image *image)
{
    Error error;
    if (!image_write(make_temp_path(name), image, &error))
        fail_test("%s", error.message);
    return make_temp_path(name);
}

static void png_round_trip_is_lossless(void **)
{
    Image image = make_gradient_image();
    TestRng random = {1};
    for (int i = 0; i < VALUE_COUNT / 2; i++)
        image.srgb[i] = (uint8_t)rng_next_u32(&random);
    Image decoded = read_srgb_file(write_temp_image("noise.png", &image));
    assert_int_equal(decoded.width, WIDTH);
    assert_int_equal(decoded.height, HEIGHT);
    assert_memory_equal(decoded.srgb, image.srgb, VALUE_COUNT);
}

/* stb's reader ignores checksums, but other readers reject a wrong one. */
static void png_ends_with_valid_iend_checksum(void **)
{
    Image image = make_gradient_image();
    size_t size = 0;
    const char *file = read_file(write_temp_image("ramps.png", &image), &size);
    assert_memory_equal(file + size - 8, "IEND\xAE\x42\x60\x82", 8);
}

static void jpeg_with_any_extension_round_trips_within_tolerance(void **)
{
    Image image = make_gradient_image();
    for (const char *const *name = ARGV("a.jpg", "a.jpeg", "a.JPG"); *name; name++) {
        assert_memory_equal(read_file(write_temp_image(*name, &image), nullptr), "\xFF\xD8", 2);
        Image decoded = read_srgb_file(make_temp_path(*name));
        for (int i = 0; i < VALUE_COUNT; i++)
            assert_near(decoded.srgb[i], image.srgb[i], 5);
    }
}

static void pfm_round_trip_is_lossless_and_bottom_up(void **)
{
    Image image = make_gradient_image();
    Image decoded = read_pfm_file(write_temp_image("ramps.pfm", &image));
    assert_int_equal(decoded.width, WIDTH);
    assert_memory_equal(decoded.linear, image.linear, VALUE_COUNT * sizeof(float));
}

static void image_unknown_extension_error_lists_supported_formats(void **)
{
    for (const char *const *name = ARGV("a.gif", "png", "a.png/b", ""); *name; name++) {
        Error error;
        assert_null(image_format_from_path(*name, &error));
        assert_contains(error.message, ".png .jpg");
    }
}

static void image_check_rejects_width_over_jpeg_limit(void **)
{
    Error error;
    assert_true(image_check_writable(make_temp_path("wide.png"), 65536, 1, &error));
    assert_false(image_check_writable(make_temp_path("wide.jpg"), 65536, 1, &error));
    assert_contains(error.message, "65500");
}

static void image_write_on_full_disk_preserves_existing_file(void **)
{
    Image image = make_gradient_image();
    for (const char *const *name = ARGV("a.png", "a.jpg", "a.pfm"); *name; name++) {
        const char *directory = make_temp_directory(),
                   *path = format_text("%s/%s", directory, *name);
        write_file(path, "earlier", 7);
        Error error;
        limit_file_size(50);
        bool ok = image_write(path, &image, &error);
        limit_file_size(0);
        assert_false(ok);
        assert_contains(error.message, format_text("%s: File too large", path));
        assert_string_equal(read_file(path, nullptr), "earlier");
        assert_int_equal(count_files(directory), 1);
    }
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(png_round_trip_is_lossless),
        cmocka_unit_test(png_ends_with_valid_iend_checksum),
        cmocka_unit_test(jpeg_with_any_extension_round_trips_within_tolerance),
        cmocka_unit_test(pfm_round_trip_is_lossless_and_bottom_up),
        cmocka_unit_test(image_unknown_extension_error_lists_supported_formats),
        cmocka_unit_test(image_check_rejects_width_over_jpeg_limit),
        cmocka_unit_test(image_write_on_full_disk_preserves_existing_file),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
