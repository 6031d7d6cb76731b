/* Barnes-Hut cells, which approximate distant bodies by their monopole and quadrupole moments. */
#pragma once

#include "demos/nbody/pair.h"
#include "demos/nbody/tree.h"

enum { TREE_LEAF_BODIES = 12 };

/* 3 times the mass-weighted mean of x xT, with x relative to the centre. Softening needs the
 * trace. */
typedef struct SecondMoments {
    Vec3 diagonal;     /* xx, yy, zz */
    Vec3 off_diagonal; /* yz, zx, xy */
} SecondMoments;

typedef struct Multipole {
    Vec3 center;
    float mass;
    SecondMoments quadrupole;
    float half_trace;
    float radius; /* bounds the bodies' distance from the centre */
} __attribute__((aligned(16))) Multipole;

typedef struct TreeCell {
    Multipole moments;
    float opening_radius_squared; /* negative if the cell is never opened */
    uint32_t count;               /* of bodies */
    uint32_t child_index;         /* a leaf's first body, else the pair of children */
} TreeCell;
static_assert(sizeof(TreeCell) == 64, "a cell must fill one cache line");

typedef struct TreeBounds {
    Vec3 low, high;
} TreeBounds;

TR_HOST_DEVICE TreeBounds tree_bounds_from_point(Vec3 point)
{
    TreeBounds bounds = {point, point};
    return bounds;
}

TR_HOST_DEVICE TreeBounds tree_bounds_union(TreeBounds a, TreeBounds b)
{
    TreeBounds result = {vec3_min(a.low, b.low), vec3_max(a.high, b.high)};
    return result;
}

TR_HOST_DEVICE TreeBounds tree_bounds_from_points(const PointMass *points, uint32_t count)
{
    TreeBounds bounds = tree_bounds_from_point(points[0].position);
    for (uint32_t i = 1; i < count; i++)
        bounds = tree_bounds_union(bounds, tree_bounds_from_point(points[i].position));
    return bounds;
}

/* Moments */

TR_HOST_DEVICE float compute_mass_fraction(float mass, float total_mass)
{
    return total_mass > 0.0f ? mass / total_mass : 0.0f;
}

/* Adds the second moments and radius of `child` to `parent`, whose mass and centre are set. */
TR_HOST_DEVICE void multipole_accumulate(Multipole *parent, Multipole child)
{
    const Vec3 x = vec3_sub(child.center, parent->center);
    const Vec3 diagonal = vec3_add_scaled(child.quadrupole.diagonal, vec3_mul(x, x), 3.0f);
    const Vec3 off_diagonal = vec3_add_scaled(child.quadrupole.off_diagonal,
                                              vec3_make(x.y * x.z, x.z * x.x, x.x * x.y), 3.0f);
    const float weight = compute_mass_fraction(child.mass, parent->mass);
    parent->quadrupole.diagonal = vec3_add_scaled(parent->quadrupole.diagonal, diagonal, weight);
    parent->quadrupole.off_diagonal =
        vec3_add_scaled(parent->quadrupole.off_diagonal, off_diagonal, weight);
    parent->half_trace = 0.5f * vec3_sum(parent->quadrupole.diagonal);
    if (child.mass > 0.0f)
        parent->radius = max_float(parent->radius, vec3_length(x) + child.radius);
}

TR_HOST_DEVICE Multipole multipole_from_point(Vec3 position, float mass)
{
    Multipole point = {position, mass, {vec3_splat(0.0f), vec3_splat(0.0f)}, 0.0f, 0.0f};
    return point;
}

/* The centre is an offset from one body, so coincident bodies have exactly their own centre. */
TR_HOST_DEVICE Multipole multipole_from_points(const PointMass *points, uint32_t count)
{
    float mass = 0.0f;
    uint32_t heaviest = 0;
    for (uint32_t i = 0; i < count; i++) {
        mass += points[i].mass;
        heaviest = points[i].mass > points[heaviest].mass ? i : heaviest;
    }
    const Vec3 origin = points[heaviest].position;
    Vec3 shift = vec3_splat(0.0f);
    for (uint32_t i = 0; i < count; i++)
        shift = vec3_add_scaled(shift, vec3_sub(points[i].position, origin),
                                compute_mass_fraction(points[i].mass, mass));
    Multipole total = multipole_from_point(vec3_add(origin, shift), mass);
    for (uint32_t i = 0; i < count; i++)
        multipole_accumulate(&total, multipole_from_point(points[i].position, points[i].mass));
    return total;
}

/* `bounds` contains the bodies of both. */
TR_HOST_DEVICE Multipole multipole_merge(Multipole a, Multipole b, TreeBounds bounds)
{
    const float mass = a.mass + b.mass;
    const Vec3 heavier = vec3_select(a.mass >= b.mass, a.center, b.center);
    const Vec3 lighter = vec3_select(a.mass >= b.mass, b.center, a.center);
    const Vec3 center = vec3_add_scaled(heavier, vec3_sub(lighter, heavier),
                                        compute_mass_fraction(min_float(a.mass, b.mass), mass));
    Multipole total = multipole_from_point(center, mass);
    multipole_accumulate(&total, a);
    multipole_accumulate(&total, b);
    const Vec3 corner = vec3_max(vec3_sub(bounds.high, center), vec3_sub(center, bounds.low));
    total.radius = min_float(total.radius, vec3_length(corner));
    return total;
}

/* The opening criterion */

TR_HOST_DEVICE float tree_get_theta(const GravityRules *rules)
{
    return rules->theta > 0.0f ? min_float(rules->theta, TREE_MAX_THETA) : TREE_DEFAULT_THETA;
}

/* A cell of radius 0 is exact at any distance. */
TR_HOST_DEVICE TreeCell tree_cell_make(Multipole moments, float theta, uint32_t count,
                                       uint32_t child_index)
{
    const float opening_radius = moments.radius / theta;
    TreeCell cell = {moments, moments.radius > 0.0f ? opening_radius * opening_radius : -1.0f,
                     count, child_index};
    return cell;
}

/* What a traversal does with a cell. At most one member is true; none for a massless cell. */
typedef struct OpeningDecision {
    bool use_multipole, open_leaf, open_children;
} OpeningDecision;

/* One decision applies to every body in `group_bounds`. NaN opens no cell, so it cannot slow a
 * traversal. */
TR_HOST_DEVICE OpeningDecision tree_cell_test_opening(const TreeCell *cell, TreeBounds group_bounds)
{
    const Vec3 center = cell->moments.center;
    const Vec3 offset =
        vec3_sub(center, vec3_min(vec3_max(center, group_bounds.low), group_bounds.high));
    const bool must_open = vec3_dot(offset, offset) <= cell->opening_radius_squared;
    const bool is_leaf = cell->count <= TREE_LEAF_BODIES;
    const bool has_mass = cell->moments.mass != 0.0f;
    OpeningDecision decision = {(bool)(has_mass & !must_open), (bool)(must_open & is_leaf),
                                (bool)(must_open & !is_leaf)};
    return decision;
}

/* Accelerations: `offset` and `inverse_distance` are as in pair.h. */

TR_HOST_DEVICE Acceleration acceleration_add_body(Acceleration sum, Vec3 offset,
                                                  float inverse_distance, float mass,
                                                  bool with_potential)
{
    sum.vector = pair_add_acceleration(sum.vector, offset, inverse_distance, mass);
    if (with_potential)
        sum.potential = pair_add_potential(sum.potential, offset, inverse_distance, mass);
    return sum;
}

/* The softened pair force, expanded to second order about the centre of mass. The terms are ratios
 * of lengths, because the seventh power of a distance would overflow a float. */
TR_HOST_DEVICE Acceleration acceleration_add_multipole(Acceleration sum, Vec3 offset,
                                                       float inverse_distance,
                                                       const Multipole *moments,
                                                       bool with_potential)
{
    const float inverse_squared = inverse_distance * inverse_distance;
    const Vec3 e = vec3_scale(offset, inverse_squared);
    const Vec3 diagonal = moments->quadrupole.diagonal,
               off_diagonal = moments->quadrupole.off_diagonal;
    const Vec3 q_e = vec3_make(vec3_dot(vec3_make(diagonal.x, off_diagonal.z, off_diagonal.y), e),
                               vec3_dot(vec3_make(off_diagonal.z, diagonal.y, off_diagonal.x), e),
                               vec3_dot(vec3_make(off_diagonal.y, off_diagonal.x, diagonal.z), e));
    const float e_q_e = vec3_dot(q_e, e);
    const float radial = mul_add(2.5f, e_q_e, mul_add(-moments->half_trace, inverse_squared, 1.0f));
    sum.vector =
        pair_add_acceleration(sum.vector, vec3_add_scaled(vec3_negate(q_e), offset, radial),
                              inverse_distance, moments->mass);
    if (with_potential) {
        const float potential_factor =
            mul_add(0.5f, e_q_e, mul_add(moments->half_trace * (-1.0f / 3), inverse_squared, 1.0f));
        sum.potential = pair_add_potential(sum.potential, offset, inverse_distance,
                                           moments->mass * potential_factor);
    }
    return sum;
}
