#include "demos/simulation/initial_conditions.h"

#include "core/sampler.h"
#include "scene/transform.h"
#include "util/arrays.h"
#include "util/memory.h"

#define CUBE_EXTENT 10.0
#define DISC_EXTENT 100.0
#define STAR_MASS 5e10

#define PLUMMER_SCALE (3.0 * M_PI / 16.0) /* gives a total energy of -1/4 */
#define PLUMMER_MASS_CUTOFF 0.999         /* truncates the unbounded tail */

/* A galaxy has mass 1 and radius 1. */
#define GALAXY_DISC_MASS 0.2
#define GALAXY_SCALE_LENGTH 0.4
#define GALAXY_THICKNESS 0.02
#define ENCOUNTER_PERIAPSIS 1.1
#define ENCOUNTER_ECCENTRICITY 0.5
#define ENCOUNTER_SEPARATION 3.0

typedef struct RandomStream {
    uint64_t state;
} RandomStream;

/* Uniform in the open interval (0, 1). */
static double sample_uniform(RandomStream *rng)
{
    rng->state = hash_seed(rng->state);
    return ((double)(rng->state >> 12) + 0.5) * 0x1p-52;
}

static double sample_symmetric(RandomStream *rng, double extent)
{
    return extent * (2.0 * sample_uniform(rng) - 1.0);
}

static Vec3d sample_cube(RandomStream *rng, double extent)
{
    double x = sample_symmetric(rng, extent), y = sample_symmetric(rng, extent);
    return (Vec3d){x, y, sample_symmetric(rng, extent)};
}

static Vec3d sample_circle(RandomStream *rng, double radius)
{
    double angle = sample_symmetric(rng, M_PI);
    return (Vec3d){radius * cos(angle), 0.0, radius * sin(angle)};
}

static Vec3d sample_sphere(RandomStream *rng, double radius)
{
    double height = sample_symmetric(rng, 1.0);
    Vec3d point = sample_circle(rng, radius * sqrt(1.0 - height * height));
    point.y = radius * height;
    return point;
}

static BodyState make_body(Vec3d position, Vec3d velocity, double mass)
{
    return (BodyState){.position = vec3d_to_float(position),
                       .mass = (float)mass,
                       .velocity = vec3d_to_float(velocity)};
}

/* Counter-clockwise from above, in the softened field of `mass` at the origin. */
static Vec3d compute_circular_velocity(const InitialConditions *params, Vec3d position, double mass)
{
    double squared_distance = vec3d_dot(position, position) + params->softening * params->softening;
    double angular_speed =
        sqrt(params->gravity * mass / (squared_distance * sqrt(squared_distance)));
    return vec3d_cross((Vec3d){0.0, angular_speed, 0.0}, position);
}

typedef BodyState BodyGenerator(const InitialConditions *params, uint32_t index, RandomStream *rng);

static BodyState make_boid(const InitialConditions *params, [[maybe_unused]] uint32_t index,
                           RandomStream *rng)
{
    return make_body(sample_cube(rng, params->extent), (Vec3d){}, 1.0);
}

static BodyState make_cube_body([[maybe_unused]] const InitialConditions *params,
                                [[maybe_unused]] uint32_t index, RandomStream *rng)
{
    Vec3d position = sample_cube(rng, CUBE_EXTENT);
    return make_body(position, (Vec3d){}, 0.5 + sample_uniform(rng));
}

/* Aarseth, Henon and Wielen's method (1974). */
static BodyState make_plummer_body(const InitialConditions *params, [[maybe_unused]] uint32_t index,
                                   RandomStream *rng)
{
    double root = cbrt(PLUMMER_MASS_CUTOFF * sample_uniform(rng));
    double potential = sqrt(1.0 - root * root); /* relative to the central potential */
    double q, complement;                       /* speed / escape speed, and 1 - q^2 */
    do {
        q = sample_uniform(rng);
        complement = 1.0 - q * q;
    } while (0.1 * sample_uniform(rng) >
             q * q * complement * complement * complement * sqrt(complement));
    double escape_speed = sqrt(2.0 * params->gravity * potential / PLUMMER_SCALE);
    Vec3d position = sample_sphere(rng, PLUMMER_SCALE * root / potential);
    return make_body(position, sample_sphere(rng, q * escape_speed), 1.0 / params->count);
}

static BodyState make_disc_body(const InitialConditions *params, uint32_t index, RandomStream *rng)
{
    if (index == 0)
        return make_body((Vec3d){}, (Vec3d){}, STAR_MASS);
    Vec3d position = sample_cube(rng, DISC_EXTENT);
    position.y = 0.0;
    if (params->ring[1] > 0.0) {
        double inner = params->ring[0] * params->ring[0], outer = params->ring[1] * params->ring[1];
        position = sample_circle(rng, sqrt(inner + (outer - inner) * sample_uniform(rng)));
    }
    return make_body(position, compute_circular_velocity(params, position, STAR_MASS),
                     params->planet_mass);
}

static double compute_disc_mass_fraction(double radius)
{
    double x = radius / GALAXY_SCALE_LENGTH;
    return 1.0 - (1.0 + x) * exp(-x);
}

/* The state of the first galaxy's centre, inbound on a Kepler ellipse; the second's is its
 * negative. */
static void compute_encounter(double gravity, Vec3d *position, Vec3d *velocity)
{
    double latus = ENCOUNTER_PERIAPSIS * (1.0 + ENCOUNTER_ECCENTRICITY);
    double cosine = (latus / ENCOUNTER_SEPARATION - 1.0) / ENCOUNTER_ECCENTRICITY;
    double sine = sqrt(1.0 - cosine * cosine);
    *position = vec3d_scale((Vec3d){cosine, 0.0, sine}, 0.5 * ENCOUNTER_SEPARATION);
    *velocity = vec3d_scale((Vec3d){sine, 0.0, -ENCOUNTER_ECCENTRICITY - cosine},
                            0.5 * sqrt(2.0 * gravity / latus));
}

/* Even and odd indices form the two galaxies, each with its core first. Both are prograde, which
 * produces long tidal tails (Toomre and Toomre, 1972). */
static BodyState make_galaxy_body(const InitialConditions *params, uint32_t index,
                                  RandomStream *rng)
{
    static const double tilts[2] = {15.0 * RADIANS_PER_DEGREE, -25.0 * RADIANS_PER_DEGREE};
    uint32_t galaxy = index % 2, star_count = (params->count + 1 - galaxy) / 2 - 1;
    double core_mass = star_count > 0 ? 1.0 - GALAXY_DISC_MASS : 1.0;
    Vec3d center, drift;
    compute_encounter(params->gravity, &center, &drift);
    center = vec3d_scale(center, galaxy ? -1.0 : 1.0);
    drift = vec3d_scale(drift, galaxy ? -1.0 : 1.0);
    if (index < 2)
        return make_body(center, drift, core_mass);

    double radius;
    do {
        double u = sample_uniform(rng);
        radius = -GALAXY_SCALE_LENGTH * log(u * sample_uniform(rng));
    } while (radius > 1.0);
    double enclosed_fraction = compute_disc_mass_fraction(radius) / compute_disc_mass_fraction(1.0);
    Vec3d position = sample_circle(rng, radius);
    position.y = sample_symmetric(rng, GALAXY_THICKNESS);
    Vec3d velocity = compute_circular_velocity(params, position,
                                               core_mass + GALAXY_DISC_MASS * enclosed_fraction);
    double cosine = cos(tilts[galaxy]), sine = sin(tilts[galaxy]);
    Transform tilt = {.basis = {{1, 0, 0}, {0, cosine, sine}, {0, -sine, cosine}}};
    return make_body(vec3d_add(center, transform_direction(&tilt, position)),
                     vec3d_add(drift, transform_direction(&tilt, velocity)),
                     GALAXY_DISC_MASS / star_count);
}

typedef struct GenerateTask {
    const InitialConditions *params;
    BodyState *bodies;
} GenerateTask;

static void generate_bodies(void *context, size_t begin, size_t end)
{
    static BodyGenerator *const generators[] = {[PRESET_PLUMMER] = make_plummer_body,
                                                [PRESET_DISC] = make_disc_body,
                                                [PRESET_GALAXIES] = make_galaxy_body,
                                                [PRESET_CUBE] = make_cube_body,
                                                [PRESET_FLOCK] = make_boid};
    const GenerateTask *task = context;
    uint64_t key = hash_seed(task->params->seed);
    for (size_t i = begin; i < end; i++)
        task->bodies[i] =
            generators[task->params->preset](task->params, (uint32_t)i, &(RandomStream){key + i});
}

/* Keeps the system from drifting out of view. */
static void move_to_center_of_mass_frame(BodyState *bodies, uint32_t count)
{
    Vec3d moment = {}, momentum = {};
    double mass = 0.0;
    for (uint32_t i = 0; i < count; i++) {
        mass += bodies[i].mass;
        moment =
            vec3d_add(moment, vec3d_scale(vec3d_from_float(bodies[i].position), bodies[i].mass));
        momentum =
            vec3d_add(momentum, vec3d_scale(vec3d_from_float(bodies[i].velocity), bodies[i].mass));
    }
    Vec3 center = vec3d_to_float(vec3d_scale(moment, 1.0 / mass));
    Vec3 drift = vec3d_to_float(vec3d_scale(momentum, 1.0 / mass));
    for (uint32_t i = 0; i < count; i++) {
        bodies[i].position = vec3_sub(bodies[i].position, center);
        bodies[i].velocity = vec3_sub(bodies[i].velocity, drift);
    }
}

BodyState *generate_initial_state(const InitialConditions *params, ThreadPool *thread_pool)
{
    BodyState *bodies = array_allocate(params->count, sizeof *bodies);
    if (!bodies)
        return nullptr;
    parallel_for_ranges(thread_pool, params->count, generate_bodies,
                        &(GenerateTask){params, bodies});
    if (params->preset == PRESET_PLUMMER || params->preset == PRESET_GALAXIES)
        move_to_center_of_mass_frame(bodies, params->count);
    return bodies;
}
