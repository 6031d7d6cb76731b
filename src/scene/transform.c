#include "scene/transform.h"

#include <float.h>

/* Of a basis with unit columns. A smaller determinant is the rounding error of a singular one. */
#define MIN_DETERMINANT 1e-12

/* Accepts a rotation that was rounded to floats or to six decimals. */
#define SIMILARITY_TOLERANCE 2e-6

Transform transform_identity()
{
    return (Transform){.scale = 1.0, .basis = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
}

void transform_scale(Transform *transform, double factor)
{
    transform->scale *= factor;
    transform->offset = vec3d_scale(transform->offset, factor);
    transform->is_modified = true;
}

static Vec3d rotate_about_axis(Vec3d v, int axis, double cosine, double sine)
{
    double input[3], output[3];
    vec3d_store(v, input);
    int first = (axis + 1) % 3, second = (axis + 2) % 3;
    output[axis] = input[axis];
    output[first] = cosine * input[first] - sine * input[second];
    output[second] = sine * input[first] + cosine * input[second];
    return (Vec3d){output[0], output[1], output[2]};
}

void transform_rotate(Transform *transform, int axis, double degrees)
{
    double radians = fmod(degrees, 360.0) * RADIANS_PER_DEGREE;
    double cosine = cos(radians), sine = sin(radians);
    if (fmod(degrees, 90.0) == 0.0) { /* exact, to keep axis-aligned planes aligned */
        cosine = round(cosine);
        sine = round(sine);
    }
    for (int i = 0; i < 3; i++)
        transform->basis[i] = rotate_about_axis(transform->basis[i], axis, cosine, sine);
    transform->offset = rotate_about_axis(transform->offset, axis, cosine, sine);
    transform->is_modified = true;
}

void transform_translate(Transform *transform, Vec3d offset)
{
    transform->offset = vec3d_add(transform->offset, offset);
    transform->is_modified = true;
}

Transform transform_compose(const Transform *first, const Transform *second)
{
    Transform result = {.scale = first->scale * second->scale,
                        .offset = transform_point(second, first->offset),
                        .is_modified = first->is_modified || second->is_modified,
                        .is_general = first->is_general || second->is_general};
    for (int i = 0; i < 3; i++)
        result.basis[i] = transform_direction(second, first->basis[i]);
    return result;
}

Transform transform_expand(const Transform *transform)
{
    Transform result = {1.0, .offset = transform->offset, .is_modified = true, .is_general = true};
    for (int i = 0; i < 3; i++)
        result.basis[i] = vec3d_scale(transform->basis[i], transform->scale);
    return result;
}

bool transform_to_similarity(const Transform *transform, Transform *similarity)
{
    const double factor = cbrt(transform_compute_basis_determinant(transform));
    *similarity =
        (Transform){transform->scale * factor, .offset = transform->offset, .is_modified = true};
    for (int i = 0; i < 3; i++)
        similarity->basis[i] = vec3d_scale(transform->basis[i], 1.0 / factor);
    for (int i = 0; i < 3; i++)
        if (!vec3d_is_within(
                vec3d_sub(transform_compute_cofactors(similarity, i), similarity->basis[i]),
                SIMILARITY_TOLERANCE))
            return false;
    return true;
}

bool transform_resolve(Transform *transform, Error *error)
{
    if (!transform->is_general)
        return true;
    Transform unit = *transform, similarity;
    for (int i = 0; i < 3; i++)
        unit.basis[i] = vec3d_normalize(unit.basis[i]);
    if (!(fabs(transform_compute_basis_determinant(&unit)) > MIN_DETERMINANT) ||
        !isnormal(transform_length(transform, 1.0)) || !vec3d_is_within(transform->offset, DBL_MAX))
        return error_set(error,
                         "expected an invertible transform; its matrix is singular or not finite");
    if (!transform_to_similarity(transform, &similarity))
        return true;
    *transform = similarity;
    for (int i = 0; i < 3; i++) /* one Newton step towards the nearest rotation */
        transform->basis[i] = vec3d_scale(
            vec3d_add(similarity.basis[i], transform_compute_cofactors(&similarity, i)), 0.5);
    return true;
}

bool transform_from_matrix(const double matrix[12], Transform *transform, Error *error)
{
    *transform = (Transform){1.0, .offset = {matrix[3], matrix[7], matrix[11]}, .is_modified = true,
                             .is_general = true};
    for (int i = 0; i < 3; i++)
        transform->basis[i] = (Vec3d){matrix[i], matrix[4 + i], matrix[8 + i]};
    return transform_resolve(transform, error);
}

double transform_compute_min_stretch(const Transform *transform)
{
    if (!transform->is_general)
        return fabs(transform->scale);
    double inverse_norm = 0.0;
    for (int i = 0; i < 3; i++)
        inverse_norm += vec3d_length(transform_compute_inverse_row(transform, i));
    return 1.0 / inverse_norm;
}

double transform_compute_max_stretch(const Transform *transform)
{
    const Vec3d *axes = transform->basis;
    return fabs(transform->scale) *
           (transform->is_general
                ? vec3d_length(axes[0]) + vec3d_length(axes[1]) + vec3d_length(axes[2])
                : 1.0);
}

Transform transform_invert(const Transform *transform)
{
    const Vec3d x = transform_compute_inverse_row(transform, 0),
                y = transform_compute_inverse_row(transform, 1),
                z = transform_compute_inverse_row(transform, 2);
    Transform inverse = {1.0,
                         {{x.x, y.x, z.x}, {x.y, y.y, z.y}, {x.z, y.z, z.z}},
                         .is_modified = true,
                         .is_general = true};
    inverse.offset = vec3d_scale(transform_vector(&inverse, transform->offset), -1.0);
    return inverse;
}
