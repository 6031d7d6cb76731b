/* Builds a DeviceScene's light list, light tree and environment distribution. */
#pragma once

#include "core/device_scene.h"

/* Both return false if out of memory. */
bool light_sampler_update_lights(DeviceScene *world);
bool light_sampler_update_environment(DeviceScene *world);

void light_sampler_free(LightSampler *sampler);
