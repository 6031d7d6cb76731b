#include "import/volumes/grid_file.h"

#include "util/mapped_file.h"
#include "util/memory.h"

#include <stdlib.h>

enum { VOL_VERSION = 3, VOL_FLOAT32 = 1, VOL_UINT8 = 3 };

typedef struct VolHeader {
    char magic[3];
    uint8_t version;
    int32_t encoding, size[3], channel_count;
    float min[3], max[3];
} VolHeader;
static_assert(sizeof(VolHeader) == 48);

bool grid_file_allocate(GridFile *grid, const Scene *scene, const int64_t size[3], Error *error)
{
    if (!scene_check_grid_size(scene, size, error))
        return false;
    for (int axis = 0; axis < 3; axis++)
        grid->size[axis] = (uint32_t)size[axis];
    grid->values = array_allocate((size_t)(size[0] * size[1] * size[2]), sizeof *grid->values);
    return grid->values || error_set_out_of_memory(error);
}

/* Some writers leave the bounds empty, since Mitsuba 3 ignores them. The unit cube then applies. */
static bool make_vol_transform(const VolHeader *header, Transform *transform, Error *error)
{
    double matrix[12] = {};
    bool is_empty = false;
    for (size_t axis = 0; axis < 3; axis++) {
        matrix[5 * axis] = (double)header->max[axis] - header->min[axis];
        matrix[4 * axis + 3] = header->min[axis];
        is_empty |= matrix[5 * axis] <= 0.0;
    }
    *transform = transform_identity();
    return is_empty || transform_from_matrix(matrix, transform, error);
}

static bool vol_decode(const char *path, StringView bytes, Scene *scene, GridFile *grid,
                       Error *error)
{
    VolHeader header;
    if (string_view_length(bytes) < sizeof header)
        return error_set(error, "the file ends within its header of %zu bytes", sizeof header);
    memcpy(&header, bytes.begin, sizeof header);
    if (header.version != VOL_VERSION ||
        (header.encoding != VOL_FLOAT32 && header.encoding != VOL_UINT8) ||
        (header.channel_count != 1 && header.channel_count != 3))
        return error_set(error,
                         "the version is %d, the encoding %d and the channel count %d; expected "
                         "version 3, encoding 1 (float32) or 3 (uint8), and 1 or 3 channels",
                         header.version, header.encoding, header.channel_count);
    const int64_t size[3] = {header.size[0], header.size[1], header.size[2]};
    if (!scene_check_grid_size(scene, size, error) ||
        !make_vol_transform(&header, &grid->transform, error))
        return false;
    const size_t count = (size_t)(size[0] * size[1] * size[2]),
                 value_size = header.encoding == VOL_FLOAT32 ? sizeof(float) : 1,
                 expected_size = sizeof header + count * (size_t)header.channel_count * value_size;
    if (string_view_length(bytes) < expected_size)
        return error_set(error, "the file has %zu bytes; expected %zu", string_view_length(bytes),
                         expected_size);
    if (!grid_file_allocate(grid, scene, size, error))
        return false;
    if (header.channel_count > 1)
        scene_add_warning(scene, "%s: the mean of its three channels is used as the density", path);
    const uint8_t *next = (const uint8_t *)bytes.begin + sizeof header;
    for (size_t i = 0; i < count; i++) {
        float sum = 0.0f;
        for (int channel = 0; channel < header.channel_count; channel++, next += value_size) {
            float value = (float)*next / UINT8_MAX;
            if (header.encoding == VOL_FLOAT32)
                memcpy(&value, next, sizeof value);
            sum += value;
        }
        grid->values[i] = sum / (float)header.channel_count;
    }
    return true;
}

bool grid_file_read(const char *path, const char *grid_name, Scene *scene, GridFile *grid,
                    Error *error)
{
    *grid = (GridFile){};
    StringView bytes;
    if (!file_map_on_demand(path, &bytes, error))
        return false;
    bool ok = string_view_starts_with(bytes, "VOL") ? vol_decode(path, bytes, scene, grid, error)
              : string_view_starts_with(bytes, "NanoVDB")
                  ? nanovdb_decode(bytes, grid_name, scene, grid, error)
                  : error_set(error, "expected a Mitsuba .vol or NanoVDB .nvdb file; "
                                     "nanovdb_convert converts a .vdb file");
    ok = ok ? file_check_size(path, string_view_length(bytes), error)
            : error_set(error, "%s: %s", path, error->message);
    file_unmap(bytes);
    if (!ok) {
        free(grid->values);
        grid->values = nullptr;
    }
    return ok;
}

uint32_t grid_file_import(const char *path, const char *grid_name, const Transform *transform,
                          Scene *scene, Error *error)
{
    GridFile grid;
    if (!grid_file_read(path, grid_name, scene, &grid, error))
        return 0;
    const Transform combined = transform_compose(&grid.transform, transform);
    const uint32_t index = scene_add_grid(scene, grid.values, grid.size, &combined, error);
    free(grid.values);
    return index ? index : error_set(error, "%s: %s", path, error->message);
}
