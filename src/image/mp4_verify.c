#include "image/mp4_verify.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

typedef struct FileRange {
    uint64_t begin, end;
} FileRange;

/* Returns 0 at the end of the file. */
static uint64_t read_big_endian(FILE *stream, size_t byte_count)
{
    uint8_t bytes[sizeof(uint64_t)];
    if (feof(stream) || ferror(stream) || fread(bytes, byte_count, 1, stream) != 1)
        return 0;
    uint64_t value = 0;
    for (size_t i = 0; i < byte_count; i++)
        value = value << 8 | bytes[i];
    return value;
}

/* Returns the payload of the first box of `type`. The range is empty if there is none, or if the
 * boxes do not span `parent` exactly. */
static FileRange find_box(FILE *stream, FileRange parent, const char *type)
{
    FileRange payload = {};
    for (uint64_t offset = parent.begin; offset < parent.end;) {
        char header_type[4];
        uint64_t size = 0, header_size = 8;
        if (fseeko(stream, (off_t)offset, SEEK_SET) != 0 || !(size = read_big_endian(stream, 4)) ||
            fread(header_type, sizeof header_type, 1, stream) != 1)
            return (FileRange){};
        if (size == 1) { /* a 64-bit size follows the type */
            size = read_big_endian(stream, 8);
            header_size += 8;
        }
        if (size < header_size || size > parent.end - offset)
            return (FileRange){};
        if (payload.end == 0 && memcmp(header_type, type, sizeof header_type) == 0)
            payload = (FileRange){offset + header_size, offset + size};
        offset += size;
    }
    return payload;
}

static bool has_all_samples(FILE *stream, uint64_t file_size, uint32_t frame_count)
{
    static const char *const table_path[] = {"moov", "trak", "mdia", "minf", "stbl", "stsz"};
    FileRange table = {0, file_size};
    const FileRange media = find_box(stream, table, "mdat");
    for (size_t i = 0; i < sizeof table_path / sizeof *table_path; i++)
        table = find_box(stream, table, table_path[i]);
    /* After 4 bytes of version and flags: a uniform size or 0, the count, and the sizes. */
    if (table.end == 0 || fseeko(stream, (off_t)table.begin + 4, SEEK_SET) != 0)
        return false;
    const uint64_t uniform_size = read_big_endian(stream, 4);
    if (read_big_endian(stream, 4) != frame_count)
        return false;
    uint64_t total_size = 0;
    for (uint32_t i = 0; i < frame_count; i++)
        total_size += uniform_size ? uniform_size : read_big_endian(stream, 4);
    return total_size > 0 && total_size <= media.end - media.begin;
}

bool mp4_verify_file(const char *path, uint32_t frame_count, Error *error)
{
    FILE *stream = fopen(path, "re");
    if (!stream)
        return error_set(error, "cannot open the encoded file: %m");
    struct stat status = {};
    const bool is_valid = fstat(fileno(stream), &status) == 0 &&
                          has_all_samples(stream, (uint64_t)status.st_size, frame_count);
    fclose(stream);
    return is_valid ||
           error_set(
               error,
               "the encoded file (%lld bytes) is not a complete MP4 of %u frames; the disk may be "
               "full",
               (long long)status.st_size, frame_count);
}
