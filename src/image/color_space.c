#include "image/color_space.h"

typedef struct Matrix3 {
    Vec3 columns[3];
} Matrix3;

static Vec3 matrix_apply(Matrix3 matrix, Vec3 v)
{
    const Vec3 sum = vec3_add_scaled(vec3_scale(matrix.columns[0], v.x), matrix.columns[1], v.y);
    return vec3_add_scaled(sum, matrix.columns[2], v.z);
}

/* Cramer's rule. The result is not finite if `matrix` is singular. */
static Vec3 matrix_solve(Matrix3 matrix, Vec3 v)
{
    const Vec3 a = matrix.columns[0], b = matrix.columns[1], c = matrix.columns[2];
    return vec3_scale(vec3_make(vec3_dot(v, vec3_cross(b, c)), vec3_dot(v, vec3_cross(c, a)),
                                vec3_dot(v, vec3_cross(a, b))),
                      1.0f / vec3_dot(a, vec3_cross(b, c)));
}

static Vec3 chromaticity_to_xyz(Chromaticity color, float sum)
{
    return vec3_scale(vec3_make(color.x, color.y, 1.0f - color.x - color.y), sum);
}

/* With a luminance of 1. */
static Vec3 white_to_xyz(Chromaticity white)
{
    return chromaticity_to_xyz(white, 1.0f / white.y);
}

static Matrix3 make_rgb_to_xyz(ColorSpace space)
{
    const Matrix3 primaries = {{chromaticity_to_xyz(space.red, 1.0f),
                                chromaticity_to_xyz(space.green, 1.0f),
                                chromaticity_to_xyz(space.blue, 1.0f)}};
    const Vec3 sums = matrix_solve(primaries, white_to_xyz(space.white));
    return (Matrix3){{chromaticity_to_xyz(space.red, sums.x),
                      chromaticity_to_xyz(space.green, sums.y),
                      chromaticity_to_xyz(space.blue, sums.z)}};
}

static Vec3 adapt_to_d65(Vec3 xyz, Chromaticity neutral)
{
    static const Matrix3 BRADFORD = {
        {{0.8951f, -0.7502f, 0.0389f}, {0.2664f, 1.7135f, -0.0685f}, {-0.1614f, 0.0367f, 1.0296f}}};
    const Vec3 source = matrix_apply(BRADFORD, white_to_xyz(neutral)),
               target = matrix_apply(BRADFORD, white_to_xyz(D65_WHITE));
    const Vec3 gain = {target.x / source.x, target.y / source.y, target.z / source.z};
    return matrix_solve(BRADFORD, vec3_mul(gain, matrix_apply(BRADFORD, xyz)));
}

void float_image_convert_to_rec709(FloatImage *image, ColorSpace source, Chromaticity neutral)
{
    static const Matrix3 IDENTITY = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    const Matrix3 rec709_to_xyz =
        make_rgb_to_xyz((ColorSpace){{0.64f, 0.33f}, {0.30f, 0.60f}, {0.15f, 0.06f}, D65_WHITE});
    Matrix3 matrix = make_rgb_to_xyz(source);
    float deviation = 0.0f;
    for (int i = 0; i < 3; i++) {
        matrix.columns[i] = matrix_solve(rec709_to_xyz, adapt_to_d65(matrix.columns[i], neutral));
        deviation += vec3_sum(vec3_abs(vec3_sub(matrix.columns[i], IDENTITY.columns[i])));
    }
    if (!isfinite(deviation) || deviation < 1e-3f)
        return;
    for (size_t i = 0; i < (size_t)image->width * image->height; i++) {
        const Vec3 texel = image->texels[i];
        image->texels[i] = matrix_apply(
            matrix, vec3_make(make_finite(texel.x), make_finite(texel.y), make_finite(texel.z)));
    }
}
