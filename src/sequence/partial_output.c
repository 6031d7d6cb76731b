#include "sequence/partial_output.h"

#include <string.h>

const char *redirect_partial_output(FrameSequence *sequence, int output_index, const char *path,
                                    const InputHash *required_hash, Error *error)
{
    char partial_path[PATH_MAX];
    if (!select_partial_path(partial_path, path, &sequence->sources, required_hash, error))
        return nullptr;
    if (strcmp(partial_path, path) == 0)
        return path;
    frame_sequence_report(sequence, TRACER_NOTICE,
                          "%s is not replaced; writing the partial result to %s", path,
                          partial_path);
    return memcpy(sequence->partial_paths[output_index], partial_path, PATH_MAX);
}

bool redirect_partial_file(FrameSequence *sequence, int output_index, AtomicFile *file,
                           Error *error)
{
    const char *path =
        redirect_partial_output(sequence, output_index, file->target_path, nullptr, error);
    if (path && path != file->target_path)
        memcpy(file->target_path, path, PATH_MAX);
    return path != nullptr;
}
