/* Samples a NanoVDB grid into a dense one. PNanoVDB.h reads the tree, with bounds checks; the
 * file's container has no C reader. */
#include "import/volumes/grid_file.h"

#include "util/memory.h"

#include <inttypes.h>
#include <libdeflate.h>
#include <stdlib.h>

#define PNANOVDB_C
#define PNANOVDB_BUF_BOUNDS_CHECK
#include <nanovdb/PNanoVDB.h>

enum { CODEC_NONE, CODEC_ZIP };
enum { LEAF_SIZE = 8, MAX_ROOT_TILES = 1024, MAX_DEFLATE_RATIO = 1032 };
#define MAX_GRID_BYTES (UINT64_C(1) << 32)

/* A segment is this header, a GridRecord and a name for each grid, and then the grids. */
typedef struct SegmentHeader {
    char magic[8];
    uint32_t version;
    uint16_t grid_count, codec;
} SegmentHeader;

typedef struct GridRecord {
    uint64_t grid_size, stored_size;
    uint8_t unused_statistics[120];
    uint32_t name_size;
    uint8_t unused_counts[36];
} GridRecord;
static_assert(sizeof(SegmentHeader) == 16 && sizeof(GridRecord) == 176);

typedef struct StoredGrid {
    StringView bytes;
    uint64_t grid_size;
    uint16_t codec;
} StoredGrid;

static bool take_bytes(StringView *remaining, uint64_t size, StringView *taken, Error *error)
{
    if (size > string_view_length(*remaining))
        return error_set(error,
                         "the file is truncated: %" PRIu64 " bytes are needed and %zu remain", size,
                         string_view_length(*remaining));
    *taken = (StringView){remaining->begin, remaining->begin + size};
    remaining->begin = taken->end;
    return true;
}

static bool read_bytes(StringView *remaining, void *target, size_t size, Error *error)
{
    StringView taken = *remaining;
    return take_bytes(remaining, size, &taken, error) && memcpy(target, taken.begin, size);
}

/* Sets `grid` to the one named `name`. If `grid` is empty, it is first set to any grid. */
static bool search_segment(StringView *remaining, const char *name, StoredGrid *grid,
                           bool *is_found, Error *error)
{
    SegmentHeader header = {};
    if (!read_bytes(remaining, &header, sizeof header, error))
        return false;
    if (pnanovdb_version_get_major(header.version) != PNANOVDB_MAJOR_VERSION_NUMBER)
        return error_set(error, "the NanoVDB version is %u; expected %d",
                         pnanovdb_version_get_major(header.version), PNANOVDB_MAJOR_VERSION_NUMBER);
    StringView records = *remaining;
    for (int pass = 0; pass < 2; pass++) /* the first skips the records */
        for (int i = 0; i < header.grid_count; i++) {
            StringView *source = pass ? &records : remaining, grid_name = records, bytes = {};
            GridRecord record = {};
            if (!read_bytes(source, &record, sizeof record, error) ||
                !take_bytes(source, record.name_size, &grid_name, error) ||
                (pass && !take_bytes(remaining, record.stored_size, &bytes, error)))
                return false;
            const bool is_match =
                record.name_size == strlen(name) + 1 && string_view_starts_with(grid_name, name);
            if (pass && !*is_found && (is_match || !grid->bytes.begin))
                *grid = (StoredGrid){bytes, record.grid_size, header.codec};
            *is_found |= pass && is_match;
        }
    return true;
}

static bool find_grid(StringView bytes, const char *name, StoredGrid *grid, Error *error)
{
    bool is_found = false;
    while (!is_found && !string_view_is_empty(bytes))
        if (!search_segment(&bytes, name ? name : "density", grid, &is_found, error))
            return false;
    return is_found || (!name && grid->bytes.begin) ||
           error_set(error, "the file has no grid named \"%s\"", name ? name : "density");
}

/* Sets `words` to an aligned copy, for the caller to free. */
static bool unpack_grid(StoredGrid grid, uint32_t **words, Error *error)
{
    if (grid.codec > CODEC_ZIP)
        return error_set(error, "the codec is %u, such as Blosc; expected no compression or ZIP",
                         grid.codec);
    uint64_t packed_size = grid.grid_size;
    StringView packed = grid.bytes;
    if ((grid.codec == CODEC_ZIP &&
         !read_bytes(&grid.bytes, &packed_size, sizeof packed_size, error)) ||
        !take_bytes(&grid.bytes, packed_size, &packed, error))
        return false;
    if (grid.grid_size < PNANOVDB_GRID_SIZE + PNANOVDB_TREE_SIZE ||
        grid.grid_size > MAX_GRID_BYTES || grid.grid_size / MAX_DEFLATE_RATIO > packed_size)
        return error_set(error, "the grid's size of %" PRIu64 " bytes is invalid, or above 4 GiB",
                         grid.grid_size);
    *words = array_allocate(grid.grid_size, 1);
    if (!*words)
        return error_set_out_of_memory(error);
    if (grid.codec == CODEC_NONE)
        return memcpy(*words, packed.begin, grid.grid_size);
    struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
    if (!decompressor)
        return error_set_out_of_memory(error);
    const bool ok = libdeflate_zlib_decompress(decompressor, packed.begin, packed_size, *words,
                                               grid.grid_size, nullptr) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(decompressor);
    return ok || error_set(error, "the grid's compressed data is damaged");
}

typedef struct TreeReader {
    pnanovdb_buf_t buffer;
    pnanovdb_grid_type_t type;
    pnanovdb_readaccessor_t accessor;
} TreeReader;

/* `level` is 0 in a leaf; elsewhere the value covers at least a leaf's voxels. */
static float read_voxel(TreeReader *reader, pnanovdb_coord_t voxel, uint32_t *level)
{
    const pnanovdb_address_t address = pnanovdb_readaccessor_get_value_address_and_level(
        reader->type, reader->buffer, &reader->accessor, &voxel, level);
    if (*level > 0 || reader->type == PNANOVDB_GRID_TYPE_FLOAT)
        return pnanovdb_read_float(reader->buffer, address);
    const uint32_t flags = pnanovdb_read_uint32(
        reader->buffer,
        pnanovdb_address_offset_neg(address, PNANOVDB_LEAF_TABLE_NEG_OFF_BBOX_DIF_AND_FLAGS));
    const uint32_t log_bits = reader->type == PNANOVDB_GRID_TYPE_FPN
                                  ? flags >> 29
                                  : 2 + reader->type - PNANOVDB_GRID_TYPE_FP4;
    return log_bits <= 4 ? pnanovdb_leaf_fp_read_float(reader->buffer, address, &voxel, log_bits)
                         : NAN;
}

/* Copies the voxels of one leaf-sized block. Block 0 contains `origin`, the first voxel of `grid`.
 */
static void copy_block(TreeReader *reader, const int64_t origin[3], const uint32_t block[3],
                       GridFile *grid)
{
    uint32_t first[3], end[3], level = 0;
    for (int axis = 0; axis < 3; axis++) {
        const uint32_t phase = (uint32_t)(origin[axis] & (LEAF_SIZE - 1));
        first[axis] = max_u32(block[axis] * LEAF_SIZE, phase) - phase;
        end[axis] = min_u32((block[axis] + 1) * LEAF_SIZE - phase, grid->size[axis]);
    }
    float value = 0.0f;
    for (uint32_t z = first[2]; z < end[2]; z++)
        for (uint32_t y = first[1]; y < end[1]; y++)
            for (uint32_t x = first[0]; x < end[0]; x++) {
                const pnanovdb_coord_t voxel = {(int32_t)(origin[0] + x), (int32_t)(origin[1] + y),
                                                (int32_t)(origin[2] + z)};
                value = level > 0 ? value : read_voxel(reader, voxel, &level);
                grid->values[((size_t)z * grid->size[1] + y) * grid->size[0] + x] = value;
            }
}

/* Voxel centres have integer coordinates in index space. */
static bool make_transform(pnanovdb_buf_t buffer, const int64_t origin[3], GridFile *grid,
                           Error *error)
{
    const pnanovdb_map_handle_t map = pnanovdb_grid_get_map(buffer, (pnanovdb_grid_handle_t){});
    double matrix[12];
    for (uint32_t row = 0; row < 3; row++) {
        matrix[4 * row + 3] = pnanovdb_map_get_vecd(buffer, map, row);
        for (uint32_t column = 0; column < 3; column++) {
            const double entry = pnanovdb_map_get_matd(buffer, map, 3 * row + column);
            matrix[4 * row + column] = entry * grid->size[column];
            matrix[4 * row + 3] += entry * ((double)origin[column] - 0.5);
        }
    }
    return transform_from_matrix(matrix, &grid->transform, error);
}

/* The dense grid has a margin of one voxel, over which the density falls to the background. */
static bool sample_tree(pnanovdb_buf_t buffer, const Scene *scene, GridFile *grid, Error *error)
{
    const pnanovdb_grid_handle_t handle = {};
    TreeReader reader = {buffer, .type = pnanovdb_grid_get_grid_type(buffer, handle)};
    if (reader.type != PNANOVDB_GRID_TYPE_FLOAT &&
        (reader.type < PNANOVDB_GRID_TYPE_FP4 || reader.type > PNANOVDB_GRID_TYPE_FPN))
        return error_set(error, "the grid's type is %u; expected floats, which may be quantised",
                         reader.type);
    if (pnanovdb_grid_get_grid_class(buffer, handle) == PNANOVDB_GRID_CLASS_LEVEL_SET)
        return error_set(error, "the grid is a level set; expected a fog volume");
    const pnanovdb_root_handle_t root =
        pnanovdb_tree_get_root(buffer, pnanovdb_grid_get_tree(buffer, handle));
    const uint32_t tile_count = pnanovdb_root_get_tile_count(buffer, root);
    if (tile_count == 0 || tile_count > MAX_ROOT_TILES)
        return error_set(error, "the grid's root has %u tiles; expected 1 to %d", tile_count,
                         MAX_ROOT_TILES);
    const pnanovdb_coord_t min = pnanovdb_root_get_bbox_min(buffer, root),
                           max = pnanovdb_root_get_bbox_max(buffer, root);
    const int64_t origin[3] = {min.x - 1LL, min.y - 1LL, min.z - 1LL};
    const int64_t size[3] = {max.x + 2LL - origin[0], max.y + 2LL - origin[1],
                             max.z + 2LL - origin[2]};
    if (!grid_file_allocate(grid, scene, size, error) ||
        !make_transform(buffer, origin, grid, error))
        return false;
    pnanovdb_readaccessor_init(&reader.accessor, root);
    for (uint32_t z = 0; z <= divide_ceil(grid->size[2], LEAF_SIZE); z++)
        for (uint32_t y = 0; y <= divide_ceil(grid->size[1], LEAF_SIZE); y++)
            for (uint32_t x = 0; x <= divide_ceil(grid->size[0], LEAF_SIZE); x++)
                copy_block(&reader, origin, (const uint32_t[]){x, y, z}, grid);
    return true;
}

bool nanovdb_decode(StringView bytes, const char *grid_name, const Scene *scene, GridFile *grid,
                    Error *error)
{
    StoredGrid stored = {};
    uint32_t *words = nullptr;
    const bool ok =
        find_grid(bytes, grid_name, &stored, error) && unpack_grid(stored, &words, error) &&
        words &&
        sample_tree(pnanovdb_make_buf(words, stored.grid_size / sizeof *words), scene, grid, error);
    free(words);
    return ok;
}
