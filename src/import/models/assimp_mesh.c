/* assimp duplicates the vertices of an OBJ or STL file for each face. They are welded with a small
 * direct-mapped cache, which finds nearly all duplicates in a fraction of the time and memory of a
 * full hash table. */
#include "import/models/assimp_mesh.h"

#include "import/models/importer.h"
#include "import/models/triangulate.h"
#include "util/memory.h"

#include <float.h>
#include <stdlib.h>

enum { MAX_CACHE_BITS = 18 };

typedef struct VertexCacheEntry {
    uint32_t source_index, index_plus_one; /* index_plus_one is 0 in an empty entry */
} VertexCacheEntry;

typedef struct MeshConverter {
    const MeshDesc *desc;
    const struct aiVector3D *points, *normals, *uvs;
    const struct aiColor4D *colors;
    bool has_alpha;
    VertexCacheEntry *cache; /* nullptr disables welding */
    int cache_bits;
    Mesh *mesh;
} MeshConverter;

uint64_t assimp_mesh_count_triangles(const struct aiMesh *source)
{
    uint64_t count = 0;
    for (unsigned i = 0; i < source->mNumFaces; i++)
        count += source->mFaces[i].mNumIndices < 3 ? 0 : source->mFaces[i].mNumIndices - 2;
    return count;
}

static Rgba8 pack_color(const MeshConverter *converter, struct aiColor4D color)
{
    const SrgbTable *srgb_table = converter->desc->srgb_table;
    const float channels[] = {color.r, color.g, color.b, converter->has_alpha ? color.a : 1.0f};
    Rgba8 packed = 0;
    for (int i = 0; i < 4; i++) {
        float value = fminf(fmaxf(channels[i], 0.0f), 1.0f);
        packed |=
            (srgb_table && i < 3 ? srgb_encode(srgb_table, value) : (Rgba8)lrintf(255 * value))
            << 8 * i;
    }
    return packed;
}

static void append_vertex(const MeshConverter *converter, uint32_t source_index)
{
    Mesh *mesh = converter->mesh;
    uint32_t index = mesh->point_count++;
    mesh->points[index] = transform_point(&converter->desc->transform,
                                          dvec3_from_assimp(converter->points[source_index]));
    mesh->bounds = vec3d_is_within(mesh->points[index], DBL_MAX)
                       ? aabb3d_add_point(mesh->bounds, mesh->points[index])
                       : aabb3d_expand((Aabb3d){}, INFINITY);
    if (converter->normals)
        mesh->normals[index] = vec3d_to_float(transform_normal(
            &converter->desc->transform, dvec3_from_assimp(converter->normals[source_index])));
    if (converter->uvs) {
        struct aiVector3D uv = converter->uvs[source_index];
        mesh->uvs[index] = isfinite(uv.x + uv.y) ? (TexCoord){uv.x, uv.y} : (TexCoord){};
    }
    if (converter->colors)
        mesh->colors[index] = pack_color(converter, converter->colors[source_index]);
}

static bool are_items_equal(const void *items, size_t size, uint32_t a, uint32_t b)
{
    return !items ||
           memcmp((const char *)items + a * size, (const char *)items + b * size, size) == 0;
}

static uint32_t weld_vertex(const MeshConverter *converter, uint32_t source_index)
{
    if (!converter->cache)
        return source_index;
    struct aiVector3D p = converter->points[source_index];
    uint64_t hash = float_to_bits(p.x) * 0x9e3779b97f4a7c15U ^
                    float_to_bits(p.y) * 0xc2b2ae3d27d4eb4fU ^
                    float_to_bits(p.z) * 0xd6e8feb86659fd93U;
    VertexCacheEntry *entry = &converter->cache[hash >> (64 - converter->cache_bits)];
    if (!entry->index_plus_one ||
        !are_items_equal(converter->points, sizeof p, source_index, entry->source_index) ||
        !are_items_equal(converter->normals, sizeof p, source_index, entry->source_index) ||
        !are_items_equal(converter->uvs, sizeof p, source_index, entry->source_index) ||
        !are_items_equal(converter->colors, sizeof *converter->colors, source_index,
                         entry->source_index)) {
        append_vertex(converter, source_index);
        *entry = (VertexCacheEntry){source_index, converter->mesh->point_count};
    }
    return entry->index_plus_one - 1;
}

static bool append_face(const MeshConverter *converter, const struct aiFace *face, bool is_mirrored)
{
    Mesh *mesh = converter->mesh;
    Triangle fan = {}, *first = mesh->triangles + mesh->triangle_count;
    const unsigned index_count = face->mNumIndices;
    for (unsigned i = 0; i < index_count; i++) {
        uint32_t source_index = face->mIndices[is_mirrored && i > 0 ? index_count - i : i];
        if (source_index >= converter->desc->source->mNumVertices)
            return false;
        fan.vertex[1] = fan.vertex[2];
        fan.vertex[i == 0 ? 0 : 2] = weld_vertex(converter, source_index);
        if (i >= 2)
            mesh->triangles[mesh->triangle_count++] = fan;
    }
    if (index_count > 3)
        retriangulate_fan(mesh->points, first, index_count - 2);
    return true;
}

/* Allocates for the worst case; pages that are never written use no memory. */
static bool allocate_buffers(MeshConverter *converter)
{
    const struct aiMesh *source = converter->desc->source;
    size_t vertex_count = source->mNumVertices, index_count = 0;
    for (unsigned i = 0; i < source->mNumFaces; i++)
        index_count += source->mFaces[i].mNumIndices;
    Mesh *mesh = converter->mesh;
    mesh->points = malloc(vertex_count * sizeof(Vec3d));
    mesh->normals = converter->normals ? malloc(vertex_count * sizeof(Vec3)) : nullptr;
    mesh->uvs = converter->uvs ? malloc(vertex_count * sizeof(TexCoord)) : nullptr;
    mesh->colors = converter->colors ? malloc(vertex_count * sizeof(Rgba8)) : nullptr;
    mesh->triangles = array_allocate(assimp_mesh_count_triangles(source), sizeof(Triangle));
    bool is_unindexed = index_count <= vertex_count;
    while (converter->cache_bits < MAX_CACHE_BITS &&
           (size_t)1 << converter->cache_bits < 4 * index_count)
        converter->cache_bits++;
    converter->cache = is_unindexed
                           ? calloc((size_t)1 << converter->cache_bits, sizeof(VertexCacheEntry))
                           : nullptr;
    return mesh->points && mesh->triangles && !mesh->normals == !converter->normals &&
           !mesh->uvs == !converter->uvs && !mesh->colors == !converter->colors &&
           !converter->cache == !is_unindexed;
}

static bool fill_buffers(MeshConverter *converter, Error *error)
{
    const struct aiMesh *source = converter->desc->source;
    /* assimp reports RGB colors with an alpha of 0. */
    for (unsigned i = 0; converter->colors && i < source->mNumVertices; i++)
        converter->has_alpha |= converter->colors[i].a != 0.0f;
    for (unsigned i = 0; !converter->cache && i < source->mNumVertices; i++)
        append_vertex(converter, i);
    bool is_mirrored = transform_is_mirrored(&converter->desc->transform);
    for (unsigned i = 0; i < source->mNumFaces; i++)
        if (source->mFaces[i].mNumIndices >= 3 &&
            !append_face(converter, &source->mFaces[i], is_mirrored))
            return error_set(error, "face %u has a vertex index out of range", i + 1);
    return isfinite(converter->mesh->bounds.max.x) || error_set(error, "expected finite positions");
}

bool assimp_mesh_convert(const MeshDesc *desc, Mesh *mesh, Error *error)
{
    const struct aiMesh *source = desc->source;
    *mesh = (Mesh){.bounds = aabb3d_empty(), .frame_count = 1};
    MeshConverter converter = {.desc = desc,
                               .points = source->mVertices,
                               .normals = desc->use_normals ? source->mNormals : nullptr,
                               .uvs = source->mTextureCoords[desc->uv_set],
                               .colors = desc->use_colors ? source->mColors[0] : nullptr,

                               .cache_bits = 1,
                               .mesh = mesh};
    if (!converter.points || source->mNumVertices == 0)
        return error_set(error, "a mesh has faces but no positions");
    bool ok = allocate_buffers(&converter) ? fill_buffers(&converter, error)
                                           : error_set_out_of_memory(error);
    free(converter.cache);
    return ok;
}
