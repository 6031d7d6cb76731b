#include "import/models/validate.h"

#include "util/line_reader.h"

#include <endian.h>

enum { HEADER_BYTES = 84, FACET_BYTES = 50 };

static bool validate_ascii(const char *path, StringView bytes, Error *error)
{
    LineReader reader;
    if (!line_reader_init(&reader, path, bytes, error))
        return false;
    StringView last_row = string_view_make("");
    for (StringView row; line_reader_next_row(&reader, &row);)
        last_row = row;
    if (string_view_starts_with(last_row, "endsolid"))
        return true;
    error_set(error, "expected endsolid, but the file ends; is it truncated?");
    return line_reader_locate_error(&reader, error);
}

bool stl_validate(const char *path, StringView bytes, Error *error)
{
    size_t size = string_view_length(bytes);
    uint32_t facet_count = 0;
    if (size >= HEADER_BYTES)
        memcpy(&facet_count, bytes.begin + HEADER_BYTES - sizeof facet_count, sizeof facet_count);
    facet_count = le32toh(facet_count);
    size_t binary_size = HEADER_BYTES + (size_t)FACET_BYTES * facet_count;
    if (size == binary_size)
        return true;
    StringView start = bytes;
    string_view_skip_spaces(&start);
    if (string_view_starts_with(start, "solid") && !string_view_contains(bytes, '\0'))
        return validate_ascii(path, bytes, error);
    return error_set(error, "%s: expected %zu bytes for %u triangles, found %zu%s", path,
                     binary_size, facet_count, size,
                     size < binary_size ? "; is it truncated?" : "");
}
