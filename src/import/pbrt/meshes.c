#include "import/pbrt/importer.h"

#include "import/models/ply.h"
#include "import/pbrt/loop_subdivision.h"
#include "util/memory.h"

#include <stdlib.h>

/* A bilinear patch that is not a parallelogram becomes a grid, unless there are many. */
enum { PATCH_GRID_SIDE = 8, MAX_GRID_PATCH_COUNT = 1 << 14 };

/* The parameters of an inline mesh. */
typedef struct MeshArrays {
    double *points, *normals, *uvs, *indices;
    size_t point_count, face_count;
} MeshArrays;

static double *get_vertex_array(const PbrtReader *reader, const char *name, size_t width,
                                size_t point_count)
{
    size_t count = 0;
    double *values = pbrt_get_array(reader, name, width, &count);
    if (values && count != point_count)
        pbrt_fail(reader, pbrt_find_parameter(reader, name)->name.begin,
                  "expected one %s for each of %zu points, found %zu", name, point_count, count);
    return values;
}

static MeshArrays get_mesh_arrays(const PbrtReader *reader, size_t corner_count)
{
    MeshArrays arrays = {};
    arrays.points = pbrt_get_array(reader, "P", 3, &arrays.point_count);
    arrays.indices = pbrt_get_array(reader, "indices", corner_count, &arrays.face_count);
    if (!arrays.points || (!arrays.indices && arrays.point_count != corner_count))
        pbrt_fail(reader, nullptr, "expected the parameters \"point3 P\" and \"integer indices\"");
    for (size_t i = 0; arrays.indices && i < corner_count * arrays.face_count && pbrt_is_ok(reader);
         i++) {
        const double index = arrays.indices[i];
        if (!(index >= 0.0 && index < (double)arrays.point_count && index == (uint32_t)index))
            pbrt_fail(reader, pbrt_find_parameter(reader, "indices")->name.begin,
                      "expected indices from 0 to %zu, found %.10g", arrays.point_count - 1, index);
    }
    arrays.face_count += !arrays.indices;
    return arrays;
}

static uint32_t get_index(const MeshArrays *arrays, size_t corner)
{
    return arrays->indices ? (uint32_t)arrays->indices[corner] : (uint32_t)corner;
}

static bool allocate_mesh(Mesh *mesh, size_t point_count, size_t triangle_count, bool has_normals,
                          bool has_uvs, Error *error)
{
    if (point_count > MESH_MAX_POINTS || triangle_count > SCENE_MAX_SHAPES) {
        error_set(error, "a mesh may have at most %d points and triangles", MESH_MAX_POINTS);
        return false;
    }
    *mesh = (Mesh){(uint32_t)point_count,
                   (uint32_t)triangle_count,
                   .points = array_allocate(point_count, sizeof(Vec3d)),
                   .normals = has_normals ? array_allocate(point_count, sizeof(Vec3)) : nullptr,
                   .uvs = has_uvs ? array_allocate(point_count, sizeof(TexCoord)) : nullptr,
                   .triangles = array_allocate(triangle_count, sizeof(Triangle)),
                   .frame_count = 1};
    const bool ok = mesh->points && mesh->triangles && (!has_normals || mesh->normals) &&
                    (!has_uvs || mesh->uvs);
    if (!ok)
        error_set_out_of_memory(error);
    return ok;
}

static TexCoord make_uv(double u, double v)
{
    return fabs(u) + fabs(v) < 1e18 ? (TexCoord){(float)u, (float)v} : (TexCoord){};
}

static bool build_triangles(const MeshArrays *arrays, Mesh *mesh, Error *error)
{
    if (!allocate_mesh(mesh, arrays->point_count, arrays->face_count, arrays->normals, arrays->uvs,
                       error))
        return false;
    for (size_t i = 0; i < arrays->point_count; i++) {
        mesh->points[i] = vec3d_load(arrays->points + 3 * i);
        if (arrays->normals)
            mesh->normals[i] = vec3d_to_float(vec3d_normalize(vec3d_load(arrays->normals + 3 * i)));
        if (arrays->uvs)
            mesh->uvs[i] = make_uv(arrays->uvs[2 * i], arrays->uvs[2 * i + 1]);
    }
    for (size_t i = 0; i < arrays->face_count; i++)
        mesh->triangles[i] =
            (Triangle){.vertex = {get_index(arrays, 3 * i), get_index(arrays, 3 * i + 1),
                                  get_index(arrays, 3 * i + 2)}};
    return true;
}

/* The weighted sum of an attribute of `width` 2 or 3 at a patch's corners: 00, 10, 01 and 11. */
static Vec3d sum_corners(const MeshArrays *arrays, const double *values, size_t width, size_t patch,
                         const double weights[4])
{
    double sum[3] = {};
    for (size_t corner = 0; corner < 4; corner++)
        for (size_t i = 0; i < width; i++)
            sum[i] += weights[corner] * values[width * get_index(arrays, 4 * patch + corner) + i];
    return vec3d_load(sum);
}

static void set_patch_vertex(const MeshArrays *arrays, size_t patch, double u, double v, Mesh *mesh,
                             uint32_t index)
{
    const double weights[] = {(1 - u) * (1 - v), u * (1 - v), (1 - u) * v, u * v};
    const Vec3d uv =
        arrays->uvs ? sum_corners(arrays, arrays->uvs, 2, patch, weights) : (Vec3d){u, v, 0};
    mesh->points[index] = sum_corners(arrays, arrays->points, 3, patch, weights);
    mesh->uvs[index] = make_uv(uv.x, uv.y);
    if (!mesh->normals)
        return;
    const Vec3d dpdu =
                    sum_corners(arrays, arrays->points, 3, patch, (double[]){v - 1, 1 - v, -v, v}),
                dpdv =
                    sum_corners(arrays, arrays->points, 3, patch, (double[]){u - 1, -u, 1 - u, u});
    mesh->normals[index] = vec3d_to_float(
        vec3d_normalize(arrays->normals ? sum_corners(arrays, arrays->normals, 3, patch, weights)
                                        : vec3d_cross(dpdu, dpdv)));
}

static bool build_patches(const MeshArrays *arrays, Mesh *mesh, Error *error)
{
    uint32_t side = 1;
    for (size_t i = 0; i < arrays->face_count && arrays->face_count <= MAX_GRID_PATCH_COUNT; i++)
        if (vec3d_length(sum_corners(arrays, arrays->points, 3, i, (double[]){1, -1, -1, 1})) >
            1e-4 * vec3d_length(sum_corners(arrays, arrays->points, 3, i, (double[]){-1, 0, 0, 1})))
            side = PATCH_GRID_SIDE;
    if (!allocate_mesh(mesh, arrays->face_count * (side + 1) * (side + 1),
                       arrays->face_count * 2 * side * side, arrays->normals || side > 1, true,
                       error))
        return false;
    Triangle *triangle = mesh->triangles;
    uint32_t index = 0;
    for (size_t patch = 0; patch < arrays->face_count; patch++)
        for (uint32_t v = 0; v <= side; v++)
            for (uint32_t u = 0; u <= side; u++, index++) {
                set_patch_vertex(arrays, patch, (double)u / side, (double)v / side, mesh, index);
                if (u == side || v == side)
                    continue;
                *triangle++ = (Triangle){.vertex = {index, index + 1, index + side + 2}};
                *triangle++ = (Triangle){.vertex = {index, index + side + 2, index + side + 1}};
            }
    return true;
}

static void build_inline_mesh(const PbrtReader *reader, Mesh *mesh)
{
    const bool is_bilinear = string_view_is_keyword(reader->statement->type, "bilinearmesh"),
               is_loop = string_view_is_keyword(reader->statement->type, "loopsubdiv");
    MeshArrays arrays = get_mesh_arrays(reader, is_bilinear ? 4 : 3);
    const uint32_t level_count = is_loop ? pbrt_get_integer(reader, "levels", 0, 16, 3) : 0;
    if (!is_loop) {
        arrays.normals = get_vertex_array(reader, "N", 3, arrays.point_count);
        arrays.uvs = get_vertex_array(reader, "uv", 2, arrays.point_count);
    }
    pbrt_skip_parameters(reader, "faceIndices scheme");
    if (arrays.points && pbrt_is_ok(reader) &&
        pbrt_check(reader, nullptr,
                   (is_bilinear ? build_patches : build_triangles)(&arrays, mesh, reader->cause) &&
                       (!is_loop || mesh_subdivide_loop(mesh, level_count, reader->cause))))
        mesh_update_bounds(mesh, nullptr);
    free(arrays.points);
    free(arrays.normals);
    free(arrays.uvs);
    free(arrays.indices);
}

void pbrt_build_mesh(const PbrtReader *reader, const char *path, Mesh *mesh)
{
    *mesh = (Mesh){};
    if (path)
        pbrt_check(reader, nullptr, ply_read(path, reader->importer->context, mesh, reader->cause));
    else
        build_inline_mesh(reader, mesh);
    free(mesh->colors);
    mesh->colors = nullptr;
    if (pbrt_is_ok(reader))
        mesh_orient_faces(mesh, reader->statement->state.is_reversed);
    else
        mesh_free(mesh);
}
