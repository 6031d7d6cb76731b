#include "import/trajectory/style.h"

#include "scene/spacing.h"
#include "util/arrays.h"
#include "util/memory.h"

#include <stdlib.h>

/* Radii as fractions of the spacing. A scan's points overlap to form a closed surface. */
#define TOUCHING_RADIUS_RATIO 0.5
#define OVERLAPPING_RADIUS_RATIO 0.8
#define BONDED_RADIUS_RATIO 0.25

/* Between a crystal's first and second neighbor shells. */
#define FIRST_SHELL_CUTOFF 1.25

/* Atom radius in the ball-and-stick style, in angstroms. */
#define ATOM_RADIUS_BASE 0.15
#define ATOM_RADIUS_PER_COVALENT 0.35

/* Atoms in angstroms are about two covalent radii apart, or more in a gas. */
#define MIN_ATOMIC_RATIO 0.65
#define MAX_ATOMIC_RATIO 4.0

/* Keeps the radius positive when a column's value is 0. */
#define MIN_RADIUS_FRACTION 1e-3f

enum { MAX_MOLECULE_ATOMS = 1500 };

static bool may_use_source(const ParticleStyle *style, AttributeSource selected,
                           AttributeSource source)
{
    return selected == source || (selected == SOURCE_PRESET && style->preset != STYLE_PLAIN);
}

AttributeRequest style_get_attribute_request(const ParticleStyle *style)
{
    bool needs_types = may_use_source(style, style->color_source, SOURCE_TYPE) ||
                       style->radius_source == SOURCE_TYPE;
    return (AttributeRequest){
        .elements = style->preset != STYLE_PLAIN || needs_types ||
                    style->color_source == SOURCE_ELEMENT ||
                    style->radius_source == SOURCE_ELEMENT || style->bonds == TOGGLE_ON,
        .types = needs_types,
        .colors = may_use_source(style, style->color_source, SOURCE_FILE),
        .radii = may_use_source(style, style->radius_source, SOURCE_FILE),
        .columns = {style->columns[QUANTITY_COLOR], style->columns[QUANTITY_RADIUS]}};
}

static void analyze_particles(ResolvedStyle *resolved, const Particles *particles,
                              ThreadPool *thread_pool)
{
    size_t count = particles->cloud.point_count, atom_count = 0, metal_count = 0,
           differing_count = 0;
    double diameter_sum = 0.0;
    for (size_t i = 0; particles->elements && i < count; i++) {
        const Element *atom = element_from_kind(particles->elements[i]);
        differing_count += particles->elements[i] != particles->elements[0];
        atom_count += atom != nullptr;
        metal_count += atom && atom->vdw_radius == 0.0f;
        diameter_sum += atom ? 2.0 * atom->covalent_radius : 0.0;
    }
    double spacing = estimate_point_spacing(&particles->cloud, 1, thread_pool);
    double ratio =
        spacing > 0.0 && atom_count > 0 ? spacing * (double)atom_count / diameter_sum : 1.0;
    resolved->is_resolved = spacing > 0.0;
    resolved->spacing = spacing > 0.0 ? spacing : 1.0 / TOUCHING_RADIUS_RATIO;
    resolved->is_atomic =
        10 * atom_count > 9 * count && ratio >= MIN_ATOMIC_RATIO && ratio <= MAX_ATOMIC_RATIO;
    resolved->is_molecule =
        resolved->is_atomic && count <= MAX_MOLECULE_ATOMS && 3 * metal_count <= 2 * count;
    resolved->has_species = resolved->is_atomic || differing_count > 0;
}

static AttributeSource choose_color_source(const Particles *particles,
                                           const ResolvedStyle *resolved)
{
    if (particles->cloud.colors)
        return SOURCE_FILE;
    if (particles->elements && resolved->has_species)
        return SOURCE_ELEMENT;
    return particles->types ? SOURCE_TYPE : SOURCE_PRESET;
}

static bool validate_source(AttributeSource source, const Particles *particles,
                            const void *file_values, const char *attribute, Error *error)
{
    if (particles->cloud.point_count == 0)
        return true;
    if (source == SOURCE_ELEMENT && !particles->elements)
        return error_set(error, "the file has no elements to derive the %s from", attribute);
    if (source == SOURCE_TYPE && !particles->types && !particles->elements)
        return error_set(error, "the file has no types to derive the %s from", attribute);
    return source != SOURCE_FILE || file_values ||
           error_set(error, "the file has no %s", attribute);
}

bool style_resolve(ParticleStyle *style, const Particles *particles, ResolvedStyle *resolved,
                   ThreadPool *thread_pool, Error *error)
{
    bool is_plain = style->preset == STYLE_PLAIN;
    bool is_covalent = style->bonds == TOGGLE_ON && style->bond_length == 0.0;
    if (!validate_source(style->color_source, particles, particles->cloud.colors, "colors",
                         error) ||
        !validate_source(style->radius_source, particles, particles->cloud.radii, "radii", error) ||
        (is_covalent && !validate_source(SOURCE_ELEMENT, particles, nullptr, "bonds", error)))
        return false;
    if (style->cell == TOGGLE_ON && !particles->cell.is_defined)
        return error_set(error, "the file has no cell to outline");
    if (!resolved->is_resolved && (!is_plain || style->radius_source != SOURCE_CONSTANT))
        analyze_particles(resolved, particles, thread_pool);
    bool is_atomic = resolved->is_atomic && particles->elements;

    if (style->bonds == TOGGLE_PRESET) {
        bool has_bonds = style->preset == STYLE_BALL_AND_STICK ||
                         (style->preset == STYLE_AUTO && resolved->is_molecule && is_atomic);
        style->bonds = has_bonds ? TOGGLE_ON : TOGGLE_OFF;
        style->bond_length = is_atomic ? 0.0 : FIRST_SHELL_CUTOFF * resolved->spacing;
    }
    if (style->cell == TOGGLE_PRESET)
        style->cell = !is_plain && particles->cell.is_defined && particles->cell.contains_particles
                          ? TOGGLE_ON
                          : TOGGLE_OFF;
    if (style->color_source == SOURCE_PRESET)
        style->color_source = is_plain ? SOURCE_CONSTANT : choose_color_source(particles, resolved);
    if (style->radius_source == SOURCE_PRESET && particles->cloud.radii)
        style->radius_source = SOURCE_FILE;
    if (style->radius_source == SOURCE_PRESET)
        style->radius_source = !is_plain && is_atomic ? SOURCE_ELEMENT : SOURCE_CONSTANT;
    if (style->radius == 0.0) {
        double fraction = particles->cloud.colors && !particles->cell.is_defined
                              ? OVERLAPPING_RADIUS_RATIO
                              : TOUCHING_RADIUS_RATIO;
        style->radius =
            resolved->spacing * (style->bonds == TOGGLE_ON ? BONDED_RADIUS_RATIO : fraction);
    }
    return true;
}

static void init_range(ValueRange *range, const double *values, size_t count)
{
    if (range->min != range->max || count == 0)
        return;
    *range = (ValueRange){values[0], values[0]};
    for (size_t i = 1; i < count; i++) {
        range->min = values[i] < range->min ? values[i] : range->min;
        range->max = values[i] > range->max ? values[i] : range->max;
    }
}

static float normalize_to_range(ValueRange range, double value)
{
    double fraction = range.min == range.max ? 0.0 : (value - range.min) / (range.max - range.min);
    return (float)fmin(fmax(fraction, 0.0), 1.0);
}

/* Falls back to elements if the file has no types. The preset's default color is that of type 1. */
static ParticleKind get_kind(const Particles *particles, AttributeSource source, size_t index)
{
    if (source == SOURCE_TYPE && particles->types)
        return particles->types[index];
    return particles->elements && source != SOURCE_PRESET ? particles->elements[index]
                                                          : KIND_FIRST_TYPE + 1;
}

static size_t get_type_number(ParticleKind kind)
{
    return kind >= KIND_FIRST_TYPE ? kind - KIND_FIRST_TYPE : kind;
}

typedef struct StyleContext {
    const ParticleStyle *style;
    Particles *particles;
    ValueRange color_range, radius_range;
    Rgba8 kind_colors[KIND_COUNT];
    float kind_radii[KIND_COUNT];
} StyleContext;

static double get_kind_radius(const ParticleStyle *style, ParticleKind kind)
{
    if (style->radius_source == SOURCE_TYPE) {
        size_t last = style->type_radius_count - 1, index = get_type_number(kind) - 1;
        return style->type_radii[index < last ? index : last];
    }
    const Element *atom = element_from_kind(kind);
    if (!atom)
        return style->radius;
    bool is_ball_and_stick = style->bonds == TOGGLE_ON && style->preset != STYLE_SPACEFILL;
    return is_ball_and_stick ? ATOM_RADIUS_BASE + ATOM_RADIUS_PER_COVALENT * atom->covalent_radius
                             : element_get_spacefill_radius(atom);
}

static void assign_colors(void *context, size_t begin, size_t end)
{
    const StyleContext *styler = context;
    const Particles *particles = styler->particles;
    const double *values = particles->values[QUANTITY_COLOR];
    for (size_t i = begin; i < end; i++)
        particles->cloud.colors[i] =
            values ? color_map_eval(styler->style->color_map,
                                    normalize_to_range(styler->color_range, values[i]))
                   : styler->kind_colors[get_kind(particles, styler->style->color_source, i)];
}

static double get_radius(const StyleContext *styler, size_t index)
{
    const Particles *particles = styler->particles;
    ValueRange output_range = styler->style->radius_between;
    if (styler->style->radius_source == SOURCE_FILE)
        return particles->cloud.radii[index];
    if (styler->style->radius_source != SOURCE_COLUMN)
        return styler->kind_radii[get_kind(particles, styler->style->radius_source, index)];
    double value = particles->values[QUANTITY_RADIUS][index];
    if (output_range.min == output_range.max)
        return value;
    return output_range.min +
           (output_range.max - output_range.min) * normalize_to_range(styler->radius_range, value);
}

static bool assign_radii(const StyleContext *styler, double *result, Error *error)
{
    Mesh *cloud = &styler->particles->cloud;
    if (!cloud->radii && !(cloud->radii = array_allocate(cloud->point_count, sizeof(float))))
        return error_set_out_of_memory(error);
    float max_radius = 0.0f;
    for (size_t i = 0; i < cloud->point_count; i++) {
        cloud->radii[i] = (float)(styler->style->radius_scale * get_radius(styler, i));
        if (cloud->radii[i] < 0.0f)
            return error_set(error,
                             "the radius of particle %zu is %g; expected a value >= 0, or the "
                             "option radius_between",
                             i + 1, cloud->radii[i]);
        max_radius = max_float(max_radius, cloud->radii[i]);
    }
    for (size_t i = 0; i < cloud->point_count; i++)
        cloud->radii[i] = max_float(cloud->radii[i], MIN_RADIUS_FRACTION * max_radius);
    *result = max_radius;
    return true;
}

bool style_apply(ParticleStyle *style, Particles *particles, ResolvedStyle *resolved,
                 ThreadPool *thread_pool, Error *error)
{
    Mesh *cloud = &particles->cloud;
    if (style->color_range.min != style->color_range.max)
        resolved->color_range = style->color_range;
    if (particles->values[QUANTITY_COLOR])
        init_range(&resolved->color_range, particles->values[QUANTITY_COLOR], cloud->point_count);
    if (particles->values[QUANTITY_RADIUS])
        init_range(&resolved->radius_range, particles->values[QUANTITY_RADIUS], cloud->point_count);
    StyleContext styler = {style, particles, resolved->color_range, resolved->radius_range,
                           {0},   {0}};
    for (size_t kind = 0; kind < KIND_COUNT; kind++) {
        styler.kind_colors[kind] = particle_kind_get_color((ParticleKind)kind);
        styler.kind_radii[kind] = (float)get_kind_radius(style, (ParticleKind)kind);
    }
    if (style->color_source != SOURCE_CONSTANT && style->color_source != SOURCE_FILE) {
        cloud->colors = array_allocate(cloud->point_count, sizeof(Rgba8));
        if (!cloud->colors)
            return error_set_out_of_memory(error);
        parallel_for_ranges(thread_pool, cloud->point_count, assign_colors, &styler);
    }
    if (style->radius_source != SOURCE_CONSTANT)
        return assign_radii(&styler, &style->radius, error);
    style->radius *= style->radius_scale;
    return true;
}
