/* Sizes the flat shape arrays, and maps their indices to object IDs. */
#include "scene/flatten_shapes.h"

#include "core/geometry/shapes.h"
#include "util/arrays.h"
#include "util/memory.h"

#include <stdlib.h>

typedef struct ArraySizes {
    FlatScene counts;
    size_t mesh_count;
    bool has_normals, has_uvs, has_vertex_colors, has_sphere_colors;
} ArraySizes;

static void add_group_sizes(ArraySizes *sizes, const ShapeGroup *group)
{
    FlatScene *counts = &sizes->counts;
    counts->sphere_count += (uint32_t)group->sphere_count;
    counts->quad_count += (uint32_t)group->quad_count;
    for (size_t i = 0; i < group->geometry_count; i++) {
        const Mesh *mesh = &group->geometries[i]->mesh;
        counts->cylinder_count += (uint32_t)group->geometries[i]->cylinder_count;
        if (mesh->triangle_count == 0) {
            counts->sphere_count += mesh->point_count;
            sizes->has_sphere_colors |= mesh->colors != nullptr;
            continue;
        }
        sizes->mesh_count++;
        counts->triangle_count += mesh->triangle_count;
        counts->vertex_count += mesh->point_count;
        sizes->has_normals |= mesh->normals != nullptr;
        sizes->has_uvs |= mesh->uvs != nullptr;
        sizes->has_vertex_colors |= mesh->colors != nullptr;
    }
}

static bool has_general_instance(const Scene *scene)
{
    if (!(scene->dirty_flags & (DIRTY_TRANSFORMS | DIRTY_TOPOLOGY)))
        return scene->flat.instance_inverses;
    for (size_t i = 0; i < scene->instance_count; i++)
        if (scene->instances[i].transform.is_general &&
            scene_is_instance_visible(scene, &scene->instances[i]))
            return true;
    return false;
}

/* Keeps the first `previous` items. */
static bool resize_array(void *pointer_address, size_t item_size, size_t previous, size_t capacity)
{
    void *items;
    memcpy(&items, pointer_address, sizeof items);
    if (items && capacity == previous)
        return true;
    void *resized = array_allocate(capacity, item_size);
    if (resized && items)
        memcpy(resized, items, previous * item_size);
    free(items);
    memcpy(pointer_address, &resized, sizeof resized);
    return resized != nullptr;
}

bool flatten_reserve_arrays(Scene *scene, bool is_static)
{
    FlatScene *flat = &scene->flat, *capacities = &scene->commit.capacities;
    ArraySizes sizes = {.counts = {.sphere_count = scene->bodies.count,
                                   .large_sphere_count = SCENE_MAX_LARGE_SPHERES,
                                   .quad_count = 1, /* the floor */
                                   .volume_count = (uint32_t)scene->volume_count,
                                   .instance_count = (uint32_t)scene->instance_count}};
    add_group_sizes(&sizes, &scene->root_group);
    for (size_t i = 0; i < scene->prototype_count; i++)
        if (scene->prototypes[i].is_instanced)
            add_group_sizes(&sizes, &scene->prototypes[i]);
    const bool has_inverses = has_general_instance(scene);
    if (has_inverses != !!flat->instance_inverses || sizes.has_normals != !!flat->normals ||
        sizes.has_uvs != !!flat->uvs || sizes.has_vertex_colors != !!flat->vertex_colors ||
        sizes.has_sphere_colors != !!flat->sphere_colors)
        scene->dirty_flags |= DIRTY_TOPOLOGY | DIRTY_LIGHTS;

    /* A static scene's only mesh transfers its triangle array. */
    const void *const omitted[] = {sizes.has_normals ? nullptr : &flat->normals,
                                   sizes.has_uvs ? nullptr : &flat->uvs,
                                   sizes.has_vertex_colors ? nullptr : &flat->vertex_colors,
                                   sizes.has_sphere_colors ? nullptr : &flat->sphere_colors,
                                   has_inverses ? nullptr : &flat->instance_inverses,
                                   is_static && sizes.mesh_count == 1 ? &flat->triangles : nullptr};
    const bool is_full = scene->dirty_flags & DIRTY_TOPOLOGY;
    const FlatScene previous = is_full ? (FlatScene){} : *capacities;
    bool ok = true;
#define RESERVE_ARRAY(array, count, group)                                                         \
    if ((int)(group) != GROUP_MATERIALS) {                                                         \
        const uint32_t needed = sizes.counts.count;                                                \
        bool is_omitted = false;                                                                   \
        for (size_t i = 0; i < TR_COUNT_OF(omitted); i++)                                          \
            is_omitted |= omitted[i] == &flat->array;                                              \
        if (is_full) {                                                                             \
            free(flat->array);                                                                     \
            flat->array = nullptr;                                                                 \
        }                                                                                          \
        capacities->count =                                                                        \
            needed <= previous.count ? previous.count : needed + (is_full ? 0 : needed / 4);       \
        ok &= is_omitted ||                                                                        \
              resize_array(&flat->array, sizeof *flat->array, previous.count, capacities->count);  \
    }
    FLAT_SCENE_ARRAYS(RESERVE_ARRAY)
    return ok && (!is_full ||
                  resize_array(&flat->prototypes, sizeof(ShapeRanges), 0, scene->prototype_count));
}

typedef struct IdBuilder {
    FlatScene *flat;
    size_t capacity;
    bool ok;
} IdBuilder;

/* Assigns `object_id` from that shape up to the next range. */
static void add_range(IdBuilder *builder, ShapeKind kind, uint32_t index, uint32_t object_id)
{
    FlatScene *flat = builder->flat;
    const ObjectIdRange range = {shape_id_make(kind, index), object_id};
    if (flat->object_range_count == 0 ||
        flat->object_ranges[flat->object_range_count - 1].object_id != object_id)
        builder->ok &=
            ARRAY_APPEND(flat->object_ranges, flat->object_range_count, builder->capacity, range);
}

static void add_geometry_ranges(IdBuilder *builder, const ShapeGroup *root, ShapeKind kind)
{
    for (size_t i = 0; i < root->geometry_count; i++) {
        const Geometry *geometry = root->geometries[i];
        const IndexRange range = geometry->flat_shapes.range;
        if (geometry_get_kind(geometry) != kind || range_is_empty(range))
            continue;
        if (!geometry->is_cylinder_list)
            add_range(builder, kind, range.first, geometry->object_id);
        for (uint32_t k = range.first; geometry->is_cylinder_list && k < range.end; k++)
            add_range(builder, kind, k, geometry->cylinders[k - range.first].object_id);
    }
}

bool flatten_object_ids(Scene *scene)
{
    FlatScene *flat = &scene->flat;
    const ShapeGroup *root = &scene->root_group;
    const CommitState *commit = &scene->commit;
    IdBuilder builder = {flat, .ok = true};
    flat->object_range_count = 0;
    for (uint32_t i = 0, large = 0; i < root->sphere_count; i++)
        if (large < flat->large_sphere_count && commit->large_sphere_indices[large] == i)
            large++;
        else
            add_range(&builder, SHAPE_SPHERE, root->flat_spheres.range.first + i - large,
                      root->spheres[i].object_id);
    add_geometry_ranges(&builder, root, SHAPE_SPHERE);
    if (flat->body_count > 0)
        add_range(&builder, SHAPE_SPHERE, commit->bodies.range.first, scene->bodies.object_id);
    add_geometry_ranges(&builder, root, SHAPE_TRIANGLE);
    for (uint32_t i = 0; i < root->quad_count; i++)
        add_range(&builder, SHAPE_QUAD, root->flat_quads.range.first + i, root->quads[i].object_id);
    if (!range_is_empty(commit->floor.range))
        add_range(&builder, SHAPE_QUAD, commit->floor.range.first, 0);
    add_geometry_ranges(&builder, root, SHAPE_CYLINDER);
    for (uint32_t i = 0, index = 0; i < scene->instance_count; i++)
        if (scene_is_instance_visible(scene, &scene->instances[i]))
            add_range(&builder, SHAPE_INSTANCE, index++, scene->instances[i].object_id);
    for (uint32_t i = 0; i < flat->large_sphere_count; i++)
        add_range(&builder, SHAPE_LARGE_SPHERE, i,
                  root->spheres[commit->large_sphere_indices[i]].object_id);
    return builder.ok;
}
