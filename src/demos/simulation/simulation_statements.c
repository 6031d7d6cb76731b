#include "demos/simulation/simulation_statements.h"

#include "demos/simulation/body_file.h"
#include "demos/simulation/initial_conditions.h"
#include "demos/simulation/palette.h"
#include "demos/simulation/simulation_source.h"
#include "import/text/shape_statements.h"
#include "scene/default_radius.h"

#include <limits.h>

enum { DEFAULT_FRAMES = 300, MAX_STEPS = 1000000 };

#define UNSET UINT32_MAX
#define BOID_RADIUS 0.5
#define PLANET_MASS 3e8
#define STAR_RADIUS_RATIO 5.0
#define BODY_RADIUS_RATIO 0.4 /* relative to a particle's, because gravity clusters bodies */

static const NumberRange length_range = {1e-9, 1e9, "a length from 1e-9 to 1e9"};
static const NumberRange speed_range = {0.0, 1e18, "a speed from 0 to 1e18"};
static const NumberRange mass_range = {1e-30, 1e38, "a mass from 1e-30 to 1e38"};

/* Defaults for each nbody preset. The last row is for file input. */
static const struct PresetDefaults {
    const char *keyword;
    float gravity, softening, dt;
    uint32_t star_count;
    double framing_extent; /* half-size of the region to frame; 0 for all bodies */
} presets[] = {
    [PRESET_PLUMMER] = {"plummer", 1.0f, 0.05f, 0.025f, 1, 1.5},
    [PRESET_DISC] = {"disc", 6.67384e-11f, 1.0f, 0.2f, 1, 0.0},
    [PRESET_GALAXIES] = {"galaxies", 1.0f, 0.15f, 0.02f, 2, 0.0},
    [PRESET_CUBE] = {"cube", 1.0f, 0.1f, 0.01f, 1, 0.0},
    {nullptr, 1.0f, 0.0f, 0.01f, 1, 0.0},
};
enum { NAMED_PRESET_COUNT = TR_COUNT_OF(presets) - 1 };

/* A partially parsed simulation statement. */
typedef struct SimulationDesc {
    Simulation simulation;
    SceneBodies bodies;
    ShapeAttributes attributes;
    InitialConditions initial;
    char path[PATH_MAX]; /* empty without a file */
    uint32_t file_frame, frame_count, preset;
    bool has_star;
} SimulationDesc;

static bool parse_count(Parser *p, void *target)
{
    return parse_integer(p, 1, SCENE_MAX_BODIES, target);
}

static bool parse_steps(Parser *p, void *target)
{
    return parse_integer(p, 1, MAX_STEPS, target);
}

static bool parse_frame(Parser *p, void *target)
{
    return parse_integer(p, 0, SCENE_MAX_FRAME, target);
}

static bool parse_frame_count(Parser *p, void *target)
{
    return parse_integer(p, 1, SCENE_MAX_FRAME, target);
}

static bool parse_seed(Parser *p, void *target)
{
    uint32_t seed = 0;
    bool ok = parse_integer(p, 0, UINT32_MAX, &seed);
    *(uint64_t *)target = seed;
    return ok;
}

static bool parse_dt(Parser *p, void *target)
{
    return parse_float_in(p, (NumberRange){1e-18, 1e18, "a time from 1e-18 to 1e18"}, target);
}

static bool parse_choice(Parser *p, KeywordTable table, const char *label, uint32_t *choice)
{
    int row = parse_keyword(p, table, label);
    *choice = (uint32_t)row;
    return row >= 0;
}

static bool parse_coloring(Parser *p, void *target)
{
    static const char *const kinds[] = {[COLOR_BY_MATERIAL] = "material",
                                        [COLOR_BY_SPEED] = "speed",
                                        [COLOR_BY_HEADING] = "heading"};
    BodyStyle *style = target;
    if (!parse_choice(p, KEYWORD_TABLE(kinds), "a colour source", &style->coloring))
        return false;
    if (style->coloring != COLOR_BY_SPEED || !parser_has_number(p))
        return true;
    if (!parse_float_in(p, speed_range, &style->min_speed) ||
        !parse_float_in(p, speed_range, &style->max_speed))
        return false;
    return style->min_speed < style->max_speed ||
           error_set(p->error, "expected the minimum speed first, then a greater maximum");
}

/* Parses the rest of the line: shape options, common simulation options and `extra`. */
static bool parse_simulation(Parser *p, const StatementOption *extra, size_t extra_count,
                             SimulationDesc *desc)
{
    if (p->scene->bodies.source)
        return error_set(p->error, "a scene may have only one flock or nbody");
    Simulation *simulation = &desc->simulation;
    simulation->steps_per_frame = 1;
    desc->frame_count = DEFAULT_FRAMES;
    desc->file_frame = UNSET;
    desc->initial.seed = p->context->seed;
    const StatementOption common_options[] = {
        {"count", OPTION_OPTIONAL, parse_count, &desc->initial.count},
        {"seed", OPTION_OPTIONAL, parse_seed, &desc->initial.seed},
        {"file", OPTION_OPTIONAL, parse_path, desc->path},
        {"frame", OPTION_OPTIONAL, parse_frame, &desc->file_frame},
        {"steps", OPTION_OPTIONAL, parse_steps, &simulation->steps_per_frame},
        {"frames", OPTION_OPTIONAL, parse_frame_count, &desc->frame_count},
        {"radius", OPTION_OPTIONAL, parse_length, &desc->bodies.radius},
        {"color", OPTION_OPTIONAL, parse_coloring, &desc->bodies.style},
    };
    StatementOption options[MAX_SHAPE_OPTIONS];
    size_t count =
        options_concat(options, common_options, TR_COUNT_OF(common_options), extra, extra_count);
    if (!parse_shape(p, options, count, &desc->attributes))
        return false;
    if ((desc->initial.count > 0) == (desc->path[0] != '\0'))
        return error_set(p->error, "expected either count or file for the initial conditions");
    return desc->file_frame == UNSET || desc->path[0] ||
           error_set(p->error, "frame chooses a frame of a file; did you mean \"frames\"?");
}

static bool create_bodies(Parser *p, SimulationDesc *desc)
{
    Simulation *simulation = &desc->simulation;
    if (desc->path[0])
        return body_file_read(desc->path, desc->file_frame == UNSET ? 0 : desc->file_frame,
                              p->context->thread_pool, simulation, p->error);
    simulation->count = desc->initial.count;
    simulation->initial_bodies = generate_initial_state(&desc->initial, p->context->thread_pool);
    return simulation->initial_bodies || error_set_out_of_memory(p->error);
}

static bool add_bodies(Parser *p, SimulationDesc *desc)
{
    Scene *scene = p->scene;
    SceneBodies *bodies = &desc->bodies;
    bodies->material = desc->attributes.material;
    bodies->count = desc->simulation.count;
    bodies->initial_states = desc->simulation.initial_bodies;
    bodies->has_masses = desc->simulation.kind == SIMULATION_NBODY;
    bodies->source = simulation_source_create(desc->simulation, desc->frame_count - 1, p->error);
    return bodies->source &&
           scene_add_bodies(scene, *bodies, &desc->attributes.transform, p->error) &&
           palette_add_materials(scene, bodies->material, &scene->bodies.style, p->error);
}

static bool parse_steering_term(Parser *p, void *target)
{
    SteeringTerm *term = target;
    return parse_float_in(p, length_range, &term->distance) &&
           parse_float_in(p, (NumberRange){0.0, 1e6, "a weight from 0 to 1e6"}, &term->weight);
}

static bool parse_extent(Parser *p, void *target)
{
    return parse_float_in(p, length_range, target);
}

static bool parse_max_speed(Parser *p, void *target)
{
    return parse_float_in(p, (NumberRange){1e-9, 1e9, "a speed from 1e-9 to 1e9"}, target);
}

static bool parse_search(Parser *p, void *target)
{
    static const char *const kinds[] = {
        [SEARCH_NAIVE] = "naive", [SEARCH_SCATTERED] = "scattered", [SEARCH_COHERENT] = "coherent"};
    return parse_choice(p, KEYWORD_TABLE(kinds), "a kind of search", target);
}

static bool parse_cells(Parser *p, void *target)
{
    static const char *const keywords[] = {"auto", "8", "27"};
    static const uint32_t counts[] = {0, 8, 27};
    uint32_t row = 0;
    if (!parse_choice(p, KEYWORD_TABLE(keywords), "a number of cells", &row))
        return false;
    *(uint32_t *)target = counts[row];
    return true;
}

bool parse_flock(Parser *p)
{
    SimulationDesc desc = {.simulation.kind = SIMULATION_FLOCK,
                           .bodies.radius = BOID_RADIUS,
                           .initial.preset = PRESET_FLOCK};
    Simulation *simulation = &desc.simulation;
    FlockRules *rules = &simulation->flock;
    *rules = (FlockRules){.cohesion = {5.0f, 0.01f},
                          .separation = {3.0f, 0.1f},
                          .alignment = {5.0f, 0.1f},
                          .half_extent = 100.0f,
                          .max_speed = 1.0f,
                          .dt = 0.2f,
                          .search = SEARCH_COHERENT};
    const StatementOption options[] = {
        {"extent", OPTION_OPTIONAL, parse_extent, &rules->half_extent},
        {"cohesion", OPTION_OPTIONAL, parse_steering_term, &rules->cohesion},
        {"separation", OPTION_OPTIONAL, parse_steering_term, &rules->separation},
        {"alignment", OPTION_OPTIONAL, parse_steering_term, &rules->alignment},
        {"speed", OPTION_OPTIONAL, parse_max_speed, &rules->max_speed},
        {"dt", OPTION_OPTIONAL, parse_dt, &rules->dt},
        {"search", OPTION_OPTIONAL, parse_search, &rules->search},
        {"cells", OPTION_OPTIONAL, parse_cells, &rules->search_cell_count},
    };
    if (!parse_simulation(p, options, TR_COUNT_OF(options), &desc))
        return false;
    desc.initial.extent = rules->half_extent;
    if (!create_bodies(p, &desc))
        return false;
    if (desc.bodies.style.max_speed == 0.0f)
        desc.bodies.style.max_speed = rules->max_speed;
    desc.bodies.framing_bounds = aabb3d_expand((Aabb3d){}, rules->half_extent);
    return add_bodies(p, &desc);
}

static bool parse_preset(Parser *p, void *target)
{
    return parse_choice(p, (KeywordTable){presets, NAMED_PRESET_COUNT, sizeof presets[0]},
                        "a start", target);
}

static bool parse_gravity(Parser *p, void *target)
{
    return parse_float_in(p, (NumberRange){0.0, 1e18, "a constant from 0 to 1e18"}, target);
}

static bool parse_softening(Parser *p, void *target)
{
    return parse_float_in(p, (NumberRange){0.0, 1e18, "a length from 0 to 1e18"}, target);
}

static bool parse_method(Parser *p, void *target)
{
    static const char *const kinds[] = {
        [GRAVITY_AUTO] = "auto", [GRAVITY_DIRECT] = "direct", [GRAVITY_TREE] = "tree"};
    return parse_choice(p, KEYWORD_TABLE(kinds), "a method", target);
}

static bool parse_theta(Parser *p, void *target)
{
    return parse_float_in(p, (NumberRange){0.01, 1.0, "an opening angle from 0.01 to 1"}, target);
}

static bool parse_mass(Parser *p, void *target)
{
    return parse_double_in(p, mass_range, target);
}

static bool parse_ring(Parser *p, void *target)
{
    double *ring = target;
    if (!parse_double_in(p, length_range, &ring[0]) || !parse_double_in(p, length_range, &ring[1]))
        return false;
    return ring[0] <= ring[1] ||
           error_set(p->error, "expected the ring's inner radius, then its outer");
}

static bool parse_star(Parser *p, void *target)
{
    SimulationDesc *desc = target;
    desc->has_star = true;
    return parse_material_name(p, &desc->bodies.star_material) &&
           (!parser_has_number(p) || parse_length(p, &desc->bodies.star_radius));
}

/* Selects the preset and fills in unspecified parameters; nullptr if the options conflict. */
static const struct PresetDefaults *resolve_preset(SimulationDesc *desc, Error *error)
{
    InitialConditions *initial = &desc->initial;
    if (desc->path[0] && desc->preset != UNSET) {
        error_set(error, "expected either start or file, found both");
        return nullptr;
    }
    if (desc->preset != PRESET_DISC && (initial->planet_mass > 0.0 || initial->ring[1] > 0.0)) {
        error_set(error, "planet_mass and ring require start disc");
        return nullptr;
    }
    initial->preset = desc->preset == UNSET ? PRESET_PLUMMER : (Preset)desc->preset;
    const struct PresetDefaults *defaults =
        &presets[desc->path[0] ? NAMED_PRESET_COUNT : initial->preset];
    GravityRules *rules = &desc->simulation.gravity;
    if (rules->constant < 0.0f)
        rules->constant = defaults->gravity;
    if (rules->softening < 0.0f)
        rules->softening = defaults->softening;
    /* Scale dt so that a preset's orbital period in steps is independent of the constant. */
    bool is_scaled = !desc->path[0] && rules->constant > 0.0f;
    if (rules->dt == 0.0f)
        rules->dt =
            defaults->dt * (is_scaled ? sqrtf(defaults->gravity) / sqrtf(rules->constant) : 1.0f);
    initial->gravity = rules->constant;
    initial->softening = rules->softening;
    if (initial->planet_mass == 0.0)
        initial->planet_mass = PLANET_MASS;
    return defaults;
}

/* Twice the RMS speed, or the free-fall speed if all bodies are at rest. */
static float estimate_max_speed(const Simulation *simulation, Aabb3d bounds)
{
    double sum_of_squares = 0.0, mass = 0.0;
    for (uint32_t i = 0; i < simulation->count; i++) {
        Vec3d velocity = vec3d_from_float(simulation->initial_bodies[i].velocity);
        sum_of_squares += vec3d_dot(velocity, velocity);
        mass += simulation->initial_bodies[i].mass;
    }
    double size = vec3d_length(vec3d_sub(bounds.max, bounds.min));
    double mean_square = sum_of_squares > 0.0
                             ? sum_of_squares / simulation->count
                             : 4.0 * simulation->gravity.constant * mass / fmax(size, 1e-18);
    return (float)fmin(fmax(2.0 * sqrt(mean_square), 1e-18), speed_range.max);
}

static void resolve_style(SimulationDesc *desc, const struct PresetDefaults *defaults)
{
    SceneBodies *bodies = &desc->bodies;
    const Simulation *simulation = &desc->simulation;
    bodies->count = simulation->count;
    bodies->initial_states = simulation->initial_bodies;
    Transform identity = transform_identity();
    bodies->framing_bounds = defaults->framing_extent > 0.0
                                 ? aabb3d_expand((Aabb3d){}, defaults->framing_extent)
                                 : compute_body_bounds(bodies, &identity);
    Mesh points = {.point_count = simulation->count, .bounds = bodies->framing_bounds};
    if (bodies->radius == 0.0)
        bodies->radius = BODY_RADIUS_RATIO * compute_default_radius(&points);
    if (bodies->style.coloring == COLOR_BY_SPEED && bodies->style.max_speed == 0.0f)
        bodies->style.max_speed = estimate_max_speed(simulation, bodies->framing_bounds);
    if (!desc->has_star)
        return;
    bodies->style.first_colored_body = min_u32(defaults->star_count, simulation->count);
    if (bodies->star_radius == 0.0 && bodies->radius_mass == 0.0)
        bodies->star_radius = STAR_RADIUS_RATIO * bodies->radius;
}

bool parse_nbody(Parser *p)
{
    SimulationDesc desc = {.simulation.kind = SIMULATION_NBODY, .preset = UNSET};
    GravityRules *rules = &desc.simulation.gravity;
    *rules = (GravityRules){.constant = -1.0f, .softening = -1.0f, .method = GRAVITY_AUTO};
    const StatementOption options[] = {
        {"start", OPTION_OPTIONAL, parse_preset, &desc.preset},
        {"gravity", OPTION_OPTIONAL, parse_gravity, &rules->constant},
        {"softening", OPTION_OPTIONAL, parse_softening, &rules->softening},
        {"dt", OPTION_OPTIONAL, parse_dt, &rules->dt},
        {"method", OPTION_OPTIONAL, parse_method, &rules->method},
        {"theta", OPTION_OPTIONAL, parse_theta, &rules->theta},
        {"planet_mass", OPTION_OPTIONAL, parse_mass, &desc.initial.planet_mass},
        {"ring", OPTION_OPTIONAL, parse_ring, desc.initial.ring},
        {"radius_mass", OPTION_OPTIONAL, parse_mass, &desc.bodies.radius_mass},
        {"star", OPTION_OPTIONAL, parse_star, &desc},
    };
    if (!parse_simulation(p, options, TR_COUNT_OF(options), &desc))
        return false;
    const struct PresetDefaults *defaults = resolve_preset(&desc, p->error);
    if (!defaults || !create_bodies(p, &desc))
        return false;
    resolve_style(&desc, defaults);
    return add_bodies(p, &desc);
}
