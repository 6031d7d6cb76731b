#include "demos/nbody/leapfrog.h"

#include "util/memory.h"

#include <stdio.h>
#include <stdlib.h>

/* Returns the power of two that scales `max_value` to just under 2^exponent, within float range. */
static float compute_power_of_two_scale(float max_value, int exponent)
{
    int value_exponent = 0;
    frexpf(max_value, &value_exponent);
    return ldexpf(1.0f, (int)fminf(fmaxf((float)(exponent - value_exponent), -126.0f), 126.0f));
}

static Leapfrog choose_units(const Simulation *simulation)
{
    const GravityRules *rules = &simulation->gravity;
    float extent = rules->softening, max_mass = 0.0f;
    for (uint32_t i = 0; i < simulation->count; i++) {
        extent =
            max_float(extent, vec3_max_component(vec3_abs(simulation->initial_bodies[i].position)));
        max_mass = max_float(max_mass, simulation->initial_bodies[i].mass);
    }
    float length_scale = compute_power_of_two_scale(extent, POINT_EXTENT_EXPONENT),
          mass_scale = compute_power_of_two_scale(max_mass, 0);
    return (Leapfrog){.length_scale = length_scale,
                      .mass_scale = mass_scale,
                      .half_dt = 0.5f * rules->dt,
                      .kick_scale = (float)((double)rules->constant * rules->dt * length_scale *
                                            length_scale / mass_scale)};
}

bool gravity_system_open(GravitySystem *gravity, const SimulatorSetup *setup, SolverOptions solvers,
                         Error *error)
{
    const Simulation *simulation = setup->simulation;
    GravityRules scaled = simulation->gravity;
    bool uses_tree =
        scaled.method == GRAVITY_TREE ||
        (scaled.method == GRAVITY_AUTO && simulation->count >= solvers.min_tree_bodies);
    *gravity = (GravitySystem){.simulation = simulation,
                               .integrator = choose_units(simulation),
                               .uses_tree = uses_tree,
                               .solver = uses_tree ? solvers.tree : solvers.direct};
    scaled.softening *= gravity->integrator.length_scale;
    gravity->solver_state = gravity->solver->open(simulation->count, &scaled, setup, error);
    return gravity->solver_state != nullptr;
}

void gravity_system_close(GravitySystem *gravity)
{
    if (gravity->solver_state)
        gravity->solver->close(gravity->solver_state);
}

bool error_set_not_finite(Error *error)
{
    return error_set(error,
                     "a body's position is no longer finite; reduce the nbody dt or gravity, or "
                     "increase softening");
}

typedef struct Energy {
    double kinetic, potential;
} Energy;

static bool measure_energy(const GravitySystem *gravity, const BodyState *bodies,
                           PotentialFunction *compute_potentials, void *state, Energy *total,
                           Error *error)
{
    uint32_t count = gravity->simulation->count;
    PointMass *points = array_allocate(count, sizeof *points);
    Acceleration *accelerations = array_allocate(count, sizeof *accelerations);
    if (!points || !accelerations) {
        free(points);
        free(accelerations);
        return error_set_out_of_memory(error);
    }
    for (uint32_t i = 0; i < count; i++)
        points[i] = leapfrog_scale_point(&gravity->integrator, bodies[i].position, bodies[i].mass);
    bool ok = compute_potentials(state, points, accelerations, error);
    double unit = (double)gravity->simulation->gravity.constant * gravity->integrator.length_scale /
                  gravity->integrator.mass_scale;
    for (uint32_t i = 0; ok && i < count; i++) {
        double x = bodies[i].velocity.x, y = bodies[i].velocity.y, z = bodies[i].velocity.z;
        total->kinetic += 0.5 * bodies[i].mass * (x * x + y * y + z * z);
        total->potential += 0.5 * bodies[i].mass * accelerations[i].potential * unit;
    }
    free(points);
    free(accelerations);
    return ok;
}

/* If the initial total energy is 0, as in a parabolic orbit, the drift is relative to kinetic
 * energy. */
static double compute_relative_drift(Energy initial, Energy current)
{
    double total = initial.kinetic + initial.potential;
    double scale = total != 0.0 ? fabs(total) : fmax(initial.kinetic, current.kinetic);
    return scale > 0.0 ? (current.kinetic + current.potential - total) / scale : 0.0;
}

static void add_metric(FrameStats *stats, const char *name, double value)
{
    assert(stats->metric_count < MAX_METRICS);
    stats->metrics[stats->metric_count].name = name;
    stats->metrics[stats->metric_count++].value = value;
}

bool gravity_system_get_stats(const GravitySystem *gravity, const BodyState *bodies,
                              PotentialFunction *compute_potentials, void *state,
                              double step_seconds, FrameStats *stats, Error *error)
{
    Energy initial = {}, current = {};
    if (!measure_energy(gravity, gravity->simulation->initial_bodies, compute_potentials, state,
                        &initial, error) ||
        !measure_energy(gravity, bodies, compute_potentials, state, &current, error))
        return false;
    double count = gravity->simulation->count, drift = compute_relative_drift(initial, current);
    double rate = step_seconds > 0.0 ? count * count / step_seconds : 0.0;
    add_metric(stats, "tree", gravity->uses_tree);
    add_metric(stats, "interactions_per_s", rate);
    add_metric(stats, "energy", current.kinetic + current.potential);
    add_metric(stats, "energy_drift", drift);
    snprintf(stats->summary, sizeof stats->summary, "%s %.3g interactions/s, energy drift %.2g",
             gravity->uses_tree ? "tree, worth" : "direct,", rate, drift);
    return true;
}
