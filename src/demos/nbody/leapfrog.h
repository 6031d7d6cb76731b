/* The leapfrog step, and other code shared by the CPU and GPU integrators.
 *
 * The bodies are the only state between steps, so a simulation can restart from exported bodies. */
#pragma once

#include "demos/nbody/forces.h"

/* The scales convert scene units to those of forces.h, in which a cubed distance fits in a float.
 * They are powers of two, so they do not affect rounding. */
typedef struct Leapfrog {
    float length_scale, mass_scale;
    float half_dt;
    float kick_scale; /* velocity change per unit of scaled acceleration */
} Leapfrog;

TR_HOST_DEVICE Vec3 leapfrog_drift(const Leapfrog *integrator, BodyState body)
{
    return vec3_add_scaled(body.position, body.velocity, integrator->half_dt);
}

TR_HOST_DEVICE PointMass leapfrog_scale_point(const Leapfrog *integrator, Vec3 position, float mass)
{
    PointMass point = {vec3_scale(position, integrator->length_scale),
                       mass * integrator->mass_scale};
    return point;
}

/* Returns the body's position halfway through its next step. */
TR_HOST_DEVICE PointMass leapfrog_get_midpoint(const Leapfrog *integrator, BodyState body)
{
    return leapfrog_scale_point(integrator, leapfrog_drift(integrator, body), body.mass);
}

/* Takes one step with the acceleration at its midpoint, and sets the next midpoint. Returns false
 * if the position is not finite. */
TR_HOST_DEVICE bool leapfrog_step(const Leapfrog *integrator, BodyState *stored,
                                  Acceleration acceleration, PointMass *midpoint)
{
    BodyState body = *stored;
    body.position = leapfrog_drift(integrator, body);
    body.velocity = vec3_add_scaled(body.velocity, acceleration.vector, integrator->kick_scale);
    body.position = leapfrog_drift(integrator, body);
    *stored = body;
    *midpoint = leapfrog_get_midpoint(integrator, body);
    return vec3_sum(vec3_abs(body.position)) <= TR_FAR;
}

typedef struct GravitySystem {
    const Simulation *simulation;
    Leapfrog integrator;
    bool uses_tree;
    const ForceSolver *solver;
    void *solver_state;
} GravitySystem;

/* A device's solvers, and the body count from which its tree solver is faster. */
typedef struct SolverOptions {
    const ForceSolver *direct, *tree;
    uint32_t min_tree_bodies;
} SolverOptions;

/* Call gravity_system_close even if this fails. */
bool gravity_system_open(GravitySystem *gravity, const SimulatorSetup *setup, SolverOptions solvers,
                         Error *error);
void gravity_system_close(GravitySystem *gravity);

bool error_set_not_finite(Error *error);

/* Computes accelerations and potentials; both arrays are in host memory. */
typedef bool PotentialFunction(void *state, const PointMass *points, Acceleration *accelerations,
                               Error *error);

/* Computes a simulator's statistics from `bodies` in host memory. */
bool gravity_system_get_stats(const GravitySystem *gravity, const BodyState *bodies,
                              PotentialFunction *compute_potentials, void *state,
                              double step_seconds, FrameStats *stats, Error *error);
