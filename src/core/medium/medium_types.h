/* Media that fill shapes or the whole scene, and their density grids. */
#pragma once

#include "util/vec3.h"

enum { SCENE_MAX_MEDIA = 65534, SCENE_MAX_VOXELS = 1 << 28 };

/* A majorant cell covers this many voxels along each axis. */
static constexpr uint32_t MAJORANT_CELL_SIZE = 8;

/* In grid space, voxel (x, y, z) has its centre at (x, y, z) + 0.5. The density is interpolated
 * trilinearly within [0, size], and is 0 outside. */
typedef struct DensityGrid {
    uint32_t size[3];     /* all 0 for a homogeneous medium */
    uint32_t first_voxel; /* x varies fastest; the majorants follow the voxels, in the same order */
    Vec3 corner, inverse_axes[3]; /* the origin of grid space, and the rows of the matrix to it */
} DensityGrid;

typedef struct Medium {
    Vec3 absorption, scattering; /* per unit length, at a grid density of 1 */
    Vec3 emission;               /* the radiance of the absorbing particles */
    float asymmetry;             /* of the Henyey-Greenstein phase function, in (-1, 1) */
    uint32_t material;           /* that defines it */
    uint32_t is_subsurface;      /* its boundary transmits diffusely */
    DensityGrid grid;
} Medium;

TR_HOST_DEVICE uint32_t density_grid_count_cells(const DensityGrid *grid, int axis)
{
    return divide_ceil(grid->size[axis], MAJORANT_CELL_SIZE);
}

TR_HOST_DEVICE uint32_t density_grid_get_first_majorant(const DensityGrid *grid)
{
    return grid->first_voxel + grid->size[0] * grid->size[1] * grid->size[2];
}
