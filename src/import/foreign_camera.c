#include "import/foreign_camera.h"

bool is_camera_z_up(const Transform *camera_to_world)
{
    const Vec3d up = transform_vector(camera_to_world, (Vec3d){0, 1, 0}),
                right = vec3d_normalize(camera_to_world->basis[0]);
    return up.z > 0.0 &&
           (fabs(right.y) > 0.01 ? fabs(right.y) > fabs(right.z) : up.z > 2.0 * fabs(up.y));
}

typedef struct DepthMean {
    Vec3d from, forward;
    double log_sum, count;
} DepthMean;

static void add_depth(DepthMean *mean, Vec3d point)
{
    const double depth = vec3d_dot(vec3d_sub(point, mean->from), mean->forward);
    if (depth > 1e-9 * vec3d_length(mean->from) + 1e-12) {
        mean->log_sum += log(depth);
        mean->count++;
    }
}

double estimate_target_distance(const Scene *scene, Vec3d from, Vec3d forward)
{
    const ShapeGroup *root = &scene->root_group;
    DepthMean mean = {from, .forward = forward};
    for (size_t i = 0; i < root->sphere_count; i++)
        add_depth(&mean, root->spheres[i].center);
    for (const SceneQuad *quad = root->quads; quad < root->quads + root->quad_count; quad++)
        add_depth(&mean, vec3d_add(quad->corner, vec3d_scale(vec3d_add(quad->u, quad->v), 0.5)));
    for (size_t i = 0; i < root->geometry_count; i++) {
        const Aabb3d bounds = root->geometries[i]->stats.full_bounds;
        add_depth(&mean, vec3d_scale(vec3d_add(bounds.min, bounds.max), 0.5));
    }
    for (const SceneInstance *instance = scene->instances;
         instance < scene->instances + scene->instance_count; instance++) {
        const Aabb3d bounds = scene->prototypes[instance->prototype].stats.full_bounds;
        add_depth(&mean, transform_point(&instance->transform,
                                         vec3d_scale(vec3d_add(bounds.min, bounds.max), 0.5)));
    }
    return mean.count > 0 ? exp(mean.log_sum / mean.count) : fmax(1.0, 1e-3 * vec3d_length(from));
}
