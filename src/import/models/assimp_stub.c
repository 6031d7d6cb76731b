#include "import/models/import.h"

bool assimp_import(const ImportOptions *options, [[maybe_unused]] const LoadContext *context,
                   [[maybe_unused]] Scene *scene, Error *error)
{
    return error_set(
        error,
        "%s: this build reads only PLY models; install libassimp-dev and libjansson-dev, "
        "and build again",
        options->path);
}
