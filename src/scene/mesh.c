#include "scene/mesh.h"

#include "util/arrays.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct BoundsTask {
    Mesh *mesh;
    pthread_mutex_t lock;
} BoundsTask;

static void accumulate_bounds(void *context, size_t begin, size_t end)
{
    BoundsTask *task = context;
    Aabb3d bounds = aabb3d_empty();
    for (size_t i = begin; i < end; i++)
        bounds = aabb3d_add_point(bounds, task->mesh->points[i]);
    pthread_mutex_lock(&task->lock);
    task->mesh->bounds = aabb3d_union(task->mesh->bounds, bounds);
    pthread_mutex_unlock(&task->lock);
}

void mesh_update_bounds(Mesh *mesh, ThreadPool *thread_pool)
{
    BoundsTask task = {mesh, PTHREAD_MUTEX_INITIALIZER};
    mesh->bounds = aabb3d_empty();
    parallel_for_ranges(thread_pool, mesh->point_count, accumulate_bounds, &task);
}

typedef struct TransformTask {
    Mesh *mesh;
    Transform transform;
} TransformTask;

static void transform_points(void *context, size_t begin, size_t end)
{
    const TransformTask *task = context;
    Transform transform = task->transform;
    Vec3d *points = task->mesh->points;
    Vec3 *normals = task->mesh->normals;
    for (size_t i = begin; i < end; i++)
        points[i] = transform_point(&transform, points[i]);
    for (size_t i = begin; task->mesh->radii && i < end; i++)
        task->mesh->radii[i] = (float)transform_length(&transform, task->mesh->radii[i]);
    for (size_t i = begin; normals && i < end; i++)
        normals[i] = vec3d_to_float(transform_normal(&transform, vec3d_from_float(normals[i])));
}

static void reverse_windings(void *context, size_t begin, size_t end)
{
    Triangle *triangles = context;
    for (size_t i = begin; i < end; i++) {
        uint32_t second = triangles[i].vertex[1];
        triangles[i].vertex[1] = triangles[i].vertex[2];
        triangles[i].vertex[2] = second;
    }
}

void mesh_transform(Mesh *mesh, const Transform *transform, ThreadPool *thread_pool)
{
    if (!transform->is_modified)
        return;
    parallel_for_ranges(thread_pool, mesh->point_count, transform_points,
                        &(TransformTask){mesh, *transform});
    if (transform_is_mirrored(transform))
        parallel_for_ranges(thread_pool, mesh->triangle_count, reverse_windings, mesh->triangles);
    mesh_update_bounds(mesh, thread_pool);
}

void mesh_orient_faces(Mesh *mesh, bool is_reversed)
{
    for (uint32_t i = 0; (mesh->normals || is_reversed) && i < mesh->triangle_count; i++) {
        uint32_t *face = mesh->triangles[i].vertex;
        Vec3 shading_normal = {};
        for (int corner = 0; mesh->normals && corner < 3; corner++)
            shading_normal = vec3_add(shading_normal, mesh->normals[face[corner]]);
        if ((vec3d_dot(mesh_compute_face_normal(mesh, i), vec3d_from_float(shading_normal)) <
             0.0) != is_reversed)
            mesh->triangles[i] = (Triangle){.vertex = {face[0], face[2], face[1]}};
    }
}

void mesh_free(Mesh *mesh)
{
    free(mesh->points);
    free(mesh->normals);
    free(mesh->uvs);
    free(mesh->colors);
    free(mesh->radii);
    free(mesh->triangles);
    *mesh = (Mesh){};
}
