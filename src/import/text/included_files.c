#include "import/text/included_files.h"

#include "util/arrays.h"
#include "util/mapped_file.h"

#include <stdlib.h>
#include <sys/stat.h>

static bool add_file(IncludedFiles *includes, const struct stat *status, StringView text)
{
    IncludedFile file = {status->st_dev, status->st_ino, text, true};
    return ARRAY_APPEND(includes->files, includes->file_count, includes->capacity, file);
}

bool included_files_init(IncludedFiles *includes, const char *scene_path)
{
    *includes = (IncludedFiles){};
    struct stat status; /* an in-memory scene may have no file */
    return stat(scene_path, &status) != 0 || add_file(includes, &status, (StringView){});
}

void included_files_free(IncludedFiles *includes)
{
    for (size_t i = 0; i < includes->file_count; i++)
        if (includes->files[i].text.begin)
            file_unmap(includes->files[i].text);
    free(includes->files);
    *includes = (IncludedFiles){};
}

static bool reenter_file(IncludedFiles *includes, IncludedFile *file, const char *path,
                         Error *error)
{
    if (file->is_active)
        return error_set(error, "%s includes itself, directly or through other files", path);
    file->is_active = true;
    includes->repeated_bytes += string_view_length(file->text);
    return includes->repeated_bytes <= INCLUDE_MAX_REPEATED_BYTES ||
           error_set(error,
                     "a scene may include at most %d MiB of repeated text; use object and instance",
                     INCLUDE_MAX_REPEATED_BYTES >> 20);
}

bool included_files_push(IncludedFiles *includes, const char *path, size_t *index, Error *error)
{
    if (++includes->depth > INCLUDE_MAX_DEPTH)
        return error_set(error, "includes may be nested at most %d deep", INCLUDE_MAX_DEPTH);
    if (++includes->include_count > INCLUDE_MAX_COUNT)
        return error_set(error, "a scene may include files at most %d times in all",
                         INCLUDE_MAX_COUNT);
    struct stat status;
    if (stat(path, &status) != 0)
        return error_set(error, "%s: cannot open it: %m", path);
    for (*index = 0; *index < includes->file_count; ++*index)
        if (includes->files[*index].device == status.st_dev &&
            includes->files[*index].inode == status.st_ino)
            return reenter_file(includes, &includes->files[*index], path, error);
    StringView text;
    if (!file_map_decompressed(path, &text, error))
        return false;
    if (add_file(includes, &status, text))
        return true;
    file_unmap(text);
    return error_set_out_of_memory(error);
}

void included_files_pop(IncludedFiles *includes, size_t index)
{
    includes->files[index].is_active = false;
    includes->depth--;
}
