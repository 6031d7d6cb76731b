/* Imports materials and cameras from assimp, for every format except glTF. */
#pragma once

#include "import/models/importer.h"

bool assimp_import_material(Importer *importer, const struct aiMesh *mesh,
                            ImportedMaterial *material);

/* `camera_index` may be MODEL_CAMERA_FIRST. */
ImportedCamera assimp_find_camera(const Importer *importer, int camera_index);
