/* Emitters without a shape. */
#include "import/mitsuba/importer.h"

#include "core/light/environment.h"
#include "image/image_file.h"
#include "import/daylight.h"
#include "import/environment_bake.h"
#include "scene/up_axis.h"

#include <stdlib.h>
#include <time.h>

static Vec3d get_radiance(MitsubaImporter *importer, XmlNode *node, const char *name)
{
    return vec3d_max(mitsuba_get_color(importer, node, name, USAGE_RADIANCE, 1.0), (Vec3d){});
}

static LightDesc make_light(LightDescKind kind, Vec3d from, Vec3d color)
{
    LightDesc desc = {};
    parameters_init(&desc.set, &LIGHT_PARAMETERS, kind);
    parameters_assign_vector(&desc.set, "from", from);
    parameters_assign_vector(&desc.set, "color", color);
    return desc;
}

static bool add_point(MitsubaImporter *importer, XmlNode *node)
{
    const Vec3d position =
        xml_get_vector(importer, node, "position", xml_get_to_world(importer, node).offset);
    LightDesc desc =
        make_light(LIGHT_DESC_POINT, position, get_radiance(importer, node, "intensity"));
    return scene_set_light_desc(importer->scene, &desc, importer->error);
}

/* Mitsuba's intensity falls linearly with the angle, and tracer's with the square of a ramp in its
 * cosine. Between the same cones they would emit different powers, so the inner cone is widened. */
static bool add_spot(MitsubaImporter *importer, XmlNode *node)
{
    const Transform to_world = xml_get_to_world(importer, node);
    const double cutoff = xml_get_in_range(importer, node, "cutoff_angle", 20.0, 0.0, 180.0),
                 beam =
                     fmin(xml_get_in_range(importer, node, "beam_width", 0.75 * cutoff, 0.0, 180.0),
                          cutoff);
    const double outer = cutoff * RADIANS_PER_DEGREE, inner = beam * RADIANS_PER_DEGREE;
    double cos_inner = cos(inner);
    if (outer - inner > 1e-4) {
        xml_warn(importer, node, "a spot's falloff is approximated by one of equal power");
        const double mean_cosine = (sin(outer) - sin(inner)) / (outer - inner);
        cos_inner = fmin(1.5 * mean_cosine - 0.5 * cos(outer), 1.0);
    }
    if (cutoff > 90.0)
        xml_warn(importer, node, "a spot's cone is limited to a hemisphere");
    LightDesc desc =
        make_light(LIGHT_DESC_SPOT, to_world.offset, get_radiance(importer, node, "intensity"));
    parameters_assign_vector(&desc.set, "at", transform_point(&to_world, (Vec3d){0.0, 0.0, 1.0}));
    parameters_assign_vector(&desc.set, "angle", vec3d_splat(2.0 * cutoff));
    parameters_assign_vector(
        &desc.set, "inner",
        vec3d_splat(fmin(2.0 * acos(cos_inner) / RADIANS_PER_DEGREE, desc.angle)));
    return scene_set_light_desc(importer->scene, &desc, importer->error);
}

static bool add_directional(MitsubaImporter *importer, XmlNode *node)
{
    const Transform to_world = xml_get_to_world(importer, node);
    const Vec3d direction = xml_get_vector(importer, node, "direction",
                                           transform_vector(&to_world, (Vec3d){0.0, 0.0, 1.0}));
    LightDesc desc = make_light(LIGHT_DESC_SUN, vec3d_scale(direction, -1.0),
                                get_radiance(importer, node, "irradiance"));
    parameters_assign_vector(&desc.set, "angle", (Vec3d){}); /* the smallest */
    return (vec3d_length(direction) > 0.0 || error_set(importer->error, "the direction is zero")) &&
           scene_set_light_desc(importer->scene, &desc, importer->error);
}

static bool set_constant(MitsubaImporter *importer, XmlNode *node)
{
    const Vec3 radiance = vec3d_to_float(get_radiance(importer, node, "radiance"));
    scene_set_environment(importer->scene, (Environment){});
    importer->scene->sky = (SkyGradient){radiance, radiance};
    xml_ignore_properties(node, "to_world");
    return true;
}

typedef struct TransformedMap {
    Environment map;
    const Scene *scene;
    Vec3d inverse_rows[3];
    bool has_polar_rows;
} TransformedMap;

static Vec3 eval_transformed_map(const void *context, Vec3d direction)
{
    const TransformedMap *source = context;
    const Vec3d world = y_up_to_file(source->scene, direction), *rows = source->inverse_rows;
    const Vec3d local = {vec3d_dot(rows[0], world), vec3d_dot(rows[1], world),
                         vec3d_dot(rows[2], world)};
    EnvironmentUv uv =
        environment_direction_to_uv(&source->map, vec3d_to_float(vec3d_normalize(local)));
    if (source->has_polar_rows)
        uv.y = (uv.y * (float)(source->map.height - 1) + 0.5f) / (float)source->map.height;
    return environment_eval(&source->map, uv);
}

static bool set_environment_map(MitsubaImporter *importer, XmlNode *node)
{
    const Transform to_world = xml_get_to_world(importer, node);
    const double scale = xml_get_in_range(importer, node, "scale", 1.0, 0.0, 1e9);
    xml_ignore_properties(node, "mis_compensation cache");
    char path[PATH_MAX];
    FloatImage image;
    if (!xml_get_file(importer, node, path) || !float_image_read(path, &image, importer->error))
        return false;

    /* The left edge lies toward -z. Mitsuba 3 has the first and last rows on the poles, which moves
     * them by half a texel. */
    Environment map = {image.texels, image.width, image.height, (float)scale, .rotation = 0.5f};
    const bool has_polar_rows = node->major_version > 0;
    const bool is_upright = !to_world.is_general && to_world.scale > 0.0 &&
                            to_world.basis[1].y > 1.0 - 1e-10 && !importer->scene->is_z_up;
    if (is_upright && !(has_polar_rows && image.height <= 256)) {
        map.rotation += (float)(atan2(to_world.basis[2].x, to_world.basis[2].z) / (2.0 * M_PI));
        scene_set_environment(importer->scene, map);
        return true;
    }
    TransformedMap source = {map, importer->scene, .has_polar_rows = has_polar_rows};
    for (int axis = 0; axis < 3; axis++)
        source.inverse_rows[axis] = transform_compute_inverse_row(&to_world, axis);
    const uint32_t height = max_u32(image.height, image.width / 2);
    const bool ok =
        scene_bake_environment(importer->scene, max_u32(height, min_u32(8 * height, 512)),
                               eval_transformed_map, &source, importer->error);
    free(image.texels);
    return ok;
}

/* The low-precision solar coordinates of the Astronomical Almanac. Returns the zenith angle and the
 * azimuth from north toward east, in radians. */
static void compute_solar_position(MitsubaImporter *importer, XmlNode *node, double *zenith,
                                   double *azimuth)
{
    struct tm date = {.tm_year = (int)xml_get_integer(importer, node, "year", 2010, 1, 9999) - 1900,
                      .tm_mon = (int)xml_get_integer(importer, node, "month", 7, 1, 12) - 1,
                      .tm_mday = (int)xml_get_integer(importer, node, "day", 10, 1, 31)};
    const double hours = xml_get_number(importer, node, "hour", 15.0) +
                         xml_get_number(importer, node, "minute", 0.0) / 60.0 +
                         xml_get_number(importer, node, "second", 0.0) / 3600.0 -
                         xml_get_number(importer, node, "timezone", 9.0);
    const double days = (double)timegm(&date) / 86400.0 + hours / 24.0 - 10957.5; /* since J2000 */
    const double anomaly = (357.528 + 0.9856003 * days) * RADIANS_PER_DEGREE;
    const double ecliptic =
        (280.460 + 0.9856474 * days + 1.915 * sin(anomaly) + 0.020 * sin(2.0 * anomaly)) *
        RADIANS_PER_DEGREE;
    const double obliquity = (23.439 - 4e-7 * days) * RADIANS_PER_DEGREE;
    const double declination = asin(sin(obliquity) * sin(ecliptic));
    const double latitude =
        xml_get_number(importer, node, "latitude", 35.6894) * RADIANS_PER_DEGREE;
    const double hour_angle = (280.46061837 + 360.98564736629 * days +
                               xml_get_number(importer, node, "longitude", 139.6917)) *
                                  RADIANS_PER_DEGREE -
                              atan2(cos(obliquity) * sin(ecliptic), cos(ecliptic));
    *zenith =
        acos(sin(latitude) * sin(declination) + cos(latitude) * cos(declination) * cos(hour_angle));
    *azimuth =
        atan2(-sin(hour_angle), tan(declination) * cos(latitude) - sin(latitude) * cos(hour_angle));
}

static bool set_daylight(MitsubaImporter *importer, XmlNode *node)
{
    const Transform to_world = xml_get_to_world(importer, node);
    const bool is_z_up = node->major_version > 0;
    const double scale = xml_get_in_range(importer, node, "scale", 1.0, 0.0, 1e9);
    double zenith = 0.0, azimuth = 0.0;
    compute_solar_position(importer, node, &zenith, &azimuth);
    const double east = sin(zenith) * sin(azimuth), north = sin(zenith) * cos(azimuth);
    const Vec3d up = transform_vector(&to_world, is_z_up ? (Vec3d){0, 0, 1} : (Vec3d){0, 1, 0});
    const Vec3d sun =
        xml_get_vector(importer, node, "sun_direction",
                       transform_vector(&to_world, is_z_up ? (Vec3d){-north, -east, cos(zenith)}
                                                           : (Vec3d){east, cos(zenith), -north}));
    if (!(vec3d_dot(vec3d_normalize(up), vec3d_normalize(sun)) > 0.0)) {
        xml_warn(importer, node, "the sun is below the horizon, so the sky is black");
        xml_ignore_children(node);
        return true;
    }
    xml_warn(importer, node, "the Hosek-Wilkie sky is approximated by Preetham's");
    Daylight params = daylight_make_default();
    params.zenith = file_to_y_up(importer->scene, vec3d_normalize(up));
    params.sun_direction = file_to_y_up(importer->scene, vec3d_normalize(sun));
    params.turbidity = fmax(xml_get_in_range(importer, node, "turbidity", 3.0, 1.0, 10.0), 1.7);
    params.sky_strength = xml_has_type(node, "sun")
                              ? 0.0
                              : xml_get_in_range(importer, node, "sky_scale", scale, 0.0, 1e9);
    params.sun_strength = xml_has_type(node, "sky")
                              ? 0.0
                              : xml_get_in_range(importer, node, "sun_scale", scale, 0.0, 1e9);
    params.sun_angle = fmin(fmax(xml_get_number(importer, node, "sun_aperture", 0.5358) *
                                     xml_get_number(importer, node, "sun_radius_scale", 1.0),
                                 0.12),
                            110.0);
    xml_ignore_properties(node, "albedo resolution");
    return scene_set_daylight(importer->scene, params, importer->error);
}

void mitsuba_add_emitter(MitsubaImporter *importer, XmlNode *node)
{
    static const struct {
        const char *type;
        bool (*add)(MitsubaImporter *importer, XmlNode *node);
        bool is_environment;
    } EMITTERS[] = {
        {"point", add_point, false},
        {"spot", add_spot, false},
        {"directional", add_directional, false},
        {"constant", set_constant, true},
        {"envmap", set_environment_map, true},
        {"sunsky", set_daylight, true},
        {"sky", set_daylight, true},
        {"sun", set_daylight, true},
    };
    if (xml_has_type(node, "area"))
        return; /* a definition for shapes to reference */
    node->is_used = true;
    xml_ignore_properties(node, "sampling_weight");
    for (size_t i = 0; i < TR_COUNT_OF(EMITTERS); i++) {
        if (!xml_has_type(node, EMITTERS[i].type))
            continue;
        if (EMITTERS[i].is_environment && importer->has_environment)
            xml_warn(importer, node, "a scene has one environment, so this replaces the previous");
        importer->has_environment |= EMITTERS[i].is_environment;
        xml_check(importer, node, EMITTERS[i].add(importer, node));
        return;
    }
    xml_warn_unsupported(importer, node, "it is ignored");
}
