/* glTF 2.0. assimp reads the meshes and the node graph. It drops or misreads too much of the rest,
 * so materials, cameras and lights are read directly from the JSON. */
#pragma once

#include "import/models/importer.h"

/* Sets `gltf` and `ai_scene`. Takes ownership of `mapped`, even on failure. */
bool gltf_open(Importer *importer, StringView mapped);
void gltf_close(struct GltfFile *file);

/* The index for a mesh without a material equals the material count. */
size_t gltf_get_material_count(const Importer *importer);
size_t gltf_get_material_index(const Importer *importer, const struct aiMesh *mesh);
bool gltf_import_material(Importer *importer, const struct aiMesh *mesh,
                          ImportedMaterial *material);

/* `camera_index` may be MODEL_CAMERA_FIRST. */
ImportedCamera gltf_find_camera(const Importer *importer, int camera_index);
bool gltf_add_lights(Importer *importer);
