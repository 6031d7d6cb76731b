#include "import/trajectory/bond_geometry.h"

#include "import/trajectory/bonds.h"
#include "util/arrays.h"

#include <stdlib.h>

#define BOND_RADIUS_RATIO 0.45     /* relative to the smallest particle radius */
#define COVALENT_BOND_RADIUS 0.13  /* in angstroms, independent of the elements */
#define OUTLINE_RADIUS_RATIO 0.003 /* relative to the longest edge */

/* Colors that match in the top six bits of each channel share a material. */
enum { TINT_CACHE_SIZE = 1 << 18 };

typedef struct BondBuilder {
    Geometry *result;
    const Mesh *cloud;
    uint32_t base_material;
    uint32_t *tint_cache; /* tint index + 1, or 0 */
    float radius;
} BondBuilder;

static bool append_cylinder(Geometry *geometry, SceneCylinder cylinder)
{
    return ARRAY_APPEND(geometry->cylinders, geometry->cylinder_count, geometry->cylinder_capacity,
                        cylinder);
}

static bool find_or_add_tint(const BondBuilder *builder, uint32_t particle, uint32_t *index)
{
    *index = builder->base_material;
    if (!builder->cloud->colors)
        return true;
    Rgba8 color = builder->cloud->colors[particle];
    uint32_t *slot =
        &builder
             ->tint_cache[(color >> 2 & 63) | (color >> 10 & 63) << 6 | (color >> 18 & 63) << 12];
    if (*slot == 0) {
        Geometry *result = builder->result;
        if (!ARRAY_APPEND(result->tints, result->tint_count, result->tint_capacity, color))
            return false;
        *slot = (uint32_t)result->tint_count;
    }
    *index = *slot - 1;
    return true;
}

static bool add_bond(const BondBuilder *builder, Bond pair)
{
    const Mesh *cloud = builder->cloud;
    SceneCylinder first_half = {cloud->points[pair.first], cloud->points[pair.second],
                                .radius = builder->radius};
    SceneCylinder second_half = first_half;
    if (!find_or_add_tint(builder, pair.first, &first_half.material) ||
        !find_or_add_tint(builder, pair.second, &second_half.material))
        return false;
    if (first_half.material == second_half.material)
        return append_cylinder(builder->result, first_half);
    /* The colors meet at the middle of the visible part of the bond. */
    Vec3d direction = vec3d_sub(second_half.end, first_half.start);
    double radius_difference =
        cloud->radii ? cloud->radii[pair.first] - cloud->radii[pair.second] : 0.0;
    double t = fmin(fmax(0.5 + 0.5 * radius_difference / vec3d_length(direction), 0.1), 0.9);
    first_half.end = second_half.start = vec3d_add(first_half.start, vec3d_scale(direction, t));
    return append_cylinder(builder->result, first_half) &&
           append_cylinder(builder->result, second_half);
}

static double get_bond_radius(const ParticleStyle *style, const Mesh *cloud)
{
    if (style->bond_radius > 0.0)
        return style->bond_radius;
    if (style->radius_source == SOURCE_ELEMENT)
        return COVALENT_BOND_RADIUS * style->radius_scale;
    double min_radius = style->radius;
    for (size_t i = 0; cloud->radii && i < cloud->point_count; i++)
        min_radius = fmin(min_radius, cloud->radii[i]);
    return BOND_RADIUS_RATIO * min_radius;
}

bool make_bond_cylinders(const Particles *particles, const ParticleStyle *style,
                         uint32_t base_material, ThreadPool *thread_pool, Geometry *result,
                         Error *error)
{
    BondList bonds;
    BondBuilder builder = {result, &particles->cloud, base_material,
                           calloc(TINT_CACHE_SIZE, sizeof *builder.tint_cache),
                           (float)get_bond_radius(style, &particles->cloud)};
    if (!builder.tint_cache)
        return error_set_out_of_memory(error);
    bool ok = bonds_find(particles, style->bond_length, thread_pool, &bonds) ||
              error_set_out_of_memory(error);
    if (ok && bonds.exceeds_max_bonds)
        ok = error_set(error,
                       "a particle has more than %d bonds; reduce the bond length or disable bonds",
                       MAX_BONDS_PER_PARTICLE);
    for (size_t i = 0; ok && i < bonds.count; i++)
        ok = add_bond(&builder, bonds.pairs[i]) || error_set_out_of_memory(error);
    if (!ok)
        geometry_free_arrays(result);
    free(bonds.pairs);
    free(builder.tint_cache);
    return ok;
}

bool make_cell_outline(const ParticleCell *cell, uint32_t material, Geometry *result, Error *error)
{
    const Vec3d *edges = cell->edges;
    double radius = 0.0;
    for (int axis = 0; axis < 3; axis++)
        radius = fmax(radius, OUTLINE_RADIUS_RATIO * vec3d_length(edges[axis]));
    for (int i = 0; i < 12; i++) {
        int axis = i / 4;
        Vec3d offset = vec3d_add(vec3d_scale(edges[(axis + 1) % 3], i & 1),
                                 vec3d_scale(edges[(axis + 2) % 3], i >> 1 & 1));
        /* Extended by the radius at each end to close the corners. */
        Vec3d start = vec3d_add(cell->origin, offset),
              extension = vec3d_scale(vec3d_normalize(edges[axis]), radius);
        SceneCylinder edge = {vec3d_sub(start, extension),
                              vec3d_add(vec3d_add(start, edges[axis]), extension), (float)radius,
                              .material = material};
        if (vec3d_length(edges[axis]) > 0.0 && !append_cylinder(result, edge)) {
            geometry_free_arrays(result);
            return error_set_out_of_memory(error);
        }
    }
    return true;
}
