#include "support/support.h"
#include "viewer/window/resize.h"

static void assert_fitted_size(ImageSize image, ImageSize bounds, uint32_t width, uint32_t height)
{
    ImageSize fitted = image_size_fit(image, bounds);
    assert_int_equal(fitted.width, width);
    assert_int_equal(fitted.height, height);
}

static void fit_preserves_aspect_ratio_and_minimum_size(void **)
{
    assert_fitted_size((ImageSize){3840, 2160}, (ImageSize){1280, 1024}, 1280, 720);
    assert_fitted_size((ImageSize){100, 400}, (ImageSize){1280, 1024}, 256, 1024);
    assert_fitted_size((ImageSize){65536, 1}, (ImageSize){1280, 1024}, 1280, 1);
}

static void downsample_averages_every_pixel(void **)
{
    const uint8_t pixels[2][5][4] = {{{0}, {40}, {0, 6}, {0, 6}, {0, 6, 0, 255}},
                                     {{80}, {120}, {0, 6}, {0, 6}, {0, 36, 0, 255}}};
    const uint8_t expected[2][4] = {{60}, {0, 11, 0, 85}};
    uint8_t actual[2][4];
    downsample_box((const uint8_t *)pixels, (ImageSize){5, 2}, (uint8_t *)actual,
                   (ImageSize){2, 1});
    assert_memory_equal(actual, expected, sizeof expected);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fit_preserves_aspect_ratio_and_minimum_size),
        cmocka_unit_test(downsample_averages_every_pixel),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
