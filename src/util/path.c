#include "util/path.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_LINKS = 40 };

const char *path_get_basename(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_get_extension(const char *path)
{
    const char *name = path_get_basename(path);
    const char *dot = strrchr(name, '.');
    return dot && dot != name ? dot : name + strlen(name);
}

/* Overwrites `path` with `tail`, starting at `position`. */
static bool replace_tail(char *path, const char *position, const char *tail)
{
    size_t prefix_length = (size_t)(position - path), length = strlen(tail);
    if (prefix_length + length >= PATH_MAX) {
        errno = ENAMETOOLONG;
        return false;
    }
    memcpy(path + prefix_length, tail, length + 1);
    return true;
}

bool path_resolve_symlinks(const char *path, char *target)
{
    if (!replace_tail(target, target, path))
        return false;
    for (int link_count = 0; link_count < MAX_LINKS; link_count++) {
        char next[PATH_MAX] = "";
        if (readlink(target, next, sizeof next - 1) < 0)
            return errno == EINVAL || errno == ENOENT;
        if (!replace_tail(target, next[0] == '/' ? target : path_get_basename(target), next))
            return false;
    }
    errno = ELOOP;
    return false;
}

static bool get_parent_directory(const char *path, char *directory)
{
    return path_resolve_symlinks(path, directory) &&
           replace_tail(directory, path_get_basename(directory), ".");
}

static bool is_same_inode(const char *first, const char *second, mode_t type)
{
    struct stat a, b;
    return stat(first, &a) == 0 && stat(second, &b) == 0 && (a.st_mode & S_IFMT) == type &&
           a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

bool path_is_same_file(const char *first, const char *second)
{
    if (access(first, F_OK) == 0)
        return is_same_inode(first, second, S_IFREG);
    char a[PATH_MAX], b[PATH_MAX];
    return path_resolve_symlinks(first, a) && path_resolve_symlinks(second, b) &&
           strcmp(path_get_basename(a), path_get_basename(b)) == 0 &&
           get_parent_directory(first, a) && get_parent_directory(second, b) &&
           is_same_inode(a, b, S_IFDIR);
}

bool path_check_writable(const char *path, Error *error)
{
    struct stat status;
    if (stat(path, &status) != 0) {
        char directory[PATH_MAX];
        bool is_creatable = errno == ENOENT && get_parent_directory(path, directory) &&
                            access(directory, W_OK) == 0;
        return is_creatable || error_set_write_failed(error, path);
    }
    if (S_ISDIR(status.st_mode))
        return error_set(error, "cannot write %s: it is a directory", path);
    return access(path, W_OK) == 0 || error_set_write_failed(error, path);
}

bool error_set_write_failed(Error *error, const char *path)
{
    return error_set(error, "cannot write %s: %s", path, strerror(errno));
}
