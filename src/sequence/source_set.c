#include "sequence/source_set.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static void add_file(SourceSet *sources, const char *path, bool is_input)
{
    struct stat status;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
        sources->files[sources->file_count++] = (FileId){status.st_dev, status.st_ino, is_input};
}

bool source_set_init(SourceSet *sources, const char *input_path, const char *source_lines,
                     Error *error)
{
    const char *line = source_lines ? source_lines : "";
    size_t capacity = 2; /* the input, and a last line without a line feed */
    for (const char *cursor = line; *cursor; cursor++)
        capacity += *cursor == '\n';
    *sources = (SourceSet){.files = calloc(capacity, sizeof(FileId))};
    if (!sources->files)
        return error_set_out_of_memory(error);
    add_file(sources, input_path, true);
    while (*line && sources->file_count < capacity) {
        char path[PATH_MAX];
        const size_t length = strcspn(line, "\n");
        snprintf(path, sizeof path, "%.*s", (int)length, line);
        add_file(sources, path, false);
        line += length + (line[length] == '\n');
    }
    return true;
}

void source_set_free(SourceSet *sources)
{
    free(sources->files);
    *sources = (SourceSet){};
}

static const FileId *find_file(const SourceSet *sources, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return nullptr;
    for (size_t i = 0; i < sources->file_count; i++)
        if (sources->files[i].device == status.st_dev && sources->files[i].inode == status.st_ino)
            return &sources->files[i];
    return nullptr;
}

bool source_set_has_file(const SourceSet *sources, const char *path)
{
    return find_file(sources, path) != nullptr;
}

bool source_set_check_output(const SourceSet *sources, const char *output_path, Error *error)
{
    const FileId *file = find_file(sources, output_path);
    return !file || error_set(error, "%s is %s; choose another output path", output_path,
                              file->is_input ? "the input file" : "a file that the scene reads");
}
