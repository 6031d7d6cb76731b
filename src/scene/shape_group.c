#include "scene/shape_group.h"

#include <stdlib.h>

static ShapeStats make_empty_stats()
{
    return (ShapeStats){.bounds = aabb3d_empty(), .full_bounds = aabb3d_empty()};
}

void shape_stats_add(ShapeStats *stats, ShapeStats other)
{
    stats->counts.spheres += other.counts.spheres;
    stats->counts.triangles += other.counts.triangles;
    stats->counts.quads += other.counts.quads;
    stats->counts.cylinders += other.counts.cylinders;
    stats->bounds = aabb3d_union(stats->bounds, other.bounds);
    stats->full_bounds = aabb3d_union(stats->full_bounds, other.full_bounds);
}

ShapeStats sphere_compute_stats(const SceneSphere *sphere)
{
    Aabb3d bounds = aabb3d_expand((Aabb3d){sphere->center, sphere->center}, sphere->radius);
    return (ShapeStats){{.spheres = 1}, bounds, bounds};
}

ShapeStats quad_compute_stats(const SceneQuad *quad)
{
    Aabb3d edge =
        aabb3d_add_point((Aabb3d){quad->corner, quad->corner}, vec3d_add(quad->corner, quad->u));
    Aabb3d bounds =
        aabb3d_union(edge, (Aabb3d){vec3d_add(edge.min, quad->v), vec3d_add(edge.max, quad->v)});
    return (ShapeStats){{.quads = 1}, bounds, bounds};
}

ShapeStats cylinder_compute_stats(const SceneCylinder *cylinder)
{
    Aabb3d axis = aabb3d_add_point((Aabb3d){cylinder->start, cylinder->start}, cylinder->end);
    return (ShapeStats){{.cylinders = 1}, aabb3d_empty(), aabb3d_expand(axis, cylinder->radius)};
}

ShapeStats geometry_compute_stats(const Geometry *geometry)
{
    const Mesh *mesh = &geometry->mesh;
    if (mesh->triangle_count > 0)
        return (ShapeStats){{.triangles = mesh->triangle_count}, mesh->bounds, mesh->bounds};
    if (mesh->point_count > 0)
        return (ShapeStats){{.spheres = mesh->point_count},
                            mesh->bounds,
                            aabb3d_expand(mesh->bounds, geometry->radius)};
    ShapeStats stats = make_empty_stats();
    for (size_t i = 0; i < geometry->cylinder_count; i++)
        shape_stats_add(&stats, cylinder_compute_stats(&geometry->cylinders[i]));
    return stats;
}

SceneSphere transform_sphere(const Transform *transform, SceneSphere sphere)
{
    sphere.center = transform_point(transform, sphere.center);
    sphere.radius = transform_length(transform, sphere.radius);
    return sphere;
}

SceneQuad transform_quad(const Transform *transform, SceneQuad quad)
{
    const Vec3d u = transform_vector(transform, quad.u), v = transform_vector(transform, quad.v);
    quad.corner = transform_point(transform, quad.corner);
    quad.u = transform_is_mirrored(transform) ? v : u;
    quad.v = transform_is_mirrored(transform) ? u : v;
    return quad;
}

SceneCylinder transform_cylinder(const Transform *transform, SceneCylinder cylinder)
{
    cylinder.start = transform_point(transform, cylinder.start);
    cylinder.end = transform_point(transform, cylinder.end);
    cylinder.radius = (float)transform_length(transform, cylinder.radius);
    return cylinder;
}

void geometry_release_arrays(Geometry *geometry)
{
    const Mesh mesh = geometry->mesh;
    mesh_free(&geometry->mesh);
    geometry->mesh = (Mesh){mesh.point_count, mesh.triangle_count, .bounds = mesh.bounds};
    free(geometry->cylinders);
    geometry->cylinders = nullptr;
}

void geometry_free_arrays(Geometry *geometry)
{
    geometry_release_arrays(geometry);
    free(geometry->tints);
    geometry->tints = nullptr;
}

ShapeGroup shape_group_create()
{
    return (ShapeGroup){.stats = make_empty_stats(), .base_stats = make_empty_stats()};
}

void shape_group_update_base_stats(ShapeGroup *group)
{
    group->base_stats = make_empty_stats();
    for (size_t i = 0; i < group->sphere_count; i++)
        shape_stats_add(&group->base_stats, sphere_compute_stats(&group->spheres[i]));
    for (size_t i = 0; i < group->quad_count; i++)
        shape_stats_add(&group->base_stats, quad_compute_stats(&group->quads[i]));
}

void shape_group_update_stats(ShapeGroup *group)
{
    group->stats = group->base_stats;
    for (size_t i = 0; i < group->geometry_count; i++)
        shape_stats_add(&group->stats, group->geometries[i]->stats);
}

void shape_group_free(ShapeGroup *group)
{
    for (size_t i = 0; i < group->geometry_count; i++) {
        geometry_free_arrays(group->geometries[i]);
        free(group->geometries[i]);
    }
    free(group->spheres);
    free(group->quads);
    free(group->geometries);
    *group = shape_group_create();
}
