#include "import/models/assimp_io.h"

#include "import/file_formats.h"
#include "util/mapped_file.h"

#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

typedef struct AssimpFileSystem {
    struct aiFileIO callbacks;
    const MemoryFile *memory_files;
    size_t memory_file_count;
    const AssetResolver *assets;
    bool has_error; /* a file was denied or truncated, which assimp may ignore */
    Error error;
} AssimpFileSystem;

typedef struct AssimpFile {
    struct aiFile callbacks;
    FILE *stream;
    size_t size;
} AssimpFile;

static size_t io_read(struct aiFile *file, char *items, size_t size, size_t count)
{
    return fread(items, size, count, ((AssimpFile *)file)->stream);
}

static size_t io_tell(struct aiFile *file)
{
    return (size_t)ftell(((AssimpFile *)file)->stream);
}

static size_t io_get_size(struct aiFile *file)
{
    return ((AssimpFile *)file)->size;
}

static enum aiReturn io_seek(struct aiFile *file, size_t offset, enum aiOrigin origin)
{
    int whence = origin == aiOrigin_SET ? SEEK_SET : origin == aiOrigin_CUR ? SEEK_CUR : SEEK_END;
    return fseek(((AssimpFile *)file)->stream, (long)offset, whence) == 0 ? aiReturn_SUCCESS
                                                                          : aiReturn_FAILURE;
}

/* assimp 5.2 crashes on a statement before the first newmtl, so this prepends one. */
static FILE *open_material_library(const char *name, size_t *size)
{
    StringView bytes;
    if (!file_map(name, &bytes, &(Error){}))
        return nullptr;
    static const char prefix[] = "newmtl " AI_DEFAULT_MATERIAL_NAME "\n";
    const StringView text = string_view_strip_bom(bytes);
    *size = strlen(prefix) + string_view_length(text);
    FILE *stream = fmemopen(nullptr, *size + 1, "w+");
    if (stream) {
        fputs(prefix, stream);
        fwrite(text.begin, 1, string_view_length(text), stream);
        fseek(stream, 0, SEEK_SET);
    }
    file_unmap(bytes);
    return stream;
}

static FILE *open_regular_file(const char *path, size_t *size)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return nullptr;
    *size = (size_t)status.st_size;
    return fopen(path, "rbe");
}

static FILE *open_referenced_file(AssimpFileSystem *system, const char *name, size_t *size)
{
    /* assimp has already prefixed the reference with the model's directory. */
    const char *model_path = system->assets->model_path;
    const size_t prefix_length = get_directory_length(model_path);
    if (strncmp(name, model_path, prefix_length) == 0)
        name += prefix_length;
    /* An OBJ file references only material libraries, and obj_validate warns about those. */
    const bool is_obj = file_format_find(model_path)->reader == READER_OBJ;
    char path[PATH_MAX];
    Error error;
    const AssetStatus status = asset_resolve(system->assets, is_obj ? ASSET_MATERIAL : ASSET_BUFFER,
                                             string_view_make(name), path, &error);
    if (status == ASSET_RESOLVED)
        return (is_obj ? open_material_library : open_regular_file)(path, size);
    if (status == ASSET_DENIED && !is_obj) {
        system->has_error = true;
        system->error = error;
    }
    return nullptr;
}

static FILE *open_stream(AssimpFileSystem *system, const char *name, size_t *size)
{
    for (size_t i = 0; i < system->memory_file_count; i++) {
        if (strcmp(system->memory_files[i].name, name) == 0) {
            *size = string_view_length(system->memory_files[i].bytes);
            return fmemopen((void *)system->memory_files[i].bytes.begin, *size, "rb");
        }
    }
    if (!system->assets)
        return nullptr;
    return strcmp(name, system->assets->model_path) == 0 ? open_regular_file(name, size)
                                                         : open_referenced_file(system, name, size);
}

static struct aiFile *io_open(struct aiFileIO *system, const char *name,
                              [[maybe_unused]] const char *mode)
{
    AssimpFile *file = malloc(sizeof *file);
    if (!file)
        return nullptr;
    file->callbacks = (struct aiFile){
        .ReadProc = io_read, .TellProc = io_tell, .FileSizeProc = io_get_size, .SeekProc = io_seek};
    file->stream = open_stream((AssimpFileSystem *)system, name, &file->size);
    if (file->stream)
        return &file->callbacks;
    free(file);
    return nullptr;
}

static void io_close(struct aiFileIO *callbacks, struct aiFile *handle)
{
    AssimpFileSystem *system = (AssimpFileSystem *)callbacks;
    AssimpFile *file = (AssimpFile *)handle;
    const int descriptor = fileno(file->stream); /* -1 for a file in memory */
    struct stat status;
    if (descriptor >= 0 && fstat(descriptor, &status) == 0 && (size_t)status.st_size < file->size) {
        system->has_error = true;
        error_set(&system->error, "a file of %zu bytes was truncated during the load", file->size);
    }
    fclose(file->stream);
    free(file);
}

const struct aiScene *assimp_read_scene(const char *path, const AssetResolver *assets,
                                        const MemoryFile *memory_files, size_t count, Error *error)
{
    AssimpFileSystem system = {.callbacks = {.OpenProc = io_open, .CloseProc = io_close},
                               .memory_files = memory_files,
                               .memory_file_count = count,
                               .assets = assets};
    struct aiPropertyStore *properties = aiCreatePropertyStore();
    /* Otherwise assimp generates a skeleton mesh for a file without meshes. */
    aiSetImportPropertyInteger(properties, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, 1);
    const struct aiScene *ai_scene =
        aiImportFileExWithProperties(path, 0, &system.callbacks, properties);
    aiReleasePropertyStore(properties);
    if (system.has_error) {
        aiReleaseImport(ai_scene);
        *error = system.error;
        return nullptr;
    }
    if (!ai_scene)
        error_set(error, "cannot parse the file; is it corrupt or truncated? (%s)",
                  aiGetErrorString());
    return ai_scene;
}
