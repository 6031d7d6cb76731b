/* Stores density grids, and builds their majorants. */
#include "scene/media.h"

#include "util/arrays.h"

#include <inttypes.h>
#include <stdlib.h>

/* Keeps a grid-space coordinate accurate to 1% of a voxel. */
enum { MAX_GRID_SIDE = 1 << 16 };
#define MAX_DENSITY 1e18f

bool scene_check_grid_size(const Scene *scene, const int64_t size[3], Error *error)
{
    bool ok = true;
    for (int axis = 0; axis < 3; axis++)
        ok &= size[axis] >= 1 && size[axis] <= MAX_GRID_SIDE;
    return (ok && size[0] * size[1] * size[2] <= SCENE_MAX_VOXELS - (int64_t)scene->voxel_count) ||
           error_set(error,
                     "the grid has %" PRId64 " x %" PRId64 " x %" PRId64
                     " voxels; expected 1 to %d "
                     "along each axis, and at most %d in the scene",
                     size[0], size[1], size[2], MAX_GRID_SIDE, SCENE_MAX_VOXELS);
}

/* Interpolation within a cell reads one voxel beyond it on each side. */
static float compute_majorant(const DensityGrid *grid, const float *values, uint32_t cell_index)
{
    uint32_t first[3], end[3];
    for (int axis = 0; axis < 3; axis++) {
        const uint32_t start =
            cell_index % density_grid_count_cells(grid, axis) * MAJORANT_CELL_SIZE;
        first[axis] = max_u32(start, 1) - 1;
        end[axis] = min_u32(start + MAJORANT_CELL_SIZE + 1, grid->size[axis]);
        cell_index /= density_grid_count_cells(grid, axis);
    }
    float majorant = 0.0f;
    for (size_t z = first[2]; z < end[2]; z++)
        for (size_t y = first[1]; y < end[1]; y++)
            for (size_t x = first[0]; x < end[0]; x++)
                majorant = max_float(values[(z * grid->size[1] + y) * grid->size[0] + x], majorant);
    return majorant;
}

static bool check_grid(const Scene *scene, const float *values, const uint32_t size[3],
                       const Transform *transform, Error *error)
{
    if (!scene_check_grid_size(scene, (const int64_t[]){size[0], size[1], size[2]}, error) ||
        !scene_check_scale(transform, error) ||
        !scene_check_bounds(transform_bounds(transform, (Aabb3d){{}, {1, 1, 1}}), "grid", error))
        return false;
    for (size_t i = 0; i < (size_t)size[0] * size[1] * size[2]; i++)
        if (!(fabsf(values[i]) <= MAX_DENSITY))
            return error_set(error, "voxel %zu is %g; expected a finite density of at most %g", i,
                             values[i], MAX_DENSITY);
    return true;
}

uint32_t scene_add_grid(Scene *scene, const float *values, const uint32_t size[3],
                        const Transform *transform, Error *error)
{
    if (!check_grid(scene, values, size, transform, error))
        return 0;
    const SceneGrid grid = {
        {{size[0], size[1], size[2]}, .first_voxel = (uint32_t)scene->voxel_count}, *transform};
    const uint32_t first_majorant = density_grid_get_first_majorant(&grid.grid);
    uint32_t cell_count = 1;
    for (int axis = 0; axis < 3; axis++)
        cell_count *= density_grid_count_cells(&grid.grid, axis);
    float *voxels = realloc(scene->voxels, ((size_t)first_majorant + cell_count) * sizeof *voxels);
    scene->voxels = voxels ? voxels : scene->voxels;
    scene->dirty_flags |= DIRTY_TEXELS | DIRTY_MATERIALS;
    if (!voxels || !ARRAY_APPEND(scene->grids, scene->grid_count, scene->grid_capacity, grid))
        return error_set_out_of_memory(error);
    for (size_t i = scene->voxel_count; i < first_majorant; i++)
        voxels[i] = max_float(values[i - scene->voxel_count], 0.0f);
    for (uint32_t i = 0; i < cell_count; i++)
        voxels[first_majorant + i] = compute_majorant(&grid.grid, values, i);
    scene->voxel_count = (size_t)first_majorant + cell_count;
    return scene_add_texture(
        scene, (Texture){TEXTURE_GRID, .first_texel = (uint32_t)scene->grid_count - 1}, error);
}
