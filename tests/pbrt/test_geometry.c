/* Cameras, transforms and shapes. Most shapes emit 1, so a mean is the fraction that they cover. */
#include "pbrt_fixture.h"

#include <math.h>

#define UPPER_RIGHT " Translate 0.5 0.5 0 Scale 0.5 0.5 1" PBRT_SQUARE
#define TOLERANCE 0.003

static void camera_without_mirroring_is_left_handed(void **)
{
    assert_quadrants(render_pbrt(FRONT_VIEW, EMITTER UPPER_RIGHT), QUADRANTS(0, 1, 0, 0),
                     TOLERANCE);
    assert_quadrants(
        render_pbrt("LookAt 0 0 9  0 0 0  0 1 0 Camera 'orthographic'", EMITTER UPPER_RIGHT),
        QUADRANTS(1, 0, 0, 0), TOLERANCE);
}

static void fov_spans_shorter_side(void **)
{
    for (int width = 4; width <= 16; width *= 4)
        assert_mean(
            render_pbrt(format_text("Film 'rgb' 'integer xresolution' %d 'integer yresolution' 8\n"
                                    "LookAt 0 0 1  0 0 0  0 1 0 Camera 'perspective'",
                                    width),
                        EMITTER PBRT_SQUARE),
            0.5, TOLERANCE);
}

static void screen_window_scales_view(void **)
{
    assert_mean(
        render_pbrt("Translate 0 0 9 Camera 'orthographic' 'float screenwindow' [-2 2 -2 2]",
                    EMITTER "'bool twosided' true" PBRT_SQUARE),
        0.25, TOLERANCE);
}

/* Halfway to the focus, a ray through the image's centre is within half the lens radius of the
 * axis. */
static void lens_radius_blurs_occluder(void **)
{
    assert_mean(render_pbrt("LookAt 0 0 2  0 0 0  0 1 0 Camera 'perspective' 'float fov' 0.01 "
                            "'float lensradius' 1 'float focaldistance' 4",
                            EMITTER "Shape 'disk' 'float radius' 0.25"),
                0.25, TOLERANCE);
}

static void triangle_filter_crosses_pixel_edge(void **)
{
    const TestImage image =
        render_pbrt(FRONT_VIEW "PixelFilter 'triangle' 'float xradius' 1 'float yradius' 1",
                    EMITTER UPPER_RIGHT);
    assert_near(image_get_value(&image, 3, 1, 0), 0.125, 0.01);
}

static void transforms_apply_last_first(void **)
{
    static const char *const upper_left[] = {
        "Rotate 90 0 0 2",
        "Scale -1 1 1",
        "ConcatTransform [1 0 0 0  0 1 0 0  0 0 1 0  -1 0 0 1]",
        "Scale 3 3 3 Transform [0 1 0 0  -1 0 0 0  0 0 1 0  0 0 0 1]",
        "Translate -1 0 0 AttributeBegin Translate 5 0 0 AttributeEnd",
        "Translate -1 0 0 CoordinateSystem 'left' Identity Scale 4 4 4 CoordSysTransform 'left'",
        "CoordSysTransform 'camera' Translate -1 0 9 ReverseOrientation",
        "Rotate 120 1 1 1 Rotate -90 1 0 0"};
    for (size_t i = 0; i < TR_COUNT_OF(upper_left); i++)
        assert_quadrants(render_pbrt(FRONT_VIEW, EMITTER "%s" UPPER_RIGHT, upper_left[i]),
                         QUADRANTS(1, 0, 0, 0), TOLERANCE);
}

static void shape_silhouettes_match_analytic_areas(void **)
{
    static const struct {
        const char *shape;
        double area;
    } cases[] = {
        {"Shape 'sphere' 'float radius' 0.5", M_PI / 4},
        {"Scale 1 0.5 2 Shape 'sphere'", M_PI / 2},
        {"Shape 'sphere' 'float zmin' 0.6", M_PI * 0.64},
        {"Shape 'sphere' 'float phimax' 90", M_PI / 4},
        {"Shape 'disk' 'float innerradius' 0.5 'float phimax' 270", M_PI * 0.75 * 0.75},
        {"Rotate 90 1 0 0 Shape 'cylinder' 'float radius' 0.5 'float zmin' 0", 1},
        {"Rotate 90 1 0 0 Shape 'cylinder' 'float phimax' 90", 2},
        {"Shape 'trianglemesh' 'point3 P' [0 0 0  1 0 0  0 1 0]", 0.5},
        {"Shape 'bilinearmesh' 'point3 P' [0 0 0  1 0 0  0 1 0  1 1 0]", 1},
        {"Shape 'bilinearmesh' 'point3 P' [-1 0 0  1 0 1  0 1 1  1 1 0] 'integer indices' [0 1 2 "
         "3]",
         1.5},
        /* A boundary is a cubic B-spline, which encloses 61/90 of a square control polygon. */
        {"Shape 'loopsubdiv' 'integer levels' 5 'point3 P' [-1 -1 0  1 -1 0  1 1 0  -1 1 0] "
         "'integer indices' [0 1 2  0 2 3]",
         4 * 61.0 / 90}};
    for (size_t i = 0; i < TR_COUNT_OF(cases); i++)
        assert_mean(render_pbrt(FRONT_VIEW, UNIFORM_LIGHT BLACK_MATERIAL "%s", cases[i].shape),
                    1 - cases[i].area / 4, TOLERANCE);
}

static void emitting_side_follows_normals_and_reverse_orientation(void **)
{
    static const char *const front_facing[] = {
        PBRT_SQUARE,
        "Scale -1 1 1" PBRT_SQUARE,
        "Shape 'trianglemesh' 'point3 P' [-9 -9 0  0 9 0  9 -9 0] 'normal N' [0 0 1  0 0 1  0 0 1]",
        "Shape 'bilinearmesh' 'point3 P' [-1 -1 0  1 -1 0  -1 1 0  1 1 0]",
        "Shape 'disk' 'float radius' 2",
        "Shape 'sphere' 'float radius' 2",
        "Shape 'sphere' 'float radius' 2 'float zmin' 0",
        "Rotate 90 1 0 0 Shape 'cylinder' 'float radius' 2"};
    for (size_t i = 0; i < TR_COUNT_OF(front_facing); i++)
        for (int is_reversed = 0; is_reversed < 2; is_reversed++)
            assert_mean(render_pbrt(FRONT_VIEW "Sampler 'sobol'", EMITTER "%s %s",
                                    is_reversed ? "ReverseOrientation" : "", front_facing[i]),
                        !is_reversed, TOLERANCE);
}

static void instances_compose_with_definition_transform(void **)
{
    assert_quadrants(render_pbrt(FRONT_VIEW, UNIFORM_LIGHT BLACK_MATERIAL
                                 "ObjectInstance 'tile' ObjectBegin 'empty' ObjectEnd\n"
                                 "ObjectBegin 'tile'" UPPER_RIGHT "ObjectEnd\n"
                                 "Rotate 180 0 0 1 ObjectInstance 'tile' ObjectInstance 'empty'"),
                     QUADRANTS(1, 0, 0, 1), TOLERANCE);
}

static void active_transform_moves_shapes_and_instances(void **)
{
    const char *motion =
        UNIFORM_LIGHT BLACK_MATERIAL "ObjectBegin 'tile'" UPPER_RIGHT "ObjectEnd\n"
                                     "ActiveTransform EndTime Translate 0 -1 0 ActiveTransform All";
    assert_quadrants(render_pbrt(FRONT_VIEW, "%s" UPPER_RIGHT, motion), QUADRANTS(1, 0.5, 1, 0.5),
                     0.02);
    assert_quadrants(
        render_pbrt(FRONT_VIEW "TransformTimes 0 2", "%s ObjectInstance 'tile'", motion),
        QUADRANTS(1, 0.25, 1, 0.75), 0.02);
}

static void attribute_gives_default_parameters(void **)
{
    assert_mean(render_pbrt(FRONT_VIEW, "Attribute 'shape' 'float radius' 0.5\n"
                                        "Attribute 'light' 'float scale' 2" EMITTER "Shape 'disk'"),
                M_PI / 8, TOLERANCE);
}

static void alpha_cuts_out_shapes(void **)
{
    assert_mean(
        render_pbrt(FRONT_VIEW, UNIFORM_LIGHT BLACK_MATERIAL PBRT_SQUARE "'float alpha' 0.25"),
        0.75, 0.01);
    assert_quadrants(
        render_pbrt(
            FRONT_VIEW, UNIFORM_LIGHT BLACK_MATERIAL
            "Texture 'mask' 'float' 'checkerboard' 'float uscale' 2 'float vscale' 2" PBRT_SQUARE
            "'texture alpha' 'mask'"),
        QUADRANTS(1, 0, 0, 1), TOLERANCE);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(camera_without_mirroring_is_left_handed),
        cmocka_unit_test(fov_spans_shorter_side),
        cmocka_unit_test(screen_window_scales_view),
        cmocka_unit_test(lens_radius_blurs_occluder),
        cmocka_unit_test(triangle_filter_crosses_pixel_edge),
        cmocka_unit_test(transforms_apply_last_first),
        cmocka_unit_test(shape_silhouettes_match_analytic_areas),
        cmocka_unit_test(emitting_side_follows_normals_and_reverse_orientation),
        cmocka_unit_test(instances_compose_with_definition_transform),
        cmocka_unit_test(active_transform_moves_shapes_and_instances),
        cmocka_unit_test(attribute_gives_default_parameters),
        cmocka_unit_test(alpha_cuts_out_shapes),
    };
    return run_in_all_modes(tests);
}
