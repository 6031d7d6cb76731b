/* Pairwise gravity: Newton's law with Plummer softening. `offset` points from the target body to
 * the source body, and `mass` includes G. */
#pragma once

#include "demos/nbody/gravity_rules.h"
#include "util/vec3.h"

/* Never 0, so that a body's self-interaction is 0 times a finite number and needs no branch. That
 * holds for masses up to 2^37, and the bias is below rounding at distances over 2^-17. */
TR_HOST_DEVICE float pair_softening_squared(const GravityRules *rules)
{
    return max_float(rules->softening * rules->softening, 0x1p-60f);
}

TR_HOST_DEVICE float pair_distance_squared(Vec3 offset, float softening_squared)
{
    return mul_add(offset.x, offset.x,
                   mul_add(offset.y, offset.y, mul_add(offset.z, offset.z, softening_squared)));
}

TR_HOST_DEVICE float pair_inverse_distance(Vec3 offset, float softening_squared)
{
    return inverse_sqrt(pair_distance_squared(offset, softening_squared));
}

TR_HOST_DEVICE Vec3 pair_add_acceleration(Vec3 sum, Vec3 offset, float inverse_distance, float mass)
{
    return vec3_add_scaled(sum, offset,
                           inverse_distance * inverse_distance * inverse_distance * mass);
}

/* A source at zero distance is treated as the body itself. */
TR_HOST_DEVICE float pair_add_potential(float sum, Vec3 offset, float inverse_distance, float mass)
{
    return sum - (vec3_dot(offset, offset) > 0.0f ? inverse_distance : 0.0f) * mass;
}
