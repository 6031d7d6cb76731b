#include "import/file_formats.h"
#include "import/models/assimp_io.h"
#include "import/models/assimp_materials.h"
#include "import/models/gltf.h"
#include "import/models/node_graph.h"
#include "import/models/validate.h"
#include "util/arrays.h"
#include "util/mapped_file.h"

#include <assimp/cimport.h>
#include <malloc.h>
#include <stdlib.h>

static bool prefix_error_with_path(const Importer *importer)
{
    return error_set(importer->error, "%s: %s", importer->options->path, importer->error->message);
}

/* Unlike the other steps, this adds the path to its errors, since some include a line number. */
static bool read_file(Importer *importer)
{
    const char *path = importer->options->path;
    StringView bytes;
    if (!file_map(path, &bytes, importer->error))
        return false;
    const FileReader reader = file_format_find(path)->reader;
    if (reader == READER_GLTF)
        return gltf_open(importer, bytes) || prefix_error_with_path(importer);
    MemoryFile normalized = {.name = path};
    bool ok = true;
    if (reader == READER_OBJ)
        ok =
            obj_validate(path, bytes, importer->options->has_material ? nullptr : &importer->assets,
                         &importer->library, &normalized.bytes, importer->error);
    else if (reader == READER_STL)
        ok = stl_validate(path, bytes, importer->error);
    file_unmap(bytes);
    if (!ok)
        return false;
    importer->ai_scene = assimp_read_scene(path, &importer->assets, &normalized,
                                           normalized.bytes.begin ? 1 : 0, importer->error);
    free((void *)normalized.bytes.begin);
    return file_check_size(path, string_view_length(bytes), importer->error) &&
           (importer->ai_scene || prefix_error_with_path(importer));
}

static void warn_about_unsupported_features(Importer *importer)
{
    const struct aiScene *ai_scene = importer->ai_scene;
    if (ai_scene->mNumAnimations > 0)
        IMPORT_WARN(importer, "animations are ignored");
    if (ai_scene->mNumLights > 0 && !importer->options->mesh_only)
        IMPORT_WARN(importer, "lights are ignored; only glTF defines their units");
    for (unsigned i = 0; i < ai_scene->mNumMeshes; i++) {
        const struct aiMesh *mesh = ai_scene->mMeshes[i];
        if (mesh->mNumBones > 0)
            IMPORT_WARN(importer, "skins are ignored");
        if (mesh->mNumAnimMeshes > 0)
            IMPORT_WARN(importer, "morph targets are ignored");
        if (mesh->mPrimitiveTypes & (aiPrimitiveType_POINT | aiPrimitiveType_LINE))
            IMPORT_WARN(importer, "lines and points are ignored");
        if (mesh->mTextureCoords[1] && !importer->gltf)
            IMPORT_WARN(importer, "texture coordinates beyond the first set are ignored");
    }
}

/* Meshes share a material if they have the same source material and both have or lack colors and
 * UVs. */
enum { MATERIAL_VARIANT_COUNT = 4 };

static bool find_or_import_material(Importer *importer, const struct aiMesh *mesh,
                                    uint32_t *material_cache, uint32_t *index)
{
    size_t source_index =
        importer->gltf ? gltf_get_material_index(importer, mesh) : mesh->mMaterialIndex;
    material_cache += MATERIAL_VARIANT_COUNT * source_index + (mesh->mColors[0] ? 2 : 0) +
                      !mesh->mTextureCoords[0];
    MaterialSet *set = &importer->materials;
    if (*material_cache == 0) {
        ImportedMaterial material;
        if (!(importer->gltf ? gltf_import_material : assimp_import_material)(importer, mesh,
                                                                              &material))
            return false;
        if (!ARRAY_APPEND(set->materials, set->count, set->capacity, material))
            return error_set_out_of_memory(importer->error);
        *material_cache = (uint32_t)set->count;
    }
    *index = *material_cache - 1;
    return true;
}

static bool add_materials(Importer *importer)
{
    const struct aiScene *ai_scene = importer->ai_scene;
    size_t source_count =
        importer->gltf ? gltf_get_material_count(importer) : ai_scene->mNumMaterials;
    uint32_t *material_cache =
        calloc(MATERIAL_VARIANT_COUNT * (source_count + 1), sizeof *material_cache);
    importer->mesh_materials = calloc(ai_scene->mNumMeshes + 1, sizeof *importer->mesh_materials);
    bool ok = material_cache && importer->mesh_materials;
    if (!ok)
        error_set_out_of_memory(importer->error);
    for (unsigned i = 0; ok && i < ai_scene->mNumMeshes; i++)
        ok = ai_scene->mMeshes[i]->mMaterialIndex < ai_scene->mNumMaterials
                 ? find_or_import_material(importer, ai_scene->mMeshes[i], material_cache,
                                           &importer->mesh_materials[i])
                 : error_set(importer->error, "a mesh's material index is out of range");
    free(material_cache);
    return ok && material_set_commit(&importer->materials, &importer->assets, importer->thread_pool,
                                     importer->error);
}

/* An imported camera has a direction but no target; the target is set at the depth of the model's
 * center. */
static bool set_camera(Importer *importer, ImportedCamera file_camera)
{
    const Transform *transform = &file_camera.node->transform;
    Vec3d forward = vec3d_normalize(transform_vector(transform, file_camera.forward));
    SceneCamera camera = {.from = transform_point(transform, file_camera.from),
                          .up = transform_vector(transform, file_camera.up),
                          .fov = file_camera.fov / RADIANS_PER_DEGREE,
                          .orthographic = file_camera.half_height > 0.0};
    Vec3d half_extent = vec3d_scale(vec3d_sub(importer->bounds.max, importer->bounds.min), 0.5);
    Vec3d to_center = vec3d_sub(vec3d_add(importer->bounds.min, half_extent), camera.from);
    double distance = fmax(vec3d_dot(to_center, forward), 0.1 * vec3d_length(half_extent));
    camera.at = vec3d_add(camera.from, vec3d_scale(forward, distance));
    if (camera.orthographic)
        camera.fov = 2.0 / RADIANS_PER_DEGREE *
                     atan(transform_length(&importer->options->transform, file_camera.half_height) /
                          distance);
    if (!(camera.fov > 0.0 && (float)camera.fov < 180.0f))
        return error_set(importer->error,
                         "the camera's fov must be between 0 and 180 degrees, got %g", camera.fov);
    return scene_set_camera(importer->scene, camera, importer->error);
}

static bool add_camera(Importer *importer)
{
    int camera_index = importer->options->camera_index;
    if (camera_index == MODEL_CAMERA_NONE)
        return true;
    ImportedCamera file_camera = importer->gltf ? gltf_find_camera(importer, camera_index)
                                                : assimp_find_camera(importer, camera_index);
    if (!file_camera.node)
        return camera_index == MODEL_CAMERA_FIRST ||
               error_set(importer->error, "the file has no camera %d; indices start at 0",
                         camera_index);
    return importer->scene->has_camera || importer->scene->objects.is_open ||
           set_camera(importer, file_camera) ||
           error_set(importer->error, "%s; or ignore it with \"camera none\"",
                     importer->error->message);
}

static bool convert_scene(Importer *importer)
{
    warn_about_unsupported_features(importer);
    return node_graph_flatten(importer) &&
           (importer->options->has_material || add_materials(importer)) &&
           node_graph_add_meshes(importer) &&
           (!importer->gltf || importer->options->mesh_only || gltf_add_lights(importer)) &&
           add_camera(importer);
}

bool assimp_import(const ImportOptions *options, const LoadContext *context, Scene *scene,
                   Error *error)
{
    Importer importer = {.options = options,
                         .thread_pool = context->thread_pool,
                         .scene = scene,
                         .error = error,
                         .assets = {options->path, context->asset_root, scene},
                         .bounds = aabb3d_empty()};
    bool ok =
        read_file(&importer) && (convert_scene(&importer) || prefix_error_with_path(&importer));
    material_set_free(&importer.materials);
    free(importer.mesh_materials);
    free(importer.nodes);
    mtl_library_free(&importer.library);
    gltf_close(importer.gltf);
    aiReleaseImport(importer.ai_scene);
    malloc_trim(0); /* returns assimp's small per-face allocations to the OS */
    return ok;
}
