/* Boid steering rules, for CPU and GPU.
 *
 * Each neighbour's contribution is rounded to fixed point, so sums are exact and independent of the
 * order in which a search finds the neighbours. */
#pragma once

#include "core/bodies.h"
#include "demos/simulation/simulator.h"

/* Maximum magnitude of a fixed-point term; safely below 2^22. */
static constexpr int FIXED_POINT_RANGE = 4000000;

static constexpr int MAX_TERMS = 512; /* per 32-bit sum; then it is flushed to a double */

/* Indices of the sums. The first three have one element per axis. */
enum {
    SUM_COHESION = 0,
    SUM_SEPARATION = 3,
    SUM_ALIGNMENT = 6,
    SUM_COHESION_COUNT = 9,
    SUM_ALIGNMENT_COUNT,
    SUM_COUNT
};

typedef struct SteeringRules {
    float cohesion_squared, separation_squared, alignment_squared; /* distances */
    float radius_squared;                                          /* their maximum */
    float offset_scale, velocity_scale;                            /* fixed-point units per unit */
    float cohesion_weight, separation_weight, alignment_weight;    /* per fixed-point unit */
    float max_speed, dt, extent;
} SteeringRules;

typedef struct NeighbourSums {
    int32_t values[SUM_COUNT];
} NeighbourSums;

typedef struct NeighbourTotals {
    float values[SUM_COUNT];
} NeighbourTotals;

typedef struct Boid {
    Vec3 position, velocity;
} Boid;

/* Returns the maximum interaction distance. */
float steering_get_radius(const FlockRules *rules);

/* For boids within the domain and the maximum speed, as all are after a step. */
SteeringRules steering_make(const FlockRules *rules);

/* For the first step, when boids may exceed either limit. */
SteeringRules steering_make_initial(const Simulation *simulation);

/* Adding 1.5 * 2^23 leaves the nearest integer in a float's low bits. */
TR_HOST_DEVICE int32_t to_fixed_point(float value, float scale)
{
    const float bias = 12582912.0f;
    return (int32_t)(float_to_bits(mul_add(value, scale, bias)) - float_to_bits(bias));
}

TR_HOST_DEVICE void add_fixed_point(int32_t *sums, bool is_enabled, Vec3 value, float scale)
{
    int32_t x = to_fixed_point(value.x, scale), y = to_fixed_point(value.y, scale),
            z = to_fixed_point(value.z, scale);
    sums[0] = is_enabled ? sums[0] + x : sums[0];
    sums[1] = is_enabled ? sums[1] + y : sums[1];
    sums[2] = is_enabled ? sums[2] + z : sums[2];
}

/* Each steering term includes the neighbour only within that term's distance. */
TR_HOST_DEVICE void add_neighbour(NeighbourSums *sums, const SteeringRules *rules, Vec3 offset,
                                  Vec3 velocity)
{
    float distance_squared = vec3_dot(offset, offset);
    bool in_cohesion = distance_squared < rules->cohesion_squared,
         in_alignment = distance_squared < rules->alignment_squared;
    int32_t *values = sums->values;
    add_fixed_point(values + SUM_COHESION, in_cohesion, offset, rules->offset_scale);
    add_fixed_point(values + SUM_SEPARATION, distance_squared < rules->separation_squared, offset,
                    rules->offset_scale);
    add_fixed_point(values + SUM_ALIGNMENT, in_alignment, velocity, rules->velocity_scale);
    values[SUM_COHESION_COUNT] =
        in_cohesion ? values[SUM_COHESION_COUNT] + 1 : values[SUM_COHESION_COUNT];
    values[SUM_ALIGNMENT_COUNT] =
        in_alignment ? values[SUM_ALIGNMENT_COUNT] + 1 : values[SUM_ALIGNMENT_COUNT];
}

/* Every search finds the boid itself. These initial sums cancel its terms without a branch. */
TR_HOST_DEVICE NeighbourSums make_self_cancelling_sums(const SteeringRules *rules, Vec3 velocity)
{
    NeighbourSums sums = {{0}};
    add_neighbour(&sums, rules, vec3_splat(0.0f), velocity);
    TR_UNROLL
    for (int k = 0; k < SUM_COUNT; k++)
        sums.values[k] = -sums.values[k];
    return sums;
}

TR_HOST_DEVICE Vec3 add_steering_term(Vec3 velocity, const float *total, float weight, float count)
{
    return vec3_add_scaled(velocity, vec3_make(total[0], total[1], total[2]),
                           weight / max_float(count, 1.0f));
}

TR_HOST_DEVICE float wrap_coordinate(float coordinate, float extent)
{
    return fabsf(coordinate) > extent ? copysignf(extent, -coordinate) : coordinate;
}

TR_HOST_DEVICE Boid boid_step(const SteeringRules *rules, Boid self, const NeighbourTotals *totals)
{
    const float *values = totals->values;
    Vec3 v = self.velocity;
    v = add_steering_term(v, values + SUM_COHESION, rules->cohesion_weight,
                          values[SUM_COHESION_COUNT]);
    v = add_steering_term(v, values + SUM_SEPARATION, -rules->separation_weight, 1.0f);
    v = add_steering_term(v, values + SUM_ALIGNMENT, rules->alignment_weight,
                          values[SUM_ALIGNMENT_COUNT]);
    float speed = vec3_length(v);
    v = vec3_scale(v, speed > rules->max_speed ? rules->max_speed / speed : 1.0f);

    Vec3 p = vec3_add_scaled(self.position, v, rules->dt);
    Boid result = {vec3_make(wrap_coordinate(p.x, rules->extent),
                             wrap_coordinate(p.y, rules->extent),
                             wrap_coordinate(p.z, rules->extent)),
                   v};
    return result;
}
