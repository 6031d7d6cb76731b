#include "scene/framing_target.h"

#include "scene/up_axis.h"

/* A shape is ground if it is this many times the size of everything else. */
#define GROUND_RATIO 5.0

/* Mean radiance over the bounding box's faces above which the target needs no other light. */
#define SELF_LIT_RADIANCE 0.03

enum {
    MAX_GROUND_PASSES = 6,
    MAX_GROUND_TRIANGLES = 2,
    SAMPLED_POINTS = 2048,
    MAX_INSTANCED_SHAPES = 1 << 20,
};

typedef struct SupportQuery {
    Vec3d directions[SUPPORT_DIRECTIONS];
    double lengths[SUPPORT_DIRECTIONS], support[SUPPORT_DIRECTIONS];
    SupportDetail detail;
    double size_limit;
    double max_size; /* among the accepted ground candidates */
} SupportQuery;

static SupportQuery support_query_create(const Scene *scene, const Vec3d *directions,
                                         SupportDetail detail, double size_limit)
{
    SupportQuery query = {.detail = detail, .size_limit = size_limit};
    for (int i = 0; i < SUPPORT_DIRECTIONS; i++) {
        query.directions[i] = y_up_to_file(scene, directions[i]);
        query.lengths[i] = vec3d_length(directions[i]);
        query.support[i] = -INFINITY;
    }
    return query;
}

static inline void support_add_sphere(SupportQuery *query, Vec3d center, double radius)
{
    for (int i = 0; i < SUPPORT_DIRECTIONS; i++) {
        double distance = vec3d_dot(center, query->directions[i]) + radius * query->lengths[i];
        query->support[i] = distance > query->support[i] ? distance : query->support[i];
    }
}

static void support_add_box(SupportQuery *query, Aabb3d box)
{
    for (int i = 0; i < 8 && !aabb3d_is_empty(box); i++)
        support_add_sphere(query,
                           (Vec3d){i & 1 ? box.max.x : box.min.x, i & 2 ? box.max.y : box.min.y,
                                   i & 4 ? box.max.z : box.min.z},
                           0.0);
}

static double get_diagonal_length(Aabb3d box)
{
    return vec3d_length(vec3d_sub(box.max, box.min));
}

/* Filters ground candidates: returns false for a shape at or above the size limit. */
static bool support_accept_size(SupportQuery *query, double size)
{
    if (size >= query->size_limit)
        return false;
    query->max_size = fmax(query->max_size, size);
    return true;
}

static void support_add_mesh(SupportQuery *query, const Geometry *shape)
{
    const Mesh *mesh = &shape->mesh;
    double radius = mesh->triangle_count > 0 ? 0.0 : shape->radius;
    if (mesh->triangle_count > 0 && mesh->triangle_count <= MAX_GROUND_TRIANGLES &&
        !support_accept_size(query, get_diagonal_length(mesh->bounds)))
        return;
    if (query->detail == SUPPORT_BOUNDS) {
        support_add_box(query, aabb3d_expand(mesh->bounds, radius));
        return;
    }
    uint32_t stride = query->detail == SUPPORT_SAMPLED ? mesh->point_count / SAMPLED_POINTS | 1 : 1;
    SupportQuery local_query = *query;
    for (uint32_t i = 0; i < mesh->point_count; i += stride)
        support_add_sphere(&local_query, mesh->points[i], mesh->radii ? mesh->radii[i] : radius);
    *query = local_query;
}

static void support_add_group(SupportQuery *query, const ShapeGroup *group)
{
    for (size_t i = 0; i < group->sphere_count; i++)
        if (support_accept_size(query, 2.0 * group->spheres[i].radius))
            support_add_sphere(query, group->spheres[i].center, group->spheres[i].radius);
    for (size_t i = 0; i < group->quad_count; i++) {
        const SceneQuad *shape = &group->quads[i];
        if (!support_accept_size(query, fmax(vec3d_length(shape->u), vec3d_length(shape->v))))
            continue;
        for (int corner = 0; corner < 4; corner++)
            support_add_sphere(
                query,
                vec3d_add(vec3d_add(shape->corner, vec3d_scale(shape->u, corner & 1)),
                          vec3d_scale(shape->v, corner >> 1)),
                0.0);
    }
    for (size_t i = 0; i < group->geometry_count; i++) {
        const Geometry *geometry = group->geometries[i];
        for (size_t k = 0; k < geometry->cylinder_count; k++) {
            support_add_sphere(query, geometry->cylinders[k].start, geometry->cylinders[k].radius);
            support_add_sphere(query, geometry->cylinders[k].end, geometry->cylinders[k].radius);
        }
        if (geometry->mesh.point_count > 0)
            support_add_mesh(query, geometry);
    }
}

/* Transforms the directions to object space instead of every point to world space. */
static void support_add_instance(SupportQuery *query, const ShapeGroup *prototype,
                                 const SceneInstance *instance, bool use_points)
{
    const Transform *transform = &instance->transform;
    SupportQuery local_query = {.detail = query->detail == SUPPORT_SAMPLED ? SUPPORT_SAMPLED
                                                                           : SUPPORT_EXACT,
                                .size_limit = INFINITY};
    for (int i = 0; i < SUPPORT_DIRECTIONS; i++) {
        Vec3d scaled = vec3d_scale(query->directions[i], transform->scale);
        local_query.directions[i] =
            (Vec3d){vec3d_dot(scaled, transform->basis[0]), vec3d_dot(scaled, transform->basis[1]),
                    vec3d_dot(scaled, transform->basis[2])};
        local_query.lengths[i] = transform->is_general
                                     ? vec3d_length(local_query.directions[i])
                                     : transform_length(transform, query->lengths[i]);
        local_query.support[i] = -INFINITY;
    }
    if (use_points)
        support_add_group(&local_query, prototype);
    else
        support_add_box(&local_query, prototype->stats.full_bounds);
    for (int i = 0; i < SUPPORT_DIRECTIONS; i++)
        query->support[i] =
            fmax(query->support[i],
                 local_query.support[i] + vec3d_dot(transform->offset, query->directions[i]) +
                     fmax(vec3d_dot(instance->motion, query->directions[i]), 0.0));
}

static void support_add_scene(SupportQuery *query, const Scene *scene)
{
    support_add_group(query, &scene->root_group);
    support_add_box(query, scene->bodies.framing_bounds);
    uint64_t instanced_count = 0;
    for (size_t i = 0; i < scene->instance_count; i++)
        if (scene_is_instance_visible(scene, &scene->instances[i]))
            instanced_count +=
                shape_counts_sum(scene->prototypes[scene->instances[i].prototype].stats.counts);
    for (size_t i = 0; i < scene->instance_count; i++)
        if (scene_is_instance_visible(scene, &scene->instances[i]))
            support_add_instance(query, &scene->prototypes[scene->instances[i].prototype],
                                 &scene->instances[i], instanced_count <= MAX_INSTANCED_SHAPES);
    for (size_t i = 0; i < scene->volume_count; i++) {
        const SceneVolume *volume = &scene->volumes[i];
        Aabb3d local_bounds = {vec3d_sub(volume->center, volume->half_extent),
                               vec3d_add(volume->center, volume->half_extent)};
        if (!support_accept_size(
                query, transform_length(&volume->transform, get_diagonal_length(local_bounds))))
            continue;
        if (volume->is_box || volume->transform.is_general)
            support_add_box(query, transform_bounds(&volume->transform, local_bounds));
        else
            support_add_sphere(query, transform_point(&volume->transform, volume->center),
                               transform_length(&volume->transform, volume->half_extent.x));
    }
}

static Aabb3d compute_bounds_below_size(const Scene *scene, double size_limit, double *max_size)
{
    static const Vec3d axes[SUPPORT_DIRECTIONS] = {{-1, 0, 0}, {0, -1, 0}, {0, 0, -1},
                                                   {1, 0, 0},  {0, 1, 0},  {0, 0, 1}};
    SupportQuery query = support_query_create(scene, axes, SUPPORT_BOUNDS, size_limit);
    support_add_scene(&query, scene);
    *max_size = query.max_size;
    const double *support = query.support;
    return (Aabb3d){{-support[0], -support[1], -support[2]}, {support[3], support[4], support[5]}};
}

FramingTarget target_find(const Scene *scene)
{
    double max_size = 0.0;
    FramingTarget target = {scene, INFINITY, compute_bounds_below_size(scene, INFINITY, &max_size),
                            false};
    for (int i = 0; i < MAX_GROUND_PASSES && max_size > 0.0; i++) {
        double ground_size = max_size;
        Aabb3d inner_bounds = compute_bounds_below_size(scene, 0.5 * ground_size, &max_size);
        if (aabb3d_is_empty(inner_bounds) || get_diagonal_length(inner_bounds) == 0.0)
            break;
        if (GROUND_RATIO * get_diagonal_length(inner_bounds) < ground_size) {
            target = (FramingTarget){scene, 0.5 * ground_size, inner_bounds, false};
            if (GROUND_RATIO * max_size < get_diagonal_length(inner_bounds))
                break; /* no remaining shape is large enough to be ground */
        }
    }
    if (aabb3d_is_empty(target.bounds))
        target.bounds = (Aabb3d){};
    target.is_empty = get_diagonal_length(target.bounds) == 0.0;
    if (target.is_empty)
        target.bounds = aabb3d_expand(target.bounds, 1.0);
    return target;
}

void target_compute_support(const FramingTarget *target, SupportDetail detail,
                            const Vec3d directions[SUPPORT_DIRECTIONS],
                            double support[SUPPORT_DIRECTIONS])
{
    SupportQuery query =
        support_query_create(target->scene, directions, detail, target->size_limit);
    support_add_scene(&query, target->scene);
    if (target->is_empty)
        support_add_sphere(&query, y_up_to_file(target->scene, target_get_center(target)), 1.0);
    memcpy(support, query.support, sizeof query.support);
}

/* Emission maps are mostly dark, so they are ignored. */
static double get_emitted_radiance(const Scene *scene, uint32_t material_index)
{
    const Material *material = &scene->materials[material_index];
    if (material->kind == MATERIAL_LIGHT)
        return vec3_sum(material->color) / 3.0;
    if (material->emitting_sides == 0 || material->params_index == 0)
        return 0.0;
    const MaterialParams *params = &scene->material_params[material->params_index - 1];
    return params->textures[SLOT_EMISSION] ? 0.0 : vec3_sum(params->emission) / 3.0;
}

static double compute_mesh_area(const Mesh *mesh)
{
    double area = 0.0;
    for (uint32_t i = 0; i < mesh->triangle_count; i++) {
        const uint32_t *vertex = mesh->triangles[i].vertex;
        Vec3d corner = mesh->points[vertex[0]];
        area += 0.5 * vec3d_length(vec3d_cross(vec3d_sub(mesh->points[vertex[1]], corner),
                                               vec3d_sub(mesh->points[vertex[2]], corner)));
    }
    return area;
}

bool target_is_self_lit(const FramingTarget *target)
{
    const ShapeGroup *group = &target->scene->root_group;
    double power = 0.0;
    for (size_t i = 0; i < group->geometry_count; i++) {
        double radiance = get_emitted_radiance(target->scene, group->geometries[i]->material);
        power += radiance > 0.0 ? radiance * compute_mesh_area(&group->geometries[i]->mesh) : 0.0;
    }
    Vec3d size = vec3d_sub(target->bounds.max, target->bounds.min);
    return power > SELF_LIT_RADIANCE * 2.0 * (size.x * size.y + size.y * size.z + size.z * size.x);
}
