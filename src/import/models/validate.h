/* Detects errors in OBJ and STL files that assimp accepts or reports without a location. */
#pragma once

#include "import/models/asset_resolver.h"
#include "import/models/mtl.h"

/* Error messages from both functions begin with the path. */
bool stl_validate(const char *path, StringView bytes, Error *error);

/* Unless `assets` is nullptr, fills `library` and warns about missing libraries. If the text uses
 * syntax that assimp misparses, `normalized` receives a rewritten copy, which the caller frees. */
bool obj_validate(const char *path, StringView bytes, const AssetResolver *assets,
                  MtlLibrary *library, StringView *normalized, Error *error);
