/* The camera, film, pixel filter and sample count. */
#include "import/mitsuba/importer.h"

#include "import/foreign_camera.h"
#include "util/number.h"

static void read_filter(MitsubaImporter *importer, XmlNode *node)
{
    FilterKind kind = FILTER_GAUSSIAN;
    double radius = 0.0, sigma = 0.0;
    if (!node || xml_has_type(node, "gaussian")) {
        sigma = xml_get_number(importer, node, "stddev", 0.0);
    } else if (xml_has_type(node, "box") || xml_has_type(node, "tent")) {
        kind = xml_has_type(node, "box") ? FILTER_BOX : FILTER_TENT;
        radius = xml_get_number(importer, node, "radius", 0.0);
    } else {
        xml_warn_unsupported(importer, node, "it is a tent");
        kind = FILTER_TENT;
    }
    xml_check(importer, node,
              scene_set_filter(importer->scene, kind, radius, sigma, importer->error));
}

static void read_film(MitsubaImporter *importer, XmlNode *sensor)
{
    Scene *scene = importer->scene;
    XmlNode *film = xml_find_child(sensor, "film", 0),
            *sampler = xml_find_child(sensor, "sampler", 0);
    const uint32_t width = xml_get_integer(importer, film, "width", 768, 1, SCENE_MAX_SIDE),
                   height = xml_get_integer(importer, film, "height", 576, 1, SCENE_MAX_SIDE);
    xml_check(importer, film, scene_set_size(scene, width, height, importer->error));
    read_filter(importer, xml_find_child(film, "rfilter", 0));
    scene->tone_mapping.exposure =
        (float)xml_get_in_range(importer, film, "exposure", scene->tone_mapping.exposure,
                                -MAX_EXPOSURE_STOPS, MAX_EXPOSURE_STOPS);
    xml_ignore_properties(
        film, "banner attach_log file_format pixel_format component_format gamma filename "
              "high_quality_edges sample_border compensate");
    scene->samples = xml_get_integer(importer, sampler, "sample_count", 4, 1, SCENE_MAX_SAMPLES);
    scene->has_samples = true;
    xml_ignore_children(sampler);
}

/* Returns the tangent of half the vertical field of view. */
static double read_fov(MitsubaImporter *importer, XmlNode *node, double aspect)
{
    enum { AXIS_X, AXIS_Y, AXIS_DIAGONAL };
    static const char *const AXES[] = {"x", "y", "diagonal", "smaller", "larger"};
    const double extents[] = {aspect, 1.0, hypot(aspect, 1.0), fmin(aspect, 1.0),
                              fmax(aspect, 1.0)};
    const int axis = xml_get_keyword(importer, node, "fov_axis", KEYWORD_TABLE(AXES), AXIS_X);
    const double degrees =
        xml_get_in_range(importer, node, "fov", 0.0, CAMERA_MIN_ANGLE, CAMERA_MAX_ANGLE);
    if (degrees > 0.0)
        return tan(0.5 * degrees * RADIANS_PER_DEGREE) / extents[axis];

    /* A focal length is for a film of 36 x 24 mm with the same diagonal. */
    const char *text = xml_get_string(importer, node, "focal_length", "50mm");
    double millimetres = 0.0;
    if (!number_parse((StringView){text, text + strcspn(text, "m ")}, &millimetres) ||
        !(millimetres > 0.0))
        xml_fail(importer, node, "expected a focal_length such as 50mm, found \"%s\"", text);
    return 0.5 * hypot(36.0, 24.0) / millimetres / extents[AXIS_DIAGONAL];
}

void mitsuba_set_sensor(MitsubaImporter *importer, XmlNode *node)
{
    Scene *scene = importer->scene;
    read_film(importer, node);
    const bool is_orthographic =
        xml_has_type(node, "orthographic") || xml_has_type(node, "telecentric");
    const bool has_lens = xml_has_type(node, "thinlens") || xml_has_type(node, "telecentric");
    if (!is_orthographic && !has_lens && !xml_has_type(node, "perspective") &&
        !xml_has_type(node, "perspective_rdist"))
        xml_warn_unsupported(importer, node, "it is a perspective camera");

    /* The camera looks along +z, with +x on the left. */
    const Transform to_world = xml_get_to_world(importer, node);
    const Vec3d forward = vec3d_normalize(transform_vector(&to_world, (Vec3d){0, 0, 1})),
                up = transform_vector(&to_world, (Vec3d){0, 1, 0}),
                left = transform_vector(&to_world, (Vec3d){1, 0, 0});
    const double aspect = (double)scene->width / scene->height;
    const double distance = xml_get_in_range(
        importer, node, "focus_distance", estimate_target_distance(scene, to_world.offset, forward),
        SCENE_MIN_LENGTH, SCENE_MAX_LENGTH);
    SceneCamera camera = {
        to_world.offset,
        vec3d_add(to_world.offset, vec3d_scale(forward, distance)),
        vec3d_normalize(up),
        .focus = distance,
        .orthographic = is_orthographic,
        .is_mirrored = transform_is_mirrored(&to_world),
        .near_clip = xml_get_in_range(importer, node, "near_clip", 0.01, 0.0, SCENE_MAX_LENGTH)};
    const double tangent =
        is_orthographic ? vec3d_length(up) / aspect / distance : read_fov(importer, node, aspect);
    camera.fov = 2.0 * atan(tangent) / RADIANS_PER_DEGREE;
    if (has_lens)
        camera.defocus =
            2.0 *
            atan(xml_get_in_range(importer, node, "aperture_radius", 0.0, 0.0, 1e6 * distance) /
                 distance) /
            RADIANS_PER_DEGREE;
    if (fabs(vec3d_length(left) / vec3d_length(up) - 1.0) > 1e-3)
        xml_warn(importer, node, "pixels are square, so the sensor's scale along x is ignored");
    const Aabb3d bounds = aabb3d_add_point(scene->root_group.stats.full_bounds, camera.from);
    if (xml_get_number(importer, node, "far_clip", INFINITY) <
        vec3d_length(vec3d_sub(bounds.max, bounds.min)))
        xml_warn(importer, xml_find_property(node, "far_clip"),
                 "the far clipping plane is ignored");
    xml_ignore_properties(node, "shutter_open shutter_close");
    if (!importer->has_failed)
        xml_check(importer, node, scene_set_camera(scene, camera, importer->error));
}
