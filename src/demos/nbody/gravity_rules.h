/* Parameters of an N-body simulation. */
#pragma once

typedef enum GravityMethod { GRAVITY_AUTO, GRAVITY_DIRECT, GRAVITY_TREE } GravityMethod;

typedef struct GravityRules {
    float constant;  /* G */
    float softening; /* a length; may be 0 */
    float dt;
    GravityMethod method;
    float theta; /* the tree's opening angle; 0 for its default */
} GravityRules;
