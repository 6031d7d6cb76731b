/* The parameters of point lights, spot lights and suns. */
#include "scene/descriptors.h"

enum {
    SPOT = 1 << LIGHT_DESC_SPOT,
    SUN = 1 << LIGHT_DESC_SUN,
    ALL = 1 << LIGHT_DESC_POINT | SPOT | SUN,
};

#define FIELD(field) PARAMETER_FIELD(LightDesc, field)
#define CONE_RANGE {0.0, 180.0, "degrees from 0 to 180"}

static const Parameter LIGHT_ROWS[] = {
    {"from", ALL, FIELD(from), FINITE_RANGE, .required_kinds = ALL},
    {"at", SPOT, FIELD(at), FINITE_RANGE, .required_kinds = SPOT},
    {"color", ALL, FIELD(color), RADIANCE_RANGE, .required_kinds = ALL},
    {"angle", SUN, FIELD(angle), {0.12, 110.0, "degrees from 0.12 to 110"}, 0.53},
    {"angle", SPOT, FIELD(angle), CONE_RANGE, 45.0},
    {"inner", SPOT, FIELD(inner_angle), CONE_RANGE, -1.0}, /* the default follows `angle` */
};

static const char *const LIGHT_KINDS[] = {
    [LIGHT_DESC_POINT] = "point", [LIGHT_DESC_SPOT] = "spot", [LIGHT_DESC_SUN] = "sun"};

const ParameterTable LIGHT_PARAMETERS = {LIGHT_ROWS, TR_COUNT_OF(LIGHT_ROWS),
                                         PARAMETER_KEYWORDS(LIGHT_KINDS)};

static bool normalize_direction(Vec3d v, const char *label, Vec3 *direction, Error *error)
{
    double length = vec3d_length(v);
    if (!(length >= SCENE_MIN_LENGTH && length <= SCENE_MAX_LENGTH))
        return error_set(error, "expected %s to have a length from 1e-18 to 1e18", label);
    *direction = vec3d_to_float(vec3d_normalize(v));
    return true;
}

static bool set_sun(Scene *scene, LightDesc *desc, Error *error)
{
    Sun sun = {.irradiance = desc->color,
               .angular_radius = (float)(0.5 * desc->angle * RADIANS_PER_DEGREE)};
    if (!normalize_direction(desc->from, "the direction after from", &sun.direction, error) ||
        (!desc->number && !scene_add_sun(scene, sun, error)))
        return false;
    desc->number = desc->number ? desc->number : (uint32_t)scene->sun_count;
    scene->suns[desc->number - 1] = sun;
    return true;
}

static bool set_cone(const LightDesc *desc, PointLight *light, Error *error)
{
    const double inner = desc->inner_angle < 0.0 ? 0.75 * desc->angle : desc->inner_angle;
    light->cos_inner = (float)cos(0.5 * inner * RADIANS_PER_DEGREE);
    light->cos_outer = (float)cos(0.5 * desc->angle * RADIANS_PER_DEGREE);
    return normalize_direction(vec3d_sub(desc->at, desc->from), "the line between from and at",
                               &light->axis, error) &&
           (inner <= desc->angle ||
            error_set(error, "inner is %g; expected at most the spot's angle, %g", inner,
                      desc->angle));
}

static bool set_point_light(Scene *scene, LightDesc *desc, Error *error)
{
    ScenePointLight light = {desc->from,
                             {.intensity = desc->color,
                              .axis = {0.0f, -1.0f, 0.0f},
                              .cos_inner = -2.0f,
                              .cos_outer = -2.0f}};
    if ((desc->set.kind == LIGHT_DESC_SPOT && !set_cone(desc, &light.light, error)) ||
        !(desc->number ? scene_check_bounds((Aabb3d){desc->from, desc->from}, "light", error)
                       : scene_add_point_light(scene, light, error)))
        return false;
    desc->number = desc->number ? desc->number : (uint32_t)scene->point_light_count;
    scene->point_lights[desc->number - 1] = light;
    return true;
}

bool scene_set_light_desc(Scene *scene, LightDesc *desc, Error *error)
{
    scene->dirty_flags |= DIRTY_LIGHTS;
    return parameters_resolve(&desc->set, error) &&
           (desc->set.kind == LIGHT_DESC_SUN ? set_sun : set_point_light)(scene, desc, error);
}
