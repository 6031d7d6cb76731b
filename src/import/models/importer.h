/* State shared by the steps of an assimp import. Their error messages do not include the path. */
#pragma once

#include "import/models/import.h"
#include "import/models/imported_materials.h"
#include "import/models/mtl.h"
#include "scene/transform.h"

#include <assimp/scene.h>

typedef struct FlatNode {
    const struct aiNode *node;
    Transform transform; /* node to world */
} FlatNode;

typedef struct Importer {
    const ImportOptions *options;
    ThreadPool *thread_pool;
    Scene *scene;
    Error *error;
    AssetResolver assets;

    const struct aiScene *ai_scene;
    struct GltfFile *gltf; /* nullptr for other formats */
    MtlLibrary library;    /* OBJ only */
    FlatNode *nodes;
    size_t node_count, node_capacity;
    MaterialSet materials;
    uint32_t *mesh_materials; /* per mesh, an index into `materials` */
    Aabb3d bounds;            /* approximate, of the geometry added so far */
} Importer;

/* A camera in the coordinate system of its node. */
typedef struct ImportedCamera {
    const FlatNode *node; /* nullptr if there is no such camera */
    Vec3d from, forward, up;
    double fov;         /* vertical, radians */
    double half_height; /* > 0 if orthographic */
} ImportedCamera;

#define IMPORT_WARN(importer, format, ...)                                                         \
    scene_add_warning((importer)->scene, "%s: " format, (importer)->options->path, ##__VA_ARGS__)

static inline Vec3d dvec3_from_assimp(struct aiVector3D v)
{
    return (Vec3d){v.x, v.y, v.z};
}
