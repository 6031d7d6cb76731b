/* The clear sky and sun of Preetham, Shirley and Smits, "A Practical Analytic Model for Daylight",
 * 1999. A radiance of 1 is 73,000 cd/m^2, which is a flat spectrum of 1 W/(m^2 sr nm). */
#pragma once

#include "scene/scene.h"

#define TURBIDITY_RANGE {1.7, 10.0, "a turbidity from 1.7 to 10"}

/* Directions are y-up, as those of an environment map are, even in a z-up scene. */
typedef struct Daylight {
    Vec3d zenith, sun_direction; /* not zero; the sun is at most 90 degrees from the zenith */
    double turbidity;            /* in TURBIDITY_RANGE */
    double sky_strength, sun_strength;
    double sun_angle;   /* the diameter in degrees, which does not change the irradiance */
    Vec3 ground_albedo; /* of a Lambertian plane that fills the lower hemisphere */
} Daylight;

/* With a black ground, and the sun at the zenith. */
Daylight daylight_make_default();

/* Replaces the scene's sky. */
bool scene_set_daylight(Scene *scene, Daylight params, Error *error);
