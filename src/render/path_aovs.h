#pragma once

#include "core/device_scene.h"
#include "render/film.h"

/* Converts an AOV's film, rendered from `scene`, to the format of render_read_aov. */
void path_resolve_aov(const DeviceScene *scene, Film *film, ThreadPool *thread_pool, void *values);
