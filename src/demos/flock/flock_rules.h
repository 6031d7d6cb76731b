/* Steering parameters of a flock. */
#pragma once

#include <stdint.h>

typedef enum FlockSearch { SEARCH_NAIVE, SEARCH_SCATTERED, SEARCH_COHERENT } FlockSearch;

typedef struct SteeringTerm {
    float distance, weight;
} SteeringTerm;

typedef struct FlockRules {
    SteeringTerm cohesion, separation, alignment;
    float half_extent; /* of the cubic domain, centred on the origin */
    float max_speed, dt;
    FlockSearch search;
    uint32_t search_cell_count; /* of a grid search: 8, 27, or 0 for the fastest */
} FlockRules;
