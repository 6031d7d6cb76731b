/* Prints settings as scene statements. */
#pragma once

#include "import/scene_defaults.h"

#include <stdio.h>

typedef struct CameraStatement {
    char text[640];
} CameraStatement;

/* Without a newline. */
CameraStatement format_camera_statement(const SceneCamera *camera);

/* Writes `prefix`, the absolute path in quotes, and `suffix`. */
bool write_path_statement(FILE *output, const char *prefix, const char *path, const char *suffix,
                          Error *error);

/* Writes the statements that have the effect of the choices that were applied to `scene`. */
bool write_choices(FILE *output, const Scene *scene, const SceneChoices *choices, Error *error);
