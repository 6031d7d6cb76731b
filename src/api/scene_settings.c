/* The settings, camera and environment of a tracer_scene. */
#include "api/scene_handle.h"

#include "scene/up_axis.h"
#include "util/memory.h"

typedef struct SettingsDesc {
    ParameterSet set;
    uint32_t size[2], samples, depth, curve, up, turntable;
    double exposure;
    bool floor, transparent;
    Vec3 background, sky;
    SkyGradient sky_gradient;
} SettingsDesc;

static const char *const CURVES[] = {"plain", "filmic"}, *const AXES[] = {"y", "z"};

#define SETTING(name) #name, 1, PARAMETER_FIELD(SettingsDesc, name)

static const Parameter SETTINGS_ROWS[] = {
    {SETTING(size), {1.0, SCENE_MAX_SIDE, "a supported number of pixels"}},
    {SETTING(samples), {1.0, SCENE_MAX_SAMPLES, "a supported, positive integer"}},
    {SETTING(depth), {1.0, SCENE_MAX_DEPTH, "a supported, positive integer"}},
    {SETTING(exposure), {-MAX_EXPOSURE_STOPS, MAX_EXPOSURE_STOPS, "stops from -64 to 64"}},
    {SETTING(curve), {.description = "a curve"}, .keywords = PARAMETER_KEYWORDS(CURVES)},
    {SETTING(up), {.description = "an axis"}, .keywords = PARAMETER_KEYWORDS(AXES)},
    {SETTING(floor)},
    {SETTING(turntable), {0.0, SCENE_MAX_FRAME, "a supported number of frames"}},
    {SETTING(background), FRACTION_RANGE},
    {SETTING(transparent)},
    {SETTING(sky), RADIANCE_RANGE},
    {SETTING(sky_gradient), RADIANCE_RANGE},
};

static const ParameterTable SETTINGS_PARAMETERS = {.rows = SETTINGS_ROWS,
                                                   .count = TR_COUNT_OF(SETTINGS_ROWS)};

static Override make_override(bool is_on)
{
    return is_on ? OVERRIDE_ON : OVERRIDE_OFF;
}

/* As on the command line, these take precedence over files and automatic choices. */
static void set_overrides(const SettingsDesc *desc, LoadOptions *options)
{
    const ParameterSet *set = &desc->set;
    SceneOverrides *overrides = &options->overrides;
    options->samples = desc->samples ? desc->samples : options->samples;
    options->depth = desc->depth ? desc->depth : options->depth;
    if (parameters_is_assigned(set, "exposure")) {
        overrides->has_exposure = true;
        overrides->exposure = desc->exposure;
    }
    if (parameters_is_assigned(set, "curve"))
        overrides->filmic = make_override(desc->curve);
    if (parameters_is_assigned(set, "up"))
        overrides->z_up = make_override(desc->up);
    if (parameters_is_assigned(set, "floor"))
        overrides->floor = make_override(desc->floor);
    const bool has_color = parameters_is_assigned(set, "background");
    if (has_color || parameters_is_assigned(set, "transparent")) {
        overrides->has_background = has_color || desc->transparent;
        overrides->background = (Background){
            desc->transparent ? BACKGROUND_TRANSPARENT : BACKGROUND_COLOR, desc->background};
    }
}

bool tracer_scene_set_parameters(tracer_scene *scene, const tracer_parameter *parameters,
                                 size_t parameter_count, tracer_error *error)
{
    SCOPED_LOCK tracer_scene *locked = scene_handle_begin_edit(scene, error);
    SettingsDesc desc = {};
    parameters_init(&desc.set, &SETTINGS_PARAMETERS, 0);
    if (!locked || !apply_parameters(scene, &desc.set, parameters, parameter_count, error) ||
        (desc.size[0] && !scene_set_size(scene->scene, desc.size[0], desc.size[1], error)))
        return false;
    Scene *scene_data = scene->scene;
    scene_handle_revert_defaults(scene);
    set_overrides(&desc, &scene->options);
    if (desc.size[0]) {
        scene->options.width = desc.size[0];
        scene->options.height = desc.size[1];
    }
    if (parameters_is_assigned(&desc.set, "up"))
        scene_data->is_z_up = desc.up;
    if (parameters_is_assigned(&desc.set, "turntable"))
        scene_data->turntable_frames = desc.turntable;
    const bool has_color = parameters_is_assigned(&desc.set, "sky");
    if (has_color || parameters_is_assigned(&desc.set, "sky_gradient")) {
        scene_set_environment(scene_data, (Environment){});
        scene_data->sky = has_color ? (SkyGradient){desc.sky, desc.sky} : desc.sky_gradient;
        scene->has_lighting = true;
    }
    return true;
}

typedef struct CameraDesc {
    ParameterSet set;
    SceneCamera camera;
    double view_height, view[2];
} CameraDesc;

enum { CAMERA_EXPLICIT, CAMERA_AUTOMATIC };
enum { EXPLICIT = 1 << CAMERA_EXPLICIT, AUTOMATIC = 1 << CAMERA_AUTOMATIC };

#define FIELD(field) PARAMETER_FIELD(CameraDesc, field)

static const Parameter CAMERA_ROWS[] = {
    {"from", EXPLICIT, FIELD(camera.from), FINITE_RANGE, .required_kinds = EXPLICIT},
    {"at", EXPLICIT, FIELD(camera.at), FINITE_RANGE, .required_kinds = EXPLICIT},
    {"up", EXPLICIT, FIELD(camera.up), FINITE_RANGE},
    {"fov",
     EXPLICIT,
     FIELD(camera.fov),
     {CAMERA_MIN_ANGLE, CAMERA_MAX_ANGLE, "degrees between 0 and 180"},
     40.0},
    {"defocus",
     EXPLICIT,
     FIELD(camera.defocus),
     {0.0, CAMERA_MAX_ANGLE, "degrees from 0 to below 180"}},
    {"focus", EXPLICIT, FIELD(camera.focus), EXTENT_RANGE},
    {"orthographic", EXPLICIT | AUTOMATIC, FIELD(camera.orthographic)},
    {"mirrored", EXPLICIT, FIELD(camera.is_mirrored)},
    {"near_clip", EXPLICIT, FIELD(camera.near_clip), EXTENT_RANGE},
    {"view_height", EXPLICIT, FIELD(view_height), EXTENT_RANGE},
    {"view", AUTOMATIC, FIELD(view), {-360.0, 360.0, "degrees from -360 to 360"}},
};

static const char *const CAMERA_KINDS[] = {"a camera", "an automatic camera"};
static const ParameterTable CAMERA_PARAMETERS = {CAMERA_ROWS, TR_COUNT_OF(CAMERA_ROWS),
                                                 PARAMETER_KEYWORDS(CAMERA_KINDS)};

static bool set_explicit_camera(tracer_scene *scene, CameraDesc *desc, Error *error)
{
    SceneOverrides *overrides = &scene->options.overrides;
    if (!parameters_resolve(&desc->set, error) || !camera_resolve(&desc->camera, error) ||
        (desc->view_height > 0.0 &&
         !camera_set_view_height(&desc->camera, desc->view_height, error)))
        return false;
    if (overrides->has_view) /* the studio turns with the view */
        scene_handle_revert_defaults(scene);
    overrides->has_view = overrides->orthographic = false;
    overrides->view = (ViewDirection){};
    scene->explicit_settings.has_camera = scene->has_exact_camera = true;
    return scene_set_camera(scene->scene, desc->camera, error);
}

bool tracer_scene_set_camera(tracer_scene *scene, const tracer_parameter *parameters,
                             size_t parameter_count, tracer_error *error)
{
    SCOPED_LOCK tracer_scene *locked = scene_handle_begin_edit(scene, error);
    if (!locked)
        return false;
    CameraDesc desc = {};
    parameters_init(&desc.set, &CAMERA_PARAMETERS, CAMERA_EXPLICIT);
    desc.camera.up = y_up_to_file(scene->scene, (Vec3d){0, 1, 0});
    bool is_explicit = false;
    for (size_t i = 0; parameters && i < parameter_count; i++)
        is_explicit |= parameters[i].name && strcasecmp(parameters[i].name, "view") != 0 &&
                       strcasecmp(parameters[i].name, "orthographic") != 0;
    desc.set.kind = is_explicit ? CAMERA_EXPLICIT : CAMERA_AUTOMATIC;
    if (!apply_parameters(scene, &desc.set, parameters, parameter_count, error))
        return false;
    if (is_explicit)
        return set_explicit_camera(scene, &desc, error);
    if (fabs(desc.view[1]) > 90.0)
        return error_set(error, "expected an elevation from -90 to 90 for view, found %g",
                         desc.view[1]);
    scene_handle_revert_defaults(scene);
    SceneOverrides *overrides = &scene->options.overrides;
    overrides->has_view = parameters_is_assigned(&desc.set, "view");
    overrides->view = (ViewDirection){desc.view[0], desc.view[1]};
    overrides->orthographic = desc.camera.orthographic;
    scene->scene->has_camera = scene->has_exact_camera = false;
    scene->scene->keyframe_count = 0;
    return true;
}

typedef struct EnvironmentDesc {
    ParameterSet set;
    float strength;
    double degrees;
} EnvironmentDesc;

static const Parameter ENVIRONMENT_ROWS[] = {
    {"strength", 1, PARAMETER_FIELD(EnvironmentDesc, strength), STRENGTH_RANGE, 1.0},
    {"rotate", 1, PARAMETER_FIELD(EnvironmentDesc, degrees), FINITE_RANGE},
};

static const ParameterTable ENVIRONMENT_PARAMETERS = {.rows = ENVIRONMENT_ROWS,
                                                      .count = TR_COUNT_OF(ENVIRONMENT_ROWS)};

bool tracer_scene_set_environment(tracer_scene *scene, const float *rgb, uint32_t width,
                                  uint32_t height, const tracer_parameter *parameters,
                                  size_t parameter_count, tracer_error *error)
{
    SCOPED_LOCK tracer_scene *locked = scene_handle_begin_edit(scene, error);
    EnvironmentDesc desc = {};
    parameters_init(&desc.set, &ENVIRONMENT_PARAMETERS, 0);
    if (!locked || !CHECK_NOT_NULL(rgb, error) || !check_image_size(width, height, error) ||
        !apply_parameters(scene, &desc.set, parameters, parameter_count, error))
        return false;
    const NumberRange range = RADIANCE_RANGE;
    const size_t texel_count = (size_t)width * height;
    for (size_t i = 0; i < 3 * texel_count; i++)
        if (!(rgb[i] >= range.min && rgb[i] <= range.max))
            return error_set(error, "expected %s for rgb[%zu], found %g", range.description, i,
                             (double)rgb[i]);
    Vec3 *texels = array_copy(rgb, texel_count, sizeof *texels);
    if (!texels)
        return error_set_out_of_memory(error);
    scene_handle_revert_defaults(scene);
    scene->has_lighting = true;
    scene_set_environment(scene->scene,
                          (Environment){texels, width, height, desc.strength,
                                        .rotation = (float)(fmod(desc.degrees, 360.0) / 360.0)});
    return true;
}
