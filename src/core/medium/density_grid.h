/* Density lookups, and the tentative collisions of a ray with a grid's majorants. */
#pragma once

#include "core/geometry/aabb.h"
#include "core/medium/medium_types.h"
#include "core/sampler.h"
#include "util/fast_math.h"

/* The two voxels along one axis that a coordinate lies between. */
typedef struct VoxelPair {
    uint32_t low, high;
    float weight; /* of `high` */
} VoxelPair;

TR_HOST_DEVICE VoxelPair voxel_pair_make(float coordinate, uint32_t size)
{
    const float clamped = min_float(max_float(coordinate - 0.5f, 0.0f), (float)(size - 1));
    const uint32_t low = min_u32((uint32_t)clamped, size - 1);
    const VoxelPair pair = {low, min_u32(low + 1, size - 1), clamped - (float)low};
    return pair;
}

TR_HOST_DEVICE float voxel_pair_interpolate(VoxelPair pair, float low, float high)
{
    return mul_add(pair.weight, high - low, low);
}

/* `point` is in grid space. */
TR_HOST_DEVICE float density_grid_eval(const DensityGrid *grid, const float *voxels, Vec3 point)
{
    const VoxelPair x = voxel_pair_make(point.x, grid->size[0]),
                    y = voxel_pair_make(point.y, grid->size[1]),
                    z = voxel_pair_make(point.z, grid->size[2]);
    float rows[4];
    for (int i = 0; i < 4; i++) {
        const float *row =
            voxels + grid->first_voxel +
            ((i & 2 ? z.high : z.low) * grid->size[1] + (i & 1 ? y.high : y.low)) * grid->size[0];
        rows[i] = voxel_pair_interpolate(x, row[x.low], row[x.high]);
    }
    return voxel_pair_interpolate(z, voxel_pair_interpolate(y, rows[0], rows[1]),
                                  voxel_pair_interpolate(y, rows[2], rows[3]));
}

/* A 3D DDA over the majorant cells. Distances are in world units, from `t_enter`. */
typedef struct MajorantTraversal {
    Ray ray; /* in grid space; its direction is not normalised */
    float t_enter, t, t_max;
    float t_next[3], t_step[3];
    int32_t cell[3];
    float majorant; /* of the cell at `t` */
} MajorantTraversal;

TR_HOST_DEVICE Vec3 density_grid_transform_vector(const DensityGrid *grid, Vec3 v)
{
    return vec3_make(vec3_dot(v, grid->inverse_axes[0]), vec3_dot(v, grid->inverse_axes[1]),
                     vec3_dot(v, grid->inverse_axes[2]));
}

TR_HOST_DEVICE float vec3_get_component(Vec3 v, int axis)
{
    return axis == 0 ? v.x : axis == 1 ? v.y : v.z;
}

TR_HOST_DEVICE MajorantTraversal majorant_traversal_make(const DensityGrid *grid, Ray r,
                                                         float t_max)
{
    const Vec3 direction = density_grid_transform_vector(grid, r.direction);
    const float inv_length = 1.0f / vec3_max_component(vec3_abs(direction));
    const Ray local = {density_grid_transform_vector(grid, vec3_sub(r.origin, grid->corner)),
                       vec3_scale(direction, inv_length)};
    const Vec3 half_size = vec3_scale(
        vec3_make((float)grid->size[0], (float)grid->size[1], (float)grid->size[2]), 0.5f);
    const CenteredAabb bounds = {half_size, half_size};
    const SlabRay slab_ray = slab_ray_make(local);
    const RayInterval interval = aabb_intersect(bounds, slab_ray);

    MajorantTraversal traversal;
    traversal.ray.origin = ray_at(local, max_float(interval.t_min, 0.0f));
    traversal.ray.direction = direction;
    traversal.t_enter = max_float(interval.t_min, 0.0f) * inv_length;
    traversal.t = traversal.majorant = 0.0f;
    traversal.t_max = min_float(interval.t_max * inv_length, t_max) - traversal.t_enter;
    for (int axis = 0; axis < 3; axis++) {
        const float start = vec3_get_component(traversal.ray.origin, axis) / MAJORANT_CELL_SIZE;
        const float step =
            vec3_get_component(slab_ray.inv_direction, axis) * inv_length * MAJORANT_CELL_SIZE;
        traversal.cell[axis] = (int32_t)min_float(
            max_float(start, 0.0f), (float)(density_grid_count_cells(grid, axis) - 1));
        traversal.t_step[axis] = step;
        traversal.t_next[axis] = ((float)(traversal.cell[axis] + (step > 0.0f)) - start) * step;
    }
    return traversal;
}

/* Advances until the integral of the majorant has grown by `amount`; false if the ray ends. */
TR_HOST_DEVICE bool majorant_traversal_advance(MajorantTraversal *traversal,
                                               const DensityGrid *grid, const float *voxels,
                                               float amount)
{
    while (traversal->t < traversal->t_max) {
        uint32_t index = 0;
        float t_exit = traversal->t_max;
        for (int axis = 2; axis >= 0; axis--) {
            const uint32_t cell_count = density_grid_count_cells(grid, axis);
            if ((uint32_t)traversal->cell[axis] >= cell_count)
                return false;
            index = index * cell_count + (uint32_t)traversal->cell[axis];
            t_exit = min_float(t_exit, traversal->t_next[axis]);
        }
        traversal->majorant = voxels[density_grid_get_first_majorant(grid) + index];
        const float available = traversal->majorant * max_float(t_exit - traversal->t, 0.0f);
        if (amount < available) {
            traversal->t += amount / traversal->majorant;
            return true;
        }
        amount -= available;
        traversal->t = max_float(traversal->t, t_exit);
        for (int axis = 0; axis < 3; axis++)
            if (traversal->t_next[axis] <= t_exit) {
                traversal->t_next[axis] += fabsf(traversal->t_step[axis]);
                traversal->cell[axis] += traversal->t_step[axis] > 0.0f ? 1 : -1;
            }
    }
    return false;
}

/* The density at the current position over its majorant, in [0, 1]. */
TR_HOST_DEVICE float majorant_traversal_eval_ratio(const MajorantTraversal *traversal,
                                                   const DensityGrid *grid, const float *voxels)
{
    return saturate_float(density_grid_eval(grid, voxels, ray_at(traversal->ray, traversal->t)) /
                          traversal->majorant);
}
