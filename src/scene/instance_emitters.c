#include "scene/instance_emitters.h"

#include "util/memory.h"

#include <stdlib.h>

static bool is_emissive(const Scene *scene, uint32_t material_index)
{
    return scene->materials[material_index].emitting_sides > 0;
}

/* Moves the emitters of one shape array. Returns false from the caller if out of memory. */
#define SPLIT_EMITTERS(items, count, IS_EMITTER)                                                   \
    do {                                                                                           \
        size_t retained = 0, emitter_count = 0;                                                    \
        for (size_t i = 0; i < group->count; i++)                                                  \
            emitter_count += IS_EMITTER(group->items[i]);                                          \
        if (emitter_count == 0)                                                                    \
            break;                                                                                 \
        emitters->items = array_allocate(emitter_count, sizeof *emitters->items);                  \
        if (!emitters->items)                                                                      \
            return false;                                                                          \
        for (size_t i = 0; i < group->count; i++)                                                  \
            if (IS_EMITTER(group->items[i]))                                                       \
                emitters->items[emitters->count++] = group->items[i];                              \
            else                                                                                   \
                group->items[retained++] = group->items[i];                                        \
        group->count = retained;                                                                   \
    } while (0)

bool scene_split_emitters(const Scene *scene, ShapeGroup *group, ShapeGroup *emitters)
{
#define IS_EMISSIVE_SHAPE(shape) is_emissive(scene, (shape).material)
#define IS_EMISSIVE_GEOMETRY(geometry)                                                             \
    (!(geometry)->has_cylinders && IS_EMISSIVE_SHAPE(*(geometry)))
    SPLIT_EMITTERS(spheres, sphere_count, IS_EMISSIVE_SHAPE);
    SPLIT_EMITTERS(quads, quad_count, IS_EMISSIVE_SHAPE);
    SPLIT_EMITTERS(geometries, geometry_count, IS_EMISSIVE_GEOMETRY);
    shape_group_update_base_stats(group);
    shape_group_update_stats(group);
    shape_group_update_base_stats(emitters);
    shape_group_update_stats(emitters);
    return true;
}

/* A mix may have textures of both kinds, and anisotropy follows the coordinates of images. */
static bool has_texture(const Scene *scene, uint32_t material_index, bool is_image)
{
    uint32_t params_index = scene->materials[material_index].params_index;
    if (!params_index)
        return false;
    const MaterialParams *params = &scene->material_params[params_index - 1];
    const MaterialExtension *extension = &params->extension;
    if (extension->model == MODEL_MIX ||
        (is_image && (extension->anisotropy > 0.0f || extension->roughness_v >= 0.0f)))
        return true;
    for (int slot = 0; slot < TEXTURE_SLOT_COUNT; slot++) {
        uint32_t texture_index = params->textures[slot];
        if (texture_index && (scene->textures[texture_index - 1].kind == TEXTURE_IMAGE) == is_image)
            return true;
    }
    return false;
}

bool scene_shape_needs_instance(const Scene *scene, ShapeKind kind, uint32_t material_index,
                                const Transform *transform)
{
    if (transform->is_general && (kind == SHAPE_SPHERE || kind == SHAPE_CYLINDER))
        return true;
    bool loses_orientation =
        (kind == SHAPE_SPHERE && transform_has_rotation(transform)) ||
        ((kind == SHAPE_SPHERE || kind == SHAPE_QUAD) && transform_is_mirrored(transform));
    return loses_orientation && has_texture(scene, material_index, true);
}

/* A procedural texture is evaluated in object space on an instance, but in world space on a
 * copy. */
static bool would_copy_change_texture(const Scene *scene, ShapeKind kind, uint32_t material_index,
                                      const Transform *transform)
{
    return scene_shape_needs_instance(scene, kind, material_index, transform) ||
           (scene->has_movable_instance && kind != SHAPE_TRIANGLE &&
            has_texture(scene, material_index, true)) ||
           (transform->is_modified && has_texture(scene, material_index, false));
}

const char *scene_get_uncopyable_reason(const Scene *scene, const SceneInstance *instance)
{
    const ShapeGroup *emitters = &scene->prototypes[instance->prototype];
    if (vec3d_length(instance->motion) > 0.0)
        return "that move";
    if (instance->transform.is_general && emitters->stats.counts.spheres > 0)
        return "that are ellipsoids";
    if (scene->copied_emitter_count + shape_counts_sum(emitters->stats.counts) >
        SCENE_MAX_COPIED_EMITTERS)
        return "in instances, past the first million,";
    bool differs = false;
    for (size_t i = 0; i < emitters->sphere_count; i++)
        differs |= would_copy_change_texture(scene, SHAPE_SPHERE, emitters->spheres[i].material,
                                             &instance->transform);
    for (size_t i = 0; i < emitters->quad_count; i++)
        differs |= would_copy_change_texture(scene, SHAPE_QUAD, emitters->quads[i].material,
                                             &instance->transform);
    for (size_t i = 0; i < emitters->geometry_count; i++)
        differs |=
            would_copy_change_texture(scene, geometry_get_kind(emitters->geometries[i]),
                                      emitters->geometries[i]->material, &instance->transform);
    return differs ? "whose textures follow a transform" : nullptr;
}

static void *copy_optional_array(const void *items, size_t count, size_t item_size, bool *allocated)
{
    void *copy = items ? array_copy(items, count, item_size) : nullptr;
    *allocated &= copy || !items;
    return copy;
}

static bool copy_geometry(const Geometry *source, Geometry *result, Error *error)
{
    *result = (Geometry){source->mesh, source->radius, .material = source->material};
    Mesh *copy = &result->mesh;
    bool allocated = true;
    copy->points = copy_optional_array(copy->points, copy->point_count, sizeof(Vec3d), &allocated);
    copy->normals = copy_optional_array(copy->normals, copy->point_count, sizeof(Vec3), &allocated);
    copy->uvs = copy_optional_array(copy->uvs, copy->point_count, sizeof(TexCoord), &allocated);
    copy->colors = copy_optional_array(copy->colors, copy->point_count, sizeof(Rgba8), &allocated);
    copy->radii = copy_optional_array(copy->radii, copy->point_count, sizeof(float), &allocated);
    copy->triangles =
        copy_optional_array(copy->triangles, copy->triangle_count, sizeof(Triangle), &allocated);
    if (!allocated)
        mesh_free(copy);
    return allocated || error_set_out_of_memory(error);
}

bool scene_copy_emitters(Scene *scene, SceneInstance *instance, Error *error)
{
    const ShapeGroup *emitters = &scene->prototypes[instance->prototype];
    scene->copied_emitter_count += shape_counts_sum(emitters->stats.counts);
    instance->is_copied = true;
    instance->first_sphere = (uint32_t)scene->root_group.sphere_count;
    instance->first_quad = (uint32_t)scene->root_group.quad_count;
    instance->first_geometry = (uint32_t)scene->root_group.geometry_count;
    bool was_open = scene->implicit_instance.is_open, ok = true;
    scene->implicit_instance.is_open = false; /* its transform is already in the instance's */
    for (size_t i = 0; ok && i < emitters->sphere_count; i++)
        ok = scene_add_sphere(scene, emitters->spheres[i], &instance->transform, error);
    for (size_t i = 0; ok && i < emitters->quad_count; i++)
        ok = scene_add_quad(scene, emitters->quads[i], &instance->transform, error);
    Geometry copy;
    for (size_t i = 0; ok && i < emitters->geometry_count; i++)
        ok = copy_geometry(emitters->geometries[i], &copy, error) &&
             scene_add_geometry(scene, copy, &instance->transform, error);
    scene->implicit_instance.is_open = was_open;
    return ok;
}

bool scene_update_emitter_copies(Scene *scene, const SceneInstance *instance, Error *error)
{
    const ShapeGroup *emitters = &scene->prototypes[instance->prototype];
    ShapeGroup *root = &scene->root_group;
    for (size_t i = 0; i < emitters->sphere_count; i++) {
        SceneSphere *copy = &root->spheres[instance->first_sphere + i];
        *copy = transform_sphere(&instance->transform, emitters->spheres[i]);
        copy->object_id = instance->object_id;
    }
    for (size_t i = 0; i < emitters->quad_count; i++) {
        SceneQuad *copy = &root->quads[instance->first_quad + i];
        *copy = transform_quad(&instance->transform, emitters->quads[i]);
        copy->object_id = instance->object_id;
    }
    root->is_dirty |= emitters->sphere_count + emitters->quad_count > 0;
    for (size_t i = 0; i < emitters->geometry_count; i++) {
        Geometry *copy = root->geometries[instance->first_geometry + i], data;
        copy->transform = instance->transform;
        if (!copy_geometry(emitters->geometries[i], &data, error) ||
            !scene_update_geometry(scene, copy, data, error))
            return false;
    }
    return true;
}

#define REMOVE_ITEMS(items, count, first, removed_count)                                           \
    do {                                                                                           \
        (count) -= (removed_count);                                                                \
        for (size_t i = (first); i < (count); i++)                                                 \
            (items)[i] = (items)[i + (removed_count)];                                             \
    } while (0)

void scene_remove_emitter_copies(Scene *scene, SceneInstance *instance)
{
    ShapeGroup *emitters = &scene->prototypes[instance->prototype], *root = &scene->root_group;
    for (size_t i = 0; i < emitters->geometry_count; i++) {
        Geometry *copy = root->geometries[instance->first_geometry + i];
        scene->vertex_count -= copy->mesh.triangle_count > 0 ? copy->mesh.point_count : 0;
        geometry_free_arrays(copy);
        free(copy);
    }
    REMOVE_ITEMS(root->spheres, root->sphere_count, instance->first_sphere, emitters->sphere_count);
    REMOVE_ITEMS(root->quads, root->quad_count, instance->first_quad, emitters->quad_count);
    REMOVE_ITEMS(root->geometries, root->geometry_count, instance->first_geometry,
                 emitters->geometry_count);
    for (SceneInstance *later = instance + 1; later < scene->instances + scene->instance_count;
         later++) {
        later->first_sphere -= (uint32_t)emitters->sphere_count;
        later->first_quad -= (uint32_t)emitters->quad_count;
        later->first_geometry -= (uint32_t)emitters->geometry_count;
    }
    scene->copied_emitter_count -= shape_counts_sum(emitters->stats.counts);
    scene->shape_count -= shape_counts_sum(emitters->stats.counts) - 1;
    instance->is_copied = false;
    emitters->is_instanced = true;
    scene->dirty_flags |= DIRTY_TOPOLOGY | DIRTY_LIGHTS;
}
