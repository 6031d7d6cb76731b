#include "image/decoders.h"

bool exr_decode([[maybe_unused]] const char *path, [[maybe_unused]] bool converts_color,
                [[maybe_unused]] FloatImage *image, Error *error)
{
    return error_set(error, "this build cannot read EXR; install libopenexr-dev and build again");
}
