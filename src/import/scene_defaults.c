#include "import/scene_defaults.h"

#include "import/studio_environment.h"
#include "util/number.h"

enum { STUDIO_SAMPLES = 64, SELF_LIT_SAMPLES = 128, SELF_LIT_STOPS = 1, STUDIO_MAX_AZIMUTH = 30 };

/* Sets the unspecified options for an asset file. */
static void choose_asset_defaults(const Scene *scene, const FramingTarget *target,
                                  SceneChoices *choices)
{
    static const Vec3 studio_background = {0.40f, 0.44f, 0.51f},
                      dark_background = {0.006f, 0.006f, 0.008f};
    LoadOptions *options = &choices->options;
    SceneOverrides *overrides = &options->overrides;
    const bool is_self_lit = !overrides->environment && target_is_self_lit(target);
    if (!options->samples)
        options->samples = is_self_lit ? SELF_LIT_SAMPLES : STUDIO_SAMPLES;
    if (!overrides->environment && !is_self_lit)
        overrides->environment = "studio";
    if (!overrides->has_background &&
        (is_self_lit || environment_is_studio(overrides->environment))) {
        overrides->has_background = true;
        overrides->background =
            (Background){BACKGROUND_COLOR, is_self_lit ? dark_background : studio_background};
    }
    if (overrides->floor == OVERRIDE_NONE && !is_self_lit && !target_has_ground(target))
        overrides->floor = OVERRIDE_ON;
    if (overrides->filmic == OVERRIDE_NONE)
        overrides->filmic = OVERRIDE_ON;
    if (!is_self_lit)
        return;
    overrides->exposure = overrides->has_exposure ? overrides->exposure : SELF_LIT_STOPS;
    overrides->has_exposure = choices->has_dark_sky = true;
    overrides->has_view |= !scene->has_camera; /* an interior is open at the front, if at all */
}

static Vec3d round_vector(Vec3d v, double scale)
{
    return (Vec3d){number_round(v.x, scale), number_round(v.y, scale), number_round(v.z, scale)};
}

bool scene_load_environment(Scene *scene, const char *path, float strength, double degrees,
                            Error *error)
{
    FloatImage image;
    if (!(path ? scene_add_source(scene, path, error) &&
                     float_image_read_with_conversion(path, !scene->is_read_as_0_1, &image, error)
               : studio_generate_image(&image, error)))
        return false;

    scene_set_environment(scene, (Environment){image.texels, image.width, image.height, strength,
                                               (float)(fmod(degrees, 360.0) / 360.0), !path});
    return true;
}

static bool apply_lighting(Scene *scene, SceneChoices *choices, Error *error)
{
    const SceneOverrides *overrides = &choices->options.overrides;
    if (choices->has_dark_sky) {
        scene_set_environment(scene, (Environment){});
        scene->sky = (SkyGradient){DARK_SKY_COLOR, DARK_SKY_COLOR};
    }
    if (overrides->has_background)
        scene->background = (Background){
            overrides->background.kind,
            vec3d_to_float(round_vector(vec3d_from_float(overrides->background.color), 1.0))};
    if (overrides->has_exposure)
        scene->tone_mapping.exposure = (float)number_round(overrides->exposure, 1.0);
    if (overrides->filmic != OVERRIDE_NONE)
        scene->tone_mapping.filmic = overrides->filmic == OVERRIDE_ON;
    if (!overrides->environment)
        return true;
    if (!environment_is_studio(overrides->environment))
        return scene_load_environment(scene, overrides->environment, 1.0f, 0.0, error);

    /* The studio is lit for azimuths up to STUDIO_MAX_AZIMUTH, and rotates with a camera outside
     * them. */
    const double azimuth = overrides->view.azimuth;
    choices->studio_degrees = azimuth - fmin(fmax(azimuth, 0.0), STUDIO_MAX_AZIMUTH);
    return scene_load_environment(scene, nullptr, 1.0f, number_round(choices->studio_degrees, 1.0),
                                  error);
}

double camera_get_view_size(const SceneCamera *camera)
{
    return camera->orthographic ? 2.0 * camera->focus * tan(0.5 * camera->fov * RADIANS_PER_DEGREE)
                                : camera->fov;
}

static bool set_rounded_camera(Scene *scene, const SceneCamera *camera, Error *error)
{
    const double distance = vec3d_length(vec3d_sub(camera->at, camera->from));
    const double size = number_round(camera_get_view_size(camera), camera_get_view_size(camera));
    SceneCamera rounded = {round_vector(camera->from, distance),
                           round_vector(camera->at, distance),
                           round_vector(vec3d_normalize(camera->up), 1.0),
                           camera->orthographic ? camera->fov : size,
                           .orthographic = camera->orthographic,
                           .is_mirrored = camera->is_mirrored,
                           .near_clip = camera->near_clip > 0.0
                                            ? number_round(camera->near_clip, camera->near_clip)
                                            : 0.0};
    if (camera->defocus > 0.0) {
        rounded.defocus = number_round(camera->defocus, camera->defocus);
        rounded.focus = number_round(camera->focus, camera->focus);
    }
    return camera_resolve(&rounded, error) &&
           (!rounded.orthographic || camera_set_view_height(&rounded, size, error)) &&
           scene_set_camera(scene, rounded, error);
}

static bool apply_camera(Scene *scene, const FramingTarget *target, bool is_asset,
                         SceneChoices *choices, Error *error)
{
    const SceneOverrides *overrides = &choices->options.overrides;
    const bool is_automatic = overrides->has_view || !scene->has_camera;
    if (!is_automatic && overrides->orthographic && scene->keyframe_count > 0)
        return error_set(
            error, "--orthographic would drop the keyframes; set orthographic in each keyframe");
    choices->has_camera = is_automatic || overrides->orthographic || is_asset;
    choices->camera = scene->camera;
    choices->camera.orthographic |= overrides->orthographic;
    if (is_automatic)
        choices->camera =
            (scene->turntable_frames ? framing_fit_turntable_camera : framing_fit_camera)(
                target, overrides->has_view ? overrides->view : framing_choose_direction(target),
                overrides->orthographic);
    return !choices->has_camera || set_rounded_camera(scene, &choices->camera, error);
}

static void apply_floor(Scene *scene, const FramingTarget *target, SceneChoices *choices)
{
    Override *override = &choices->options.overrides.floor;
    SceneFloor *params = &scene->floor;
    if (*override == OVERRIDE_OFF && !params->is_enabled)
        *override = OVERRIDE_NONE;
    params->is_enabled = *override == OVERRIDE_NONE ? params->is_enabled : *override == OVERRIDE_ON;
    framing_set_floor_target(scene, target);
    choices->has_floor_height = params->is_enabled && !params->has_height;
    if (choices->has_floor_height) {
        params->height = framing_compute_floor_height(target);
        params->has_height = params->is_automatic = true;
    }
}

static bool check_workload_overrides(const SceneOverrides *overrides, bool moves_camera,
                                     Error *error)
{
    const char *name = overrides->z_up             ? "up"
                       : overrides->environment    ? "sky"
                       : overrides->has_background ? "background"
                       : overrides->has_exposure   ? "exposure"
                       : overrides->filmic         ? "curve"
                                                   : nullptr;
    if (moves_camera)
        return error_set(error, "a fractal has no camera or floor");
    return !name || error_set(error, "%s is not allowed in a fractal scene", name);
}

bool scene_apply_defaults(Scene *scene, const LoadOptions *options, bool is_asset,
                          SceneChoices *choices, Error *error)
{
    *choices = (SceneChoices){.options = *options};
    const SceneOverrides *overrides = &options->overrides;
    const bool moves_camera = overrides->has_view || overrides->orthographic ||
                              overrides->turntable_frames || overrides->floor != OVERRIDE_NONE;
    if (overrides->z_up != OVERRIDE_NONE)
        scene->is_z_up = overrides->z_up == OVERRIDE_ON;
    if (overrides->turntable_frames)
        scene->turntable_frames = overrides->turntable_frames;
    const bool needs_framing = !scene->workload.ops && (is_asset || !scene->has_camera ||
                                                        scene->floor.is_enabled || moves_camera);
    const FramingTarget target = needs_framing ? target_find(scene) : (FramingTarget){};
    if (is_asset)
        choose_asset_defaults(scene, &target, choices);

    options = &choices->options;
    scene->samples = options->samples ? options->samples : scene->samples;
    scene->has_depth |= options->depth > 0;
    scene->depth = scene->workload.ops ? 1 : options->depth ? options->depth : scene->depth;
    scene->dirty_flags |= DIRTY_SETTINGS;
    if (!scene_set_size(scene, options->width ? options->width : scene->width,
                        options->height ? options->height : scene->height, error))
        return false;
    if (scene->workload.ops)
        return check_workload_overrides(overrides, moves_camera, error);
    if (needs_framing)
        apply_floor(scene, &target, choices);
    return apply_lighting(scene, choices, error) &&
           (!needs_framing || apply_camera(scene, &target, is_asset, choices, error));
}
