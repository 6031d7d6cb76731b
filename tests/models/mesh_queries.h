/* Queries on the triangles of a loaded scene. */
#pragma once

#include "import/load_fixture.h"

static inline Vec3d get_triangle_vertex(const FlatScene *scene, uint32_t triangle, int corner)
{
    return to_file_position(scene, scene->vertices[scene->triangles[triangle].vertex[corner]]);
}

/* Returns the geometric normal scaled by the triangle's area. */
static inline Vec3d compute_area_vector(const FlatScene *scene, uint32_t triangle)
{
    Vec3d first = get_triangle_vertex(scene, triangle, 0);
    return vec3d_scale(vec3d_cross(vec3d_sub(get_triangle_vertex(scene, triangle, 1), first),
                                   vec3d_sub(get_triangle_vertex(scene, triangle, 2), first)),
                       0.5);
}

static inline double compute_total_area(const FlatScene *scene)
{
    double area = 0.0;
    for (uint32_t i = 0; i < scene->triangle_count; i++)
        area += vec3d_length(compute_area_vector(scene, i));
    return area;
}

static inline Material get_triangle_material(const FlatScene *scene, uint32_t triangle)
{
    return scene->materials[scene->triangles[triangle].material];
}

static inline MaterialParams get_triangle_params(const FlatScene *scene, uint32_t triangle)
{
    assert_int_not_equal(get_triangle_material(scene, triangle).params_index, 0);
    return scene->material_params[get_triangle_material(scene, triangle).params_index - 1];
}

static inline const char *get_warnings(const FlatScene *scene)
{
    return get_source(scene)->warnings ? get_source(scene)->warnings : "";
}
