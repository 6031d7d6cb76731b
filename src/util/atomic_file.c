#include "util/atomic_file.h"

#include "util/path.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_device_or_pipe(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && !S_ISREG(status.st_mode);
}

/* Avoids mkstemp, which creates mode 0600 regardless of the umask. */
static FILE *create_temporary(AtomicFile *file)
{
    if (file->is_durable) {
        snprintf(file->temp_path, sizeof file->temp_path, "%s.part", file->target_path);
        unlink(file->temp_path);
        return fopen(file->temp_path, "wxe");
    }
    int directory_length = (int)(path_get_basename(file->target_path) - file->target_path);
    for (unsigned attempt = 0;; attempt++) {
        snprintf(file->temp_path, sizeof file->temp_path, "%.*s.tracer-%d-%u", directory_length,
                 file->target_path, (int)getpid(), attempt);
        FILE *stream = fopen(file->temp_path, "wxe");
        if (stream || errno != EEXIST)
            return stream;
    }
}

/* Best effort: only root may change the owner, and some file systems have no modes. */
static void inherit_permissions(const AtomicFile *file)
{
    struct stat existing;
    if (stat(file->target_path, &existing) != 0)
        return;
    int descriptor = fileno(file->stream);
    (void)!fchown(descriptor, geteuid() == 0 ? existing.st_uid : (uid_t)-1, existing.st_gid);
    fchmod(descriptor, existing.st_mode & ACCESSPERMS);
}

static bool open_stream(AtomicFile *file, Error *error)
{
    const char *path = file->path;
    if (!path_check_writable(path, error))
        return false;
    struct stat status;
    if (file->is_cancelled && stat(path, &status) == 0 && S_ISFIFO(status.st_mode))
        file->stream = pipe_stream_open(path, file->is_cancelled);
    else if (is_device_or_pipe(path))
        file->stream = fopen(path, "we");
    else if (path_resolve_symlinks(path, file->target_path))
        file->stream = create_temporary(file);
    if (!file->stream)
        return error_set_write_failed(error, path);
    if (file->temp_path[0])
        inherit_permissions(file);
    return true;
}

bool atomic_file_open(AtomicFile *file, const char *path, Error *error)
{
    return atomic_file_open_cancellable(file, path, nullptr, error);
}

bool atomic_file_open_cancellable(AtomicFile *file, const char *path,
                                  const atomic_bool *is_cancelled, Error *error)
{
    *file = (AtomicFile){.path = path, .is_cancelled = is_cancelled};
    return open_stream(file, error);
}

bool atomic_file_open_durable(AtomicFile *file, const char *path, Error *error)
{
    *file = (AtomicFile){.path = path, .is_durable = true};
    return open_stream(file, error);
}

bool atomic_file_check_regular(const char *path, Error *error)
{
    return path_check_writable(path, error) &&
           (!is_device_or_pipe(path) ||
            error_set(error, "cannot write %s: it must be a regular file", path));
}

bool atomic_file_commit(AtomicFile *file, Error *error)
{
    bool ok = !ferror(file->stream);
    if (file->is_durable)
        ok &= fflush(file->stream) == 0 && fsync(fileno(file->stream)) == 0;
    ok &= fclose(file->stream) == 0;
    file->stream = nullptr;
    if (ok && (!file->temp_path[0] || rename(file->temp_path, file->target_path) == 0))
        return true;
    error_set_write_failed(error, file->path);
    atomic_file_discard(file);
    return false;
}

void atomic_file_discard(AtomicFile *file)
{
    if (file->stream)
        fclose(file->stream);
    if (file->temp_path[0])
        unlink(file->temp_path);
}

bool atomic_file_check_writable(const char *path, Error *error)
{
    /* Opening a FIFO would block until it has a reader, and closing it would signal EOF. */
    if (is_device_or_pipe(path))
        return path_check_writable(path, error);
    AtomicFile probe;
    if (!atomic_file_open(&probe, path, error))
        return false;
    atomic_file_discard(&probe);
    return true;
}
