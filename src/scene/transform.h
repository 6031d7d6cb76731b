/* Affine transforms. */
#pragma once

#include "scene/vec3d.h"
#include "util/error.h"

/* Maps p to scale * basis * p + offset. Unless `is_general`, it is a similarity: the columns of
 * `basis` are a rotation's, and a negative scale mirrors. */
typedef struct Transform {
    double scale;
    Vec3d basis[3];
    Vec3d offset;
    bool is_modified, is_general;
} Transform;

Transform transform_identity();

/* From the first three rows of a row-major 4x4 matrix. Fails if it is singular or not finite. */
bool transform_from_matrix(const double matrix[12], Transform *transform, Error *error);

/* Returns the general form, with `scale` multiplied into `basis`. */
Transform transform_expand(const Transform *transform);

/* Returns false unless `transform` preserves angles to within float precision. */
bool transform_to_similarity(const Transform *transform, Transform *similarity);

/* Bounds on the factor by which a length can change. Both are exact for a similarity. */
double transform_compute_min_stretch(const Transform *transform);
double transform_compute_max_stretch(const Transform *transform);

/* Validates a general transform, and makes it a similarity if it is one. */
bool transform_resolve(Transform *transform, Error *error);

/* Each operation applies after the existing transform. */
void transform_scale(Transform *transform, double factor);
void transform_rotate(Transform *transform, int axis, double degrees);
void transform_translate(Transform *transform, Vec3d offset);

/* The result is in the general form, and is not finite if `transform` is singular. */
Transform transform_invert(const Transform *transform);

/* Applies `first`, then `second`. */
Transform transform_compose(const Transform *first, const Transform *second);

static inline bool transform_has_rotation(const Transform *transform)
{
    return transform->basis[0].x != 1.0 || transform->basis[1].y != 1.0;
}

static inline double transform_compute_basis_determinant(const Transform *transform)
{
    const Vec3d *axes = transform->basis;
    return transform->is_general ? vec3d_dot(axes[0], vec3d_cross(axes[1], axes[2])) : 1.0;
}

static inline bool transform_is_mirrored(const Transform *transform)
{
    return transform->scale * transform_compute_basis_determinant(transform) < 0.0;
}

static inline Vec3d transform_compute_cofactors(const Transform *transform, int axis)
{
    return vec3d_cross(transform->basis[(axis + 1) % 3], transform->basis[(axis + 2) % 3]);
}

static inline Vec3d transform_compute_inverse_row(const Transform *transform, int axis)
{
    return vec3d_scale(transform_compute_cofactors(transform, axis),
                       1.0 / (transform->scale * transform_compute_basis_determinant(transform)));
}

static inline Vec3d transform_direction(const Transform *transform, Vec3d v)
{
    const Vec3d *axes = transform->basis;
    return vec3d_add(vec3d_add(vec3d_scale(axes[0], v.x), vec3d_scale(axes[1], v.y)),
                     vec3d_scale(axes[2], v.z));
}

static inline Vec3d transform_vector(const Transform *transform, Vec3d v)
{
    return vec3d_scale(transform_direction(transform, v), transform->scale);
}

static inline Vec3d transform_point(const Transform *transform, Vec3d point)
{
    return vec3d_add(transform_vector(transform, point), transform->offset);
}

/* Maps a unit normal by the inverse transpose, to a unit normal. */
static inline Vec3d transform_normal(const Transform *transform, Vec3d normal)
{
    const double sign =
        copysign(1.0, transform->scale * transform_compute_basis_determinant(transform));
    if (!transform->is_general)
        return vec3d_scale(transform_direction(transform, normal), sign);
    Transform cofactors = {};
    for (int axis = 0; axis < 3; axis++)
        cofactors.basis[axis] = vec3d_scale(transform_compute_cofactors(transform, axis), sign);
    return vec3d_normalize(transform_direction(&cofactors, normal));
}

/* Uses the uniform scale that changes volumes as `transform` does. */
static inline double transform_length(const Transform *transform, double length)
{
    const double scale =
        transform->is_general
            ? transform->scale * cbrt(transform_compute_basis_determinant(transform))
            : transform->scale;
    return fabs(scale) * length;
}

/* Returns the bounds of the transformed corners. */
static inline Aabb3d transform_bounds(const Transform *transform, Aabb3d box)
{
    Aabb3d result = aabb3d_empty();
    for (int i = 0; i < 8 && !aabb3d_is_empty(box); i++) {
        Vec3d corner = {i & 1 ? box.max.x : box.min.x, i & 2 ? box.max.y : box.min.y,
                        i & 4 ? box.max.z : box.min.z};
        result = aabb3d_add_point(result, transform_point(transform, corner));
    }
    return result;
}
