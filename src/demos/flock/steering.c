#include "demos/flock/steering.h"

static float get_term_radius(SteeringTerm term)
{
    return term.weight != 0.0f ? term.distance : 0.0f;
}

static float get_term_radius_squared(SteeringTerm term)
{
    return get_term_radius(term) * get_term_radius(term);
}

static float get_max_offset(const FlockRules *rules)
{
    return max_float(get_term_radius(rules->cohesion), get_term_radius(rules->separation));
}

float steering_get_radius(const FlockRules *rules)
{
    return max_float(get_max_offset(rules), get_term_radius(rules->alignment));
}

static float compute_term_scale(float max_value)
{
    return FIXED_POINT_RANGE / max_float(max_value, 1e-30f);
}

/* For boids within `extent` of the origin on each axis, and within `speed`. */
static SteeringRules make_bounded_steering(const FlockRules *rules, float extent, float max_speed)
{
    float offset_scale = compute_term_scale(min_float(get_max_offset(rules), 2.0f * extent));
    float velocity_scale = compute_term_scale(max_speed);
    return (SteeringRules){
        .cohesion_squared = get_term_radius_squared(rules->cohesion),
        .separation_squared = get_term_radius_squared(rules->separation),
        .alignment_squared = get_term_radius_squared(rules->alignment),
        .radius_squared = steering_get_radius(rules) * steering_get_radius(rules),
        .offset_scale = offset_scale,
        .velocity_scale = velocity_scale,
        .cohesion_weight = rules->cohesion.weight / offset_scale,
        .separation_weight = rules->separation.weight / offset_scale,
        .alignment_weight = rules->alignment.weight / velocity_scale,
        .max_speed = rules->max_speed,
        .dt = rules->dt,
        .extent = rules->half_extent,
    };
}

SteeringRules steering_make(const FlockRules *rules)
{
    return make_bounded_steering(rules, rules->half_extent, rules->max_speed);
}

/* A run restarted from an earlier run's state must use the same scales as that run. */
SteeringRules steering_make_initial(const Simulation *simulation)
{
    const FlockRules *rules = &simulation->flock;
    float max_coordinate = rules->half_extent, max_speed = 0.0f;
    for (uint32_t i = 0; i < simulation->count; i++) {
        max_coordinate = max_float(
            vec3_max_component(vec3_abs(simulation->initial_bodies[i].position)), max_coordinate);
        max_speed = max_float(vec3_max_component(vec3_abs(simulation->initial_bodies[i].velocity)),
                              max_speed);
    }
    return make_bounded_steering(
        rules, max_coordinate, max_speed > 1.01f * rules->max_speed ? max_speed : rules->max_speed);
}
