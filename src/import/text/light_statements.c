#include "import/text/light_statements.h"

#include "import/daylight.h"
#include "import/scene_defaults.h"
#include "import/text/shape_statements.h"
#include "import/text/value_parsers.h"

#include <limits.h>

static bool parse_degrees(Parser *p, void *target)
{
    return parse_number(p, target);
}

static bool parse_environment(Parser *p, bool from_file)
{
    char path[PATH_MAX];
    float strength = 1.0f;
    double degrees = 0.0;
    const StatementOption options[] = {
        {"strength", OPTION_OPTIONAL, parse_strength, &strength},
        {"rotate", OPTION_OPTIONAL, parse_degrees, &degrees},
        {"file", OPTION_REQUIRED, parse_path, path},
    };
    return parse_options(p, options, TR_COUNT_OF(options) - !from_file) &&
           scene_load_environment(p->scene, from_file ? path : nullptr, strength, degrees,
                                  p->error);
}

static bool parse_elevation(Parser *p, void *target)
{
    return parse_double_in(p, (NumberRange){0.0, 90.0, "degrees from 0 to 90"}, target);
}

static bool parse_turbidity(Parser *p, void *target)
{
    return parse_double_in(p, (NumberRange)TURBIDITY_RANGE, target);
}

static bool parse_ground(Parser *p, void *target)
{
    return parse_color(p, (NumberRange)REFLECTANCE_RANGE, target);
}

static bool parse_daylight(Parser *p)
{
    Daylight params = daylight_make_default();
    params.ground_albedo = vec3_splat(0.2f);
    double elevation = 45.0, azimuth = 0.0;
    float strength = 1.0f, sun_factor = 1.0f;
    const StatementOption options[] = {
        {"elevation", OPTION_OPTIONAL, parse_elevation, &elevation},
        {"azimuth", OPTION_OPTIONAL, parse_degrees, &azimuth},
        {"turbidity", OPTION_OPTIONAL, parse_turbidity, &params.turbidity},
        {"ground", OPTION_OPTIONAL, parse_ground, &params.ground_albedo},
        {"strength", OPTION_OPTIONAL, parse_strength, &strength},
        {"sun", OPTION_OPTIONAL, parse_strength, &sun_factor},
    };
    if (!parse_options(p, options, TR_COUNT_OF(options)))
        return false;
    Transform rotation = transform_identity();
    transform_rotate(&rotation, 0, -elevation);
    transform_rotate(&rotation, 1, azimuth);
    params.sun_direction = rotation.basis[2];
    params.sky_strength = strength;
    params.sun_strength = strength * sun_factor;
    return scene_set_daylight(p->scene, params, p->error);
}

bool parse_sky(Parser *p)
{
    enum { GRADIENT, COLOR, IMAGE, STUDIO, DAYLIGHT };
    static const char *const kinds[] = {[GRADIENT] = "gradient",
                                        [COLOR] = "color",
                                        [IMAGE] = "image",
                                        [STUDIO] = "studio",
                                        [DAYLIGHT] = "daylight"};
    scene_set_environment(p->scene, (Environment){});
    int kind = parse_keyword(p, KEYWORD_TABLE(kinds), "a kind of sky");
    if (kind == DAYLIGHT)
        return parse_daylight(p);
    if (kind == IMAGE || kind == STUDIO)
        return parse_environment(p, kind == IMAGE);
    SkyGradient *sky = &p->scene->sky;
    if (kind < 0 || !parse_radiance(p, &sky->bottom))
        return false;
    sky->top = sky->bottom;
    return kind == COLOR || parse_radiance(p, &sky->top);
}

bool parse_light(Parser *p)
{
    LightDesc desc = {};
    const int kind =
        keyword_find(LIGHT_PARAMETERS.kinds, string_view_make(p->keyword), "a light", p->error);
    parameters_init(&desc.set, &LIGHT_PARAMETERS, (uint32_t)kind);
    return parse_parameters(p, &desc.set, nullptr) &&
           scene_set_light_desc(p->scene, &desc, p->error);
}
