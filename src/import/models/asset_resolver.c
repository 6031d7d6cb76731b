#include "import/models/asset_resolver.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

size_t get_directory_length(const char *path)
{
    const char *last_slash = strrchr(path, '/');
    return last_slash ? (size_t)(last_slash + 1 - path) : 0;
}

static bool join_to_model_directory(const AssetResolver *resolver, const char *name, char *path)
{
    const int length = *name == '/' ? 0 : (int)get_directory_length(resolver->model_path);
    return snprintf(path, PATH_MAX, "%.*s%s", length, resolver->model_path, name) < PATH_MAX;
}

static bool find_root(const AssetResolver *resolver, AssetKind kind, char *root, Error *error)
{
    char directory[PATH_MAX];
    join_to_model_directory(resolver, kind == ASSET_BUFFER ? "." : "..", directory);
    const char *path = resolver->asset_root ? resolver->asset_root : directory;
    return realpath(path, root) || error_set(error, "cannot resolve the asset root %s: %m", path);
}

/* Both paths are canonical. */
static bool is_inside(const char *path, const char *root)
{
    const size_t length = strcmp(root, "/") == 0 ? 0 : strlen(root);
    return strncmp(path, root, length) == 0 && (path[length] == '/' || !path[length]);
}

static AssetStatus resolve_name(const AssetResolver *resolver, const char *root, const char *name,
                                char *path, Error *error)
{
    char canonical[PATH_MAX];
    /* The list of sources has a line for each path. */
    if (!join_to_model_directory(resolver, name, path) || strchr(name, '\n')) {
        error_set(error, "expected a path shorter than %d bytes, with no newline, found %s",
                  PATH_MAX, name);
        return ASSET_NOT_FOUND;
    }
    if (!realpath(path, canonical)) {
        error_set(error, "%s: cannot open it: %m", path);
        return ASSET_NOT_FOUND;
    }
    if (!is_inside(canonical, root)) {
        error_set(error,
                  "%s is outside %s, so the model may not read it; to allow it, pass --asset-root "
                  "with a directory that contains all of the model's files",
                  canonical, root);
        return ASSET_DENIED;
    }
    return scene_add_source(resolver->scene, path, error) ? ASSET_RESOLVED : ASSET_DENIED;
}

AssetStatus asset_resolve(const AssetResolver *resolver, AssetKind kind, StringView reference,
                          char path[PATH_MAX], Error *error)
{
    char root[PATH_MAX], name[PATH_MAX + 1];
    if (!find_root(resolver, kind, root, error))
        return ASSET_DENIED;
    while (!string_view_is_empty(reference) && ascii_is_space(reference.end[-1]))
        reference.end--;
    if (string_view_starts_with(reference, "file://"))
        reference.begin += strlen("file://");
    snprintf(name, sizeof name, "%.*s", (int)string_view_length(reference), reference.begin);
    for (char *c = name; (c = strchr(c, '\\')); c++)
        *c = '/';
    const AssetStatus status = resolve_name(resolver, root, name, path, error);
    const bool has_drive = isalpha((unsigned char)name[0]) && name[1] == ':';
    if (status == ASSET_RESOLVED || !(name[0] == '/' || has_drive))
        return status;
    const char *base_name = name + (strchr(name, '/') ? get_directory_length(name) : strlen("C:"));
    Error fallback_error;
    const AssetStatus fallback = resolve_name(resolver, root, base_name, path, &fallback_error);
    if (fallback == ASSET_DENIED)
        *error = fallback_error;
    return fallback == ASSET_NOT_FOUND ? status : fallback;
}
