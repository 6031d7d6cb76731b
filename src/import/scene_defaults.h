/* Chooses and applies the settings that a file omits or the options override. Numbers are rounded
 * as the scene writer prints them, so that its text renders the same image. */
#pragma once

#include "import/load_options.h"

typedef struct SceneChoices {
    LoadOptions options; /* with the defaults of an asset file filled in */
    bool has_dark_sky;
    double studio_degrees;
    bool has_camera;
    SceneCamera camera;
    bool has_floor_height;
} SceneChoices;

#define DARK_SKY_COLOR {0.03f, 0.03f, 0.035f}

/* Call after the shapes are added. `is_asset` adds the lighting of a model or particle file.
 * Messages have no source location. */
bool scene_apply_defaults(Scene *scene, const LoadOptions *options, bool is_asset,
                          SceneChoices *choices, Error *error);

static inline bool environment_is_studio(const char *name)
{
    return strcmp(name, "studio") == 0;
}

/* Loads an image file, or the studio for a nullptr path, as the scene's environment. */
bool scene_load_environment(Scene *scene, const char *path, float strength, double degrees,
                            Error *error);

/* The value of a camera statement's last option: the fov, or an orthographic view's height. */
double camera_get_view_size(const SceneCamera *camera);
