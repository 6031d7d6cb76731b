#include "import/volumes/grid_file.h"

bool nanovdb_decode(StringView, const char *, const Scene *, GridFile *, Error *error)
{
    return error_set(error, "this build cannot read NanoVDB files; install libnanovdb-dev and "
                            "build again");
}
