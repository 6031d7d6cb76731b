#include "util/mapped_file.h"

#include <errno.h>
#include <fcntl.h>
#include <libdeflate.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

typedef enum MapMode { MODE_COPY, MODE_COPY_PREFIX, MODE_ON_DEMAND } MapMode;

enum { MAX_SMALL_FILE_BYTES = 1 << 20 };

static bool set_truncation_error(const char *path, size_t expected_size, Error *error)
{
    return error_set(error, "%s: the file was truncated during the load; expected %zu bytes", path,
                     expected_size);
}

static bool read_exactly(int descriptor, const char *path, char *buffer, size_t size, Error *error)
{
    for (size_t offset = 0; offset < size;) {
        ssize_t count = TEMP_FAILURE_RETRY(read(descriptor, buffer + offset, size - offset));
        if (count <= 0)
            return count == 0 ? set_truncation_error(path, size, error)
                              : error_set(error, "%s: cannot read it: %m", path);
        offset += (size_t)count;
    }
    return true;
}

static bool map_descriptor(int descriptor, const char *path, MapMode mode, StringView *bytes,
                           Error *error)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return error_set(error, "%s: cannot read it: %m", path);
    if (!S_ISREG(status.st_mode))
        return error_set(error, "%s: expected a file, found a %s", path,
                         S_ISDIR(status.st_mode) ? "directory" : "pipe or device");
    size_t size = (size_t)status.st_size;
    if (size == 0)
        return error_set(error, "%s: the file is empty", path);
    if (mode == MODE_COPY_PREFIX && size > FILE_PREFIX_BYTES)
        size = FILE_PREFIX_BYTES;
    const bool is_copy = mode != MODE_ON_DEMAND || size <= MAX_SMALL_FILE_BYTES;
    char *start =
        is_copy ? mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                : mmap(nullptr, size, PROT_READ, MAP_SHARED, descriptor, 0);
    if (start == MAP_FAILED)
        return error_set(error, "%s: cannot read it: %m", path);
    if (is_copy) {
        madvise(start, size, MADV_HUGEPAGE); /* page faults would cost more than the copy */
        if (!read_exactly(descriptor, path, start, size, error)) {
            munmap(start, size);
            return false;
        }
    }
    *bytes = (StringView){start, start + size};
    return true;
}

static bool map_path(const char *path, MapMode mode, StringView *bytes, Error *error)
{
    /* Without O_NONBLOCK, opening a FIFO would block until it has a writer. */
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return error_set(error, "%s: cannot open it: %m", path);
    bool mapped = map_descriptor(descriptor, path, mode, bytes, error);
    close(descriptor);
    return mapped;
}

bool file_map(const char *path, StringView *bytes, Error *error)
{
    return map_path(path, MODE_COPY, bytes, error);
}

/* Returns an anonymous mapping, or an empty view. The last four bytes give the size. */
static StringView decompress_gzip(StringView input)
{
    const size_t input_size = string_view_length(input);
    size_t size = 0, consumed_size = 0;
    for (int i = 1; i <= 4; i++)
        size = size << 8 | (unsigned char)input.end[-i];
    char *start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return (StringView){};
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    const bool ok =
        decompressor &&
        libdeflate_gzip_decompress_ex(decompressor, input.begin, input_size, start, size,
                                      &consumed_size, nullptr) == LIBDEFLATE_SUCCESS &&
        consumed_size == input_size;
    libdeflate_free_decompressor(decompressor);
    if (ok)
        return (StringView){start, start + size};
    munmap(start, size);
    return (StringView){};
}

bool file_map_decompressed(const char *path, StringView *bytes, Error *error)
{
    if (!file_map(path, bytes, error))
        return false;
    if (string_view_length(*bytes) < 4 || !string_view_starts_with(*bytes, "\x1f\x8b"))
        return true;
    const StringView compressed = *bytes;
    *bytes = decompress_gzip(compressed);
    file_unmap(compressed);
    return bytes->begin ||
           error_set(error,
                     "%s: cannot decompress it; expected one intact gzip member of 1 byte to 4 GiB",
                     path);
}

bool file_map_prefix(const char *path, StringView *bytes, Error *error)
{
    return map_path(path, MODE_COPY_PREFIX, bytes, error);
}

bool file_map_on_demand(const char *path, StringView *bytes, Error *error)
{
    return map_path(path, MODE_ON_DEMAND, bytes, error);
}

bool file_check_size(const char *path, size_t expected_size, Error *error)
{
    struct stat status;
    return stat(path, &status) != 0 || (size_t)status.st_size >= expected_size ||
           set_truncation_error(path, expected_size, error);
}

void file_unmap(StringView bytes)
{
    munmap((void *)bytes.begin, string_view_length(bytes));
}
