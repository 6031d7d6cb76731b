#pragma once

#include "scene/framing.h"

typedef enum Override { OVERRIDE_NONE, OVERRIDE_OFF, OVERRIDE_ON } Override;

/* Overrides of a file's view settings. All zeros overrides nothing. */
typedef struct SceneOverrides {
    bool has_view, has_background, has_exposure, orthographic;
    ViewDirection view;
    Background background;
    double exposure;
    uint32_t turntable_frames;
    const char *environment; /* "studio", or an image path */
    Override z_up, floor, filmic;
} SceneOverrides;

/* Settings that must be applied during loading. */
typedef struct LoadOptions {
    uint64_t seed;          /* for initial conditions, unless the scene sets one */
    uint32_t width, height; /* 0 keeps the file's */
    uint32_t frame;         /* trajectory frame index */
    bool count_frames;      /* reads whole trajectories, for scene_get_info */

    uint32_t samples, depth; /* 0 keeps the file's */
    SceneOverrides overrides;
    const struct Statement *extra_statements; /* nullptr, or ends with a nullptr keyword */
    const char *asset_root; /* nullptr, or the only directory tree in which models read files */

    /* For resuming a checkpoint of release 0.1.0, which read neither 16-bit texels, the colour
     * headers of skies, nor some glTF material extensions. */
    bool is_read_as_0_1;
} LoadOptions;
