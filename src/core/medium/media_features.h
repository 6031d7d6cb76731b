#pragma once

#include "core/device_scene.h"

/* Sets FEATURE_MEDIA and `has_medium_interiors`. A medium that fills only Volumes needs neither. */
void device_scene_classify_media(DeviceScene *world);
