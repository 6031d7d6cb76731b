#include "support/support.h"
#include "viewer/window/reproject.h"

/* Sets each pixel's red channel to its 1-based index. */
static void number_pixels(uint8_t rgba[][4], int count)
{
    for (int i = 0; i < count; i++)
        rgba[i][0] = (uint8_t)(i + 1);
}

static void assert_red_channel(uint8_t rgba[8][4], const uint8_t expected[8])
{
    for (int i = 0; i < 8; i++)
        assert_int_equal(rgba[i][0], expected[i]);
}

static void reproject_shifts_by_image_heights_and_scales_about_center(void **)
{
    uint8_t source[8][4] = {}, destination[8][4];
    number_pixels(source, 8);
    reproject_image(*source, *destination, (ImageSize){4, 2}, 1.0, (ImageOffset){0.5, 0.5});
    assert_red_channel(destination, (uint8_t[]){0, 5, 6, 7, 0, 0, 0, 0});
    reproject_image(*source, *destination, (ImageSize){4, 2}, 2.0, (ImageOffset){});
    assert_red_channel(destination, (uint8_t[]){2, 2, 3, 3, 6, 6, 7, 7});
}

static void composite_skips_black_cells(void **)
{
    uint8_t destination[8][4] = {}, source[8][4] = {[1] = {9}, [7] = {9}};
    number_pixels(destination, 8);
    composite_tiles(*source, *destination, (ImageSize){4, 2}, (ImageSize){3, 1});
    assert_red_channel(destination, (uint8_t[]){0, 9, 0, 4, 5, 6, 7, 9});
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reproject_shifts_by_image_heights_and_scales_about_center),
        cmocka_unit_test(composite_skips_black_cells),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
