#include "pbrt_fixture.h"

#include <string.h>

TestImage render_pbrt(const char *options, const char *world_format, ...)
{
    va_list arguments;
    va_start(arguments, world_format);
    const char *world = vformat_text(world_format, arguments);
    va_end(arguments);
    char *text = free_at_exit(strdup(format_text(
        "Film 'rgb' 'integer xresolution' %d 'integer yresolution' %d PixelFilter 'box'\n"
        "Sampler 'sobol' 'integer pixelsamples' 512\n%s\nWorldBegin\n%s",
        IMAGE_SIDE, IMAGE_SIDE, options, world)));
    for (char *c = text; (c = strchr(c, '\''));)
        *c = '"';
    write_temp_text("scene.pbrt", text);
    return render_text("include scene.pbrt", get_current_options());
}

void write_pfm(const char *name, uint32_t width, uint32_t height, const float *values)
{
    FILE *file = fopen(make_temp_path(name), "wb");
    if (!file)
        fail_test("cannot create %s", name);
    fprintf(file, "Pf\n%u %u\n-1\n", width, height);
    for (size_t row = height; row-- > 0;)
        assert_int_equal(fwrite(values + row * width, sizeof *values, width, file), width);
    assert_int_equal(fclose(file), 0);
}

void assert_quadrants(TestImage image, const double expected[4], double tolerance)
{
    double means[4] = {};
    for (uint32_t y = 0; y < image.height; y++)
        for (uint32_t x = 0; x < image.width; x++)
            means[2 * (2 * y / image.height) + 2 * x / image.width] +=
                4 * image_get_value(&image, x, y, 0) / image.width / image.height;
    for (int i = 0; i < 4; i++)
        assert_near(means[i], expected[i], tolerance);
}
