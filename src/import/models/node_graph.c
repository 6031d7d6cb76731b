#include "import/models/node_graph.h"

#include "import/file_formats.h"
#include "import/models/assimp_mesh.h"
#include "util/arrays.h"

#include <stdatomic.h>
#include <stdlib.h>

/* Non-instanced triangles are faster to trace, so a mesh is copied unless it is larger than an
 * instance record and instancing saves many triangles. */
enum { MIN_PROTOTYPE_TRIANGLES = 8, MIN_TRIANGLES_SAVED = 1 << 16 };

typedef struct MeshUsage {
    uint64_t triangle_count;
    uint64_t instanceable_count; /* references whose transform is a similarity */
    bool has_prototype;
    uint32_t prototype;
} MeshUsage;

typedef struct MeshCopy {
    MeshDesc desc;
    Geometry shape;
} MeshCopy;

typedef struct MeshInstancer {
    Importer *importer;
    SrgbTable srgb_table;
    MeshUsage *usages;
    MeshCopy *copies;
    size_t copy_count, copy_capacity;
    uint64_t copied_triangle_count;
    atomic_bool has_failed;
} MeshInstancer;

static bool append_node(Importer *importer, const struct aiNode *node, Transform parent)
{
    const struct aiMatrix4x4 m = node->mTransformation;
    Transform local = {1.0,
                       {{m.a1, m.b1, m.c1}, {m.a2, m.b2, m.c2}, {m.a3, m.b3, m.c3}},
                       {m.a4, m.b4, m.c4},
                       .is_modified = true,
                       .is_general = true};
    for (unsigned i = 0; i < node->mNumMeshes; i++)
        if (node->mMeshes[i] >= importer->ai_scene->mNumMeshes)
            return error_set(importer->error, "a node's mesh index is out of range");
    FlatNode entry = {node, transform_compose(&local, &parent)};
    return ARRAY_APPEND(importer->nodes, importer->node_count, importer->node_capacity, entry) ||
           error_set_out_of_memory(importer->error);
}

bool node_graph_flatten(Importer *importer)
{
    const struct aiNode *root = importer->ai_scene->mRootNode;
    if (root && !append_node(importer, root, transform_expand(&importer->options->transform)))
        return false;
    for (size_t parent = 0; parent < importer->node_count; parent++)
        for (unsigned i = 0; i < importer->nodes[parent].node->mNumChildren; i++)
            if (!append_node(importer, importer->nodes[parent].node->mChildren[i],
                             importer->nodes[parent].transform))
                return false;
    return true;
}

static MeshCopy describe_copy(const MeshInstancer *instancer, unsigned mesh_index,
                              Transform transform)
{
    const Importer *importer = instancer->importer;
    const ImportOptions *options = importer->options;
    const ImportedMaterial *material =
        options->has_material
            ? nullptr
            : &importer->materials.materials[importer->mesh_materials[mesh_index]];
    return (MeshCopy){.desc = {.source = importer->ai_scene->mMeshes[mesh_index],
                               .transform = transform,
                               .uv_set = material ? material->uv_set : 0,
                               .use_normals = file_format_find(options->path)->reader != READER_STL,
                               .use_colors = material != nullptr,
                               .srgb_table = importer->gltf ? &instancer->srgb_table : nullptr},
                      .shape.material = material ? material->index : options->material};
}

static bool add_shape(Importer *importer, Geometry *shape)
{
    Geometry owned = *shape;
    shape->mesh = (Mesh){};
    Transform identity = transform_identity();
    return scene_add_geometry(importer->scene, owned, &identity, importer->error);
}

static bool maybe_create_prototype(MeshInstancer *instancer, unsigned mesh_index)
{
    Importer *importer = instancer->importer;
    MeshUsage *usage = &instancer->usages[mesh_index];
    if (importer->scene->is_prototype_open || usage->triangle_count < MIN_PROTOTYPE_TRIANGLES ||
        usage->instanceable_count * usage->triangle_count <
            usage->triangle_count + MIN_TRIANGLES_SAVED)
        return true;
    Transform identity = transform_identity();
    MeshCopy copy = describe_copy(instancer, mesh_index, transform_expand(&identity));
    if (importer->scene->materials[copy.shape.material].emitting_sides)
        return true; /* instanced emitters are not sampled as lights */
    usage->has_prototype = true;
    bool ok = assimp_mesh_convert(&copy.desc, &copy.shape.mesh, importer->error) &&
              scene_begin_prototype(importer->scene, importer->error) &&
              add_shape(importer, &copy.shape) &&
              scene_end_prototype(importer->scene, &usage->prototype, importer->error);
    mesh_free(&copy.shape.mesh);
    return ok;
}

static bool get_instance_transform(const FlatNode *node, Transform *transform)
{
    return transform_to_similarity(&node->transform, transform) &&
           fabs(transform->scale) > SCENE_MIN_LENGTH;
}

static bool create_prototypes(MeshInstancer *instancer)
{
    const Importer *importer = instancer->importer;
    for (const FlatNode *entry = importer->nodes; entry < importer->nodes + importer->node_count;
         entry++) {
        Transform transform;
        for (unsigned i = 0; i < entry->node->mNumMeshes; i++)
            instancer->usages[entry->node->mMeshes[i]].instanceable_count +=
                get_instance_transform(entry, &transform);
    }
    for (unsigned mesh_index = 0; mesh_index < importer->ai_scene->mNumMeshes; mesh_index++) {
        instancer->usages[mesh_index].triangle_count =
            assimp_mesh_count_triangles(importer->ai_scene->mMeshes[mesh_index]);
        if (instancer->usages[mesh_index].triangle_count > SCENE_MAX_SHAPES)
            return error_set(importer->error, "a mesh may have at most %d triangles",
                             SCENE_MAX_SHAPES);
        if (!maybe_create_prototype(instancer, mesh_index))
            return false;
    }
    return true;
}

static bool add_mesh_reference(MeshInstancer *instancer, unsigned mesh_index, const FlatNode *node)
{
    Importer *importer = instancer->importer;
    const MeshUsage *usage = &instancer->usages[mesh_index];
    SceneInstance instance = {.prototype = usage->prototype};
    if (usage->has_prototype && get_instance_transform(node, &instance.transform)) {
        importer->bounds = aabb3d_add_point(importer->bounds, instance.transform.offset);
        return scene_add_instance(importer->scene, instance, importer->error);
    }
    instancer->copied_triangle_count += usage->triangle_count;
    if (instancer->copied_triangle_count > SCENE_MAX_SHAPES)
        return error_set(importer->error, "the meshes total more than %d triangles",
                         SCENE_MAX_SHAPES);
    return usage->triangle_count == 0 ||
           ARRAY_APPEND(instancer->copies, instancer->copy_count, instancer->copy_capacity,
                        describe_copy(instancer, mesh_index, node->transform)) ||
           error_set_out_of_memory(importer->error);
}

static void convert_copy(void *context, size_t index)
{
    MeshInstancer *instancer = context;
    MeshCopy *copy = &instancer->copies[index];
    Error error;
    if (!assimp_mesh_convert(&copy->desc, &copy->shape.mesh, &error) &&
        !atomic_exchange(&instancer->has_failed, true))
        *instancer->importer->error = error;
}

static bool add_meshes(MeshInstancer *instancer)
{
    Importer *importer = instancer->importer;
    if (!create_prototypes(instancer))
        return false;
    for (const FlatNode *entry = importer->nodes; entry < importer->nodes + importer->node_count;
         entry++)
        for (unsigned i = 0; i < entry->node->mNumMeshes; i++)
            if (!add_mesh_reference(instancer, entry->node->mMeshes[i], entry))
                return false;
    thread_pool_run(importer->thread_pool, instancer->copy_count, convert_copy, instancer);
    if (atomic_load(&instancer->has_failed))
        return false;
    for (size_t i = 0; i < instancer->copy_count; i++) {
        importer->bounds = aabb3d_union(importer->bounds, instancer->copies[i].shape.mesh.bounds);
        if (!add_shape(importer, &instancer->copies[i].shape))
            return false;
    }
    return !aabb3d_is_empty(importer->bounds) ||
           error_set(importer->error, "expected triangles, found none");
}

bool node_graph_add_meshes(Importer *importer)
{
    MeshInstancer instancer = {.importer = importer,
                               .usages =
                                   calloc(importer->ai_scene->mNumMeshes + 1, sizeof(MeshUsage))};
    srgb_table_fill(&instancer.srgb_table);
    bool ok = instancer.usages ? add_meshes(&instancer) : error_set_out_of_memory(importer->error);
    for (size_t i = 0; i < instancer.copy_count; i++)
        mesh_free(&instancer.copies[i].shape.mesh);
    free(instancer.copies);
    free(instancer.usages);
    return ok;
}
