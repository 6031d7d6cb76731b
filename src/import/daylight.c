#include "import/daylight.h"

#include "import/environment_bake.h"
#include "scene/parameters.h"

enum { SKY_MAP_HEIGHT = 256, IRRADIANCE_STEP_COUNT = 64 };

#define UNIT_KILOCANDELAS 73.0 /* per square metre */

/* The luminance Y and the chromaticities x and y each follow Perez's formula. */
enum { COMPONENT_COUNT = 3, PEREZ_COEFFICIENT_COUNT = 5 };

typedef struct SkyModel {
    Vec3d zenith, sun_direction;
    double coefficients[COMPONENT_COUNT][PEREZ_COEFFICIENT_COUNT];
    double scales[COMPONENT_COUNT];
    Vec3 ground_radiance;
} SkyModel;

/* The coefficients A to E, as a factor of the turbidity and a constant. */
static const double PEREZ_FIT[COMPONENT_COUNT][PEREZ_COEFFICIENT_COUNT][2] = {
    {{0.1787, -1.4630}, {-0.3554, 0.4275}, {-0.0227, 5.3251}, {0.1206, -2.5771}, {-0.0670, 0.3703}},
    {{-0.0193, -0.2592},
     {-0.0665, 0.0008},
     {-0.0004, 0.2125},
     {-0.0641, -0.8989},
     {-0.0033, 0.0452}},
    {{-0.0167, -0.2608},
     {-0.0950, 0.0092},
     {-0.0079, 0.2102},
     {-0.0441, -1.6537},
     {-0.0109, 0.0529}}};

/* x and y at the zenith, in descending powers of the turbidity and the sun's zenith angle. */
static const double ZENITH_FIT[2][3][4] = {{{0.00166, -0.00375, 0.00209, 0.0},
                                            {-0.02903, 0.06377, -0.03202, 0.00394},
                                            {0.11693, -0.21196, 0.06052, 0.25886}},
                                           {{0.00275, -0.00610, 0.00317, 0.0},
                                            {-0.04214, 0.08970, -0.04153, 0.00516},
                                            {0.15346, -0.26756, 0.06670, 0.26688}}};

Daylight daylight_make_default()
{
    return (Daylight){{0, 1, 0}, {0, 1, 0}, 3.0, 1.0, 1.0, .sun_angle = 0.53};
}

/* Theta is measured from the zenith, and gamma from the sun. */
static double eval_perez(const double c[PEREZ_COEFFICIENT_COUNT], double cos_theta, double gamma)
{
    return (1.0 + c[0] * exp(c[1] / fmax(cos_theta, 1e-3))) *
           (1.0 + c[2] * exp(c[3] * gamma) + c[4] * cos(gamma) * cos(gamma));
}

static SkyModel sky_model_make(const Daylight *params, double sun_theta)
{
    const double turbidity = params->turbidity;
    const double chi = (4.0 / 9.0 - turbidity / 120.0) * (M_PI - 2.0 * sun_theta);
    const double luminance = (4.0453 * turbidity - 4.9710) * tan(chi) - 0.2155 * turbidity + 2.4192;
    SkyModel model = {params->zenith, params->sun_direction,
                      .scales = {params->sky_strength * luminance / UNIT_KILOCANDELAS}};
    for (int i = 0; i < COMPONENT_COUNT; i++) {
        for (int power = 0; i > 0 && power < 3; power++) {
            const double *c = ZENITH_FIT[i - 1][power];
            model.scales[i] = model.scales[i] * turbidity +
                              ((c[0] * sun_theta + c[1]) * sun_theta + c[2]) * sun_theta + c[3];
        }
        for (int j = 0; j < PEREZ_COEFFICIENT_COUNT; j++)
            model.coefficients[i][j] = PEREZ_FIT[i][j][0] * turbidity + PEREZ_FIT[i][j][1];
        model.scales[i] /= eval_perez(model.coefficients[i], 1.0, sun_theta);
    }
    return model;
}

static Vec3 eval_sky(const SkyModel *model, double cos_theta, double cos_gamma)
{
    const double gamma = acos(fmin(fmax(cos_gamma, -1.0), 1.0));
    double values[COMPONENT_COUNT];
    for (int i = 0; i < COMPONENT_COUNT; i++)
        values[i] = model->scales[i] * eval_perez(model->coefficients[i], cos_theta, gamma);
    const Vec3d xyz = vec3d_scale((Vec3d){values[1], values[2], 1.0 - values[1] - values[2]},
                                  values[0] / values[2]);
    return vec3d_to_float((Vec3d){vec3d_dot(xyz, (Vec3d){3.2406, -1.5372, -0.4986}),
                                  vec3d_dot(xyz, (Vec3d){-0.9689, 1.8758, 0.0415}),
                                  vec3d_dot(xyz, (Vec3d){0.0557, -0.2040, 1.0570})});
}

static Vec3 get_sky_radiance(const void *context, Vec3d direction)
{
    const SkyModel *model = context;
    const double cos_theta = vec3d_dot(direction, model->zenith);
    return cos_theta < 0.0 ? model->ground_radiance
                           : eval_sky(model, cos_theta, vec3d_dot(direction, model->sun_direction));
}

/* On the ground. The midpoint rule over a cosine-weighted hemisphere. */
static Vec3 compute_sky_irradiance(const SkyModel *model, double sun_theta)
{
    Vec3 sum = {};
    for (int i = 0; i < IRRADIANCE_STEP_COUNT; i++)
        for (int j = 0; j < IRRADIANCE_STEP_COUNT; j++) {
            const double theta = asin(sqrt((i + 0.5) / IRRADIANCE_STEP_COUNT));
            const double phi = M_PI * (j + 0.5) / IRRADIANCE_STEP_COUNT;
            const double cos_gamma =
                cos(theta) * cos(sun_theta) + sin(theta) * sin(sun_theta) * cos(phi);
            sum = vec3_add(sum, eval_sky(model, cos(theta), cos_gamma));
        }
    return vec3_scale(sum, TR_PI / (IRRADIANCE_STEP_COUNT * IRRADIANCE_STEP_COUNT));
}

/* Sunlight after Rayleigh scattering, aerosols and ozone, at one wavelength for each primary. */
static Vec3 compute_sun_irradiance(const Daylight *params, double sun_theta)
{
    static const double micrometres[] = {0.61, 0.55, 0.465};
    static const double ozone_per_centimetre[] = {0.12, 0.085, 0.008};
    static const double solar_irradiance[] = {1.95, 1.79, 1.73}; /* 133,000 lx at 5,900 K */
    const double air_mass =
        1.0 / (cos(sun_theta) + 0.15 * pow(93.885 - sun_theta / RADIANS_PER_DEGREE, -1.253));
    const double beta = 0.04608 * params->turbidity - 0.04586;
    double irradiance[3];
    for (int i = 0; i < 3; i++) {
        const double optical_depth = 0.008735 * pow(micrometres[i], -4.08) +
                                     beta * pow(micrometres[i], -1.3) +
                                     0.35 * ozone_per_centimetre[i];
        irradiance[i] = params->sun_strength * solar_irradiance[i] * exp(-air_mass * optical_depth);
    }
    return vec3d_to_float(vec3d_load(irradiance));
}

bool scene_set_daylight(Scene *scene, Daylight params, Error *error)
{
    params.zenith = vec3d_normalize(params.zenith);
    params.sun_direction = vec3d_normalize(params.sun_direction);
    const double cos_sun = vec3d_dot(params.zenith, params.sun_direction);
    const NumberRange range = TURBIDITY_RANGE;
    if (!(params.turbidity >= range.min && params.turbidity <= range.max))
        return error_set(error, "expected %s, found %g", range.description, params.turbidity);
    if (cos_sun < -1e-9 || vec3d_length(params.zenith) * vec3d_length(params.sun_direction) == 0)
        return error_set(error, "expected a direction toward the sun that is above the horizon");
    if (!(fmin(params.sky_strength, params.sun_strength) >= 0.0 &&
          params.sky_strength + params.sun_strength <= 2e9))
        return error_set(error, "expected strengths from 0 to 1e9, found %g (sky) and %g (sun)",
                         params.sky_strength, params.sun_strength);

    const double sun_theta = acos(fmin(cos_sun, 1.0));
    const Sun sun = {vec3d_to_float(params.sun_direction),
                     compute_sun_irradiance(&params, sun_theta),
                     (float)fmin(fmax(0.5 * params.sun_angle * RADIANS_PER_DEGREE, 1e-3), 1.0)};
    SkyModel model = sky_model_make(&params, sun_theta);
    const Vec3 irradiance =
        vec3_add_scaled(compute_sky_irradiance(&model, sun_theta), sun.irradiance, (float)cos_sun);
    model.ground_radiance = vec3_scale(vec3_mul(params.ground_albedo, irradiance), 1.0f / TR_PI);
    return scene_bake_environment(scene, SKY_MAP_HEIGHT, get_sky_radiance, &model, error) &&
           (params.sun_strength == 0.0 || scene_set_sky_sun(scene, sun, error));
}
